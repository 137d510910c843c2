"""Every stage of vsum, as a hook, in the order in which they run.

A plugin is a module with functions of these names, marked `@vsum.hookimpl`. A function takes only
the arguments that it needs. Every hook may also take `options`, the plugin's own options, and
`monitor`, for notices and progress.

A plugin's name is that of its entry point in the group `vsum`, or the stem of its file. It may set
`VERSION`, a string, and `OPTIONS`, a dict of defaults. Its results are cached under its name,
version, options and source text; a lone file with no `VERSION` is never cached.

Segmenters, rankers and selectors are alternatives: a plugin with one of those hooks runs, with all
its other hooks, only when it is chosen by name. Writers are chosen by format. Every other
installed plugin always runs.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from vsum.arrays import Floats, Mask, Pixels
    from vsum.monitor import Monitor
    from vsum.output import Format, Output
    from vsum.samples import Samples
    from vsum.segment import Segment
    from vsum.settings import Options
    from vsum.summary import Summary

hookspec = pluggy.HookspecMarker("vsum")
hookimpl = pluggy.HookimplMarker("vsum")


@hookspec
def vsum_describe_frames(
    pictures: Pixels, options: Options, monitor: Monitor
) -> Mapping[str, ArrayLike]:
    """Measure sampled pictures. Return, by name, one number or vector for each picture.

    `pictures` is shaped (count, height, width, 3). Batches arrive on several threads, from the one
    decoding pass, so a picture's result must depend on that picture alone. Later stages read the
    results as `samples[name]`.
    """
    raise NotImplementedError


@hookspec
def vsum_label_frames(
    samples: Samples, survey: Samples, options: Options, monitor: Monitor
) -> Mapping[str, ArrayLike]:
    """Find samples that nobody wants to see. Return, by flag, one boolean for each sample.

    Called for each source's survey, and again for the closer samples of each inspected segment.
    `survey` always covers the whole source, so that a label can be relative to the footage.
    """
    raise NotImplementedError


@hookspec
def vsum_detect_cuts(
    samples: Samples, survey: Samples, decisive: Mask, options: Options, monitor: Monitor
) -> ArrayLike:
    """Find hard cuts. Return, for each sample, whether one lies between it and the next.

    Called like `vsum_label_frames`. No pick reaches across a cut. Where `decisive` is true, a cut
    costs the footage up to the next sample, so be sure of it: `samples.exact_cuts` compares the
    frames themselves. Elsewhere a guess will do: it only parts two segments, and is asked for again
    before either is picked.
    """
    raise NotImplementedError


@hookspec
def vsum_segment(samples: Samples, options: Options, monitor: Monitor) -> Sequence[int]:
    """Find change points in a source's survey. Return the samples at which a segment starts.

    One segmenter runs, chosen with `--segmenter`.
    """
    raise NotImplementedError


@hookspec
def vsum_refine(
    spans: Sequence[tuple[int, int]],
    samples: Samples,
    bad: Mask,
    cuts: Mask,
    options: Options,
    monitor: Monitor,
) -> Sequence[tuple[int, int]]:
    """Split, trim, drop and merge spans. Return those worth offering, in order, without overlap.

    A span `(first, last)` holds the samples `first` to `last - 1`, and lasts from
    `samples.edges[first]` to `samples.edges[last]`. `bad` marks the labelled samples, and `cuts`
    those with a cut after them. Each refiner gets the result of the one before. What is left out
    stays in the list, flagged.
    """
    raise NotImplementedError


@hookspec
def vsum_features(
    segments: Sequence[Segment], options: Options, monitor: Monitor
) -> Mapping[str, ArrayLike]:
    """Compute features. Return, by name, one number or vector for each segment.

    Called only for segments that survive refinement, and only once something reads
    `segment.features` (the numbers) or `segment.vectors` and no earlier plugin has that name.
    Batches from one source arrive on several threads, so a segment's result must depend on that
    segment and its source alone.
    """
    raise NotImplementedError


@hookspec
def vsum_embed(pictures: Pixels, options: Options, monitor: Monitor) -> ArrayLike:
    """Embed pictures by their meaning. Return one vector for each.

    For a plugin whose `vsum_features` gives the vector `embedding`, which then serves to spot
    repeats: this puts any other picture in the same space.
    """
    raise NotImplementedError


@hookspec
def vsum_find_faces(
    picture: Pixels, options: Options, monitor: Monitor
) -> Sequence[tuple[Sequence[float], ArrayLike]]:
    """Find the faces in one picture. Return, for each, its box and a vector that tells who it is.

    A box is left, top, right and bottom, in pixels. Scale the vectors so that two of one person
    are less than 1 apart. Called on several threads, and only when someone asks about people; the
    plugin loaded last answers. Its options `height` and `frames`, if it has them, say how large
    the pictures are, and how many come from each segment.
    """
    raise NotImplementedError


@hookspec
def vsum_rank(
    segments: Sequence[Segment], model: Mapping[str, Any] | None, options: Options, monitor: Monitor
) -> ArrayLike:
    """Score segments. Return one finite number for each, on any scale; higher is better.

    `segments` holds everything on offer, from all sources, in playing order. `model` is what this
    plugin's `vsum_train` returned, or None for its own. Chosen with `--ranker`.
    """
    raise NotImplementedError


@hookspec
def vsum_explain(
    segments: Sequence[Segment], model: Mapping[str, Any] | None, options: Options, monitor: Monitor
) -> Sequence[str]:
    """Say, in a few words for each segment, why this ranker scored it as it did."""
    raise NotImplementedError


@hookspec
def vsum_train(
    videos: Sequence[Sequence[Segment]],
    targets: Sequence[Floats],
    options: Options,
    monitor: Monitor,
) -> Mapping[str, Any]:
    """Fit this ranker to labels, repeatably. Return a model that can be stored as JSON.

    `targets[v][s]` says how much people liked `videos[v][s]`. Only targets of the same video can be
    compared.
    """
    raise NotImplementedError


@hookspec
def vsum_select(
    segments: Sequence[Segment],
    budget: float,
    kept: Sequence[Segment],
    options: Options,
    monitor: Monitor,
) -> Sequence[int]:
    """Choose by `score` and `favour`, within `budget` seconds. Return indices into `segments`.

    `kept` is in the summary already and paid for. One selector runs, chosen with `--selector`. It
    is called again whenever an inspection changes a pick, so it should be quick.
    """
    raise NotImplementedError


@hookspec
def vsum_formats(options: Options, monitor: Monitor) -> Sequence[Format]:
    """List the formats that this plugin's `vsum_write` writes."""
    raise NotImplementedError


@hookspec
def vsum_write(summary: Summary, output: Output, options: Options, monitor: Monitor) -> str | None:
    """Write `summary.picks` in `output.format`. Return a few words about the result, or None.

    Write to the path from `output.file()`, or to several; vsum moves them into place when all are
    whole. A format that declares `streams` writes to `output.stream` when there is one.
    """
    raise NotImplementedError
