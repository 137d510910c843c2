import pytest

from tests.core.personal.scenes import film
from vsum.engine import Engine
from vsum.proposal import Proposer
from vsum.settings import Settings


@pytest.fixture(scope="session")
def reel(tmp_path_factory):
    """Scenes of 6 s each. Scene 0 comes four times, and scene 1 twice."""
    return film(tmp_path_factory.mktemp("reel") / "reel.mp4", [0, 1, 2, 0, 3, 4, 0, 1, 5, 0])


@pytest.fixture
def analyse():
    """Return a function that gives a proposer for some files."""
    engines = []

    def run(*paths, **settings):
        engines.append(Engine(Settings(("baseline",), **settings)))
        return Proposer(engines[-1], engines[-1].analyse(paths))

    yield run
    for engine in engines:
        engine.close()
