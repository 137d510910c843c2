"""OpenTimelineIO, EDL, FCPXML and xmeml, read back by OpenTimelineIO and its adapters."""

import os
import re
from fractions import Fraction
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest

import vsum
from tests.videos import make_video
from vsum_plugins.writers.timecode import TimecodeFormat

otio = pytest.importorskip("opentimelineio")


def frames_of(track, cut):
    """Each clip's frames, counted from the first by OpenTimelineIO's own timecode arithmetic."""
    zero = otio.opentime.from_timecode(cut.timecode, float(cut.rate)).value
    ranges = [clip.source_range for clip in track]
    return [(one.start_time.value - zero, one.end_time_exclusive().value - zero) for one in ranges]


def linked(clip, host=""):
    parts = urlsplit(clip.media_reference.target_url)
    assert (parts.scheme, parts.netloc, parts.query, parts.fragment) == ("file", host, "", "")
    return Path(os.fsdecode(unquote_to_bytes(parts.path)))


def read_edl(path, rate):
    pytest.importorskip("otio_cmx3600_adapter")
    return otio.adapters.read_from_string(path.read_text("utf-8"), "cmx_3600", rate=float(rate))


def read_xmeml(path):
    pytest.importorskip("otio_fcp_adapter")
    return otio.adapters.read_from_string(path.read_text("utf-8"), "fcp_xml")


@pytest.fixture
def read_fcpxml(monkeypatch):
    """The adapter truncates 29.97 to 29 and frames in floats, so it gets exact arithmetic."""
    pytest.importorskip("otio_fcpx_xml_adapter")
    module = otio.adapters.from_name("fcpx_xml").module()

    def rate(self, format_id):
        seconds, frames = self._format_frame_duration(format_id)
        return Fraction(int(frames), int(seconds))

    def time(text, fps):
        return otio.opentime.RationalTime(float(Fraction(text[:-1]) * fps), float(fps))

    monkeypatch.setattr(module.FcpxXml, "_format_frame_rate", rate)
    monkeypatch.setattr(module, "to_rational_time", time)
    return lambda path: list(module.read_from_string(path.read_bytes()).find_clips())


def test_otio_holds_the_frames(cut, tmp_path):
    timeline = otio.adapters.read_from_file(str(cut.write(tmp_path / "a.otio")))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]
    for track in timeline.tracks:
        assert frames_of(track, cut) == cut.picks
        assert {linked(clip) for clip in track} == {cut.path}
    whole = timeline.tracks[0][0].available_range()
    assert (whole.duration.value, whole.duration.rate) == (150, float(cut.rate))
    assert whole.start_time == otio.opentime.from_timecode(cut.timecode, float(cut.rate))


def test_edl_holds_the_frames(cut, tmp_path):
    timeline = read_edl(path := cut.write(tmp_path / "a.edl"), cut.rate)
    assert [track.name for track in timeline.tracks] == ["V", "A1", "A2"]
    assert frames_of(timeline.tracks[0], cut) == cut.picks  # a gap would be an item too
    assert {clip.name for clip in timeline.tracks[0]} == {cut.path.name}
    assert {clip.media_reference.target_url for clip in timeline.tracks[0]} == {str(cut.path)}
    assert ("FCM: DROP FRAME" in path.read_text("utf-8")) == (";" in cut.timecode)


def test_fcpxml_holds_the_frames(cut, tmp_path, read_fcpxml):
    clips = read_fcpxml(path := cut.write(tmp_path / "a.fcpxml"))
    assert frames_of(clips, cut) == cut.picks
    assert {linked(clip) for clip in clips} == {cut.path}
    sequence = ElementTree.parse(path).find(".//sequence")
    assert sequence.get("tcFormat") == ("DF" if ";" in cut.timecode else "NDF")
    at = Fraction(sequence.get("tcStart")[:-1])
    for clip in sequence.iter("asset-clip"):
        assert Fraction(clip.get("offset")[:-1]) == at
        at += Fraction(clip.get("duration")[:-1])
    assert Fraction(sequence.get("duration")[:-1]) * cut.rate == len(cut.frames)


def test_xmeml_holds_the_frames(cut, tmp_path):
    timeline = read_xmeml(cut.write(tmp_path / "a.xml"))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]
    for track in timeline.tracks:
        assert frames_of(track, cut) == cut.picks
        assert {linked(clip, "localhost") for clip in track} == {cut.path}
        assert {clip.name for clip in track} == {cut.path.name}
    hour = "01:00:00;00" if ";" in cut.timecode else "01:00:00:00"
    assert timeline.global_start_time == otio.opentime.from_timecode(hour, float(cut.rate))


