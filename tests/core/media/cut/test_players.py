"""Smart cuts in players that have demuxers of their own, with the right picture at each join."""

import pytest

import vsum
from tests.core.media import players
from tests.core.media.checking import hear, lateness, write
from tests.videos import make_video
from vsum.media import probe, write_video

RATE = 30
WANTED = [*range(7, 27), *range(109, 137), *range(15, 25)]


@pytest.fixture(scope="module")
def cuts(tmp_path_factory):
    """By codec: the footage, and a cut of it and of another file that has an open GOP."""
    folder, made = tmp_path_factory.mktemp("players"), {}
    for codec, params in (("libx264", "cabac=0:8x8dct=0:weightp=0"), ("libx265", "sao=1")):
        closed = make_video(folder / f"{codec}-a.mp4", 1, codec=codec, params=params)
        form = {"first": 100, "bframes": 3, "gop": 16, "open_gop": True}
        opened = make_video(folder / f"{codec}-b.mp4", 1.4, codec=codec, **form)
        picks = (
            (closed, 7 / RATE, 27 / RATE),
            (opened, 9 / RATE, 37 / RATE),
            (closed, 0.5, 25 / RATE),
        )
        note, _ = write(out := folder / f"{codec}.mp4", *picks)
        assert 60 < int(note.partition("%")[0]) < 100
        made[codec] = closed, out
    return made


def is_in_turn(numbers):
    rest = iter(WANTED)
    return all(number in rest for number in numbers)


@pytest.mark.skipif(not players.GSTREAMER, reason="needs GStreamer")
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_gstreamer_shows_every_frame(codec, cuts):
    footage, cut = cuts[codec]
    shown = players.in_gstreamer(cut)
    if not shown and not players.in_gstreamer(footage):
        pytest.skip("needs GStreamer's decoder")
    assert shown == WANTED


@pytest.mark.skipif(not players.VLC, reason="needs VLC")
def test_vlc_never_restarts_at_a_join(cuts):
    """Frames are lost in a restart. They are not counted, since a busy machine loses some too."""
    for shown, outputs in players.in_vlc(*(cut for _, cut in cuts.values())):
        if not shown:
            pytest.skip("needs VLC's plugins")
        assert is_in_turn(shown)
        assert outputs == 1


@pytest.mark.parametrize(
    ("browser", "codecs"),
    [(players.CHROMIUM, ["libx264"]), (players.FIREFOX, ["libx264", "libx265"])],
    ids=["Chromium", "Firefox"],
)
def test_a_browser_plays_and_seeks_across_every_join(browser, codecs, cuts, tmp_path):
    if not browser:
        pytest.skip("needs the browser")
    times = [(number + 0.5) / RATE for number in range(len(WANTED))]
    videos = [(cuts[codec][1], times, WANTED) for codec in codecs]
    results = players.in_browser(browser, videos, tmp_path / "profile")
    if not results:
        pytest.skip("needs the browser's decoders")
    for seen in results:
        assert seen["sought"] == WANTED[::-1]
        assert seen["duration"] == pytest.approx(len(WANTED) / RATE, abs=0.03)
        assert seen["played"][-1] == WANTED[-1]
        assert is_in_turn(seen["played"])  # a busy machine may skip frames


def test_a_film_plays_through_its_dissolves_in_sync(tmp_path):
    source, out = probe(make_video(tmp_path / "a.mp4", 3, gop=10)), tmp_path / "film.mp4"
    dissolve = vsum.Transition("dissolve", 0.2)
    clips = tuple(vsum.Clip(vsum.Segment(source, n, n + 1), transition=dissolve) for n in (2, 0))
    write_video(vsum.Timeline(clips, fade_in=0.1), out, "mp4", vsum.WriteSettings(), vsum.Monitor())
    assert max(abs(lateness(hear(out), *times, 0.5)) for times in [(0.2, 2.2), (1.2, 0.2)]) < 0.004
    for shown, outputs in players.in_vlc(out) if players.VLC else ():
        assert not shown or (outputs == 1 and shown[-1] > 20)
    videos = [(out, [(frame + 0.5) / RATE for frame in (5, 20, 35, 59)], [65, 80, 5, 29])]
    for seen in (
        players.in_browser(players.CHROMIUM, videos, tmp_path / "p") if players.CHROMIUM else ()
    ):
        assert seen["sought"] == [29, 5, 80, 65] and seen["played"][-1] == 29
