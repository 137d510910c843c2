"""Test pictures and texts, and a script that records what the reference SigLIP makes of them.

pip install torch transformers sentencepiece pillow
python tests/plugins/search/siglip_reference.py
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

RECORD = Path(__file__).with_suffix(".json")
TEXTS = ["A red circle!", "it's  a close-up, <day/night>", "犬が走る ünï 😀", "word " * 100]


def drawn(shape, colour, shift=0):
    image = Image.new("RGB", (224, 224), "white")
    getattr(ImageDraw.Draw(image), shape)((40 + shift, 50, 160 + shift, 170), colour)
    return np.asarray(image)


if __name__ == "__main__":
    import torch
    from transformers import AutoModel, SiglipTokenizer

    name = "google/siglip-base-patch16-224"
    tokens = SiglipTokenizer.from_pretrained(name)(TEXTS, padding="max_length", truncation=True)
    pixels = torch.tensor(drawn("ellipse", "red") / 127.5 - 1).float().permute(2, 0, 1)[None]
    with torch.no_grad():
        found = AutoModel.from_pretrained(name)(torch.tensor(tokens.input_ids[:1]), pixels)
    record = {
        "tokens": tokens.input_ids,
        "text": (1000 * found.text_embeds[0]).round().int().tolist(),
        "picture": (1000 * found.image_embeds[0]).round().int().tolist(),
        "logit": round(found.logits_per_image.item(), 2),
    }
    RECORD.write_text(json.dumps(record, separators=(",", ":")) + "\n")
