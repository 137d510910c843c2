import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import GPS, IFD, Base, Interop

import vsum
from tests.photos import photo
from tests.scenes import view
from vsum.media import Painter, Reader, probe, read_photo
from vsum.media.decode.photos.files import UPRIGHT
from vsum.model.identity import recording_id

pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")  # pytest undoes vsum's own filter
P3_ORANGE, SRGB_ORANGE = (200, 100, 50), (215, 93, 31)
P3_COLORANTS = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.2920, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}


def display_p3():
    """Return sRGB's ICC profile with the primaries of Display P3, which has the same curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, values in P3_COLORANTS.items():
        (at,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, at + 8, *(round(65536 * one) for one in values))
    return bytes(profile)


def shown(path, rough=False):
    source = probe(path)
    with Reader(source, rough=rough) as reader:
        return Painter(source, 320).paint(next(reader.frames(1, 2))).astype(int)


@pytest.mark.parametrize("extension", ["jpg", "heic", "png", "tif", "webp"])
def test_every_orientation_is_shown_upright(tmp_path, extension):
    for orientation in range(2, 9) if extension == "jpg" else [6]:
        undoing = UPRIGHT[{6: 8, 8: 6}.get(orientation, orientation)]
        stored = Image.fromarray(view(0)).transpose(undoing)
        options = {"quality": None} if extension == "tif" else {}
        path = tmp_path / f"{orientation}.{extension}"
        photo(path, stored, orientation=orientation, **options)
        assert (probe(path).width, probe(path).height) == (320, 180)
        assert abs(shown(path) - view(0)).mean() < 4


def test_wide_colours_are_brought_to_srgb(tmp_path):
    orange, adobe = Image.new("RGB", (64, 64), P3_ORANGE), Image.Exif()
    adobe[IFD.Exif] = {IFD.Interop: {Interop.InteropIndex: "R03"}}
    codes = {"color_primaries": 12, "transfer_characteristics": 13, "save_nclx_profile": True}
    for path, colour in {
        photo(tmp_path / "a.jpg", orange, icc_profile=display_p3()): SRGB_ORANGE,
        photo(tmp_path / "a.heic", orange, icc_profile=display_p3()): SRGB_ORANGE,
        photo(tmp_path / "b.heic", orange, **codes): SRGB_ORANGE,
        photo(tmp_path / "adobe.jpg", orange, exif=adobe): (227, 100, 42),
        photo(tmp_path / "broken.jpg", orange, icc_profile=b"no profile"): P3_ORANGE,
        photo(tmp_path / "print.jpg", orange.convert("CMYK")): P3_ORANGE,
        photo(tmp_path / "clear.png", Image.new("RGBA", (64, 64), (200, 100, 50, 0))): (0, 0, 0),
        photo(tmp_path / "grey.png", Image.new("LA", (64, 64), (200, 128))): (100, 100, 100),
    }.items():
        assert abs(shown(path)[9, 9] - colour).max() <= 5, path.name


def test_a_photo_reads_as_video_whose_frames_share_one_picture(tmp_path):
    source = probe(photo(tmp_path / "wide.jpg", Image.fromarray(view(0)).resize((4001, 301))))
    with Reader(source) as reader:
        frames = list(reader.frames(0, 9))
        assert [reader.time(one) for one in frames] == pytest.approx(np.arange(90) / 30)
        assert len(reader.frame_times(1, 2)[0]) == 30
    assert len({frame.planes[0].buffer_ptr for frame in frames}) == 1
    first = frames[0]
    assert (first.width, first.height, first.format.name) == (2600, 196, "yuv420p")
    assert (first.colorspace, first.color_range) == (1, 1)
    assert shown(photo(tmp_path / "dot.png", Image.new("RGB", (1, 1), "white"))).min() > 250


def test_the_time_is_read_with_its_zone(tmp_path):
    gps = {GPS.GPSDateStamp: "2024:05:05", GPS.GPSTimeStamp: (23.0, 59.0, 20.0)}
    unset = Image.Exif()
    unset[IFD.Exif] = {Base.DateTimeOriginal: "0000:00:00 00:00:00"}
    xmp = b'<rdf:Description photoshop:DateCreated="2024-05-06T09:00:00"/>'
    for name, options, recorded in [
        ("a.jpg", {"taken": "09:00:00"}, "2024-05-06T09:00:00"),
        ("a.heic", {"taken": "09:00:00.25", "zone": "-07:00"}, "2024-05-06T09:00:00.250000-07:00"),
        ("gps.jpg", {"taken": "09:00:00", "gps": gps}, "2024-05-06T09:00:00+09:00"),
        ("xmp.jpg", {"xmp": xmp}, "2024-05-06T09:00:00"),
        ("unset.jpg", {"exif": unset}, None),
        ("junk.jpg", {"exif": b"Exif\0\0MM\0*\xff\xff\xff\xff"}, None),
    ]:
        assert probe(photo(tmp_path / name, **options)).recorded == recorded


def test_a_photo_is_known_again_after_it_was_tagged(tmp_path):
    files = [photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg", 0, "09:00:00")]
    plain, tagged, other = (recording_id(probe(p)) for p in [*files, photo(tmp_path / "c.jpg", 1)])
    assert plain == tagged != other


@pytest.mark.parametrize("extension", ["jpg", "heic", "png"])
def test_a_damaged_photo_is_read_or_refused_in_one_line(tmp_path, extension):
    options = {"thumbnails": [320]} if extension == "heic" else {}
    large = Image.fromarray(view(0)).resize((352, 198))
    path = photo(tmp_path / f"a.{extension}", large, "09:00:00", **options)
    whole, random = path.read_bytes(), np.random.default_rng(1)
    for size in (0, 20, len(whole) // 2, len(whole) * 9 // 10):
        path.write_bytes(whole[:size])
        with pytest.raises(vsum.VsumError, match=rf"^.*a\.{extension}: .*(damaged|empty).*\Z"):
            probe(path)
    for _ in range(40):
        spoiled = np.frombuffer(whole, np.uint8).copy()
        spoiled[random.integers(0, 700, 3)] = random.integers(0, 256, 3)
        path.write_bytes(spoiled.tobytes())
        with suppress(vsum.VsumError):
            assert read_photo(path, 64).picture.shape[2] == 3


def test_a_huge_photo_is_refused_by_its_header(tmp_path):
    jpeg, png = (bytearray(photo(tmp_path / name).read_bytes()) for name in ("a.jpg", "a.png"))
    struct.pack_into(">2H", jpeg, jpeg.index(b"\xff\xc0") + 5, 60000, 60000)
    struct.pack_into(">2I", png, 16, 12000, 12000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    for name, data in (("a.jpg", jpeg), ("a.png", png)):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(vsum.VsumError, match="has too many pixels"):
            probe(tmp_path / name)
