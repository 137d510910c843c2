"""MLT XML, rendered by melt."""

import os
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import pytest

import vsum
from tests.videos import frame_numbers, grey, make_video, number_in, warble


def test_melt_renders_the_frames(cut, render):
    assert frame_numbers(render(cut.summary)) == cut.frames


def test_melt_fits_other_rates_and_shapes_and_keeps_the_sound(mixed, render):
    with av.open(path := render(mixed)) as container:
        pictures = [grey(frame) for frame in container.decode(video=0)]
    numbers = [number_in(picture) for picture in pictures[:25] + pictures[45:]]
    assert numbers == [*range(10, 35), *range(50, 75)]
    upright = [np.rot90(picture[:, 51:109], -1) for picture in pictures[25:45]]
    assert list(map(number_in, upright)) == list(range(1010, 1050, 2))
    with av.open(path) as container:
        sound = np.concatenate([one.to_ndarray()[0] for one in container.decode(audio=0)])
    times = np.arange(4800, 43200)
    assert np.corrcoef(sound[times], warble(0.4 + times / 48000))[0, 1] > 0.9
    assert np.corrcoef(sound[86400 + times], warble(2 + times / 48000))[0, 1] > 0.9
    assert not sound[50000:84000].any()


def test_melt_shows_nothing_from_beyond_a_cut_at_any_rate(listed, render, tmp_path):
    rates = [50, 15, Fraction(24000, 1001), 25, Fraction(60000, 1001), 240]
    paths = [
        make_video(tmp_path / f"{n}.mp4", 30 / rate, rate=rate, first=100 * n, audio=None)
        for n, rate in enumerate(map(Fraction, rates))
    ]
    picks = [(n, first, first + 7) for n in range(1, 6) for first in (0, 8, 13, 23)]
    picks += [(0, 0, 30)] * 4
    ranges = [(n, Fraction(a) / rates[n], Fraction(b) / rates[n]) for n, a, b in picks]
    shown = iter(frame_numbers(render(listed(paths, ranges))))
    entries = ElementTree.parse(tmp_path / "a.mlt").findall("playlist[@id='playlist0']/entry")
    for (n, first, last), entry in zip(picks, entries, strict=True):
        count = int(entry.get("out")) - int(entry.get("in")) + 1
        numbers, held = {next(shown) - 100 * n for _ in range(count)}, set(range(first, last))
        assert numbers == held if rates[n] <= 50 else numbers <= held


def test_melt_finds_the_frames_of_files_that_start_late(listed, render, tmp_path):
    starts = {"far.mp4": 10, "near.mp4": 0.04, "far.mkv": 10, "far.ts": 100}
    paths = [
        make_video(tmp_path / name, 1.6, rate=25, first=100 * n, start=start, bframes=2, audio=None)
        for n, (name, start) in enumerate(starts.items())
    ]
    summary = listed(paths, [(n, *ends) for n in range(4) for ends in ((0.8, 1), (0, 0.2))])
    expected = [100 * n + frame for n in range(4) for frame in (*range(20, 25), *range(5))]
    assert frame_numbers(render(summary, media_root=".")) == expected


def test_it_has_what_shotcut_needs_to_edit_it(mixed, tmp_path):
    mixed.write(tmp_path / "a.mlt")
    root = ElementTree.parse(tmp_path / "a.mlt").getroot()
    assert root[-1].tag == "tractor" and root[-1].findtext("property[@name='shotcut']") == "1"
    background, video = (root.find(f"*[@id='{t.get('producer')}']") for t in root.iter("track"))
    assert background.get("id") == "background"
    assert video.findtext("property[@name='shotcut:video']") == "1"


def test_line_ends_in_a_name_are_kept(listed, tmp_path):
    path = make_video(tmp_path / "a\r\n.mp4", 0.2, audio=None)
    listed([path], [(0, 0, 0.2)]).write(tmp_path / "a.mlt")
    assert str(path) in ElementTree.parse(tmp_path / "a.mlt").getroot().itertext()


@pytest.mark.parametrize("name", ["a\x1b.mp4", os.fsdecode(b"caf\xe9.mp4"), "a\\?b.mp4"])
def test_a_name_that_mlt_cannot_link_to_is_refused(name, listed, tmp_path):
    path = make_video(tmp_path / "plain.mp4", 0.2, audio=None).rename(tmp_path / name)
    with pytest.raises(vsum.VsumError, match="MLT cannot link"):
        listed([path], [(0, 0, 0.2)]).write(tmp_path / "a.mlt")
