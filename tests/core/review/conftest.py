import pytest

from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import open_review


@pytest.fixture(scope="session")
def review_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("review-cache")


@pytest.fixture
def opener(demo, review_cache, monkeypatch):
    """Open a review of the demo, or of other inputs. The analysis is shared between tests."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(review_cache))

    def open_one(*inputs, resume=True, settings=None, **request):
        engine = Engine(Settings(**{"rankers": ("baseline",), **(settings or {})}))
        return open_review(engine, inputs or [demo], Request(**request), resume=resume)

    return open_one


@pytest.fixture
def review(opener):
    return opener(length="20")
