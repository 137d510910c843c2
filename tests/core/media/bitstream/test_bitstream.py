"""The parsers of packets and headers."""

import random
from contextlib import suppress
from types import SimpleNamespace

import av
import pytest

from tests.videos import make_video
from vsum.media.bitstream import av1, h264, hevc, jpeg, nal, parameter_sets
from vsum.media.bitstream.h264_idr import H264IdrRewriter
from vsum.media.bitstream.hevc_sharing import can_share, with_shared_sets
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.cleaning import MetadataFilter
from vsum.media.cut.keyframes import classify
from vsum.media.probing.packets import frame_parts, packet_of


def header_and_packets(path):
    with av.open(str(path)) as container:
        extradata = container.streams.video[0].codec_context.extradata
        return extradata, [bytes(packet) for packet in container.demux(video=0) if packet.size]


def test_units_survive_escaping_and_framing():
    chance = random.Random(1)
    for _ in range(200):
        payloads = [
            bytes([65, *chance.choices([0, 0, 0, 1, 2, 3, 9], k=chance.randrange(30)), 128])
            for _ in range(3)
        ]
        units = list(map(nal.escape, payloads))
        assert list(map(nal.unescape, units)) == payloads
        assert nal.split(b"".join(b"\0\0\0\1" + unit for unit in units), 0) == units
        assert all(nal.split(nal.join(units, size), size) == units for size in (1, 2, 4))


@pytest.mark.parametrize(
    ("codec", "encoder", "form"),
    [
        ("h264", "libx264", {"pix_fmt": "yuv422p10le", "params": "cqm=jvt"}),
        (
            "hevc",
            "libx265",
            {"pix_fmt": "yuv420p10le", "params": "temporal-layers=2", "bframes": 3},
        ),
    ],
)
def test_a_record_built_from_a_bare_stream_is_the_muxers(codec, encoder, form, tmp_path):
    path = make_video(tmp_path / "in.mp4", 0.1, codec=encoder, audio=None, **form)
    record, _ = header_and_packets(path)
    sets = list(SetsInForce(codec, record))
    built = (h264 if codec == "h264" else hevc).record(sets, [sets[-2]])
    assert nal.stored_units(codec, built) == sets
    fields = slice(None) if codec == "h264" else slice(22)
    assert built[fields] == record[fields]


@pytest.mark.parametrize(("codec", "encoder"), [("h264", "libx264"), ("hevc", "libx265")])
def test_mangled_headers_are_malformed_and_nothing_worse(codec, encoder, tmp_path):
    form = {"codec": encoder, "gop": 4, "bframes": 2, "open_gop": True, "audio": None}
    record, packets = header_and_packets(make_video(tmp_path / "in.mp4", 0.4, **form))
    bare = b"".join(b"\0\0\1" + unit for unit in SetsInForce(codec, record))
    chance, refused = random.Random(2), 0

    def mangled(data):
        data = bytearray(data[: chance.choice([None, None, chance.randrange(1, 60)])])
        data[chance.randrange(min(len(data), 40))] = chance.choice([0, 255, chance.randrange(256)])
        return bytes(data)

    chain = tuple(SetsInForce(codec, record))
    for _ in range(400):
        with suppress(nal.Malformed):
            other = tuple(chance.choice([unit, mangled(unit)]) for unit in chain)
            parameter_sets.id_of(codec, other[-2])  # as when it is first read
            (h264 if codec == "h264" else hevc).with_common_profile(
                other[-2], [chain[-2], other[-2]]
            )
            parameter_sets.renumbered_set(codec, other[-1], 15, 1)
            if codec == "hevc" and can_share(other, other):
                with_shared_sets(mangled(nal.split(chance.choice(packets), 4)[-1]), other, other)
        try:
            classify(codec, mangled(packets[0]), mangled(chance.choice([record, bare])))
        except nal.Malformed:
            refused += 1
        with suppress(nal.Malformed):
            units = [mangled(unit) for unit in nal.split(chance.choice(packets[1:]), 4)]
            MetadataFilter(codec, keep_location=False).cleaned(units)
            if codec == "h264":
                H264IdrRewriter(record).rewrite(units)
    assert 0 < refused < 400


@pytest.mark.parametrize(("codec", "header"), [("h264", "01000001 1 1"), ("hevc", f"{513:016b}1")])
def test_a_slice_is_renumbered_with_no_other_change(codec, header):
    chance = random.Random(3)
    for _ in range(300):
        old = chance.randrange(15)
        new = chance.choice([n for n in range(255) if parameter_sets.can_replace(n, old)])
        rest = bytes(chance.choices([0, 0, 0, 1, 3, 200], k=chance.randrange(40))) + b"\x80"
        before, after = (
            nal.unit_of(header.replace(" ", "") + nal.code(number) + nal.digits(rest).rstrip("0"))
            for number in (old, new)
        )
        assert parameter_sets.renumbered_slice(codec, before, new) == after


def test_any_bytes_are_cleaned_or_malformed():
    chance = random.Random(4)
    pieces = [b"\xff\xd8", b"\xff\xe1", b"\xff\xd9", b"\xff\xc0", b"\0", b"\5", b"\x2a", b"\xff"]
    for _ in range(1000):
        data = b"".join(chance.choices(pieces, k=chance.randrange(12)))
        assert len(jpeg.without_metadata(data, 96)) <= len(data)
        with suppress(nal.Malformed):
            units = av1.split(data)
            assert b"".join(units) == data
            MetadataFilter("av1", keep_location=False).cleaned(units)


def test_fields_in_packets_of_their_own_are_paired():
    def unit(kind, bits):
        bits = bits.replace(" ", "") + "1"
        bits += "0" * (-len(bits) % 8)
        return b"\0\0\1" + bytes([kind]) + int(bits, 2).to_bytes(len(bits) // 8)

    def picture(number, structure):
        flags = {"frame": "0", "top": "10", "bottom": "11"}[structure]
        return unit(0x41, f"1 1 1 {number:04b} {flags}")

    # No encoder at hand codes fields, so these are headers alone: Main profile, 16 by 32.
    sequence = unit(0x67, f"{77:08b} {0:08b} {30:08b} 1 1 011 010 0 1 1 0 0 1 0 0")
    header = sequence + unit(0x68, "1 1 0 0 1 1 1 0 00 1 1 1 0 0 0")
    frames = [
        [picture(0, "top"), picture(0, "bottom")],
        [picture(1, "frame")],
        [picture(2, "top")],  # its other half was lost
        [picture(3, "bottom"), picture(3, "top")],
        [picture(4, "top") + picture(4, "bottom")],
        [picture(5, "top")],
    ]
    stream = SimpleNamespace(codec_context=SimpleNamespace(name="h264", extradata=header))
    packets = [packet_of(part) for frame in frames for part in frame]
    assert [list(map(bytes, parts)) for parts in frame_parts(stream, packets)] == frames
