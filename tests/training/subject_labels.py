"""Where the subjects of some pictures are, as large models see them. See `subjects.py`."""

import csv
import io
import zipfile

import av
import dlib
import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, DetrForObjectDetection

from vsum_plugins.features.scene.network import DEVIATION, MEAN

FRAMES_A_VIDEO, HELD_OUT = 28, 5
"""Every fifth of TVSum's videos is left out, for testing."""
PERSON, ANIMALS = 1, range(16, 26)
SURE = 0.8


def pictures(folder):
    with zipfile.ZipFile(folder / "aesthetics" / "images.zip") as photos:
        for name in sorted(photos.namelist()):
            yield Image.open(io.BytesIO(photos.read(name))).convert("RGB")
    with (folder / "tvsum" / "videos.csv").open(encoding="utf-8") as table:
        names = [row["name"] for n, row in enumerate(csv.DictReader(table), 1) if n % HELD_OUT]
    for name in names:
        with av.open(folder / "tvsum" / f"{name}.mp4") as video:
            count = video.streams.video[0].frames
            wanted = set(np.linspace(0.04 * count, 0.96 * count, FRAMES_A_VIDEO).astype(int))
            yield from (f.to_image() for n, f in enumerate(video.decode(video=0)) if n in wanted)


class Teachers:
    def __init__(self):
        detr = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
        dino = AutoModel.from_pretrained("facebook/dinov2-small", attn_implementation="eager")
        self.detr = detr.eval().bfloat16().to(memory_format=torch.channels_last)
        self.dino, self.faces = dino.eval().bfloat16(), dlib.get_frontal_face_detector()

    @torch.no_grad()
    def label(self, picture):
        """Return boxes of people, animals and faces, as shares, and DINOv2's map of attention."""
        found = self.detr(_tensor(picture, 110, 32))
        chances, kinds = found.logits[0].float().softmax(-1)[:, :-1].max(-1)
        middles, sizes = np.split(found.pred_boxes[0].float().numpy(), 2, axis=1)
        boxes = np.hstack([middles - sizes / 2, middles + sizes / 2]).clip(0, 1)
        kinds = np.where(chances > SURE, kinds, 0)
        people, animals = boxes[kinds == PERSON], boxes[np.isin(kinds, ANIMALS)]
        faces = []
        if (people[:, 3] - people[:, 1] > 0.4).any():
            large = picture.convert("L").resize((picture.width * 7 // 4, picture.height * 7 // 4))
            corners = [
                (f.left(), f.top(), f.right(), f.bottom()) for f in self.faces(np.array(large))
            ]
            faces = np.reshape(corners, (-1, 4)) / (large.size * 2)
        small = _tensor(picture, 150, 14)
        attention = self.dino(small, output_attentions=True).attentions[-1][0, :, 0, 1:]
        attention = attention.float().mean(0).reshape(small.shape[2] // 14, -1).numpy()
        return people, animals, np.reshape(faces, (-1, 4)), attention


def _tensor(picture, cells, side):
    rows = round((cells * picture.height / picture.width) ** 0.5)
    scaled = picture.resize((round(cells / rows) * side, rows * side), Image.Resampling.BICUBIC)
    return (
        torch.tensor((np.asarray(scaled) - MEAN) / DEVIATION)[None].permute(0, 3, 1, 2).bfloat16()
    )
