import shutil
import time
from datetime import datetime, timedelta

import pytest

from tests.videos import make_video


@pytest.fixture
def in_chicago():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST6CDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="session")
def piece(tmp_path_factory):
    path = tmp_path_factory.mktemp("piece") / "piece.mp4"
    return make_video(path, 4, size=(64, 48), rate=5, gop=5, audio=None)


@pytest.fixture
def record(piece, tmp_path):
    """Place files of 4 s, named after so many seconds past 10:30 on 18 May 2024."""

    def place(pattern, *seconds):
        moments = (datetime(2024, 5, 18, 10, 30) + timedelta(seconds=at) for at in seconds)
        paths = [tmp_path / f"{moment:{pattern}}" for moment in moments]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(piece, path)
        return paths

    return place
