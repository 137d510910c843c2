import numpy as np
import pytest

from tests.sounds import write_audio
from tests.videos import make_video, warble
from vsum import VsumError
from vsum.media import read_music

RATE = 48000
TUNE = warble(np.arange(3 * RATE) / RATE)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("a.opus", "libopus"), ("a.caf", "pcm_s16le")],
)
def test_a_range_is_exact_to_the_sample(name, codec, tmp_path):
    path = write_audio(tmp_path / name, TUNE, RATE, codec)
    part = read_music(path, 2.25, 2.5, RATE)
    assert part.shape == (1, RATE // 4)
    assert np.corrcoef(part[0], TUNE[108000:120000])[0, 1] > 0.999  # a sample off gives 0.998
    whole = read_music(path, rate=22050, layout="stereo")
    assert abs(whole.shape[1] - 3 * 22050) < 512
    assert np.array_equal(read_music(path, 2, 9, 22050, "stereo"), whole[:, 44100:])
    assert read_music(path, 5, 6).shape == (1, 0)


def test_a_video_gives_its_sound(tmp_path):
    sound = read_music(make_video(tmp_path / "a.mp4", 1), 0.25, 0.5)
    assert np.std(sound[0] - TUNE[12000:24000]) < 0.01


def test_what_is_not_music_gets_one_line(tmp_path):
    write_audio(tmp_path / "a.flac", TUNE)
    (tmp_path / "list.m3u").write_text("#EXTM3U\na.flac\n")
    (tmp_path / "text.mp3").write_text("hello")
    make_video(tmp_path / "mute.mp4", 0.2, audio=None)
    causes = {
        "gone.mp3": "No such file",
        "list.m3u": "is a playlist",
        "text.mp3": "not a music file",
        "mute.mp4": "has no sound",
        "concat:a.flac": "is a URL or a protocol",
    }
    for name, cause in causes.items():
        with pytest.raises(VsumError, match=f"{name}: {cause}"):
            read_music(tmp_path / name)
