import json

import numpy as np
import pytest

from tests.videos import make_video, numbered_picture


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    """24 s, burnt out from 8 s to 12 s."""

    def draw(number):
        picture = numbered_picture(number * 3, seed=number // 120)
        picture[28:] |= 255 * np.uint8(80 <= number < 120)
        return picture

    path = tmp_path_factory.mktemp("take") / "take.mp4"
    return make_video(path, 24, rate=10, gop=10, audio=None, draw=draw)


@pytest.fixture
def listing(vsum_command, take):
    def run(*arguments):
        ranker = () if "--ranker" in arguments else ("--ranker", "baseline")
        result = vsum_command("list", take, "--json", *ranker, *arguments)
        assert result.status == 0, result.err
        return json.loads(result.out)["segments"]

    return run
