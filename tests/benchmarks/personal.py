"""Measure likes, people and profiles. Run from the source folder, and see `--help`:

python -m tests.benchmarks.personal speed [VIDEO]
python -m tests.benchmarks.personal likes [VIDEO...]
python -m tests.benchmarks.personal people --takes FIRST SECOND [--takes ...] --others CLIP...
python -m tests.benchmarks.personal taste TVSUM
"""

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

import vsum
from tests.videos import make_video
from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.media import Painter, Reader, draw_demo
from vsum.model.settings import Request, Settings
from vsum.picking.proposal import Proposer
from vsum.review import open_review
from vsum_plugins.personal import LIKES
from vsum_plugins.personal.people import cast_of


def still(source, at):
    with Reader(source) as reader:
        frame = next(reader.frames(at, source.duration))
        return Image.fromarray(Painter(source, max(source.width, source.height)).paint(frame))


def analysed(engine, paths):
    return AnalysedFootage(engine, engine.open(paths))


def summarize(engine, inputs, length=None, **choices):
    settings = engine.settings
    return vsum.summarize(
        inputs, length, rankers=settings.rankers, options=settings.options, **choices
    )


def seconds_in(summary, spans):
    return sum(
        max(min(pick.end, end) - max(pick.start, start), 0)
        for pick in summary.picks
        for start, end in spans
    )


def likes(engine, arguments, work):
    """Like, and unlike, a cropped still of each clip. VIDEO.truth.json lists the `stretches`."""
    rng, tally, shares = np.random.default_rng(arguments.seed), Counter(), []
    for path in arguments.videos or [demo(work)]:
        footage = analysed(engine, [path])
        (source,) = footage.sources
        sampled = np.concatenate([segment.samples.times for segment in footage.segments])
        plain = summarize(engine, path, 15)
        for takes, spans in clips(path, footage):
            start, end = takes[rng.integers(len(takes))]
            moments = rng.uniform(start + 0.1, end - 0.1, 100)
            picture = still(source, next(t for t in moments if abs(sampled - t).min() > 0.2))
            size = picture.size * rng.uniform(0.5, 0.85, 2)
            corner = (picture.size - size) * rng.random(2)
            picture.crop((*corner, *(corner + size))).save(file := str(work / "still.jpg"))
            liked, unliked = (
                seconds_in(summarize(engine, path, 15, **{name: file}), spans)
                for name in ("like", "unlike")
            )
            was = "in" if seconds_in(plain, spans) > 0.5 else "out"
            tally.update({was: 1, ("like", was): liked >= 1, ("unlike", was): unliked < 0.1})
            shares.append(liked / 15)
            if liked < 1 or unliked >= 0.1:
                print(f"  {path.name} {start:.0f}-{end:.0f}: {liked:.1f} s, then {unliked:.1f} s")
    for name, harder in (("like", "out"), ("unlike", "in")):
        print(
            f"--{name} worked for {tally[name, 'in'] + tally[name, 'out']} of {len(shares)} clips, "
            f"and {tally[name, harder]} of the {tally[harder]} that were {harder} before"
        )
    print(f"a liked clip's share: median {np.median(shares):.0%}, at most {max(shares):.0%}")


def clips(path, footage):
    """Return each clip's clean takes, and all its stretches. With no truth, each segment is one."""
    if not (truth := path.with_suffix(".truth.json")).exists():
        return [([(s.start, s.end)], [(s.start, s.end)]) for s in footage.offered]
    stretches, found = json.loads(truth.read_text())["stretches"], []
    for clip in dict.fromkeys(one["clip"] for one in stretches):
        own = [(one["start"], one["end"], one["kind"]) for one in stretches if one["clip"] == clip]
        takes = [(a, b) for a, b, kind in own if kind in ("take", "repeat") and b - a >= 3]
        found += [(takes, [span[:2] for span in own])] if takes else []
    return found


def people(engine, arguments, work):
    """Join second takes and other clips, and look for each person by a frame of their first."""
    firsts, seconds = zip(*arguments.takes, strict=True)
    clips = [*seconds, *arguments.others]
    order = [clips[n] for n in np.random.default_rng(arguments.seed).permutation(len(clips))]
    spans = join(order, joined := work / "joined.mp4", tuple(arguments.size), arguments.gop)

    def clip_of(segment):
        return next(c for c in order if (segment.start + segment.end) / 2 < spans[c][1])

    for first, second in arguments.takes:
        source = engine.probe(first)
        for share in (0.2, 0.5, 0.8):
            still(source, share * source.duration).save(
                photo := str(work / f"{first.stem} {share}.jpg")
            )
            summary = summarize(engine, joined, 10, person=photo)
            top = clip_of(max(summary.segments, key=lambda segment: segment.score))
            wrong = {clip_of(s).name for s in summary.segments if s.favour > 0} - {second.name}
            print(
                f"{first.name} at {share:.0%}: on top {top == second}, "
                f"{seconds_in(summary, [spans[second]]):.1f} s picked, mistaken {sorted(wrong)}"
            )
    cast = cast_of(footage := analysed(engine, [*firsts, joined]))
    for person in cast.listed(()):
        seen = [
            s for s in Proposer(footage, cast.with_opinion((), person.id, 1)).segments if s.favour
        ]
        names = {(clip_of(s) if s.source.path == joined else s.source.path).name for s in seen}
        print(f"person {person.id}, {person.seconds:.1f} s: {', '.join(sorted(names))}")


