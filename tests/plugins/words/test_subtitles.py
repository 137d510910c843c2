"""A summary's subtitles are on its own clock, in the video and in a file of their own."""

import json
import shutil

import av
import pytest

import vsum
from tests.subtitles import beside, embedded, srt, track

ENGLISH = [(1, 3, "One\ntwo."), (4.1, 6, "Cut off."), (10.3, 13, "a < b & c"), (11, 12, "Both.")]
GERMAN = [(2, 3.5, "Grüße.")]
PICKS = [(10.4, 14), (2, 4.2)]
RETIMED = [(0, 2.6, "a < b & c"), (0.6, 1.6, "Both."), (3.6, 4.6, "…two.")]
ONE_AT_A_TIME = [(0, 0.6, "a < b & c"), (0.6, 1.6, "a < b & c\nBoth."), (1.6, 2.6, "a < b & c")]
POSITION = "GPS (-82.6669, 27.7716, 10), D 2.80m, H 0.00m"
OPTION = "def vsum_options(): return [vsum.Option('hear', 'Recognise speech.', False)]"
RECOGNISER = """
def vsum_tracks(start, end):
    return {"words": [vsum.Span(t, t + 0.5, 1, f"W{t}.") for t in range(int(start), int(end))]}
"""


def listed(folder, *picks):
    """Write a cut list of (path, start, end)."""
    paths = list(dict.fromkeys(path for path, *_ in picks))
    sources = [{"path": str(path)} for path in paths]
    segments = [{"source": paths.index(path), "start": a, "end": b} for path, a, b in picks]
    text = json.dumps({"format": 1, "sources": sources, "segments": segments})
    (folder / "list.json").write_text(text)
    return folder / "list.json"


def languages(path):
    with av.open(str(path)) as video:
        return [stream.language for stream in video.streams.subtitles]


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.mkv"])
def test_every_text_track_is_kept(plain, tmp_path, name):
    take = embedded(plain, tmp_path / "in.mkv", {"eng": ENGLISH, "ger": GERMAN})
    summary = vsum.summarize(listed(tmp_path, *((take, *pick) for pick in PICKS)))
    summary.write(out := tmp_path / name, monitor=(monitor := vsum.Monitor()))
    english = RETIMED if name == "out.mkv" else [*ONE_AT_A_TIME, RETIMED[2]]
    assert track(out, "subtitles") == sorted([*english, (3.6, 5.1, "Grüße.")])
    assert languages(out) == ["eng", "ger"] and not monitor.notices


def test_several_inputs_share_a_track_and_a_file(plain, tmp_path, vsum_command):
    first = beside(plain, tmp_path, srt(ENGLISH), "take.en.srt")
    second = embedded(plain, tmp_path / "b.mp4", {"und": GERMAN}, "mov_text")
    cuts = listed(tmp_path, (first, 10.4, 11.6), (first, 11.6, 14), (plain, 0, 1), (second, 2, 4))
    assert vsum_command(cuts, "-o", "a.mkv", "-o", "x.srt", "-o", "y.vtt").status == 0
    wanted = [*RETIMED[:2], (4.6, 6.1, "Grüße.")]
    assert track(tmp_path / "a.mkv", "subtitles") == wanted
    assert languages(tmp_path / "a.mkv") == ["eng"]
    assert (tmp_path / "x.srt").read_text() == srt(wanted)
    assert "00:00:00.000 --> 00:00:02.600\na &lt; b &amp; c\n" in (tmp_path / "y.vtt").read_text()
    assert "would be taken for the subtitles" in vsum_command(cuts, "-o", "take.vtt").err
    assert "is an input" in vsum_command(cuts, "-y", "-o", "take.en.srt").err


def test_recognised_words_become_cues(plain, tmp_path, plugin):
    recogniser = plugin("hear.py", RECOGNISER, OPTION, top="TRACKS = ['words']")
    vsum.summarize(listed(tmp_path, (plain, 9, 11)), plugins=recogniser, hear=True).write(
        tmp_path / "a.mp4"
    )
    assert track(tmp_path / "a.mp4", "subtitles") == [(0, 0.5, "W9."), (1, 1.5, "W10.")]


@pytest.mark.parametrize(
    "cues",
    [
        [(1, 9, "Before the code, which is 4711, and after it.")],
        [(1, 4.5, "Before"), (4.5, 7, "Before\n4711"), (7, 9, "4711\nand after it.")],
    ],
)
def test_words_that_are_cut_reach_no_subtitle(plain, tmp_path, cues):
    take = beside(plain, tmp_path, srt(cues))
    summary = vsum.summarize(listed(tmp_path, (take, 1, 4), (take, 7, 9)))
    for name in "a.mkv", "b.srt":
        summary.write(tmp_path / name)
        data = (tmp_path / name).read_bytes()
        assert b"Before" in data and b"after it." in data and b"4711" not in data


def test_telemetry_reaches_no_output(plain, tmp_path, vsum_command):
    readings = [(n, n + 1, POSITION) for n in range(20)]
    ciphered = [(n, n + 1, b"\xaa\xaaTT\x98\x9a") for n in range(20)]
    take = embedded(plain, tmp_path / "in.mp4", {"eng": readings, "und": ciphered}, "mov_text")
    (tmp_path / "in.SRT").write_text(srt(readings))
    result = vsum_command(listed(tmp_path, (take, 1, 5)), "-o", "a.mkv", "-o", "a.srt")
    assert "text tracks that are not used" in result.err and "no transcript" in result.err
    assert not languages(tmp_path / "a.mkv") and b"82.6" not in (tmp_path / "a.mkv").read_bytes()
    assert not (tmp_path / "a.srt").exists() and not track(take, "words")


def test_text_that_looks_like_markup_stays_text(plain, tmp_path):
    take = beside(
        plain, tmp_path, "WEBVTT\n\n00:01.000 --> 00:02.000\nUse &lt;b&gt; here", "take.vtt"
    )
    vsum.summarize(listed(tmp_path, (take, 1, 3))).write(tmp_path / "again.srt")
    ((*_, text),) = track(shutil.copy(plain, tmp_path / "again.mp4"), "subtitles")
    assert text.replace("\N{WORD JOINER}", "") == "Use <b> here"
