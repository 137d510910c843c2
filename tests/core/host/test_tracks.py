"""Tracks: worked out only where they are read, shared between plugins, and never stale."""

import pickle
import random
from time import sleep

import numpy as np
import pytest

import vsum
import vsum.media
from tests.videos import make_video
from vsum.base.cache import cache_folder
from vsum.engine import Engine
from vsum.model.settings import Settings

LOUD = """
def vsum_tracks(start, end, sound, monitor):
    monitor.notice(f"{start:g}")
    tenths = abs(sound(start, end)).reshape(-1, vsum.SOUND_RATE // 10).max(axis=1) > 0.2
    edges = start + np.flatnonzero(np.diff(tenths, prepend=False, append=False)) / 10
    return {"loud": [vsum.Span(*pair) for pair in edges.reshape(-1, 2)]}
"""
NOTES = """
def vsum_tracks(source):
    notes = source.path.with_suffix(".txt")
    if notes.exists():
        return {"notes": [vsum.Span(*map(float, notes.read_text().split()))]}
"""
NOTES_FILE = "def vsum_side_files(source): return list(source.path.parent.glob('*.txt'))"
BY_NOTES = "def vsum_rank(segments): return [s.features['noted'] for s in segments]"
NOTED = "def vsum_features(segments): return {'noted': [len(s.track('notes')) for s in segments]}"
BEEPS = [(2.05, 2.95), (8.05, 21.95), (33.05, 33.95)]


@pytest.fixture(scope="module")
def beeps(tmp_path_factory):
    def sound(times, track):
        return 0.5 * np.sin(3000 * times) * sum((a <= times) & (times < b) for a, b in BEEPS)

    return make_video(tmp_path_factory.mktemp("beeps") / "a.mp4", 36, rate=5, gop=5, sound=sound)


@pytest.fixture
def engine(plugin):
    top = "import numpy as np\nVERSION = '1'\nTRACKS = ['loud']"
    return lambda **more: Engine(Settings(plugins=(plugin("loud.py", LOUD, top=top),), **more))


def test_spans_are_joined_across_blocks(engine, beeps):
    spans = engine().probe(beeps).track("loud")
    assert np.array(spans)[:, :2].astype(float) == pytest.approx(np.round(BEEPS), abs=0.11)


def test_only_the_blocks_that_are_read_are_worked_out_and_only_once(engine, beeps):
    first, second = engine(), engine()
    assert first.probe(beeps).track("loud", 31, 35) == second.probe(beeps).track("loud", 32, 34)
    assert (first.monitor.notices, second.monitor.notices) == (["30"], [])
    assert first.probe(beeps).track("nobody's") == []
    assert pickle.loads(pickle.dumps(first.probe(beeps))).track("loud") == []


def test_any_range_agrees_with_the_whole(engine, beeps):
    def within(spans, start, end):
        return [
            (max(one.start, start), min(one.end, end))
            for one in spans
            if one.start < end and one.end > start
        ]

    whole, draw = engine(cache=False).probe(beeps).track("loud"), random.Random(0)
    for _ in range(20):
        start, end = sorted(draw.uniform(-3, 40) for _ in range(2))
        part = engine(cache=False).probe(beeps).track("loud", start, end)
        assert within(part, start, end) == within(whole, start, end)


def test_a_side_file_is_protected_and_never_stale(plugin, own_demo):
    top = "VERSION = '1'\nTRACKS = ['notes']\nTRACK_SECONDS = float('inf')"
    ranker = plugin("notes.py", NOTES, NOTES_FILE, NOTED, BY_NOTES, top=top)
    vsum.summarize(own_demo, 4, rankers=ranker)
    for time in (2, 60):
        (notes := own_demo.with_suffix(".txt")).write_text(f"{time} {time + 0.1}")
        summary = vsum.summarize(own_demo, 4, rankers=ranker)
        best = max(summary.segments, key=lambda segment: segment.score)
        assert best.track("notes") or best.evidence.start <= time <= best.evidence.end
    with pytest.raises(vsum.VsumError, match="is an input"):
        summary.write(notes, format="json", overwrite=True)


def test_a_transcript_that_is_not_there_costs_nothing(beeps, tmp_path, plugin):
    stages, top = [], "VERSION = '1'\nTRACKS = ['words']"
    idle = plugin("idle.py", "def vsum_tracks(): return None", top=top)
    engine = Engine(Settings(plugins=(idle,)), vsum.Monitor(lambda stage, _: stages.append(stage)))
    source, stored = engine.probe(beeps), {*cache_folder().rglob("*")}
    stages.clear()
    assert source.track("sentences") == []
    assert {*cache_folder().rglob("*")} == stored and not stages


def test_a_plugin_that_reads_its_own_track_gets_that_of_the_others(plugin, beeps):
    hook = "def vsum_tracks(source): return {'a': source.track('a') or [vsum.Span(1, 2)]}"
    file = plugin("again.py", hook, top="TRACKS = ['a']")
    assert Engine(Settings(plugins=(file,))).probe(beeps).track("a", 0, 5) == [vsum.Span(1, 2)]


@pytest.mark.parametrize(
    "result", ["3", "{'other': []}", "{'a': [3]}", "{'a': [vsum.Span(0, 'x')]}"]
)
def test_a_faulty_track_is_blamed_on_its_plugin(plugin, beeps, result):
    file = plugin("bad.py", f"def vsum_tracks(): return {result}", top="TRACKS = ['a']")
    with pytest.raises(vsum.VsumError, match="plugin bad: vsum_tracks"):
        Engine(Settings(plugins=(file,))).probe(beeps).track("a")


def test_a_measure_with_the_name_of_one_of_sound_is_blamed_on_its_plugin(plugin, beeps):
    hook = "def vsum_describe_frames(pictures): return {'speech': [0] * len(pictures)}"
    with pytest.raises(vsum.VsumError, match=r"plugin mine: .* another measure"):
        vsum.summarize(beeps, plugins=plugin("mine.py", hook))


def test_nested_jobs_share_their_sound_and_their_readers(plugin, beeps, monkeypatch):
    readers, starts, read = set(), [], vsum.media.read_sound

    def slow_read(reader, start, *rest):
        readers.add(reader)
        starts.append(start)
        sleep(0.02)  # so that the jobs overlap
        return read(reader, start, *rest)

    monkeypatch.setattr(vsum.media, "read_sound", slow_read)
    wide = "def vsum_tracks(start, end, sound): sound(start - 6, end + 6)"
    file = plugin("wide.py", wide, top="TRACKS = ['wide']")
    with Engine(Settings(plugins=(file,), jobs=2)) as run:
        source = run.probe(beeps)
        run.map(lambda start: source.track("wide", start, start + 16), [0, 20])
    assert len(readers) <= 2
    assert sorted(starts) == list(range(0, 36, 5))
