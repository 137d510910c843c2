"""dlib's detector and landmarks, in processes of their own, which run this file.

dlib keeps Python's lock while it works. In threads it would use one core, and stall the app.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Found: TypeAlias = list[tuple[tuple[int, int, int, int], Pixels]]

CHIP, CHIP_MARGIN = 150, 0.25
"""How the faces that the network was trained on were cut out."""
MOST_FACES, MOST_WORKERS = 12, 8


class Detectors:
    """Lends a process to each thread that asks. They end with this one, however it ends."""

    def __init__(self, landmarks: bytes) -> None:
        self._landmarks = landmarks
        self._idle: list[subprocess.Popen[bytes]] = []
        self._slots = threading.Semaphore(MOST_WORKERS)
        atexit.register(self.close)

    def find(self, picture: Pixels) -> Found:
        """Return the box and the aligned cut-out of the largest faces."""
        with self._slots:
            try:
                worker, requests = self._idle.pop(), [picture]
            except IndexError:
                worker, requests = _start(), [self._landmarks, picture]  # type: ignore[list-item]
            try:
                assert worker.stdin and worker.stdout
                for request in requests:
                    pickle.dump(request, worker.stdin)
                worker.stdin.flush()
                found: Found = pickle.load(worker.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                raise RuntimeError(f"dlib stopped: {_stop(worker)}") from error
            except BaseException:
                _stop(worker)
                raise
            self._idle.append(worker)
            return found

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the parent
    )


def _stop(worker: "subprocess.Popen[bytes]") -> str:
    """End a process, and return the last line of its errors."""
    worker.kill()
    with suppress(OSError):
        if said := worker.communicate()[1].decode(errors="replace").strip():
            return said.splitlines()[-1]
    return f"exit status {worker.wait()}"


def _serve() -> None:
    import dlib
    from PIL import Image

    with tempfile.TemporaryDirectory() as folder:  # dlib reads models only from files
        (path := Path(folder, "landmarks.dat")).write_bytes(pickle.load(sys.stdin.buffer))
        landmarks = dlib.shape_predictor(str(path))
    detect = dlib.get_frontal_face_detector()

    def describe(picture: Pixels, box: Any) -> Any:
        chip = dlib.get_face_chip(picture, landmarks(picture, box), CHIP, CHIP_MARGIN)
        return (box.left(), box.top(), box.right(), box.bottom()), chip

    with suppress(EOFError, BrokenPipeError):
        while True:
            picture = np.array(pickle.load(sys.stdin.buffer), order="C")
            grey = np.array(Image.fromarray(picture).convert("L"))  # as good, and quicker
            boxes = sorted(detect(grey), key=lambda box: -box.area())[:MOST_FACES]
            pickle.dump([describe(picture, box) for box in boxes], sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
