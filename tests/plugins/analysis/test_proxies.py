import shutil
from collections import Counter
from functools import lru_cache

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.scenes import RATE, SIZE, film, pan, spoil
from tests.videos import make_video
from vsum.media import Reader, probe
from vsum.media.measure.copies import is_copy

SECONDS = 20


@lru_cache(None)
def scene(time):
    return spoil("dark", time) if 8 <= time < 12 else pan(time, seed=int(time >= 15.5))


def original(path, draw=scene, **coding):
    def enlarged(number):
        return draw(number / RATE).repeat(2, 0).repeat(2, 1)

    size = 2 * SIZE[0], 2 * SIZE[1]
    return make_video(
        path, SECONDS, size=size, rate=RATE, draw=enlarged, gop=RATE, audio=None, **coding
    )


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    return original(folder / "large.mp4"), film(folder / "small.mp4", SECONDS, scene)


@pytest.fixture
def summarize(monkeypatch):
    """Return a summary's segments, and how many packets of each file were decoded for it."""
    monkeypatch.setattr("vsum.model.stops.SHORT_FOOTAGE", 0)
    monkeypatch.setattr("vsum_plugins.analysis.proxies.FEWEST_PIXELS", 0)
    decoded, decode = Counter(), Reader.decode

    def counting(reader, packet):
        decoded[reader.source.path] += packet is not None
        return decode(reader, packet)

    def run(path, **choices):
        decoded.clear()
        summary = vsum.summarize(path, 4, rankers="baseline", monitor=monitor, **choices)
        assert not monitor.notices and {one.source.path for one in summary.segments} == {path}
        return [(s.start, s.end, s.flags, s.included) for s in summary.segments], decoded.copy()

    monitor = vsum.Monitor()
    monkeypatch.setattr(Reader, "decode", counting)
    return run


def laid_out(card, folder, *names):
    for path in (paths := [folder / name for name in names]):
        path.parent.mkdir(exist_ok=True)
    return [shutil.copy(*pair) for pair in zip(card, paths, strict=False)]


@pytest.mark.parametrize(
    "names",
    [
        ("GX010042.MP4", "GL010042.LRV"),
        ("gh010042.mp4", "gl010042.lrv"),
        ("DJI_0001.MP4", "DJI_0001.LRF"),
        ("CLIP/C0001.MP4", "SUB/C0001S03.MP4"),
        ("VID_20240101_120000_00_001.mp4", "LRV_20240101_120000_01_001.lrv"),
    ],
    ids=lambda names: names[1],
)
def test_a_cameras_proxy_is_surveyed_for_the_same_result(names, card, tmp_path, summarize):
    video, proxy = laid_out(card, tmp_path, *names)
    (segments, decoded), (alone, decoded_alone) = summarize(video), summarize(card[0])
    assert segments == alone and any("dark" in one[2] for one in segments)
    assert decoded[proxy] and 0 < decoded[video] < decoded_alone[card[0]] / 2
    assert not summarize(video)[1]
    assert not summarize(video, disable="proxies")[1][proxy]


@pytest.mark.parametrize("coding", [{"bframes": 3}, {"gop": RATE + 3}], ids=str)
def test_the_two_may_be_coded_unlike(coding, tmp_path, summarize):
    video = original(tmp_path / "a.mp4", bframes=2)
    alone = summarize(video)[0]
    proxy = film(tmp_path / "a.LRV", SECONDS, scene, format="mp4", **coding)
    segments, decoded = summarize(video)
    assert segments == alone and decoded[proxy] > 20


