import json
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import vsum
from tests.videos import make_video
from vsum.base import pretrained
from vsum_plugins.recogniser.published import WHISPER
from vsum_tui.config import config_path

SENTENCES = {2: "The children are playing in the garden.", 58.5: "We will have dinner at seven."}
"""By their starts. The second crosses the edge of a block."""


@pytest.fixture(scope="module")
def published():
    """The folder of the published files, which the hub's own cache keeps between test runs."""
    if not WHISPER.has_modules:
        pytest.skip("needs the extra speech")
    WHISPER.folder()  # turns telemetry off
    with suppress(Exception):
        paths = [WHISPER.origin.fetch(name, None, lambda share: None) for name in WHISPER.checksums]
        return paths[0].parent
    pytest.skip("needs the hub")


def say(text):
    command = ["ffmpeg", "-f", "lavfi", "-i", f"flite=text={text}:voice=slt", "-ar", "16000"]
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    if not (data := subprocess.run([*command, "-f", "f32le", "-"], capture_output=True).stdout):
        pytest.skip("needs an ffmpeg that has flite")
    return np.frombuffer(data, np.float32)


def test_speech_is_recognised_once_and_only_without_subtitles(
    published, vsum_command, tmp_path, monkeypatch
):
    from vsum_plugins.recogniser import passages

    times = np.arange(64 * 16000) / 16000
    notes = 220 * 2 ** (np.random.default_rng(0).integers(0, 24, 256)[(times * 4).astype(int)] / 12)
    samples = 0.2 * np.sin(2 * np.pi * notes * times) * (abs(times - 30) < 15)
    for start, text in SENTENCES.items():
        voice = say(text)
        samples[int(start * 16000) :][: len(voice)] = voice
    make_video(
        tmp_path / "talk.mp4",
        64,
        rate=5,
        sample_rate=16000,
        sound=lambda at, track: np.interp(at, times, samples),
    )
    WHISPER.folder().parent.mkdir(parents=True)
    WHISPER.convert(published, WHISPER.folder())
    result = vsum_command("find", "--said", "have dinner", "talk.mp4", "--transcribe", "--json")
    (found,) = json.loads(result.out)["segments"]
    assert 58 < found["start"] < 58.9 and 60 < found["end"] < 61.5

    monkeypatch.setattr(passages, "words_between", None)
    (source,) = vsum.summarize("talk.mp4", transcribe=True).sources
    heard = [one.text.replace("7", "seven") for one in source.track("sentences")]
    assert heard == list(SENTENCES.values())

    (tmp_path / "talk.srt").write_text("1\n00:00:02,000 --> 00:00:04,000\nWritten down.\n")
    assert "Written down." in vsum_command("find", "--said", "down", "talk.mp4", "--transcribe").out
    wrong = vsum_command("list", "talk.mp4", "--transcribe", "--set", "recogniser.language=xx")
    assert wrong.status == 2 and "not 'xx'" in wrong.err


def test_a_folder_that_is_not_whisper_is_named(vsum_command, tmp_path):
    pytest.importorskip("faster_whisper")
    command = "list", "never opened.mp4", "--transcribe", "--set", f"recogniser.weights={tmp_path}"
    for name in WHISPER.converted:
        assert f"{tmp_path}: has no " in vsum_command(*command).err
        (tmp_path / name).write_text("<html>")
    result = vsum_command(*command)
    assert result.status == 1 and result.err.count("\n") == 1
    assert f"{tmp_path}: is damaged, or is not Whisper" in result.err


@pytest.mark.parametrize("command", [["list"], ["batch", "-o", "out"], ["find", "--said", "x"]])
def test_what_is_missing_is_named_before_footage_is_read(vsum_command, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    result = vsum_command(*command, "never opened.mp4", "--transcribe")
    assert result.status == 1 and result.err.count("\n") == 1
    assert 'pip install ".[speech]" && vsum models get speech' in result.err
    monkeypatch.setattr(pretrained, "find_spec", lambda name: True)
    assert "run: vsum models get speech" in vsum_command(*command, "x.mp4", "--transcribe").err


def test_the_config_file_can_switch_it_on(vsum_command):
    config_path().parent.mkdir(parents=True)
    for text, expected in {
        "transcribe = true": "vsum models get speech",
        "transcribe = false": "never opened.mp4",
        "transcribe = 1": "transcribe must be true or false",
        "transcrbe = true": "did you mean transcribe?",
    }.items():
        config_path().write_text(text)
        assert expected in vsum_command("list", "never opened.mp4").err
