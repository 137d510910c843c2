"""A day's folder from several devices plays in the order of recording."""

import os
import random
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import pytest

import vsum
from tests.core.media.checking import remux, with_bytes
from tests.videos import make_video
from vsum.inputs.cameras import date_in_name
from vsum.inputs.files import open_inputs
from vsum.media import probe

MORNING = datetime(2024, 5, 18, 10, 30)
pytestmark = pytest.mark.usefixtures("in_chicago")


def clip(path, seconds=0.1, handler=None, **tags):
    options = {"movflags": "use_metadata_tags"} if any("." in key for key in tags) else {}
    form = {"size": (32, 32), "audio": None, "rate": 1 if seconds > 1 else 30}
    make_video(path, seconds, tags=tags, options=options, **form)
    if handler:
        path.write_bytes(path.read_bytes().replace(b"VideoHandler", handler.ljust(12).encode()))
    return path


def order(folder):
    return [source.path for source in open_inputs([folder], probe, 1, vsum.Monitor())]


def utc(moment):
    return f"{moment.astimezone(UTC):%FT%TZ}"


def iphone(folder, at):
    zoned = {"com.apple.quicktime.creationdate": f"{at:%FT%T%z}"}
    return clip(folder / "IMG_0001.MOV", creation_time=utc(at), **zoned)


def samsung(folder, at):
    zoned = {"com.samsung.android.utc_offset": f"{at:%z}"}
    return clip(folder / "renamed.mp4", creation_time=utc(at), **zoned)


def android(folder, at):
    ended = utc(at + timedelta(seconds=61))
    return clip(folder / f"VID_{at:%Y%m%d_%H%M%S}.mp4", 60, creation_time=ended)


def new_gopro(folder, at):
    tags = {"creation_time": utc(at), "timecode": f"{at:%T}:00"}
    return clip(folder / "GX010007.MP4", handler="GoPro H.265", **tags)


def old_gopro(folder, at):
    return clip(folder / "GOPR0001.MP4", handler="GoPro AVC", creation_time=f"{at:%FT%TZ}")


def time_of_day_camera(folder, at):
    slow = at - timedelta(seconds=69)
    return clip(folder / "A001.MOV", creation_time=f"{at:%FT%TZ}", timecode=f"{slow:%T}:00")


def stills_camera(folder, at):
    return clip(folder / "DSC_0001.MOV", creation_time=f"{at:%FT%TZ}", comment=f"{at:%Y:%m:%d %T}")


def running_timecode(folder, at):
    return clip(folder / "C0001.MP4", creation_time=utc(at), timecode="01:00:00:00")


def dashcam(folder, at):
    return clip(folder / f"{at:%Y_%m%d_%H%M%S}_001F.MP4", creation_time=f"{at:%FT%TZ}")


def pixel(folder, at):
    return clip(folder / f"PXL_{at.astimezone(UTC):%Y%m%d_%H%M%S}123.mp4")


def exported(folder, at):
    name = f"Screen Recording {at:%F at %-I.%M.%S\u202f%p}.mov"
    return clip(folder / name, creation_time="2025-01-01T00:07:00Z")


def obs(folder, at):
    return clip(folder / f"{at:%F %H-%M-%S}.mkv")


ZONELESS = [old_gopro, time_of_day_camera, stills_camera, running_timecode]
ZONELESS += [dashcam, pixel, exported, obs]


@pytest.mark.parametrize(
    ("witness", "hours"),
    [(iphone, 3), (iphone, 0), (samsung, -8), (android, 5.75), (new_gopro, 12), (None, -5)],
)
def test_one_file_that_knows_its_zone_places_all_the_others(witness, hours, tmp_path):
    devices = [*ZONELESS, witness] if witness else [*ZONELESS]
    random.Random(hours).shuffle(devices)
    start = MORNING.replace(tzinfo=timezone(timedelta(hours=hours)))
    paths = [make(tmp_path, start + timedelta(minutes=25 * n)) for n, make in enumerate(devices)]
    assert order(tmp_path) == paths


