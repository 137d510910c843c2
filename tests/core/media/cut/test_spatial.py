"""360° and 3D video stays so where it can, and is otherwise plainly flat."""

import io
import struct

import av
import pytest
from av.stream import Disposition

import vsum
from tests.core.media.checking import described, play, remux, with_bytes, write
from tests.videos import make_video
from vsum.media import probe, write_video
from vsum.media.bitstream import nal

YAW = 90 << 16


def box(name, *content):
    return struct.pack(">I4s", 8 + sum(map(len, content)), name) + b"".join(content)


def sphere(shape):
    pose = box(b"prhd", struct.pack(">4i", 0, YAW, 0, 0))
    return box(b"sv3d", box(b"svhd", bytes(5)), box(b"proj", pose, shape))


EQUIRECTANGULAR = sphere(box(b"equi", bytes(20)))
TOP_BOTTOM = box(b"st3d", bytes(4), b"\1")
TWO_EYES = box(b"vexu", box(b"eyes", box(b"stri", bytes(4), b"\3"), box(b"hero", bytes(4), b"\1")))


def with_boxes(path, boxes):
    """Add to the sample entry of a file that has one track, and its index last."""
    data = bytearray(path.read_bytes())
    starts = [data.index(b"moov") - 4]
    for name in (b"trak", b"mdia", b"minf", b"stbl", b"stsd"):
        starts.append(data.index(name, starts[-1]) - 4)
    starts.append(starts[-1] + 16)
    end = starts[-1] + int.from_bytes(data[starts[-1] :][:4])
    for at in starts:
        data[at : at + 4] = (int.from_bytes(data[at : at + 4]) + len(boxes)).to_bytes(4)
    path.write_bytes(data[:end] + boxes + data[end:])
    return path


def tagged(path, boxes, **form):
    return with_boxes(make_video(path, 0.4, gop=6, audio=None, **form), boxes)


def tags(path):
    """FFmpeg's projection with its yaw, and its packing, for any frame that has them."""
    found = {}
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            for kind in frame.side_data.keys():  # noqa: SIM118
                if kind.name in ("SPHERICAL", "STEREO3D"):
                    found[kind.name] = struct.unpack_from("2i", bytes(frame.side_data[kind]))
    return found


@pytest.mark.parametrize("settings", [{}, {"height": 48}], ids=["copied", "encoded"])
@pytest.mark.parametrize("container", ["mp4", "mov", "mkv", "webm"])
def test_the_projection_and_the_packing_are_kept(container, settings, tmp_path):
    source = tagged(tmp_path / "in.mp4", TOP_BOTTOM + EQUIRECTANGULAR)
    _, notices = write(out := tmp_path / f"out.{container}", (source, 0.1, 0.4), **settings)
    assert tags(out) == tags(source) == {"SPHERICAL": (0, YAW), "STEREO3D": (2, 0)}
    assert (b"sv3d" in out.read_bytes()) == (container in ("mp4", "mov"))
    assert (play(out).numbers, notices) == (list(range(3, 12)), [])
    assert probe(out).width * 96 == probe(out).height * 160


@pytest.mark.parametrize("container", ["mov", "mkv"])
def test_the_projection_goes_from_matroska_into_a_pipe(container, tmp_path):
    source = remux(tagged(tmp_path / "a.mp4", EQUIRECTANGULAR), tmp_path / "in.mkv")
    picks = [vsum.Segment(probe(source), 0, 0.4)]
    write_video(picks, pipe := io.BytesIO(), container, vsum.WriteSettings(), vsum.Monitor())
    (out := tmp_path / f"out.{container}").write_bytes(pipe.getvalue())
    assert tags(out) == {"SPHERICAL": (0, YAW)}


def test_a_mesh_is_kept_in_an_mp4_and_otherwise_named(tmp_path):
    mesh = box(b"mshp", bytes(8), b"raw ", b"vertices")
    source = tagged(tmp_path / "in.mp4", sphere(mesh))
    assert not write(out := tmp_path / "out.mp4", (source, 0, 0.4))[1]
    assert mesh in out.read_bytes()
    assert write(tmp_path / "out.mkv", (source, 0, 0.4))[1] == [
        "not in the summary: the 360° projection"
    ]


@pytest.mark.parametrize("container", ["mov", "mkv"])
def test_a_mix_with_flat_footage_is_flat_and_says_so(container, tmp_path):
    source = tagged(tmp_path / "a.mp4", TOP_BOTTOM + EQUIRECTANGULAR)
    flat = make_video(tmp_path / "b.mp4", 0.1, audio=None)
    _, notices = write(out := tmp_path / f"out.{container}", (source, 0.1, 0.4), (flat, 0, 0.1))
    assert (tags(out), notices) == ({}, ["not in the summary: the 360° projection, 3D tags"])


@pytest.fixture(scope="module")
def two_views(tmp_path_factory):
    """No encoder at hand makes MV-HEVC, so the second layer is one that no decoder reads."""
    folder = tmp_path_factory.mktemp("views")
    plain = make_video(folder / "plain.mp4", 0.4, gop=6, codec="libx265", audio=None)
    view = nal.join([b"\2\x09the other eye"])
    source = remux(plain, folder / "in.mov", lambda one, _: with_bytes(one, bytes(one) + view))
    sets = [unit[:1] + b"\x09" + unit[2:] for unit in described(plain).listed[1:]]
    arrays = (bytes([128 | unit[0] >> 1, 0, 1]) + nal.join([unit], 2) for unit in sets)
    return with_boxes(source, box(b"lhvC", b"\1\xf0\0\xfc\xcb\2", *arrays) + TWO_EYES)


@pytest.mark.parametrize("container", ["mp4", "mov"])
def test_both_views_are_kept_where_all_is_copied(container, two_views, tmp_path):
    _, notices = write(out := tmp_path / f"out.{container}", (two_views, 0.2, 0.4))
    assert not notices
    data = out.read_bytes()
    assert (data.count(b"the other eye"), data.count(b"lhvC"), data.count(b"eyes")) == (6, 1, 1)
    with av.open(str(out)) as written:
        assert written.streams.video[0].disposition & Disposition.multilayer


@pytest.mark.parametrize(
    ("container", "start", "reencode"), [("mov", 0.1, False), ("mov", 0, True), ("mkv", 0, False)]
)
def test_otherwise_one_view_is_written_as_plain_video(
    container, start, reencode, two_views, tmp_path
):
    out = tmp_path / f"out.{container}"
    _, (notice,) = write(out, (two_views, start, 0.4), reencode=reencode)
    assert "the second view of 3D video" in notice
    assert not any(mark in out.read_bytes() for mark in (b"the other eye", b"lhvC", b"vexu"))
    assert (tags(out), play(out).numbers) == ({}, list(range(round(30 * start), 12)))
