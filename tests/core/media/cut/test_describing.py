"""A summary has one sample description, which is true of all its frames."""

import pytest

from tests.core.media.checking import assert_exact, described, remux, with_bytes, write
from tests.videos import make_video
from vsum.media.bitstream import nal

OPEN = {"bframes": 3, "open_gop": True, "gop": 8}


def footage(path, codec, seconds=0.8, hvc1=False, **form):
    made = make_video(path, seconds, codec=codec, audio=None, **{"gop": 8, **form})
    if hvc1:
        made.write_bytes(made.read_bytes().replace(b"hev1", b"hvc1"))
    return made


def cut(out, *paths):
    """Write a pick of each that starts between keyframes, and check that its GOPs are copied."""
    picks = [(path, 0.1, 0.8) for path in paths]
    _, notices = write(out, *picks)
    assert assert_exact(out, *picks, sound=False) > 0.6
    track = described(out)
    assert track.count == 1
    return track, notices


@pytest.fixture(scope="module")
def h264_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("h264")
    return [
        footage(folder / "baseline.mp4", "libx264", params="cabac=0:8x8dct=0:weightp=0:level=4.1"),
        footage(
            folder / "main.ts",
            "libx264",
            params="8x8dct=0:nal-hrd=vbr:vbv-maxrate=900:vbv-bufsize=900",
        ),
        footage(folder / "high.mkv", "libx264", params="cqm=jvt:slices=2", **OPEN),
    ]


@pytest.mark.parametrize("container", ["mp4", "mov", "mkv"])
def test_clashing_sets_of_h264_are_all_listed_under_one_profile(container, h264_files, tmp_path):
    track, notices = cut(tmp_path / f"out.{container}", *h264_files)
    sequences = [unit for unit in track.listed if unit[0] & 31 == 7]
    assert (len(sequences), len(track.listed), track.in_band, notices) == (4, 8, [], [])
    assert {unit[1:4] for unit in sequences} == {track.record[1:4]} == {bytes([100, 0, 41])}


def test_interlaced_h264_is_renumbered_too(tmp_path):
    first = footage(tmp_path / "a.ts", "libx264", params="tff=1:cabac=0", bframes=2)
    second = footage(tmp_path / "b.mp4", "libx264", params="tff=1:b-pyramid=strict", **OPEN)
    assert not cut(tmp_path / "out.mp4", first, second)[0].in_band


@pytest.mark.parametrize(
    "form",
    [
        {"params": "ctu=16:min-cu-size=8:sao=1:signhide=1:weightp=1:weightb=1", **OPEN},
        {
            "params": "ctu=64:min-cu-size=32:rect=1:amp=1:aq-mode=1:aq-strength=1:qg-size=32",
            "size": (168, 104),
        },
        {"params": "scaling-list=default:tu-inter-depth=2:tu-intra-depth=3:cbqpoffs=-3"},
        {"params": "rd=3:tskip=1:max-tu-size=16:log2-max-poc-lsb=4:temporal-mvp=0:no-deblock=1"},
        {"params": "pools=1:wpp=1:slices=2:temporal-layers=2", "pix_fmt": "yuv422p10le", **OPEN},
        {
            "params": "opt-qp-pps=1:opt-ref-list-length-pps=1:repeat-headers=1:deblock=-1,2",
            "bframes": 2,
        },
    ],
    ids=["small blocks", "padded", "scaled", "transform skip", "wavefronts", "changing sets"],
)
def test_hevc_is_encoded_under_the_footages_own_sets(form, tmp_path):
    """Firefox reads only one of each kind."""
    track, notices = cut(tmp_path / "out.mp4", footage(tmp_path / "in.ts", "libx265", **form))
    assert (track.tag, len(track.listed), track.in_band, notices) == ("hvc1", 3, [], [])


def test_files_of_hevc_with_the_same_tools_share_their_sets(tmp_path):
    plain = footage(tmp_path / "a.mp4", "libx265", params="level-idc=4.1:opt-qp-pps=1")
    richer = footage(tmp_path / "b.mkv", "libx265", params="sao=1:weightp=1:ref=3", **OPEN)
    track, notices = cut(tmp_path / "out.mp4", plain, richer)
    assert (track.tag, len(track.listed), track.in_band, notices) == ("hvc1", 3, [], [])
    assert track.record[12] == 123  # level 4.1


@pytest.mark.parametrize(
    ("container", "hvc1", "tag", "player"),
    [
        ("mp4", True, "hvc1", "Firefox"),
        ("mov", False, "hvc1", "Firefox"),
        ("mp4", False, "hev1", "Apple"),
    ],
)
def test_hevc_with_other_tools_is_still_copied_and_tagged_truthfully(
    container, hvc1, tag, player, tmp_path
):
    first = footage(tmp_path / "a.mp4", "libx265", hvc1=hvc1, params="ctu=16")
    second = footage(tmp_path / "b.ts", "libx265", params="level-idc=4.1", **OPEN)
    track, (notice,) = cut(tmp_path / f"out.{container}", first, second)
    assert (track.tag, bool(track.in_band), track.record[12]) == (tag, tag == "hev1", 123)
    assert player in notice


@pytest.mark.parametrize(("codec", "params"), [("libx264", "cabac=0"), ("libx265", "sao=1")])
def test_sets_that_change_in_mid_stream_are_followed(codec, params, tmp_path):
    first = footage(tmp_path / "a.ts", codec, 0.4)
    second = footage(tmp_path / "b.ts", codec, 0.4, first=12, start=0.4, params=params)
    (source := tmp_path / "in.ts").write_bytes(first.read_bytes() + second.read_bytes())
    for path in (source, remux(source, tmp_path / "in.mp4")):
        assert not cut(tmp_path / "out.mp4", path)[0].in_band


def test_when_the_ids_run_out_keyframes_bring_their_own_sets(tmp_path):
    paths = [
        footage(
            tmp_path / f"{n}.mp4", "libx264", 0.1, first=3 * n, params=f"chroma-qp-offset={n - 9}"
        )
        for n in range(18)
    ]
    picks = [(path, 0, 0.1) for path in paths]
    for count in (17, 18):
        write(out := tmp_path / "out.mp4", *picks[:count])
        assert assert_exact(out, *picks[:count], sound=False) == 1
        assert (described(out).count, bool(described(out).in_band)) == (1, count == 18)


@pytest.mark.parametrize("prefix", [[], [b"\x6e\xc0\x80\x0f"]], ids=["slices", "after a prefix"])
def test_several_units_under_one_length_are_taken_apart(prefix, tmp_path):
    def bundled(packet, number):
        units = [*prefix, *nal.split(bytes(packet), 4)]
        return with_bytes(packet, nal.join([b"\0\0\0\1".join(units)]))

    plain = footage(tmp_path / "plain.mp4", "libx264", params="slices=2:cabac=0")
    source = remux(plain, tmp_path / "in.mp4", bundled)
    cut(tmp_path / "out.mp4", footage(tmp_path / "other.mp4", "libx264"), source)


def test_av1_has_one_description(tmp_path):
    cut(tmp_path / "out.mp4", footage(tmp_path / "in.mkv", "libsvtav1"))