def test_xmeml_links_each_picture_to_every_channel_of_its_sound(listed, tmp_path):
    paths = [make_video(tmp_path / "silent.mp4", 0.2, audio=None)]
    paths += [make_video(tmp_path / f"{n}.mp4", 0.2, layout=n) for n in ("mono", "stereo", "5.1")]
    listed(paths, [(n, 0, 0.2) for n in (0, 1, 2, 3, 2)]).write(tmp_path / "a.xml")
    media = ElementTree.parse(tmp_path / "a.xml").find("sequence/media")
    channels = []
    for picture in media.iterfind("video/track/clipitem"):
        channels.append([])
        for link in picture.iterfind("link"):
            kind, track, place = map(link.findtext, ("mediatype", "trackindex", "clipindex"))
            item = media.find(f"{kind}/track[{track}]/clipitem[{place}]")
            assert item.get("id") == link.findtext("linkclipref")
            assert item.findtext("start") == picture.findtext("start")
            channels[-1] += [int(one.text) for one in item.iterfind("sourcetrack/trackindex")]
    assert channels == [[], [1], [1, 2], [1, 2, 3, 4, 5, 6], [1, 2]]
    assert [len(file) > 0 for file in media.iter("file")][:6] == [True] * 4 + [False] * 2


def test_xmeml_turns_and_scales_clips_to_fit(mixed, tmp_path):
    def motions(summary):
        summary.write(tmp_path / "a.xml", overwrite=True)
        return [
            {one.findtext("name"): one.findtext("value") for one in item.iter("parameter")}
            for item in ElementTree.parse(tmp_path / "a.xml").iterfind(".//video/track/clipitem")
        ]

    assert motions(mixed) == [{}, {"Scale": "60", "Rotation": "-90"}, {}]
    plain = vsum.summarize(mixed.other_inputs[0], options={"xmeml": {"motion": False}})
    assert motions(plain) == [{}, {}, {}]


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("D:\\Footage", "file://localhost/D%3a/Footage/day%201/clip.mp4"),
        ("\\\\nas\\video", "file://nas/video/day%201/clip.mp4"),
    ],
)
def test_xmeml_spells_windows_paths_as_premiere_does(root, expected, mixed, tmp_path):
    mixed.write(tmp_path / "a.xml", media_root=root)
    assert ElementTree.parse(tmp_path / "a.xml").findtext(".//pathurl") == expected


def test_drop_frame_timecode_at_30_fps_is_counted_as_such(listed, tmp_path, read_fcpxml):
    path = make_video(tmp_path / "a.mov", 2, audio=None, tags={"timecode": "16:37:59;02"})
    summary, first = listed([path], [(0, 0.5, 1.5)]), 1_794_576
    assert otio.opentime.from_timecode("16:37:59;02", 30000 / 1001).value == first
    notes = [summary.write(tmp_path / f"a.{end}").note for end in ("edl", "otio", "fcpxml", "xml")]
    assert notes[0] == "import it at 29.97 fps"
    for clips in (
        otio.adapters.read_from_file(str(tmp_path / "a.otio")).tracks[0],
        read_fcpxml(tmp_path / "a.fcpxml"),
        read_xmeml(tmp_path / "a.xml").tracks[0],
        read_edl(tmp_path / "a.edl", 30000 / 1001).tracks[0],
    ):
        [used] = [clip.source_range for clip in clips]
        assert (used.start_time.value, used.duration.value) == (first + 15, 30)


@pytest.mark.parametrize("rate", [Fraction(30000, 1001), Fraction(60000, 1001)])
@pytest.mark.parametrize("drop", [True, False])
def test_timecode_agrees_with_opentimelineio(rate, drop):
    timecode, minute = TimecodeFormat(rate, drop), round(60 * rate)
    beside_minutes = [n * minute + step for n in range(1, 22) for step in range(-12, 12)]
    for frame in beside_minutes + np.random.default_rng(0).integers(2_500_000, size=500).tolist():
        assert otio.opentime.from_timecode(timecode.text(frame), float(rate)).value == frame
        assert timecode.frame(timecode.label(frame)) == frame
    assert timecode.text(minute + 2) != "00:01:00;00"


def test_final_cut_is_told_the_rate_of_a_clip_that_keeps_its_speed(mixed, tmp_path):
    mixed.write(tmp_path / "a.fcpxml")
    conformed = re.findall("<conform-rate (.*?) ?/>", (tmp_path / "a.fcpxml").read_text())
    assert conformed == ['scaleEnabled="0" srcFrameRate="50"']


