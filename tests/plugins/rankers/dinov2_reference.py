"""Test pictures, and a script that records what the reference DINOv2 makes of them.

pip install torch transformers pillow
python tests/plugins/rankers/dinov2_reference.py
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

RECORD = Path(__file__).with_suffix(".json")
SIZES = [(196, 112), (112, 196), (168, 126)]


def drawn_pictures():
    """Return pictures of coloured shapes, at sizes that need no scaling."""
    pictures = []
    for number, size in enumerate(SIZES):
        image = Image.new("RGB", size, (90, 140, 200 - 60 * number))
        draw = ImageDraw.Draw(image)
        for n in range(1, 4 + 5 * number):
            x, y = (n * 53) % (size[0] - 30), (n * 37) % (size[1] - 30)
            shape = draw.rectangle if (n + number) % 3 else draw.ellipse
            shape((x, y, x + 20 + 3 * n, y + 40 - n), (n * 71 % 256, n * 113 % 256, n * 29 % 256))
        pictures.append(np.asarray(image))
    return pictures


if __name__ == "__main__":
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    vectors = []
    for picture in drawn_pictures():
        pixels = (picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            tokens = model(torch.tensor(pixels).float().permute(2, 0, 1)[None]).last_hidden_state
        grid = tokens[0, 1:].reshape(picture.shape[0] // 14, picture.shape[1] // 14, -1)
        top, left = (round(side * 0.27) for side in grid.shape[:2])
        pair = tokens[0, 0], grid[top:-top, left:-left].mean((0, 1))
        vectors.append([[round(value, 2) for value in one.tolist()] for one in pair])
    RECORD.write_text(json.dumps(vectors, separators=(",", ":")) + "\n")
