"""Faces, by dlib's HOG detector, 5-point landmarks and recognition network. Needs the extra."""

import vsum
from vsum_plugins.personal.faces.published import DLIB

VERSION = "1"
MODELS = [DLIB]
# The paper's tolerance, 0.6, suits pairs of photos. In video it joins people who merely look alike.
OPTIONS = {"weights": "", "download": False, "height": 540, "frames": 1, "tolerance": 0.48}


@vsum.hookimpl
def vsum_find_faces(
    picture: vsum.Pixels, options: vsum.Options, monitor: vsum.Monitor
) -> list[tuple[tuple[int, int, int, int], vsum.Floats]]:
    from vsum_plugins.personal.faces.models import load_models

    if not (tolerance := options["tolerance"]) >= 0.01:
        raise vsum.UsageError("faces.tolerance must be at least 0.01")
    detectors, network = load_models(options["weights"], options["download"], monitor)
    return [(box, network.embed(chip) / tolerance) for box, chip in detectors.find(picture)]
