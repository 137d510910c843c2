"""Time writing a cut list of mid-GOP ranges against smartcut, in the same run.

    python tests/benchmarks/smartcut.py [FOOTAGE] [--smartcut PROGRAM] [--ranges 40]

Install smartcut in an environment of its own: it pins its own PyAV.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vsum.media import Reader, draw_demo, probe

SHARE = 0.5  # of the footage that the ranges cover, at most
LONGEST = 5.0  # seconds


def mid_gop_ranges(path, count, seed):
    """One range in each equal part of the footage, with neither end on a keyframe."""
    source, chance, ranges = probe(path), random.Random(seed), []
    part = source.duration / count
    length = min(SHARE * part, LONGEST)
    with Reader(source) as reader:
        for number in range(count):
            start = number * part + chance.uniform(0, part - length)
            times, is_key = reader.frame_times(start, start + length)
            inside = times[~is_key]
            if len(inside) < 2:
                sys.exit(f"{path}: too short, or all keyframes, for {count} ranges")
            ranges.append((round(float(inside[0]), 4), round(float(inside[-1]), 4)))
    return ranges


def measure(command):
    """Return the seconds on the clock, the seconds of CPU and the peak memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", nargs="?", type=Path)
    parser.add_argument("--smartcut", default=shutil.which("smartcut"), help="its program")
    parser.add_argument("--ranges", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, footage = Path(name), arguments.footage
        if footage is None:
            draw_demo(footage := folder / "demo.mp4")
        ranges = mid_gop_ranges(footage, arguments.ranges, arguments.seed)
        segments = [{"source": 0, "start": start, "end": end} for start, end in ranges]
        listed = {"format": 1, "sources": [{"path": str(footage.resolve())}], "segments": segments}
        (folder / "list.json").write_text(json.dumps(listed))
        vsum = Path(sys.executable).with_name("vsum")
        commands = {"vsum": [vsum, folder / "list.json", "--no-cache", "-o", folder / "vsum.mp4"]}
        if arguments.smartcut:
            keep = ",".join(str(edge) for one in ranges for edge in one)
            commands["smartcut"] = [
                arguments.smartcut,
                footage,
                folder / "peer.mp4",
                "--keep",
                keep,
            ]
        results = {name: measure(command) for name, command in commands.items()}
    print(f"{len(ranges)} ranges, {sum(end - start for start, end in ranges):.0f} s in all")
    for name, (clock, cpu, memory) in results.items():
        print(f"{name:9} {clock:6.1f} s {cpu:6.1f} s of CPU {memory:5.0f} MB")
    if "smartcut" in results:
        clock, cpu, _ = (peer / ours for ours, peer in zip(*results.values(), strict=True))
        print(f"vsum is {clock:.1f} times as fast, and needs {cpu:.1f} times less CPU")


if __name__ == "__main__":
    main()
