"""Finding dlib's published models: in a folder that the user names, or from their maker."""

import bz2
import hashlib
import threading
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

import vsum
from vsum_plugins.personal.faces.detector import Detectors
from vsum_plugins.personal.faces.network import Network

MAKER = "https://github.com/davisking/dlib-models/raw/master"
LANDMARKS = "shape_predictor_5_face_landmarks.dat"
NETWORK = "dlib_face_recognition_resnet_model_v1.dat"
SHA256 = {
    LANDMARKS: "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    NETWORK: "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
}
LARGEST = 32 * 2**20
BY_HAND = (
    f"save {LANDMARKS}.bz2 and {NETWORK}.bz2 from {MAKER.removesuffix('/raw/master')} "
    "in a folder, and add --set faces.weights=FOLDER"
)

_loaded: dict[Path, tuple[Detectors, Network]] = {}
_loading = threading.Lock()


def load_models(folder: str, download: bool, monitor: vsum.Monitor) -> tuple[Detectors, Network]:
    """Return the models that all threads share."""
    place = Path(folder or user_data_path("vsum", appauthor=False) / "models").expanduser()
    with _loading:
        if place not in _loaded:
            if not find_spec("dlib"):
                raise vsum.VsumError(
                    "finding people needs the extra faces; in vsum's source folder, and in the "
                    'environment that vsum runs from, run: pip install ".[faces]"'
                )
            landmarks, network = (_read(place / name, download, monitor) for name in SHA256)
            _loaded[place] = Detectors(landmarks), Network(network)
        return _loaded[place]


def _read(path: Path, download: bool, monitor: vsum.Monitor) -> bytes:
    """Return a model, packed or not, once it is known to be the published one."""
    packed = path.with_name(f"{path.name}.bz2")
    try:
        if path.is_file() or packed.is_file():
            found = path if path.is_file() else packed
            with found.open("rb") as file:
                return _checked(file.read(LARGEST), path.name, str(found))
        if not download:
            raise vsum.VsumError(
                f"{path.parent}: has no {path.name}; add --set faces.download=true once, to "
                f"fetch the face models (27 MB) from their maker, or {BY_HAND}"
            )
        data = _download(path.name, monitor)
        path.parent.mkdir(parents=True, exist_ok=True)
        with vsum.replacing(path) as partial:
            partial.write_bytes(data)
    except OSError as error:
        raise vsum.VsumError(f"{path}: {error.strerror}") from error
    return data


def _download(name: str, monitor: vsum.Monitor) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    address, data = f"{MAKER}/{name}.bz2", bytearray()
    monitor.notice(f"downloading {address}, once")
    try:
        with urlopen(address, timeout=30) as response:
            size = response.length or LARGEST
            while len(data) < LARGEST and (block := response.read(2**16)):
                data += block
                monitor.progress("Downloading", len(data) / size)
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise vsum.VsumError(f"could not download {name} ({cause}); retry, or {BY_HAND}") from error
    return _checked(bytes(data), name, address)


def _checked(data: bytes, name: str, origin: str) -> bytes:
    try:
        data = bz2.BZ2Decompressor().decompress(data, LARGEST) if origin.endswith("bz2") else data
    except OSError:
        data = b""
    if hashlib.sha256(data).hexdigest() != SHA256[name]:
        raise vsum.VsumError(f"{origin}: is damaged, or is not dlib's {name}; {BY_HAND}")
    return data
