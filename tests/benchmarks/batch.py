"""Compare a batch of short clips with one `vsum` command for each.

python tests/benchmarks/batch.py [CLIP [COUNT]]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vsum.media import draw_demo

SINGLE_RUNS = 3


def timed(*arguments):
    began = time.perf_counter()
    command = [sys.executable, "-m", "vsum_tui", *map(str, arguments), "-q", "--no-cache"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main(clip=None, count=500):
    count = int(count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if clip is None:
            draw_demo(demo := folder / "demo.mp4")
            timed(demo, "-t", "10", "-o", clip := folder / "clip.mp4")
        (clips := folder / "clips").mkdir()
        first = Path(shutil.copy(clip, folder / f"first{Path(clip).suffix}"))
        paths = [clips / f"{number}{first.suffix}" for number in range(count)]
        for path in paths:
            path.hardlink_to(first)
        single = min(timed(first, "-y", "-o", folder / "one.mp4") for _ in range(SINGLE_RUNS))
        batch, again = (timed("batch", *paths, "-o", folder / "out") for _ in range(2))
    print(f"one command for one clip  {single:7.2f} s")
    print(f"batch of {count:<16} {batch:7.2f} s, {single * count / batch:.1f} times as fast")
    print(f"the same batch again      {again:7.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
