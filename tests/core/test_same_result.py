"""Neither the cache nor the front end may change a summary."""

import random
from dataclasses import replace

import pytest

import vsum
from tests.scenes import film, pan, view
from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import open_review

BASE = """
def vsum_features(segments, options):
    return {"base": [s.start * options["factor"] % 5 for s in segments]}
"""
DERIVED = """
def vsum_features(segments):
    return {"derived": [s.features.get("base", 0) + s.position % 3 for s in segments]}
"""
RANK = "def vsum_rank(segments): return [s.features['derived'] for s in segments]"
TRIM = "def vsum_adjust(picks): return [(p.start + p.duration / 8, p.end) for p in picks]"


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")

    def take(name, seconds, seed, **how):
        return film(folder / name, seconds, lambda time: pan(time, seed + int(time // 7)), **how)

    return take("a.mp4", 16, 0), take("b.mp4", 20, 4, bframes=2, open_gop=True)


@pytest.fixture
def files(plugin):
    versioned = "VERSION = '1'"
    return {
        "base": plugin("base.py", BASE, top=f"{versioned}\nOPTIONS = {{'factor': 1.0}}"),
        "derived": plugin("derived.py", DERIVED, RANK, top=versioned),
        "trim": plugin("trim.py", TRIM, top=versioned),
    }


def random_choices(draw, takes, files):
    def sometimes(*values):
        return (draw.choice(values),) if draw.random() < 0.4 else ()

    inputs = draw.choice([takes, takes[::-1], takes[1:]])
    request = Request(
        draw.choice([None, 3, 9.5, 17, "80%"]),
        draw.choice([None, 0, 1, 2]),
        keep=sometimes("b.mp4@1-2.5", "b.mp4@6.2-8"),
        drop=sometimes("b.mp4@3-5", "b.mp4@11.5-19"),
    )
    plugins = (*sometimes(files["base"]) * 2, *sometimes(files["trim"]))
    options = {"lasso": {"seconds": draw.choice([3, 5])}}
    options |= {"base": {"factor": draw.choice([1, 2.3])}} if files["base"] in plugins else {}
    wishes = {"like": sometimes("b.mp4@9", "b.mp4@16"), "unlike": sometimes("b.mp4@2")}
    rankers = draw.choice(
        [(), ("baseline",), (files["derived"],), (files["derived"], "baseline=2")]
    )
    wishes = {name: values for name, values in wishes.items() if values}
    return inputs, request, Settings(rankers, plugins=plugins, options=options, wishes=wishes)


def headless(inputs, request, settings):
    choices = {name: value for name, value in vars(settings).items() if name != "wishes"}
    return vsum.cut_list_text(vsum.summarize(inputs, **vars(request), **choices, **settings.wishes))


@pytest.mark.parametrize("seed", range(2))
def test_cached_uncached_and_reviewed_runs_give_one_cut_list(seed, takes, files):
    draw = random.Random(seed)
    for _ in range(8):  # each meets the cache that the ones before it left
        inputs, request, settings = random_choices(draw, takes, files)
        expected = headless(inputs, request, replace(settings, cache=False))
        assert headless(inputs, request, settings) == expected
        for _ in ("settled afresh", "from the cache"):
            with Engine(settings) as engine:
                review = open_review(engine, inputs, request)
                assert vsum.cut_list_text(review.summary()) == expected


def test_a_feature_follows_the_feature_that_it_reads(takes, files):
    def derived(**choices):
        summary = vsum.summarize(takes[0], rankers=files["derived"], **choices)
        return [segment.features.get("derived") for segment in summary.segments]

    runs = [{}] + [{"plugins": files["base"], "options": {"base": {"factor": n}}} for n in (1, 3)]
    cached = [derived(**choices) for choices in runs]
    assert cached == [derived(**choices, cache=False) for choices in runs]
    assert cached[0] != cached[1] != cached[2]


def test_a_mark_from_the_next_chapter_changes_the_cached_layout(tmp_path):
    path = film(tmp_path / "still.mp4", 14, lambda time: pan(time) if time < 6 else view(0, 120))

    def last_flags(*marks):
        with Engine() as engine:
            source = replace(engine.probe(path), highlights=marks)
            return AnalysedFootage(engine, [source]).segments[-1].flags

    assert [last_flags(), last_flags(14.5), last_flags()] == [("still",), (), ("still",)]
