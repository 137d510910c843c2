"""Whisper and Silero's voice detector, as faster-whisper runs them."""

import os
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens
from faster_whisper.vad import VadOptions, get_speech_timestamps

import vsum
from vsum import SOUND_RATE
from vsum_plugins.recogniser.published import WHISPER
from vsum_plugins.recogniser.wording import as_words
from vsum_plugins.runtimes import onnx_runtime

DETECTION = VadOptions(min_speech_duration_ms=100, min_silence_duration_ms=100, speech_pad_ms=30)
DOUBTFUL, SPEECHLESS = -1.0, 0.6
"""OpenAI's limits for invented words: their mean log probability, and the chance of no speech."""

_loaded: dict[tuple[Path, str], "Whisper"] = {}
_loading = threading.Lock()


def load(folder: Path, language: str) -> "Whisper":
    """Return the model that all threads share."""
    with _loading:
        if (folder, language) not in _loaded:
            onnx_runtime()
            try:
                model = _open(folder)
            except Exception as error:  # the tokenizer raises nothing more particular
                cause = " ".join(str(error).split())
                remedy = f"; {WHISPER.renewal}" if folder == WHISPER.folder() else ""
                message = f"{folder}: is damaged, or is not Whisper ({cause}){remedy}"
                raise vsum.VsumError(message) from error
            _loaded[folder, language] = Whisper(model, language)
        return _loaded[folder, language]


def _open(folder: Path) -> WhisperModel:
    if not (folder / "model.bin").is_file():
        assert WHISPER.convert
        with TemporaryDirectory() as scratch:
            WHISPER.convert(folder, converted := Path(scratch, "converted"))
            return _open(converted)
    # One thread for each call: the engine already runs a block on every core.
    workers = os.cpu_count() or 1
    return WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1, num_workers=workers)


class Whisper:
    def __init__(self, model: WhisperModel, language: str) -> None:
        if language and language not in model.supported_languages:
            known = " ".join(sorted(model.supported_languages))
            raise vsum.UsageError(f"recogniser.language must be one of {known}; not {language!r}")
        self._model, self._language = model, language

    def speech(self, samples: vsum.Floats) -> list[tuple[float, float]]:
        found = get_speech_timestamps(samples, DETECTION) if samples.any() else []
        return [(one["start"] / SOUND_RATE, one["end"] / SOUND_RATE) for one in found]

    def words(self, samples: vsum.Floats) -> list[vsum.Span]:
        """Not through `WhisperModel.transcribe`, which encodes the sound up to three times."""
        model, network = self._model, self._model.model
        features = model.feature_extractor(samples)[:, :-1]
        encoded, language = model.encode(pad_or_trim(features)), self._language
        if not language and network.is_multilingual:
            language = network.detect_language(encoded)[0][0][0].strip("<|>")
        tokenizer = Tokenizer(model.hf_tokenizer, network.is_multilingual, "transcribe", language)
        (result,) = network.generate(
            encoded,
            [model.get_prompt(tokenizer, [], without_timestamps=True)],
            beam_size=1,  # five were slower, and no more accurate
            return_scores=True,
            return_no_speech_prob=True,
            # Brackets are allowed: where it may not write "[Music]", Whisper makes up words.
            suppress_tokens=get_suppressed_tokens(tokenizer, []),
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        if not tokens or (result.scores[0] < DOUBTFUL and result.no_speech_prob > SPEECHLESS):
            return []
        (pieces,) = model.find_alignment(tokenizer, [tokens], encoded, features.shape[1])
        return as_words(
            vsum.Span(
                float(one["start"]), float(one["end"]), float(one["probability"]), one["word"]
            )
            for one in pieces
        )
