"""What must hold of every timeline, whatever the rates, timecodes and picks."""

import json
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest

import vsum
from tests.videos import make_video
from vsum.engine import Engine
from vsum.media import probe

NTSC = Fraction(1000, 1001)
STANDARD = [*map(Fraction, (24, 25, 30, 50, 60)), 24 * NTSC, 30 * NTSC, 60 * NTSC]
ODD = Fraction(24300, 859)
SNAPPED = {15: 30, 48: 24, 100: 50, 120 * NTSC: 60 * NTSC, 144: 60, 240: 60, ODD: 30 * NTSC}
FRAMES = 47


@dataclass
class Placed:
    """A clip as read from a timeline, in seconds."""

    start: Fraction
    """Into its media."""
    length: Fraction
    at: Fraction | None = None
    """Into the timeline, where the format says."""
    midnight: Fraction | None = None
    """From then to the media's first frame."""
    available: Fraction | None = None


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder, black = tmp_path_factory.mktemp("rates"), np.zeros((16, 16, 3), np.uint8)
    plain = {"size": (16, 16), "draw": lambda _: black, "audio": None}
    return {
        rate: probe(make_video(folder / f"{n}.mp4", FRAMES / rate, rate=rate, **plain))
        for n, rate in enumerate(map(Fraction, [*STANDARD, *SNAPPED]))
    }


def midnight_to(label, source, base=None):
    """Return the seconds that a label stands for in a source. Its frames may count to `base`."""
    rate = SNAPPED[ODD] if source.rate == ODD else source.rate
    own, (hours, minutes, seconds, frames) = round(rate), map(int, re.split("[:;]", label))
    minutes += 60 * hours
    dropped = own // 15 * (minutes - minutes // 10) if ";" in source.timecode else 0
    return ((60 * minutes + seconds) * own - dropped + Fraction(frames * own, base or own)) / rate


def standard(rate):
    [found] = [one for one in STANDARD if abs(one - rate) < 0.001]
    return found


def written(summary, path, format):
    summary.write(path, format=format, overwrite=True)
    return path.read_text()


def read_otio(summary, path):
    def seconds(time):
        return Fraction(time["value"]) / standard(time["rate"])

    timeline, clips = json.loads(written(summary, path, "otio")), []
    for clip in timeline["tracks"]["children"][0]["children"]:
        used, whole = clip["source_range"], clip["media_reference"]["available_range"]
        first = seconds(whole["start_time"])
        start, length = seconds(used["start_time"]) - first, seconds(used["duration"])
        clips.append(Placed(start, length, None, first, seconds(whole["duration"])))
    return standard(timeline["global_start_time"]["rate"]), clips


def read_fcpxml(summary, path):
    def seconds(element, name):
        return Fraction(element.get(name)[:-1])

    root, clips = ElementTree.fromstring(written(summary, path, "fcpxml")), []
    rates = {f.get("id"): standard(1 / seconds(f, "frameDuration")) for f in root.iter("format")}
    sequence = root.find(".//sequence")
    for clip in root.iter("asset-clip"):
        asset = root.find(f".//asset[@id='{clip.get('ref')}']")
        first, at = seconds(asset, "start"), seconds(clip, "offset") - seconds(sequence, "tcStart")
        start, length = seconds(clip, "start") - first, seconds(clip, "duration")
        clips.append(Placed(start, length, at, first, seconds(asset, "duration")))
    return rates[sequence.get("format")], clips


def read_xmeml(summary, path):
    def rate_of(element):
        base = Fraction(element.findtext("rate/timebase"))
        return standard(base * NTSC if element.findtext("rate/ntsc") == "TRUE" else base)

    root, clips = ElementTree.fromstring(written(summary, path, "xmeml")), []
    rate = rate_of(root.find("sequence"))
    for item in root.iter("clipitem"):
        start, end, first, last = (int(item.findtext(n)) for n in ("start", "end", "in", "out"))
        assert end - start == last - first and rate_of(item) == rate
        file = root.find(f".//file[@id='{item.find('file').get('id')}']")
        midnight = int(file.findtext("timecode/frame")) / rate_of(file.find("timecode"))
        available = int(file.findtext("duration")) / rate_of(file)
        clips.append(Placed(first / rate, (last - first) / rate, start / rate, midnight, available))
    return rate, clips


def read_edl(summary, path):
    def frames(label):
        listed = replace(summary.sources[0], rate=rate, timecode=label)
        return midnight_to(label, listed) * rate

    # An EDL holds only counts of frames. At 30 fps with drop-frame labels, it is imported at 29.97.
    rate, clips = read_otio(summary, path)[0], []
    note = summary.write(path, format="edl", overwrite=True).note
    assert standard(float(note.split()[-2])) in (rate, rate * NTSC)
    sources = [pick.source for pick in summary.picks]
    events = [line.split()[4:] for line in path.read_text().splitlines() if line[:1].isdigit()]
    for (first, last, start, end), source in zip(events, sources, strict=True):
        length = frames(end) - frames(start)
        assert frames(last) - frames(first) == length
        into = midnight_to(first, source, round(rate)) - midnight_to(source.timecode, source)
        clips.append(Placed(into, length / rate, (frames(start) - frames(events[0][2])) / rate))
    return rate, clips


