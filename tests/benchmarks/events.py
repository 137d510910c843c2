"""Plant events and changes of light in empty scenes, and count how many `--events` finds.

    python -m tests.benchmarks.events FOLDER [FILE[@START-END]]... [--dvr-scan COMMAND]

Each FILE is a fixed camera's empty scene. The recordings stay in FOLDER, and are used again.
"""

import argparse
import json
import re
import resource
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import vsum
from tests.benchmarks import planting


def make(arguments):
    scenes, size = arguments.scenes or [None], tuple(map(int, arguments.size.split("x")))
    counts = map(len, np.array_split(range(arguments.events), len(scenes)))
    seconds, encoding = 60 * arguments.minutes / len(scenes), {"crf": "24"}
    if rate := arguments.bitrate:
        encoding = {"b": rate, "maxrate": rate, "bufsize": rate}
    for number, (name, count) in enumerate(zip(scenes, counts, strict=True)):
        random = np.random.default_rng([arguments.seed, number])
        visitors, lights = planting.plan(seconds, count, arguments.longest, random)
        scene = planting.empty_scene(name, size, arguments.rate)
        path = arguments.folder / f"{number}.mp4"
        camera = arguments.rate, arguments.noise, encoding
        planting.record(path, scene, visitors, lights, seconds, *camera, random)
        truth = {
            "events": [(one.start, one.end, f"{one.size} {one.contrast:+g}") for one in visitors],
            "lights": [(one.start, one.end, one.kind) for one in lights],
        }
        path.with_suffix(".json").write_text(json.dumps(truth))


def by_vsum(path):
    command = [sys.executable, "-m", "vsum_tui", "list", "--json", "--no-cache", "-q", path]
    listed = subprocess.run([*command, "--events", "--pad", "0"], capture_output=True, check=True)
    return [(s["start"], s["end"]) for s in json.loads(listed.stdout)["segments"] if s["included"]]


def by_dvr_scan(path, command):
    unpadded = "--time-before-event", "0"
    command = [*shlex.split(command), "-i", path, "--scan-only", "-q", *unpadded]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    times = list(map(vsum.parse_time, re.findall(r"\d\d:\d\d:\d\d\.\d+", text)))
    # It keeps the calm that ended an event, which is 2 s unless set.
    return [(a, max(b - 2, a + 0.1)) for a, b in zip(times[::2], times[1::2], strict=True)]


def score(folder, find, verbose):
    """An event is found if a result overlaps it. Every further result is a false one."""
    planted, false, errors, began = 0, 0, [], (time.monotonic(), _processor_seconds())
    for path in sorted(folder.glob("*.mp4")):
        truth, found = json.loads(path.with_suffix(".json").read_text()), find(path)
        faults = []
        for start, end, kind in truth["events"]:
            overlap, best = max(
                ((min(b, end) - max(a, start), (a, b)) for a, b in found), default=(0, 0)
            )
            planted += 1
            if overlap > 0:
                found.remove(best)
                errors.append(max(abs(best[0] - start), abs(best[1] - end)))
            if overlap <= 0 or errors[-1] > 1:
                what = f"found as {best[0]:.1f}-{best[1]:.1f}" if overlap > 0 else "missed"
                faults.append((start, end, f"{kind}: {what}"))
        false += len(found)
        for start, end, what in [*faults, *((*one, "false") for one in found)] if verbose else ():
            near = [
                f"{k} {a:.1f}-{b:.1f}"
                for a, b, k in truth["lights"]
                if a - 2 < end and start < b + 2
            ]
            print(f"  {path.name} {start:.1f}-{end:.1f} {what}", *near)
    wall, processor = time.monotonic() - began[0], _processor_seconds() - began[1]
    exact = sum(error <= 1 for error in errors)
    print(f"found {len(errors)} of {planted}, {exact} with both ends within 1 s; {false} false")
    print(f"{wall:.1f} s, and {processor:.1f} s of processor time")


def _processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scenes", nargs="*", metavar="FILE[@START-END]")
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--events", type=int, default=100)
    parser.add_argument("--longest", type=float, default=20, help="seconds of an event")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--rate", type=int, default=10)
    parser.add_argument("--noise", type=float, default=2, help="grey levels")
    parser.add_argument("--bitrate", help="a constant one, such as 4M")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dvr-scan", metavar="COMMAND", help="score that, and not vsum")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the faults")
    arguments = parser.parse_args()
    if not any(arguments.folder.glob("*.json")):
        arguments.folder.mkdir(parents=True, exist_ok=True)
        make(arguments)
    other = arguments.dvr_scan
    score(
        arguments.folder,
        (lambda path: by_dvr_scan(path, other)) if other else by_vsum,
        arguments.verbose,
    )


if __name__ == "__main__":
    main()