@pytest.mark.parametrize("kind", ["other", "late", "shorter", "empty", "damaged"])
def test_a_wrong_proxy_changes_nothing(kind, card, tmp_path, summarize):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    scenes = {"other": lambda time: pan(time, 5), "late": lambda time: scene(time + 1)}
    if kind == "empty":
        proxy.write_bytes(b"")
    elif kind == "damaged":
        data = bytearray(proxy.read_bytes())
        data[len(data) // 20 : len(data) // 6] = bytes(len(data) // 6 - len(data) // 20)
        proxy.write_bytes(data)
    else:
        film(proxy, SECONDS - 2 * (kind == "shorter"), scenes.get(kind, scene), format="mp4")
    assert summarize(video)[0] == summarize(card[0])[0]


def test_a_wrong_proxy_is_given_up_at_the_first_mismatch(card, tmp_path, summarize, monkeypatch):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    film(proxy, SECONDS, lambda time: pan(time, 5), format="mp4")
    few = summarize(video, jobs=1, cache=False)[1][proxy]
    monkeypatch.setattr("vsum.analysis.proxies.CHECK_EVERY", 2)
    assert 0 < summarize(video, jobs=1, cache=False)[1][proxy] <= few


def test_a_fault_in_the_original_alone_stays_out(card, tmp_path, summarize):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    start, end = next(one[:2] for one in summarize(video)[0] if one[3])
    spoilt = (start + end - 1) // 2
    original(video, lambda t: spoil("dark", t) if spoilt <= t < spoilt + 2 else scene(t))
    segments, decoded = summarize(video)
    assert decoded[proxy] > 20
    assert not any(one[3] and one[0] < spoilt + 2 and spoilt < one[1] for one in segments)


def test_a_cut_in_the_original_alone_stays_out(card, tmp_path, summarize):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    start, end = next(one[:2] for one in summarize(video)[0] if one[3])
    cut = (start + end - 1) // 2 - 0.5
    original(video, lambda t: pan(t, seed=7) if cut <= t < end else scene(t))
    segments, decoded = summarize(video)
    assert decoded[proxy] > 20
    assert not any(one[3] and one[0] < cut < one[1] for one in segments)


def test_a_proxy_of_half_the_rate_is_used_only_if_it_would_show_shake(
    card, tmp_path, summarize, monkeypatch
):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    form = {"size": SIZE, "rate": RATE // 2, "audio": None, "format": "mp4"}
    make_video(proxy, SECONDS, draw=lambda number: scene(number / (RATE // 2)), **form)
    alone, decoded = summarize(video)
    assert not decoded[proxy]
    monkeypatch.setattr("vsum.analysis.proxies.SLOWEST_RATE", RATE // 2)
    segments, decoded = summarize(video)
    assert segments == alone and decoded[proxy] > 20


@pytest.mark.parametrize("filler", [b"\0", b"\xff"], ids=["zeros", "ones"])
def test_a_whole_proxy_hides_no_damage_in_the_original(filler, card, tmp_path, summarize):
    video, _ = laid_out(card, tmp_path, "a.mp4", "a.LRV")
    second = round(next(one[0] for one in summarize(video)[0] if one[3]))
    start, end = probe(video).index.positions[second : second + 2].tolist()
    with video.open("r+b") as file:
        file.seek(start)
        file.write(filler * (end - start))
    picks = vsum.summarize(video, 4, rankers="baseline").picks
    assert picks and not any(one.start <= second < one.end for one in picks)


def test_no_output_replaces_a_proxy(card, tmp_path, summarize):
    video, proxy = laid_out(card, tmp_path, "a.mp4", "Proxy/a.mp4")
    summary = vsum.summarize(video, 4, rankers="baseline")
    with pytest.raises(vsum.VsumError, match="is an input"):
        summary.write(proxy, overwrite=True)
    assert proxy.read_bytes() == card[1].read_bytes()
    proxy.unlink()
    for _ in range(2):  # an earlier summary is no proxy, wherever it lies
        summary.write(proxy, overwrite=True)


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (2704, 1520)], ids=str)
def test_sharp_edges_of_colour_do_not_tell_a_true_proxy_apart(size, tmp_path):
    patches = Image.fromarray(np.random.default_rng(0).choice(np.uint8([0, 255]), (13, 23, 3)))

    def recorded(name, size):
        picture = np.asarray(patches.resize(size, Image.Resampling.NEAREST))
        return probe(
            make_video(tmp_path / name, 0.2, size=size, draw=lambda _: picture, audio=None)
        )

    with Reader(recorded("a.mp4", size)) as large, Reader(recorded("b.mp4", (848, 480))) as small:
        assert is_copy(large, small, 0.0, lambda: None)