def read_mlt(summary, path):
    root, clips = ElementTree.fromstring(written(summary, path, "mlt")), []
    profile = root.find("profile")
    rate = standard(
        Fraction(int(profile.get("frame_rate_num")), int(profile.get("frame_rate_den")))
    )
    entries = root.findall("playlist[@id='playlist0']/entry")
    for entry, pick in zip(entries, summary.picks, strict=True):
        first, last = int(entry.get("in")), int(entry.get("out"))
        assert last <= int(root.find(f"producer[@id='{entry.get('producer')}']").get("out"))
        # MLT shows the nearest frame of the footage, which must be one of the pick's.
        nearest = [int(frame / rate * pick.source.rate + Fraction(1, 2)) for frame in (first, last)]
        clips.append((last + 1 - first, *nearest))
    return rate, clips


@cache
def engine():
    return Engine()


def summary_of(sources, picks):
    segments = [
        vsum.Segment(source, float(first / source.rate), float(last / source.rate), included=True)
        for source, first, last in picks
    ]
    return vsum.Summary(tuple(sources), 1, tuple(segments), engine=engine())


def random_summaries(sources, count):
    """Yield each with its picks' frames. Many end with the media, near a skipped label."""
    random = Random(0)
    for _ in range(count):
        chosen = []
        for number, source in enumerate(
            random.sample(list(sources.values()), random.randint(1, 3))
        ):
            drop = source.rate != ODD and round(source.rate) % 30 == 0 and random.random() < 0.5
            clock = random.randrange(23), random.randrange(60), random.choice([7, 59])
            label = "{:02}:{:02}:{:02}".format(*clock) + f"{';' if drop else ':'}"
            label += f"{random.randrange(round(source.rate)):02}"
            chosen.append(replace(source, number=number, timecode=label))
        picks = []
        for source in random.choices(chosen, k=4):
            first = random.choice([0, random.randrange(FRAMES), FRAMES - 1])
            picks.append(
                (source, first, random.choice([FRAMES, random.randint(first + 1, FRAMES)]))
            )
        yield summary_of(chosen, picks), picks


@pytest.mark.parametrize("read", [read_otio, read_fcpxml, read_xmeml, read_edl])
def test_clips_lie_end_to_end_inside_their_media_and_on_their_picks(read, sources, tmp_path):
    for summary, picks in random_summaries(sources, 60):
        rate, clips = read(summary, tmp_path / "timeline")
        # In an EDL, a frame of 29.97 fps footage lasts a little longer than one of a 30 fps list.
        frame, at = 1 / rate / (NTSC if read is read_edl else 1), 0
        for clip, (source, first, last) in zip(clips, picks, strict=True):
            start, end, whole = first / source.rate, last / source.rate, FRAMES / source.rate
            assert clip.at in (None, at)
            assert clip.at is None or (at * rate).denominator == 1
            at += clip.length
            available = clip.available or whole
            assert available <= whole
            assert 0 <= clip.start < clip.start + clip.length <= available
            # A cut is further off only to stay inside the media, or to hold a whole frame.
            edges = start < frame / 2 and read is read_edl, start > whole - 2 * frame
            assert abs(clip.start - start) <= (2 * frame if any(edges) else frame / 2)
            is_forced = end > whole - frame or end - start < 1.5 * frame
            error = abs(clip.start + clip.length - end)
            assert error <= (1.5 * frame if is_forced else frame / 2)
            if clip.midnight is not None:
                assert abs(clip.midnight - midnight_to(source.timecode, source)) <= Fraction(1, 47)


def test_mlt_shows_only_the_picks_frames(sources, tmp_path):
    for summary, picks in random_summaries(sources, 60):
        rate, clips = read_mlt(summary, tmp_path / "timeline")
        for (length, *shown), (source, first, last) in zip(clips, picks, strict=True):
            wanted = (last - first) / source.rate * rate
            # MLT shows a file's first frame for half its time, and no part of a frame at its end.
            is_at_end = (FRAMES - last) / source.rate < 1 / rate
            lost = (first == 0) * rate / source.rate / 2 + is_at_end
            assert -1 - lost <= length - wanted <= 1
            assert wanted < 2 or first <= shown[0] <= shown[1] < last


@pytest.mark.parametrize(("rate", "expected"), SNAPPED.items(), ids=str)
def test_a_timeline_has_a_standard_rate(rate, expected, sources, tmp_path):
    source = replace(sources[rate], timecode="00:00:00:00")
    summary = summary_of([source], [(source, 0, FRAMES)])
    for read in (read_otio, read_fcpxml, read_edl, read_xmeml, read_mlt):
        assert read(summary, tmp_path / "timeline")[0] == expected
