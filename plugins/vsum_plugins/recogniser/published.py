"""OpenAI's published Whisper."""

from pathlib import Path

import vsum


def _convert(source: Path, target: Path) -> None:
    from vsum_plugins.recogniser.conversion import convert

    convert(source, target)


WHISPER = vsum.Pretrained(
    name="speech",
    purpose="recognising speech",
    licence="Apache 2.0",
    megabytes=293,
    origin=vsum.HubRepository("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
    checksums={
        "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
        "generation_config.json": (
            "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"
        ),
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    },
    option="recogniser.weights",
    modules=("ctranslate2", "faster_whisper", "huggingface_hub", "onnxruntime", "safetensors"),
    requirement=".[speech]",
    convert=_convert,
    # Without a tokenizer beside the model, faster-whisper would download one.
    converted=("model.bin", "config.json", "tokenizer.json"),
)
