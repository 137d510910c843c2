"""Faces, by dlib's HOG detector, 5-point landmarks and recognition network. Needs the extra."""

import vsum

VERSION = "1"
OPTIONS = {"weights": "", "download": False, "height": 540, "frames": 1}
"""Where the models are, or whether to fetch them; how large the frames searched, and how many."""
SAME_PERSON = 0.48
"""The paper's 0.6 suits pairs of photos. In video it joins people who merely look alike."""


@vsum.hookimpl
def vsum_find_faces(
    picture: vsum.Pixels, options: vsum.Options, monitor: vsum.Monitor
) -> list[tuple[tuple[int, int, int, int], vsum.Floats]]:
    from vsum_plugins.faces.models import load_models

    detectors, network = load_models(options["weights"], options["download"], monitor)
    return [(box, network.embed(chip) / SAME_PERSON) for box, chip in detectors.find(picture)]
