"""What is reported as written is written."""

import re

import av
import pytest

import vsum
from tests.core.media.checking import play, remux, with_bytes, write
from tests.videos import make_video
from vsum.media import probe


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("losses") / "whole.ts", 3, audio=None).read_bytes()


def summary_of(path, *ranges):
    source = probe(path)
    return vsum.Summary(
        (source,), 10, tuple(vsum.Segment(source, *one, included=True) for one in ranges)
    )


@pytest.mark.parametrize("name", ["out.mp4", "out.clips.mp4"])
@pytest.mark.parametrize("change", ["truncated", "replaced", "deleted", "truncated meanwhile"])
def test_footage_that_has_changed_is_refused(change, name, stream, tmp_path):
    (path := tmp_path / "in.ts").write_bytes(stream)
    summary = summary_of(path, (0, 0.5), (1, 3))

    def on_progress(stage, share):
        if change == "truncated meanwhile" and share:
            path.write_bytes(stream[: len(stream) // 3])

    if change == "truncated":
        path.write_bytes(stream[: len(stream) // 3])
    elif change == "replaced":
        make_video(path, 3, first=500, audio=None)
    elif change == "deleted":
        path.unlink()
    cause = "No such file" if change == "deleted" else "has changed since it was read"
    with pytest.raises(vsum.VsumError, match=f"in.ts: {cause}"):
        summary.write(tmp_path / name, monitor=vsum.Monitor(on_progress))
    assert set(tmp_path.iterdir()) <= {path}


def test_a_recording_that_went_on_is_written_and_named(stream, tmp_path):
    (path := tmp_path / "in.ts").write_bytes(stream[: len(stream) // 376 * 188])
    summary = summary_of(path, (0.2, 1))
    path.write_bytes(stream)
    summary.write(out := tmp_path / "out.mp4", monitor=(monitor := vsum.Monitor()))
    assert play(out).numbers == list(range(6, 30))
    assert monitor.notices == [
        f"{path}: has changed since it was read, but still holds the same frames"
    ]


def assert_accounted_for(out, source, note, promised):
    """Check the count of missing frames, and return where they are said to be."""
    played = play(out)
    lost = promised - len(played.numbers)
    assert lost and not played.errors
    assert f"; {lost} frames missing ({source.name} at " in note
    return [(float(a), float(b)) for a, b in re.findall(r"0:([\d.]+)-0:([\d.]+)", note)]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("in.mp4", {"bframes": 2}),
        ("in.mp4", {"codec": "libx265"}),
        ("in.mp4", {"codec": "libvpx-vp9"}),
        ("in.mp4", {"codec": "mpeg4"}),
        ("in.mov", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_frames_that_damage_costs_are_counted_and_placed(name, form, tmp_path):
    source = make_video(tmp_path / name, 2, audio=None, **form)
    data = bytearray(source.read_bytes())
    with av.open(str(source)) as container:
        for packet in list(container.demux(video=0))[19:23]:
            data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    source.write_bytes(data)
    note, notices = write(out := tmp_path / f"out{source.suffix}", (source, 0, 2))
    ((start, end),) = assert_accounted_for(out, source, note, 60)
    played = play(out)
    missing = sorted(set(range(60)) - {round(30 * time) for time in played.times})
    assert (round(30 * start), round(30 * end) - 1) == (missing[0], missing[-1])
    assert played.numbers[-30:] == list(range(30, 60))
    assert probe(out).duration == pytest.approx(2)
    assert ["damaged" in notice for notice in notices] == [True]
    assert note.startswith("0%") == (form.get("codec") == "mpeg4")


def test_a_hole_in_a_stream_is_counted(tmp_path):
    source = make_video(tmp_path / "in.ts", 4, audio=None, params="qp=1")
    with av.open(str(source)) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data = bytearray(source.read_bytes())
    data[places[35] : places[65]] = bytes(places[65] - places[35])
    source.write_bytes(data)
    note, _ = write(out := tmp_path / "out.mp4", (source, 0, 4))
    assert assert_accounted_for(out, source, note, 120)[0][0] == pytest.approx(35 / 30, abs=0.04)


def test_a_keyframe_that_a_stream_lost_is_counted_with_its_gop(tmp_path):
    source = make_video(tmp_path / "in.ts", 2, codec="libx265", audio=None)
    with av.open(str(source)) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data = bytearray(source.read_bytes())
    data[places[30] : places[31]] = bytes(places[31] - places[30])
    source.write_bytes(data)
    note, notices = write(out := tmp_path / "out.mp4", (source, 0, 2))
    assert assert_accounted_for(out, source, note, 60) == [(1, 1.5)]
    assert notices or probe(source).damage


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_b_frames_before_the_first_keyframe_are_no_obstacle(codec, tmp_path):
    plain = make_video(tmp_path / "plain.mp4", 3, gop=75, bframes=2, codec=codec, audio=None)
    for lost in range(1, 8):
        source = remux(plain, tmp_path / "in.mp4", lambda one, n, k=lost: one if n >= k else None)
        assert probe(source).duration == pytest.approx(0.5)


def test_frames_before_the_first_keyframe_are_written_or_counted(tmp_path):
    def unmarked(packet, number):
        packet = with_bytes(packet, bytes(packet))
        packet.is_keyframe &= number > 0
        return packet

    plain = make_video(tmp_path / "plain.mp4", 1, gop=9, codec="mpeg4", audio=None)
    source = remux(plain, tmp_path / "in.mp4", unmarked)
    note, notices = write(out := tmp_path / "out.mp4", (source, 0, 1))
    if play(out).numbers != list(range(30)):
        assert assert_accounted_for(out, source, note, 30) == [(0, 0.3)]
        assert note.seconds_short == pytest.approx(0.3)
        assert notices == [f"{source}: the frames before its first keyframe cannot be read"]


@pytest.mark.parametrize("name", ["out.mp4", "out.clips.mp4"])
def test_the_length_that_is_reported_is_that_of_the_video(name, tmp_path):
    source = make_video(tmp_path / "in.mp4", 1, audio=None)
    written = summary_of(source, (0, 0.2), (0.5, 2)).write(tmp_path / name)
    assert written.seconds == pytest.approx(sum(probe(path).duration for path in written.paths))
    assert "30 frames missing" in written.note


def test_a_pick_past_the_end_is_counted(tmp_path):
    source = make_video(tmp_path / "in.mp4", 1)
    note, _ = write(out := tmp_path / "out.mp4", (source, 0.5, 2))
    assert assert_accounted_for(out, source, note, 45) == [(1, 2)]
    assert note.seconds_short == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "cause"), [("out.mp4", "in.mkv: its clock jumps at 0:00.9"), ("out.gif", "too long")]
)
def test_a_pick_across_a_jump_of_the_clock_is_refused_in_plain_words(name, cause, tmp_path):
    times = [number / 10 + 1e6 * (number >= 10) for number in range(20)]
    path = make_video(tmp_path / "in.mkv", 2, rate=10, times=times, audio=None)
    with pytest.raises(vsum.VsumError, match=cause):
        summary_of(path, (0, times[-1])).write(tmp_path / name)