def test_a_trip_across_zones_uses_the_nearest_one(tmp_path):
    paths = []
    for day, hours in ((0, 9), (3, -7)):
        (folder := tmp_path / f"{9 - day}").mkdir()
        at = MORNING.replace(tzinfo=timezone(timedelta(hours=hours))) + timedelta(days=day)
        for n, make in enumerate((obs, iphone, old_gopro)):
            paths.append(make(folder, at + timedelta(minutes=n)))
    assert order(tmp_path) == paths


def test_files_with_only_a_day_or_with_nothing(tmp_path):
    paths = [
        clip(tmp_path / "video_2024-06-01_10-00-00.mp4", creation_time="2024-05-16T12:00:00Z"),
        clip(tmp_path / "VID-20240517-WA0009.mp4", creation_time="2024-06-01T00:00:00Z"),
        clip(tmp_path / "IMG_0001.MOV", creation_time="2024-05-18T14:00:00Z"),
        clip(tmp_path / "IMG_0002.MOV"),
        clip(tmp_path / "IMG_0003.MOV", creation_time="2024-05-18T15:00:00Z"),
        saved := clip(tmp_path / "VID-20240518-WA0001.mp4"),
        unnamed := clip(tmp_path / "clip.mp4"),
        clip(tmp_path / "2024-05-18 party.mp4", creation_time="2024-05-18T18:00:00Z"),
        clip(tmp_path / "VID-20240518-WA0002.mp4"),
        clip(tmp_path / "part2.mp4"),
        copied_first := clip(tmp_path / "part10.mp4"),
    ]
    for path, at in ((saved, "05-18T16"), (unnamed, "05-18T17"), (copied_first, "07-01T00")):
        os.utime(path, (stamp := datetime.fromisoformat(f"2024-{at}:00Z").timestamp(), stamp))
    assert order(tmp_path) == paths


def test_a_camcorder_dates_its_frames(tmp_path):
    note = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM\3\x13\1\1\1\1"
    note += bytes.fromhex("18 27 202405 19 18103000")
    unit = b"\6\5" + bytes([len(note)]) + note + b"\x80"

    def dated(packet, number):
        return with_bytes(packet, len(unit).to_bytes(4) + unit + bytes(packet))

    source = probe(remux(clip(tmp_path / "plain.mp4"), tmp_path / "00001.mts", dated))
    assert (source.recorded, source.knows_zone) == ("2024-05-18T10:30:00-03:30", True)


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("20240518_103000", MORNING),
        ("VID20240518103000", MORNING),
        ("DJI_20240518103000_0001_D", MORNING),
        ("WhatsApp Video 2024-05-18 at 10.30.00 (1)", MORNING),
        ("Bildschirmaufnahme 2024-05-18 um 10.30.00", MORNING),
        ("Screen Recording 2024-05-18 at 12.30.00 AM", MORNING.replace(hour=0)),
        ("ScreenRecording_05-18-2024 10-30-00_1", MORNING),
        ("Screenrecorder-2024-05-18-10-30-00-123", MORNING),
        ("signal-2024-05-18-103000", MORNING),
        ("NVR_ch1_main_20240518103000_20240518110000", MORNING),
        ("FILE240518-103000F", MORNING),
        ("GMT20240518-103000_Recording", MORNING.replace(tzinfo=UTC)),
        ("RPReplay_Final1716028200", MORNING.replace(tzinfo=UTC)),
        ("VID-20240518-WA0001", date(2024, 5, 18)),
        ("2024-05-18_1920x1080", date(2024, 5, 18)),
        ("received_2024051810300012345", None),
        ("20240518_996100", date(2024, 5, 18)),
        ("20241318", None),
        ("GX010042", None),
        ("2019791-hd_1920_1080_30fps", None),
        ("19200101", None),
    ],
)
def test_dates_in_names(name, moment):
    assert date_in_name(Path(f"{name}.mp4")) == moment
