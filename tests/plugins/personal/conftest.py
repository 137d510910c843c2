from contextlib import ExitStack
from functools import partial

import pytest

import vsum
from tests.plugins.personal.scenes import film
from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.model.settings import Settings


@pytest.fixture(scope="session")
def reel(tmp_path_factory):
    """Scenes of 6 s each. Scene 0 comes four times, and scene 1 twice."""
    return film(tmp_path_factory.mktemp("reel") / "reel.mp4", [0, 1, 2, 0, 3, 4, 0, 1, 5, 0])


@pytest.fixture
def monitor():
    return vsum.Monitor()


@pytest.fixture
def summarize(monitor):
    return partial(vsum.summarize, rankers="baseline", monitor=monitor)


@pytest.fixture
def analyse(monitor):
    """Return a function that analyses some files."""
    with ExitStack() as engines:

        def run(*paths, **settings):
            engine = engines.enter_context(Engine(Settings(("baseline",), **settings), monitor))
            return AnalysedFootage(engine, engine.open(paths))

        yield run
