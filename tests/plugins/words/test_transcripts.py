"""Subtitles as people save them become the same words and sentences; telemetry becomes none."""

import random
from itertools import pairwise

import pytest

import vsum
from tests.subtitles import beside, embedded, srt, track
from vsum.media import probe
from vsum_plugins.words.cue_words import words_of
from vsum_plugins.words.sentences import LONGEST, split
from vsum_plugins.words.side_files import side_files
from vsum_plugins.words.telemetry import without_telemetry

CUES = [
    (1, 3, "Hello, Dr. Müller. Today we"),
    (3, 5, "bake\na gâteau."),
    (8, 9.5, "Tom & I are\n42"),
]
SENTENCES = ["Hello, Dr. Müller.", "Today we bake a gâteau.", "Tom & I are 42"]
CLEAN = srt(CUES)
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

intro
00:01.000 --> 00:03.000 align:start
<v Ann>Hello, <c.loud>Dr.</c> Müller.<00:00:02.000> Today we

NOTE not said

00:00:03.000 --> 00:00:05.000
bake
a g&#226;teau.

00:08.000 --> 00:09.500
Tom &amp; I are
42"""
SAVED = {
    "take.srt": ("\ufeff" + CLEAN).replace("\n", "\r\n"),
    "take.SRT": CLEAN.encode("utf-16"),
    "take.en.srt": CLEAN.rstrip().encode("cp1252"),
    "take.mp4.srt": CLEAN.replace("bake", '{\\an8}<font color="red"><i>bake</i></font>'),
    "take.pt-BR.sdh.srt": "\n\n" + CLEAN.replace("\n\n", "\n").replace(",500", ".5"),
    "take.vtt": VTT,
    "take.de.vtt": VTT.replace("bake", "\x1b[32mbake\0") + "\n\n00:30.000 --> 00:31.000\nLate.",
}
READINGS = [
    "F/2.8, SS 206.14, ISO 150, EV 0, GPS (-82.6669, 27.7716, 10), D 2.80m, H 0.00m, H.S 0.00m/s",
    "HOME(149.0251,-20.2532) 2017.08.05 14:11:51\nGPS(149.0251,-20.2533,16) BAROMETER:1.9",
    "[latitude: 59.302335] [longitude: 18.203059] [rel_alt: 1.300 abs_alt: 132.860]",
    "FrameCnt : 1, DiffTime : 41ms\n[iso : 100] [shutter : 1/400.0] [color_md : default]",
    "GPS(W: -117.-9605, N: 33.6323, -37) ReH:0\nISO:100 SHUTTER:1000 EV:0 F-NUM:2.8",
    "signal:4 ch:1 flightTime:12 uavBat:16.2V glsBat:15.1V delay:27ms bitrate:25.4Mbps",
    "gsensori,4,512,-67,-27,-47;GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394",
    "0.0 km/h 38 m\n11:50:30 Lat=24.81410 Lon=120.96907",
    "Thursday 2024-01-18 10:23:26 Evergreen Terrace, Springfield, Oregon",
    "N 48°51'30.2\" E 2°17'40.1\"",
    "35 MPH",
    "Recording at latitude 51.507 and longitude -0.127, heading north along the river",
    ".;;;;D?JL;6+;;;D;R?;4;;;;DBB;;O;;;=D;L;;HO71G>F;-?=J-F:FNJJ;DPP-JF3F",
]


def spans(cues):
    return [vsum.Span(start, end, 1, text) for start, end, text in cues]


def sentences(cues):
    return [vsum.text_of(words) for words in split(words_of(spans(cues)))]


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_like_a_clean_one_however_it_was_saved(plain, tmp_path, name):
    take = beside(plain, tmp_path, SAVED[name], name)
    assert track(take, "subtitles") == CUES
    assert [text for *_, text in track(take, "sentences")] == SENTENCES
    assert not track(take, "subtitle_faults")


@pytest.mark.parametrize(
    ("codec", "name"),
    [("mov_text", "a.mp4"), ("subrip", "a.mkv"), ("ass", "a.mkv"), ("webvtt", "a.mkv")],
)
def test_a_text_track_is_read_on_the_clock_of_the_picture(plain, tmp_path, codec, name):
    cues = [(a, b, text.replace("\n", "\\N") if codec == "ass" else text) for a, b, text in CUES]
    take = embedded(plain, tmp_path / name, {"eng": cues}, codec, shift=7)
    assert track(take, "subtitles") == CUES
    assert track(take, "sentences")[1][1:] == (5, SENTENCES[1])


def test_a_cue_that_outlasts_the_picture_is_no_damage(plain, tmp_path):
    take = embedded(plain, tmp_path / "a.mkv", {"eng": [(15, 30, "The end.")]})
    assert track(take, "subtitles") == [(15, 20, "The end.")] and not probe(take).damage


def test_only_names_with_a_language_or_a_role_belong_to_the_footage(tmp_path):
    for name in "a.old.srt a.part2.srt a2.srt a.summary.srt a.ger.forced.VTT a.srt a.txt".split():  # noqa: SIM905
        (tmp_path / name).touch()
    found = side_files(tmp_path / "a.mp4").items()
    assert [(path.name, one.language, one.roles) for path, one in found] == [
        ("a.srt", "und", []),
        ("a.ger.forced.VTT", "deu", ["forced"]),
    ]


@pytest.mark.parametrize(
    ("text", "cause", "left"),
    [
        (CLEAN.replace("03,000 --> 00:00:05", "03,000 -> 00:0x"), "line 6 are malformed", 2),
        (random.Random(0).randbytes(500), "holds no subtitles", 0),
    ],
    ids=["times", "bytes"],
)
def test_a_malformed_file_is_named_on_every_run(plain, tmp_path, vsum_command, text, cause, left):
    take = beside(plain, tmp_path, text)
    for _ in range(2):
        result = vsum_command(take, "--ranker", "baseline", "-y", "-o", "out.mkv")
        (line,) = [line for line in result.err.splitlines() if "take.srt" in line]
        assert result.status == 0 and cause in line
    assert len(track(take, "subtitles")) == left


@pytest.mark.parametrize("reading", READINGS)
def test_readings_are_no_speech(reading):
    assert without_telemetry(spans([(0, 1, reading), (1, 2, reading), (2, 3, "Recording")])) == []


def test_speech_may_hold_figures_but_no_position():
    said = ["cue 1", "In 1999, 2000 and 2001 we were all there.", "It's 10:30!", "ISO 100 is fine"]
    cues = spans([(0, 1, text) for text in [*said, "- No... - No!!!", "是的，3个。"]])  # noqa: RUF001
    assert without_telemetry([*cues, *spans([(1, 2, "We live at 48.8584, 2.2945")])]) == cues


def test_a_form_that_is_filled_in_again_and_again_is_no_speech():
    readings = [(n, n + 1, f"Heading north at {n} knots, Main Street 12") for n in range(5)]
    assert without_telemetry(spans(readings)) == []


def test_a_cue_may_end_in_a_line_of_figures(plain, tmp_path):
    cues = [(1, 2, "It was in\n1999"), (3, 4, "42"), *((n, n + 1, "Yes.") for n in (5, 7))]
    assert track(beside(plain, tmp_path, srt(cues)), "subtitles") == cues


def test_rolling_captions_say_each_line_once():
    lines, cues = ["so today we are", "going to bake", "a cake", "a cake for you"], []
    for n, (before, line) in enumerate(pairwise(["", *lines])):
        cues += [(2 * n, 2 * n + 1.99, f"{before}\n{line}"), (2 * n + 1.99, 2 * n + 2, line)]
    assert sentences(cues) == [" ".join(lines)]
    assert sentences([(0, 1, "No."), (1, 2, "No."), (2, 3, "[music]")]) == ["No.", "No."]


def test_scripts_without_spaces_and_french_punctuation():
    cues = [(0, 2, "大家好。今天我们"), (2, 4, "结婚了\uff01"), (4, 6, "- Ça va ?\n- Oui.")]
    assert sentences(cues) == ["大家好。", "今天我们结婚了\uff01", "Ça va ?", "Oui."]


def test_without_punctuation_sentences_end_with_a_cue_and_lose_no_word():
    for seed in range(30):
        chance, cues, time = random.Random(seed), [], 0.0
        for n in range(40):
            start = time + chance.choice([0, 0, 0, 0, 1])
            cues.append((start, time := start + chance.uniform(2, 3), f"word{n} and so on end"))
        words = words_of(spans(cues))
        parts = list(split(words))
        assert [word for part in parts for word in part] == words and len(words) == 200
        assert all(a.end <= b.start for a, b in pairwise(words))
        for part in parts:
            assert part[-1].end - part[0].start <= LONGEST and part[-1].text == "end"
            assert all(b.start - a.end < 0.5 for a, b in pairwise(part))


def test_a_batch_is_redone_when_the_subtitles_change(plain, tmp_path, vsum_command):
    take = beside(plain, tmp_path, CLEAN)
    batch = "batch", take, "-o", "out", "--format", "json", "--ranker", "baseline", "-j", "1"
    made = tmp_path / "out" / "take-summary.json"
    dates = []
    for text in ("", "", CLEAN.replace("42", "43")):
        if text:
            (tmp_path / "take.srt").write_text(text)
        assert vsum_command(*batch).status == 0
        dates.append(made.stat().st_mtime_ns)
    assert dates[0] == dates[1] != dates[2]
