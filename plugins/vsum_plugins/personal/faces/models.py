"""Loading dlib's models, once for all threads."""

import threading
from pathlib import Path

import vsum
from vsum_plugins.personal.faces.detector import Detectors
from vsum_plugins.personal.faces.network import Network
from vsum_plugins.personal.faces.published import DLIB, LANDMARKS, NETWORK

_loaded: dict[Path, tuple[Detectors, Network]] = {}
_loading = threading.Lock()


def load_models(chosen: str, download: bool, monitor: vsum.Monitor) -> tuple[Detectors, Network]:
    with _loading:
        if (folder := DLIB.find(chosen, monitor, download=download)) not in _loaded:
            landmarks, network = DLIB.read(folder, LANDMARKS), DLIB.read(folder, NETWORK)
            _loaded[folder] = Detectors(landmarks), Network(network)
        return _loaded[folder]
