"""Time a day of a recorder's 10 s files, and the same again after an hour more was recorded.

python -m tests.benchmarks.recorder [HOURS [OPTION...]]
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from tests.videos import make_video, numbered_picture

SIZE, RATE, PIECE = (320, 180), 10, 10
EMPTY_PIECES, VISITS, PIECES_PER_VISIT = 1, 3, 60
MIDNIGHT = datetime(2024, 5, 18)
ENCODERS_NOTE = b"Copyleft"  # in the first packet, where a number makes each copy distinct


def draw_pieces(folder):
    """Return the bytes of pieces of one scene. In the last few, something crosses it."""
    grain = np.random.default_rng(0).normal(0, 12, (SIZE[1] // 2, SIZE[0] // 2, 1))
    scene, pieces = numbered_picture(0, SIZE) + grain.repeat(2, 0).repeat(2, 1), []
    for number in range(EMPTY_PIECES + VISITS):

        def draw(frame, visit=number - EMPTY_PIECES):
            picture = scene.clip(0, 255).astype(np.uint8)
            if visit >= 0 and 20 <= frame < 80:
                left, top = (frame - 20) * 5, 60 + 20 * visit
                picture[top : top + 50, left : left + 20] = 20 + 100 * visit
            return picture

        form = {"size": SIZE, "rate": RATE, "gop": 2 * RATE, "audio": None, "params": "qpmin=28"}
        pieces.append(make_video(folder / "piece.mp4", PIECE, draw=draw, **form).read_bytes())
    return pieces


def record(folder, pieces, first_hour, last_hour):
    """Lay the files out as Frigate does."""
    for number in range(first_hour * 3600 // PIECE, last_hour * 3600 // PIECE):
        visit, rest = divmod(number, PIECES_PER_VISIT)
        piece = pieces[EMPTY_PIECES + visit % VISITS if rest == 30 else number % EMPTY_PIECES]
        path = folder / f"{MIDNIGHT + timedelta(seconds=number * PIECE):%Y-%m-%d/%H/door/%M.%S}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(piece.replace(ENCODERS_NOTE, b"%08d" % number, 1))


def measured(folder, options):
    command = [sys.executable, "-m", "vsum_tui", folder / "recordings", *options]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    began = time.perf_counter()
    process = subprocess.Popen([*command, "-qy", "-o", folder / "recap.json"], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(hours=24, *options):
    hours = int(hours)
    with tempfile.TemporaryDirectory() as name:
        pieces = draw_pieces(folder := Path(name))
        for label, span in (("first run", (0, hours)), ("an hour more", (hours, hours + 1))):
            record(folder / "recordings", pieces, *span)
            wall, cpu, memory = measured(folder, options)
            print(f"{label:12} {wall:7.1f} s {cpu:7.1f} s of CPU {memory:6.0f} MiB")


if __name__ == "__main__":
    main(*sys.argv[1:])
