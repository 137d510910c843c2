"""What the picture needs is kept, a location is not, and whatever is dropped is named."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.core.media.checking import assert_exact, play, remux, with_bytes, write
from tests.videos import make_video, numbered_picture
from vsum.media import probe
from vsum.media.bitstream import nal

PLACE = "+48.8577+002.2950/"
HDR10 = (
    "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    ":max-cll=1000,400"
)


def form(path, number):
    with av.open(str(path)) as container:
        frame = list(container.decode(video=0))[number]
        light = {
            kind.name: bytes(frame.side_data[kind])
            for kind in frame.side_data.keys()  # noqa: SIM118
            if kind.name in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL")
        }
        if display := light.get("MASTERING_DISPLAY_METADATA"):
            ratios = struct.iter_unpack("2i", display[:80])
            light["MASTERING_DISPLAY_METADATA"] = [round(a / b, 4) for a, b in ratios]
        colour = frame.color_trc, frame.color_primaries, frame.colorspace, frame.color_range
        aspect = float(container.streams.video[0].sample_aspect_ratio or 1)
        return frame.format.name, frame.rotation, frame.interlaced_frame, colour, aspect, light


@pytest.mark.parametrize("reencode", [False, True])
@pytest.mark.parametrize("container", ["mp4", "mkv"])
@pytest.mark.parametrize("kind", ["hdr", "interlaced"])
def test_the_form_of_the_picture_is_kept(kind, container, reencode, tmp_path):
    made = {
        "hdr": {
            "codec": "libx265",
            "pix_fmt": "yuv420p10le",
            "params": HDR10,
            "rotation": -90,
            "video": {"color_trc": 16, "color_primaries": 9, "colorspace": 9, "color_range": 1},
        },
        "interlaced": {
            "pix_fmt": "yuvj420p",
            "params": "tff=1",
            "video": {"sample_aspect_ratio": Fraction(4, 3), "color_trc": 1, "color_range": 2},
        },
    }
    source = make_video(tmp_path / "in.mov", 0.4, gop=6, audio=None, **made[kind])
    write(out := tmp_path / f"out.{container}", (source, 0.1, 0.4), reencode=reencode)
    assert form(out, 0) == form(out, -1) == form(source, 0)
    assert bool(form(out, 0)[-1]) == (kind == "hdr")
    assert (b"hvc1" in out.read_bytes()[:1000]) == ((kind, container) == ("hdr", "mp4"))


def test_an_aspect_that_only_the_container_states_is_kept(tmp_path):
    source = make_video(tmp_path / "in.mp4", 0.5, video={"sample_aspect_ratio": Fraction(4, 3)})
    old, new = (b"pasp" + struct.pack(">II", *ratio) for ratio in ((4, 3), (2, 1)))
    source.write_bytes(source.read_bytes().replace(old, new))
    for out in (tmp_path / "out.mp4", tmp_path / "out.mkv", tmp_path / "out.webm"):
        write(out, (source, 0, 0.5))
        assert (probe(out).width, probe(out).height) == (320, 96)


@pytest.mark.parametrize("container", ["mp4", "mov", "mkv"])
def test_the_date_is_kept_and_the_location_only_when_asked(container, tmp_path):
    tags = {
        "creation_time": "2024-05-06T07:08:09Z",
        "com.apple.quicktime.creationdate": "2024-05-06T09:08:09+0200",
        "com.apple.quicktime.location.ISO6709": PLACE,
        "comment": f"shot at {PLACE}",
    }
    options = {"movflags": "use_metadata_tags"}
    source = make_video(tmp_path / "in.mov", 0.2, tags=tags, options=options, audio=None)
    _, notices = write(out := tmp_path / f"out.{container}", (source, 0, 0.2))
    assert probe(out).recorded == "2024-05-06T09:08:09+02:00"
    with av.open(str(out)) as written:
        assert written.metadata["creation_time"].startswith("2024-05-06T07:08:09")
        assert "48.85" not in str(written.metadata)
    assert b"48.85" not in out.read_bytes()
    assert notices == ["not in the summary: the location (--keep-location keeps it)"]
    assert not write(out, (source, 0, 0.2), keep_location=True)[1]
    with av.open(str(out)) as written:
        assert "+48.857" in str(written.metadata)


NOTES = bytes(range(1, 17)) + b"MDPM" + PLACE.encode()
SIZED = bytes([len(NOTES)]) + NOTES


@pytest.mark.parametrize(
    ("codec", "unit"),
    [
        ("libx264", b"\6\5" + SIZED),
        ("libx264", b"\6\4" + SIZED),
        ("libx264", b"\6\xf0" + SIZED),
        ("libx264", b"\x1e" + NOTES),
        ("libx265", b"\x4e\1\5" + SIZED),
        ("libx265", b"\x70\1" + NOTES),
    ],
    ids=["private", "registered", "made up", "unit", "private in HEVC", "unit in HEVC"],
)
def test_a_position_inside_the_packets_is_left_out(codec, unit, tmp_path):
    source = remux(
        make_video(tmp_path / "plain.mp4", 0.3, codec=codec, audio=None),
        tmp_path / "in.mts",
        lambda packet, _: with_bytes(packet, nal.join([unit + b"\x80"]) + bytes(packet)),
    )
    for keep in (False, True):
        write(out := tmp_path / "out.mp4", (source, 0, 0.3), keep_location=keep)
        assert (PLACE.encode() in out.read_bytes()) == keep
        assert assert_exact(out, (source, 0, 0.3), sound=False) == 1


@pytest.mark.parametrize("codec", ["libx265", "libsvtav1"])
def test_a_position_beside_the_frames_is_left_out(codec, tmp_path):
    """In HEVC's record, and in AV1's private metadata."""
    plain, source = make_video(tmp_path / "a.mkv", 0.2, codec=codec, audio=None), tmp_path / "b.mkv"
    with av.open(str(plain)) as old, av.open(str(source), "w") as new:
        picture = new.add_stream_from_template(old.streams[0], opaque=True)
        if codec == "libx265":
            record = bytearray(picture.codec_context.extradata)
            record[22] += 1
            array = b"\x27\0\1" + nal.join([b"\x4e\1\5" + SIZED + b"\x80"], 2)
            picture.codec_context.extradata = bytes(record) + array
        for packet in (packet for packet in old.demux() if packet.size):
            if codec == "libsvtav1":
                private = bytes([0x2A, len(NOTES) + 2, 9]) + NOTES + b"\x80"
                packet = with_bytes(packet, private + bytes(packet))
            packet.stream = picture
            new.mux(packet)
    write(out := tmp_path / "out.mkv", (source, 0, 0.2))
    assert PLACE.encode() in source.read_bytes()
    assert PLACE.encode() not in out.read_bytes()
    assert play(out).checksums == play(plain).checksums


def segment(marker, content):
    return bytes([255, marker]) + (len(content) + 2).to_bytes(2) + content


@pytest.mark.parametrize("place", ["exif", "xmp", "iptc", "comment", "trailer", "second field"])
def test_motion_jpeg_is_copied_without_a_position_in_later_frames(place, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = PLACE.encode()
    notes = {
        "xmp": segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<exif:GPSLatitude>" + NOTES),
        "iptc": segment(0xED, b"Photoshop 3.0\0" + NOTES),
        "comment": segment(0xFE, NOTES),
    }.get(place, segment(0xE1, exif.tobytes()))

    def tagged(packet, number):
        pictures = [numbered_picture(number)[::2]] * 2 if place == "second field" else []
        frame = b""
        for picture in pictures or [numbered_picture(number)]:
            Image.fromarray(picture).save(photo := io.BytesIO(), "jpeg")
            frame += photo.getvalue()
        at = len(frame) if place == "trailer" else frame.rindex(b"\xff\xdb")
        return with_bytes(packet, frame[:at] + notes * (number > 2) + frame[at:])

    plain = make_video(tmp_path / "a.avi", 0.2, codec="mjpeg", pix_fmt="yuvj420p", audio=None)
    source = remux(plain, tmp_path / "b.avi", tagged)
    for keep in (False, True):
        write(out := tmp_path / "out.mov", (source, 0, 0.2), keep_location=keep)
        assert (PLACE.encode() in out.read_bytes()) == keep
        assert play(out).checksums == play(source).checksums


def test_telemetry_is_left_out_and_named_once(tmp_path):
    plain, source = make_video(tmp_path / "plain.ts", 0.5, audio=None), tmp_path / "in.ts"
    with av.open(str(plain)) as old, av.open(str(source), "w") as new:
        picture, data = new.add_stream_from_template(old.streams[0]), new.add_data_stream("klv")
        for packet in (packet for packet in old.demux() if packet.size):
            position = with_bytes(packet, PLACE.encode() * 4)
            packet.stream, position.stream = picture, data
            new.mux([packet, position])
    _, notices = write(out := tmp_path / "out.mkv", (source, 0.2, 0.5), (source, 0, 0.1))
    assert notices == ["not in the summary: telemetry and other data tracks"]
    assert PLACE.encode() not in out.read_bytes()


def test_unused_text_and_dolby_vision_are_named(tmp_path):
    plain = make_video(tmp_path / "plain.mp4", 0.5, codec="libx265", audio=None)
    dolby, source = b"\x7c\1\x19" + b"made-up RPU", tmp_path / "in.mkv"
    with av.open(str(plain)) as old, av.open(str(source), "w") as new:
        picture = new.add_stream_from_template(old.streams[0], opaque=True)
        new.add_mux_stream("subrip")
        for packet in (packet for packet in old.demux() if packet.size):
            packet = with_bytes(packet, bytes(packet) + nal.join([dolby]))
            packet.stream = picture
            new.mux(packet)
    _, notices = write(out := tmp_path / "out.mp4", (source, 0, 0.5))
    assert notices == [
        "not in the summary: text tracks that are not used as subtitles, Dolby Vision"
    ]
    assert dolby not in out.read_bytes()
    assert play(out).checksums == play(plain).checksums


@pytest.mark.parametrize("repeats", [1, 400], ids=["moved there", "room left for it"])
def test_an_mp4_has_its_index_first(repeats, tmp_path):
    noise = np.random.default_rng(1).integers(0, 255, (2, 96, 160, 3), np.uint8)
    source = make_video(tmp_path / "in.mp4", 2 / 30, draw=noise.__getitem__, params="qp=1")
    write(out := tmp_path / "out.mp4", *[(source, 0, 1)] * repeats)
    data = out.read_bytes()
    assert 0 < data.index(b"moov") < data.index(b"mdat")
    assert (data.index(b"mdat") > 65536) == (repeats > 1)
    assert len(probe(out).index.ticks) == 2 * repeats
