"""Binning a large frame changes how long it takes to paint, and not what is painted."""

from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from tests.scenes import pan
from vsum.media.decode.binning import PLANAR, binned
from vsum.media.decode.picture import HLG, Painter

SIZES = (1280, 720), (1920, 1080), (1080, 1920), (1440, 1080), (2704, 1520), (2028, 1520)


@pytest.mark.parametrize("seed", range(12))
def test_a_binned_frame_is_painted_like_the_whole(seed):
    random = np.random.default_rng(seed)
    width, height = SIZES[seed % len(SIZES)]
    picture = np.asarray(Image.fromarray(pan(seed, seed)).resize((width, height)))
    format = sorted(PLANAR)[seed % len(PLANAR)]
    frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format=format)
    frame.colorspace, frame.color_range = random.choice([1, 5, 9]), random.choice([1, 2])
    frame.color_trc = random.choice([1, HLG])
    source = SimpleNamespace(width=width, height=height)
    plain, quick = Painter(source, 320), Painter(source, 320, binning=True)
    assert binned(frame, plain.width, plain.height).width <= width / 2
    for paint in Painter.paint, Painter.paint_grey:
        assert np.abs(paint(quick, frame) - paint(plain, frame).astype(int)).mean() < 2.5


@pytest.mark.parametrize("size", [(5312, 2988), (1442, 1082), (1921, 1081), (1080, 1920)], ids=str)
@pytest.mark.parametrize("is_bottom_up", [False, True])
def test_binning_neither_crops_nor_flips(size, is_bottom_up):
    luma = np.zeros(size[::-1], np.uint8)
    luma[-12:], luma[:, -12:] = 255, 255
    frame = av.VideoFrame.from_ndarray(luma, "gray").reformat(format="yuv420p")
    if is_bottom_up:
        graph = av.filter.Graph()
        source = graph.add_buffer(width=size[0], height=size[1], format="yuv420p", time_base=1)
        graph.link_nodes(source, graph.add("vflip"), graph.add("buffersink")).configure()
        graph.push(frame)
        frame = graph.pull()
        assert frame.planes[0].line_size < 0
    plain, quick = (Painter(frame, 320, binning=b).paint_grey(frame) for b in (False, True))
    assert np.abs(plain.astype(int) - quick).max() < 40


@pytest.mark.parametrize("format", sorted(PLANAR))
def test_grey_is_the_luma_whatever_the_colours_are_tagged_as(format):
    frame = av.VideoFrame.from_ndarray(pan(1, 1), "rgb24").reformat(1280, 720, format)
    for binning in True, False:
        painter, greys = Painter(frame, 320, binning=binning), []
        for frame.colorspace in 1, 2, 5, 9:
            greys.append(painter.paint_grey(frame))
        assert (np.array(greys) == greys[0]).all()


@pytest.mark.parametrize(("size", "format"), [((640, 360), "yuv420p"), ((1920, 1080), "nv12")])
def test_a_small_or_packed_frame_is_left_to_the_scaler(size, format):
    frame = av.VideoFrame(*size, format)
    assert binned(frame, 320, 180) is frame


@pytest.mark.parametrize("matrix", range(1, 15))
def test_a_frame_is_painted_whatever_its_colour_matrix(matrix):
    frame = av.VideoFrame.from_ndarray(np.full((720, 1280), 99, np.uint8), "gray")
    frame = frame.reformat(format="yuv420p")
    frame.colorspace = matrix
    assert np.ptp(Painter(frame, 320, binning=True).paint(frame)) <= 2
