"""Show where a first run's processor time and bytes go, and how much of it is FFmpeg's decoder.

    python -m tests.benchmarks.stages FOOTAGE

Linux only: it reads /proc.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import vsum
from vsum import api
from vsum.media import Reader

decodes = []
"""For each packet of the stage under way: whether it was a keyframe, and its seconds."""
HEADINGS = "stage", "CPU s", "keyframes", "CPU s", "other frames", "CPU s", "the rest", "MB read"


def timed(decode):
    def decoding(reader, packet):
        began = time.thread_time()
        try:
            return decode(reader, packet)
        finally:
            decodes.append((packet is not None and packet.is_keyframe, time.thread_time() - began))

    return decoding


class Stages:
    def __init__(self):
        self._used = 0.0, 0
        print(*(f"{heading:>12}" for heading in HEADINGS))

    def end(self, name):
        used = time.process_time(), int(Path("/proc/self/io").read_text().split()[1])
        cpu, read = (now - before for now, before in zip(used, self._used, strict=True))
        keys, others = ([s for is_key, s in decodes if is_key == kind] for kind in (True, False))
        rest = cpu - sum(keys) - sum(others)
        figures = cpu, len(keys), sum(keys), len(others), sum(others), rest, read / 1e6
        print(f"{name:>12}", *(f"{round(figure, 1):12}" for figure in figures))
        self._used = used
        decodes.clear()


def main():
    stages, analysed = Stages(), api.analysed

    def surveyed(*arguments):
        stages.end("open")
        footage = analysed(*arguments)
        stages.end("survey")
        return footage

    api.analysed, Reader.decode = surveyed, timed(Reader.decode)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        summary = vsum.summarize(sys.argv[1], rankers="default")
        stages.end("pick")
        summary.write(Path(folder, "out.mp4"))
        stages.end("write")


if __name__ == "__main__":
    main()
