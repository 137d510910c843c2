"""Where picks begin and end when people talk."""

from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest

import vsum
from tests import sounds
from tests.scenes import film, pan, seconds_within, spoil
from tests.sounds import mixed, recorded, talk, voice
from vsum_plugins.sound import pauses
from vsum_plugins.sound.ends import END, START, End


def summarize(path, length, **choices):
    return vsum.summarize(path, length, rankers="baseline", **choices)


def cuts(summary):
    """Return the ends of the picks, apart from those that touch another or end the file."""
    times = [round(time, 3) for pick in summary.picks for time in (pick.start, pick.end)]
    return [t for t in times if times.count(t) == 1 and 0 < t < summary.sources[0].duration - 0.01]


def within(times, spans):
    return [time for time in times if any(start < time < end for start, end in spans)]


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    sound, spans = talk(50)
    return film(tmp_path_factory.mktemp("talk") / "a.mp4", 50, pan, **recorded(sound)), spans


def test_no_cut_falls_in_a_phrase_and_the_length_holds(speech):
    path, spans = speech
    clipped_before = []
    for length, variant in (10, 0), (17, 0), (17, 1), (26, 0):
        summary = summarize(path, length, variant=variant)
        assert not within(cuts(summary), spans)
        assert 0.8 * length < round(summary.duration, 6) <= length
        assert all(a.end == b.start for a, b in pairwise(summary.segments))
        clipped_before += within(
            cuts(summarize(path, length, variant=variant, disable=["pauses"])), spans
        )
    assert len(clipped_before) > 5


def test_picks_that_an_adjuster_takes_out_are_replaced(demo, plugin):
    ends = "[(p.start, p.start if p.start < 25 else p.end) for p in picks]"
    adjuster = plugin("later.py", f"def vsum_adjust(picks): return {ends}")
    before, after = (summarize(demo, 14, plugins=more) for more in ([], [adjuster]))
    assert before.picks[0].start < 25 <= after.picks[0].start
    assert after.duration > 11


def test_a_kept_range_is_not_moved(speech):
    path, _ = speech
    picks = summarize(path, 15, keep="1.6-3.6").picks
    assert [(one.start, one.end) for one in picks if one.pinned] == [(1.6, 3.6)]


def test_picks_end_on_sentences_where_there_is_a_transcript(speech, tmp_path):
    source, spans = speech
    (path := tmp_path / "a.mp4").write_bytes(source.read_bytes())
    sentences = [
        (first[0], second[1]) for first, second in zip(spans[::2], spans[1::2], strict=False)
    ]
    cues = (
        f"00:{a:06.3f} --> 00:{b:06.3f}\nThis is point {n}.\n" for n, (a, b) in enumerate(sentences)
    )
    path.with_suffix(".vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    for length in 14, 25:
        assert (times := cuts(summarize(path, length)))
        assert not within(times, sentences)


def test_a_pick_can_be_extended_only_as_far_as_a_shake(tmp_path, plugin):
    path = film(tmp_path / "a.mp4", 12, lambda t: spoil("shaky", t) if t > 6.5 else pan(t))
    ends = "zip([p.start for p in picks], footage.extend([(p, p.end + 3) for p in picks]))"
    longer = plugin("longer.py", f"def vsum_adjust(picks, footage): return list({ends})")
    assert 5 <= summarize(path, 10, plugins=[longer]).picks[-1].end <= 6.5


def test_no_pick_grows_into_what_was_left_out(tmp_path, plugin):
    path = film(tmp_path / "a.mp4", 24, pan)
    favour = "def vsum_favour(segments): return [-float(s.end > 12) for s in segments]"
    adjust = "def vsum_adjust(picks): return [(p.start, p.end + 3) for p in picks]"
    before, after = (
        summarize(path, 20, plugins=[plugin(f"wishes{len(hooks)}.py", *hooks)]).picks[-1].end
        for hooks in ([favour], [favour, adjust])
    )
    assert after == before <= 12


def test_footage_without_people_is_cut_as_if_nothing_listened(tmp_path):
    path = film(
        tmp_path / "a.mp4",
        24,
        pan,
        **recorded(mixed(24, (3, sounds.wind(9)), (14, sounds.engine(7)))),
    )
    heard, deaf = (
        summarize(path, 10, disable=off) for off in ([], ["hearing", "talking", "pauses"])
    )
    assert cuts(heard) == cuts(deaf)
    assert all(time == round(time) for time in cuts(heard))


@pytest.mark.parametrize("obstacle", ["fault", "cut"])
def test_a_pick_does_not_grow_into_a_fault_or_another_shot_to_finish_a_word(tmp_path, obstacle):
    def scene(time):
        if obstacle == "cut":
            return pan(time, seed=int(time >= 7.5))
        return spoil("dark", time) if 7.5 <= time < 9.5 else pan(time)

    sound = mixed(16, (0.5, voice(3)), (4.2, voice(3.9, 3)))
    summary = summarize(film(tmp_path / "a.mp4", 16, scene, **recorded(sound)), "100%")
    assert not any(pick.start < 7.5 < pick.end for pick in summary.picks)
    assert seconds_within(summary.picks, 0.5, 3.5) == 3


@pytest.mark.parametrize("seed", range(20))
def test_the_cheapest_ends_that_fit_are_chosen(seed, monkeypatch):
    monkeypatch.setattr(pauses, "_can_go", lambda *run: False)
    rng, ends = np.random.default_rng(seed), []
    for start, side in product((10, 30), (START, END)):
        pick = SimpleNamespace(start=start, end=start + 8, score=1)
        moves = np.append(0, rng.integers(-12, 12, 3) / 4)
        ends.append(End(pick, side, start + 8 * (side == END) + moves, rng.uniform(0, 9, 4)))
    room = rng.integers(0, 8) / 2

    def cost(rows):
        growth = sum(end.growth[row] for end, row in zip(ends, rows, strict=True))
        unused = pauses.ALL_UNUSED / (16 + room) * max(min(room, pauses.MOST_FILLED) - growth, 0)
        total = unused + sum(end.costs[row] for end, row in zip(ends, rows, strict=True))
        return total if growth <= room else np.inf

    assert cost(pauses._cheapest(ends, room, None)) == pytest.approx(
        min(map(cost, product(range(4), repeat=4)))
    )
