"""The contact sheet, the GIF and the clips, from bare cut lists."""

import io
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image, ImageColor

import vsum
from tests.videos import frame_numbers, make_video, number_in
from vsum_plugins.writers import sheet_drawing


def tiles(path, size):
    """Find the pictures of a sheet: rectangles of that size with paper above and to the left."""
    sheet = np.asarray(Image.open(path))
    ink = (sheet != ImageColor.getrgb(sheet_drawing.PAPER)).any(axis=2)
    corners = np.argwhere(ink[1:, 1:] & ~ink[:-1, 1:] & ~ink[1:, :-1]) + 1
    places = [np.s_[y : y + size[1], x : x + size[0]] for y, x in corners]
    return [
        sheet[place]
        for place, (y, x) in zip(places, corners, strict=True)
        if ink[place].all() and not ink[y, x + size[0] :][:1].any()
    ]


def test_the_sheet_shows_the_middle_of_each_pick(cut, tmp_path):
    shown = [number_in(tile) for tile in tiles(cut.write(tmp_path / "a.png"), (96, 64))]
    assert len(shown) == len(cut.picks)
    for number, (first, last) in zip(shown, cut.picks, strict=True):
        assert first <= number < last
        assert abs(number - (first + last) / 2) <= 0.5 or last - first == 1


def test_the_curve_follows_the_scores(mixed, tmp_path):
    scored = [replace(s, score=x) for s, x in zip(mixed.segments, (0.2, 1, 0.6), strict=True)]
    replace(mixed, segments=tuple(scored)).write(tmp_path / "a.png")
    curve = np.asarray(Image.open(tmp_path / "a.png"))[52:144, 12:-12]
    heights = (curve == ImageColor.getrgb(sheet_drawing.PICKED)).all(axis=2).mean(axis=0)
    found = [heights[int(len(heights) * second / 5)] for second in (0.9, 1.7, 2.5, 3.6)]
    assert found == pytest.approx([0.2, 0, 0.6, 1], abs=0.05)


def test_the_sheet_can_be_a_jpeg(mixed, tmp_path):
    mixed.write(tmp_path / "a.JPG")
    assert Image.open(tmp_path / "a.JPG").format == "JPEG"


def test_the_gif_shows_only_picked_frames_in_time(cut, tmp_path):
    with av.open(str(cut.write(tmp_path / "a.gif"))) as container:
        frames = list(container.decode(video=0))
    numbers = [number_in(frame.to_ndarray(format="rgb24")) for frame in frames]
    assert {first for first, _ in cut.picks} <= set(numbers)
    for frame, number in zip(frames, numbers, strict=True):
        assert frame.time == pytest.approx(cut.frames.index(number) / cut.rate, abs=0.03)
    assert len(frames) == pytest.approx(12.5 * len(cut.frames) / cut.rate, abs=2.5)


def test_the_gif_fits_portrait_footage_and_streams(mixed):
    mixed.write(pipe := io.BytesIO(), format="gif", height=48)
    gif = Image.open(pipe)
    assert (gif.size, gif.info["loop"]) == ((80, 48), 0)
    gif.seek(15)
    lit = np.asarray(gif.convert("L")).max(axis=0) > 20
    assert lit.sum() == pytest.approx(48 * 96 / 160, abs=2)


def test_each_clip_holds_its_frames(cut, tmp_path):
    paths = cut.summary.write(tmp_path / "best.clips.mp4").paths
    assert [path.name for path in paths] == [f"best-00{n}.mp4" for n in range(1, 6)]
    assert sorted(tmp_path.iterdir()) == paths
    assert [frame_numbers(path) for path in paths] == [list(range(*pick)) for pick in cut.picks]


def test_clips_are_all_written_or_none(mixed, tmp_path):
    (taken := tmp_path / "a-003.mkv").write_text("mine")
    with pytest.raises(vsum.VsumError, match=r"a-003\.mkv: exists"):
        mixed.write(tmp_path / "a.mkv", format="clips")
    assert (list(tmp_path.iterdir()), taken.read_text()) == ([taken], "mine")


def test_a_clip_never_replaces_footage(listed, tmp_path):
    summary = listed([make_video(tmp_path / "a-001.mp4", 1, audio=None)], [(0, 0, 0.5)])
    with pytest.raises(vsum.VsumError, match="is an input"):
        summary.write(tmp_path / "a.clips.mp4", overwrite=True)


@pytest.mark.parametrize(
    "format",
    [
        "otio",
        "edl",
        "fcpxml",
        "xmeml",
        "mlt",
        "ffconcat",
        "mpv",
        "chapters",
        "csv",
        "png",
        "gif",
        "clips",
    ],
)
def test_nothing_to_show_is_refused(format, mixed, tmp_path):
    between_frames = replace(mixed.segments[0], start=0.01, end=0.02)
    for segments in ((between_frames,), (replace(mixed.segments[0], included=False),)):
        with pytest.raises(vsum.VsumError, match=r"no frame|nothing to write"):
            replace(mixed, segments=segments).write(tmp_path / "a", format=format)
    assert not list(tmp_path.iterdir())