def test_mixed_rates_keep_their_times(mixed, tmp_path, read_fcpxml):
    def seconds(clips):
        ranges = [clip.source_range for clip in clips]
        return [(one.start_time.to_seconds(), one.duration.to_seconds()) for one in ranges]

    monitor = vsum.Monitor()
    for name in ("a.otio", "a.edl", "a.fcpxml", "a.xml"):
        mixed.write(tmp_path / name, monitor=monitor)
    video, sound = otio.adapters.read_from_file(str(tmp_path / "a.otio")).tracks
    events = read_edl(tmp_path / "a.edl", 25).tracks[0]
    items = read_xmeml(tmp_path / "a.xml").tracks[0]
    for clips in (video, events, items, read_fcpxml(tmp_path / "a.fcpxml")):
        assert seconds(clips) == [(0.4, 1), (0.2, 0.8), (2, 1)]
    assert [item.schema_name() for item in sound] == ["Clip", "Gap", "Clip"]
    assert [clip.metadata["cmx_3600"]["reel"] for clip in events] == ["CLIP", "CLIP_1", "CLIP"]
    assert (
        [text for text in monitor.notices if "an EDL has one rate" in text] == monitor.notices != []
    )


def test_an_event_may_cross_midnight(listed, tmp_path):
    path = make_video(tmp_path / "late.mov", 3, rate=25, tags={"timecode": "23:59:59:00"})
    listed([path], [(0, 0.4, 1.4), (0, 2, 3)]).write(tmp_path / "a.edl")
    timeline = read_edl(tmp_path / "a.edl", 25)
    ranges = [clip.source_range for clip in timeline.tracks[0]]
    found = [(one.start_time.to_timecode(), one.duration.value) for one in ranges]
    assert found == [("23:59:59:10", 25), ("00:00:01:00", 25)]


@pytest.mark.parametrize("name", ["a\n002  AX V C\x1b\u2028.mp4", os.fsdecode(b"caf\xe9.mp4")])
def test_names_that_text_cannot_hold_still_link(name, listed, tmp_path, read_fcpxml):
    path = make_video(tmp_path / "plain.mp4", 1, audio=None).rename(tmp_path / name)
    summary = listed([path], [(0, 0, 1)])
    for output in ("a.otio", "a.fcpxml", "a.edl", "a.xml"):
        summary.write(tmp_path / output)
    assert linked(read_xmeml(tmp_path / "a.xml").tracks[0][0], "localhost") == path
    assert linked(otio.adapters.read_from_file(str(tmp_path / "a.otio")).tracks[0][0]) == path
    assert linked(read_fcpxml(tmp_path / "a.fcpxml")[0]) == path
    assert len(read_edl(tmp_path / "a.edl", 30).tracks[0]) == 1


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("/Volumes/My NAS/", "file:///Volumes/My%20NAS/day%202/clip.mp4"),
        ("D:\\Footage", "file:///D:/Footage/day%202/clip.mp4"),
        ("D:", "file:///D:/day%202/clip.mp4"),
        ("\\\\nas\\video", "file://nas/video/day%202/clip.mp4"),
        ("media", "./media/day%202/clip.mp4"),
        ("/a=b", "file:///a%3Db/day%202/clip.mp4"),
        ("{above}=/mnt", "file:///mnt/{trip}/day%202/clip.mp4"),
    ],
)
def test_media_root_rewrites_paths(root, expected, mixed, tmp_path):
    trip = mixed.sources[0].path.parents[1]
    mixed.write(tmp_path / "a.otio", media_root=root.format(above=trip.parent))
    clip = otio.adapters.read_from_file(str(tmp_path / "a.otio")).tracks[0][1]
    assert clip.media_reference.target_url == expected.format(trip=trip.name)


@pytest.mark.parametrize(
    "format", ["otio", "edl", "fcpxml", "xmeml", "mlt", "ffconcat", "mpv", "csv", "json"]
)
def test_media_root_leaves_no_local_path(format, mixed, tmp_path):
    mixed.write(tmp_path / "out", format=format, media_root="/laptop")
    text = (tmp_path / "out").read_text()
    assert "/laptop/day" in text
    assert mixed.sources[0].path.parents[1].name not in text


@pytest.mark.parametrize("root", ["~/Movies", "smb://nas/video", "{elsewhere}=/mnt"])
def test_a_media_root_that_cannot_work_is_refused(root, mixed, tmp_path):
    with pytest.raises(vsum.UsageError, match="--media-root"):
        mixed.write(tmp_path / "a.otio", media_root=root.format(elsewhere=tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_varying_rate_is_named(listed, tmp_path):
    times = [n / 30 for n in range(60) if not 20 < n < 30]
    summary = listed([make_video(tmp_path / "a.mp4", times=times, audio=None)], [(0, 0.5, 1.5)])
    summary.write(tmp_path / "a.otio", monitor=(monitor := vsum.Monitor()))
    assert otio.adapters.read_from_file(str(tmp_path / "a.otio")).duration().value == 30
    assert "its frame rate varies" in monitor.notices[0]
