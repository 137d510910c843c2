"""Time vsum beside a full decode, a keyframe-only decode and PySceneDetect, in one run.

    python -m tests.benchmarks.speed [FOOTAGE...] [--only ROW,ROW] [--runs N] [-- VSUM OPTIONS]

FOOTAGE is files or folders; with none, the demo recording is drawn. Each row is a whole process.
PySceneDetect is timed if `scenedetect` is on the PATH. Linux only: it reads /proc.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vsum.inputs.files import footage_files
from vsum.media import draw_demo

DECODE = """
import sys, av
for path in sys.argv[2:]:
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type, stream.codec_context.skip_frame = "AUTO", sys.argv[1]
        for frame in container.decode(stream):
            pass
"""
PYTHON = """
import sys, vsum
vsum.summarize(sys.argv[1]).write("out.mp4", overwrite=True)
"""
DEFAULT_ROWS = "decode,keyframes,scenedetect,write,variant,again,length,list,python,batch,help"
LATER_RUNS = "variant", "again", "length"
"""These rows find the cache as the row before left it. The others are first runs."""


def commands(footage, extra):
    """Return each row's description and command."""
    files = footage_files([footage])
    vsum = [Path(sys.executable).with_name("vsum")]
    run, video = [*vsum, footage, "-q", "-y", *extra], ["-o", "out.mp4", "-o", "out.json"]
    rows = {
        "decode": ("full decode", [sys.executable, "-c", DECODE, "DEFAULT", *files]),
        "keyframes": ("keyframes only", [sys.executable, "-c", DECODE, "NONKEY", *files]),
        "write": ("vsum -o", [*run, *video]),
        "list": ("vsum list", [*vsum, "list", footage, "-q", *extra]),
        "python": ("vsum.summarize", [sys.executable, "-c", PYTHON, footage]),
        "batch": ("vsum batch", [*vsum, "batch", footage, "-qy", "-o", "batch", *extra]),
        "variant": ("then --variant 1, to a list", [*run, "--variant", "1", "-o", "out.json"]),
        "again": ("the same again", [*run, "--variant", "1", "-o", "out.json"]),
        "length": ("then -t 1m, to a list", [*run, "-t", "1m", "-o", "out.json"]),
        "help": ("vsum --help", [*vsum, "--help"]),
    }
    if shutil.which("scenedetect") and len(files) == 1:
        rows["scenedetect"] = "PySceneDetect", ["scenedetect", "-qi", footage, "detect-adaptive"]
    return rows


def measure(command, folder):
    """Return the seconds, CPU seconds, peak megabytes and bytes read of one process."""
    environment = os.environ | {
        f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "DATA", "CONFIG")
    }
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - began
    bytes_read = int(Path(f"/proc/{process.pid}/io").read_text().split()[1])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {command}")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, bytes_read


def benchmark(footage, names, runs, extra):
    rows = commands(footage, extra)
    results = {name: [] for name in names if name in rows}
    with tempfile.TemporaryDirectory() as folder:
        for name in list(results) * runs:
            if name not in LATER_RUNS:
                shutil.rmtree(folder)
                Path(folder).mkdir()
            if not results[name] or name not in ("decode", "scenedetect"):  # long and steady
                results[name].append(measure(rows[name][1], folder))
    size = sum(path.stat().st_size for path in footage_files([footage]))
    print(f"\n{footage.name}, {size / 1e6:.0f} MB")
    print(f"{'':28} {'seconds':>8} {'CPU':>8} {'x decode':>9} {'peak MB':>8} {'read':>6}")
    for name, measured in results.items():
        seconds, cpu, memory, read = map(statistics.median, zip(*measured, strict=True))
        ratio = f"{results['decode'][0][0] / seconds:.1f}" if "decode" in results else "-"
        figures = f"{seconds:8.2f} {cpu:8.2f} {ratio:>9} {memory:8.0f} {read / size:6.0%}"
        print(f"{rows[name][0]:28} {figures}", flush=True)


def main():
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("footage", nargs="*", type=Path)
    parser.add_argument("--only", default=DEFAULT_ROWS, help=f"from {DEFAULT_ROWS}")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is reported")
    arguments, extra = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    with tempfile.TemporaryDirectory() as folder:
        demo = Path(folder, "demo.mp4")
        draw_demo(demo)
        measure(commands(demo, extra)["write"][1], folder)  # compile the kernels
        for footage in arguments.footage or [demo]:
            benchmark(footage.absolute(), arguments.only.split(","), arguments.runs, extra)


if __name__ == "__main__":
    main()
