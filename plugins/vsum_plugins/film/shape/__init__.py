"""`--aspect` and `--fit`: the shape of the film, and what becomes of pictures of other shapes."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import vsum
from vsum_plugins.film.shape.ratios import are_alike, parse_aspect, shape_of, usual_shape

FITS = "crop", "blur", "bars"


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    aspect = "The shape of the film, such as 9:16 or 1:1."
    fit = "For a picture of another shape: crop (following the subject), blur or bars."
    return [
        vsum.Option("aspect", aspect, metavar="RATIO", implies={"fit": "crop"}),
        vsum.Option("fit", fit, metavar="HOW"),
    ]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    _chosen(options)


@vsum.hookimpl
def vsum_compose(
    timeline: vsum.Timeline, services: vsum.Services, options: vsum.Options
) -> vsum.Timeline | None:
    aspect, fit = _chosen(options)
    if not fit:
        return None
    clips = list(timeline.clips)
    aspect = aspect or usual_shape([clip.pick for clip in clips])
    odd = [n for n, clip in enumerate(clips) if not are_alike(shape_of(clip.pick.source), aspect)]
    if not odd:
        return None
    if fit == "crop":
        from vsum_plugins.film.shape.framing import framed

        fitted = framed([clips[number] for number in odd], aspect, services)
    else:
        fitted = [replace(clips[number], fill=fit) for number in odd]
    for number, clip in zip(odd, fitted, strict=True):
        clips[number] = clip
    return replace(timeline, aspect=aspect, clips=tuple(clips))


def _chosen(options: vsum.Options) -> tuple[Fraction | None, str]:
    fit = str(options["fit"] or "").strip().lower()
    if fit and fit not in FITS:
        raise vsum.UsageError(f"--fit {options['fit']}: choose from {', '.join(FITS)}")
    return None if options["aspect"] in (None, "") else parse_aspect(options["aspect"]), fit