def join(clips, path, size, gop):
    """Fit up to 8 s of each clip into one 30 fps recording. Return where each lies."""
    frames, spans = [], {}
    for clip in clips:
        first, began = len(frames), None
        with av.open(str(clip)) as container:
            for frame in container.decode(video=0):
                began = frame.time if began is None else began
                if frame.time - began >= 8:
                    break
                picture = ImageOps.pad(frame.to_image(), size, Image.Resampling.BILINEAR)
                frames += [picture] * (first + 1 + round(30 * (frame.time - began)) - len(frames))
        spans[clip] = first / 30, len(frames) / 30
    seconds = len(frames) / 30
    make_video(path, seconds, size=size, gop=gop, audio=None, draw=lambda n: np.array(frames[n]))
    return spans


def taste(engine, arguments, work):
    """Simulate viewers who keep 5 segments of one category, and drop 5 of the others."""
    with (arguments.folder / "videos.csv").open(encoding="utf-8") as file:
        kinds = {f"{row['name']}.mp4": row["category"] for row in csv.DictReader(file)}
    rng, categories = np.random.default_rng(arguments.seed), sorted(set(kinds.values()))
    shares = np.zeros((arguments.rounds, len(categories), 2))

    def share(summary, category):
        own = [pick for pick in summary.picks if kinds[pick.source.path.name] == category]
        return sum(pick.duration for pick in own) / summary.duration

    for turn in range(arguments.rounds):
        own = [[name for name in kinds if kinds[name] == category] for category in categories]
        seen = {name for names in own for name in rng.choice(names, 2, replace=False)}
        teacher, other = (
            [arguments.folder / name for name in rng.permutation(names)]
            for names in (sorted(seen), sorted(kinds.keys() - seen))
        )
        plain, offered = summarize(engine, other), analysed(engine, teacher).offered
        for column, category in enumerate(categories):
            is_own = np.array([kinds[s.source.path.name] == category for s in offered])
            keep, drop = (
                tuple(
                    f"{offered[n].source.path}@{offered[n].start:.3f}-{offered[n].end:.3f}"
                    for n in rng.choice(np.flatnonzero(rows), 5, replace=False)
                )
                for rows in (is_own, ~is_own)
            )
            profile = f"viewer {turn} {category}"
            summarize(engine, teacher, keep=keep, drop=drop, profile=profile)
            personal = summarize(engine, other, profile=profile)
            shares[turn, column] = share(plain, category), share(personal, category)
    for category, (before, after) in zip(categories, shares.mean(axis=0), strict=True):
        print(f"{category}: {before:4.0%} to {after:4.0%}")
    before, after = shares.mean(axis=(0, 1))
    doubled = ((shares[..., 1] >= 2 * shares[..., 0]) & (shares[..., 1] > 0)).sum()
    print(f"all: {before:.1%} to {after:.1%}, {after / before:.2f} times")
    print(f"doubled for {doubled} of {shares[..., 0].size} viewers")


def speed(engine, arguments, work):
    """Time a like on an hour of the video over and over and, with --photo, a run with faces."""
    video = arguments.video or demo(work)
    copies = math.ceil(3600 / engine.probe(video).duration)
    review = open_review(engine, [video] * copies, Request(), resume=False, saving=False)
    offered, times = review.footage.offered, []
    for liked in offered[:: len(offered) // copies // 5 or 1][:9]:
        began = np.array([time.perf_counter(), time.process_time()])
        review.propose(review.with_opinion(liked, LIKES, 1), "liked")
        times.append(1000 * ([time.perf_counter(), time.process_time()] - began))
    (wall, cpu), (slowest, most) = np.median(times, axis=0), np.max(times, axis=0)
    print(f"a like, on {len(review.rows)} segments: {wall:.0f} ms, at most {slowest:.0f} ms")
    print(f"  of CPU: {cpu:.0f} ms, at most {most:.0f} ms")
    if arguments.photo:
        command = [sys.executable, "-m", "vsum_tui", video, "-o", work / "out.mp4", "-yq"]
        command += ["--no-cache", "--ranker", arguments.ranker]
        person = ["--person", arguments.photo, "--set", f"faces.weights={arguments.weights}"]
        runs = [[timed(command + more) for more in ([], person)] for _ in range(3)]
        for kind, plain, faces in zip(("wall", "CPU"), *np.min(runs, axis=0), strict=True):
            print(f"{kind}: {plain:.2f} s, with faces {faces:.2f} s: {faces / plain:.2f} times")


def timed(command):
    began, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - before


def demo(work):
    draw_demo(path := work / "demo.mp4")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    measures, own = parser.add_subparsers(required=True), {}
    for measure in (speed, likes, people, taste):
        own[measure] = measures.add_parser(measure.__name__, help=measure.__doc__)
        own[measure].set_defaults(measure=measure)
        own[measure].add_argument("--ranker", default="default")
        own[measure].add_argument("--weights", default="", help="the folder with dlib's models")
        own[measure].add_argument("--seed", type=int, default=0)
    own[speed].add_argument("video", type=Path, nargs="?")
    own[speed].add_argument("--photo", type=Path, help="of any one person")
    own[likes].add_argument("videos", type=Path, nargs="*")
    own[people].add_argument("--takes", type=Path, nargs=2, action="append", required=True)
    own[people].add_argument("--others", type=Path, nargs="*", default=[])
    own[people].add_argument("--size", type=int, nargs=2, default=(640, 360))
    own[people].add_argument("--gop", type=int, default=30)
    own[taste].add_argument("folder", type=Path, help="videos, and videos.csv: name, category")
    own[taste].add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    settings = Settings((arguments.ranker,), options={"faces": {"weights": arguments.weights}})
    with tempfile.TemporaryDirectory() as work, Engine(settings) as engine:
        if arguments.measure is taste:
            os.environ["XDG_DATA_HOME"] = work  # for the simulated viewers' profiles
        arguments.measure(engine, arguments, Path(work))


if __name__ == "__main__":
    main()
