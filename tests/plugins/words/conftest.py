import pytest

from tests.videos import make_video


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """Twenty seconds of numbered frames, with a keyframe each second."""
    path = tmp_path_factory.mktemp("plain") / "plain.mp4"
    return make_video(path, 20, rate=5, gop=5, audio=None)
