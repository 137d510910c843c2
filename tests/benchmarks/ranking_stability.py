"""How alike a ranker scores the same clips at two sizes and with two keyframe intervals.

    python tests/benchmarks/ranking_stability.py [FOLDER] [--ranker NAME]... [--copies FOLDER]

All clips are ranked in one run, once for each encoding. With no folder, it draws its own footage.
It needs the `ffmpeg` program to make the copies.
"""

import argparse
import subprocess
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.inputs.files import footage_files
from vsum.media import draw_demo
from vsum.model.settings import Settings
from vsum.scoring.ranking import rank

ENCODINGS = {"360g2": (360, 2), "1080g2": (1080, 2), "360g05": (360, 0.5)}


def copy(clip, folder, height, interval):
    path = folder / f"{clip.stem}.mp4"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        preset = "ultrafast" if height > 720 else "veryfast"
        options = f"-vf scale=-2:{height} -c:v libx264 -preset {preset} -crf 21 -pix_fmt yuv420p"
        keys = f"-sc_threshold 0 -g 999 -force_key_frames expr:gte(t,n_forced*{interval})"
        command = ["ffmpeg", "-nostdin", "-v", "error", "-i", clip.absolute()]
        subprocess.run([*command, *options.split(), *keys.split(), path], check=True)
    return path


def scores(ranker, paths):
    """Return each clip's mean score, that of its part on offer, and the score of each second."""
    with Engine(Settings(rankers=(ranker,))) as engine:
        segments = rank(AnalysedFootage(engine, engine.open(paths)))
    clips, offered, seconds = [], [], []
    for number in range(len(paths)):
        own = [s for s in segments if s.source.number == number]
        for means, part in (clips, own), (offered, [s for s in own if not s.flags] or own):
            means.append(np.average([s.score for s in part], weights=[s.duration for s in part]))
        times = np.arange(0.5, own[-1].end)
        seconds.append([next(s.score for s in own if time < s.end) for time in times])
    return clips, offered, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--ranker", action="append")
    parser.add_argument("--copies", type=Path, help="keep the copies here, for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.folder:
            draw_demo(Path(scratch) / "demo.mp4")
        clips = footage_files([arguments.folder or Path(scratch)])
        root = arguments.copies or Path(scratch)
        copies = {n: [copy(c, root / n, *how) for c in clips] for n, how in ENCODINGS.items()}
        for ranker in arguments.ranker or ["default"]:
            runs = {name: scores(ranker, paths) for name, paths in copies.items()}
            for one, other in combinations(runs, 2):
                whole, offered, seconds = zip(runs[one], runs[other], strict=True)
                pairs = [p for a, b in zip(*seconds, strict=True) for p in zip(a, b, strict=False)]
                figures = {"seconds": spearmanr(pairs)[0]}
                if len(clips) > 2:
                    figures |= {"clips": spearmanr(*whole)[0], "on offer": spearmanr(*offered)[0]}
                print(ranker, one, other, *(f" {n} {rho:.3f}" for n, rho in figures.items()))


if __name__ == "__main__":
    main()
