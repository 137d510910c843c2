"""Train the layers that find subjects, for `--fit crop`. DETR, dlib and DINOv2 are the teachers.

    python -m tests.training.subjects LABELLED

Needs PyTorch, transformers, timm and dlib. LABELLED is as in docs/ranking.md, and only its pictures
are read. Run this after each training of the scene network, and then raise the `VERSION` in
`vsum_plugins.film.shape.looks`.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from vsum_plugins.film.shape import finder

SIZE, CELL, MAP_SIDE = (256, 160), 16, 96
VARIANTS, MOSAICS = 9000, 0.3
WIDTH, STEPS, BATCH, RATE = 40, 2400, 32, 0.004
rng = np.random.default_rng(0)


def drawn(people, animals, faces, attention):
    """Return a picture's labels as an image, with a colour for each of `finder.MAPS`."""
    heads = [head_of(person, faces) for person in people]
    notable = (attention / np.quantile(attention, 0.97)).clip(0, 1) ** 1.5
    notable = Image.fromarray(notable).resize((MAP_SIDE,) * 2, Image.Resampling.BILINEAR)
    maps = np.dstack([blobs([*people, *animals]), blobs(heads), notable])
    return Image.fromarray((maps * 255).astype(np.uint8))


def head_of(person, faces):
    """Return the box of a head: around the face or, with none, at the top of the person."""
    left, top, right, bottom = person
    for face in faces:
        (x, y), size = (face[:2] + face[2:]) / 2, face[2:] - face[:2]
        if left < x < right and top < y < bottom and size[0] > 0.15 * (right - left):
            return face + np.array([-0.1, -0.5, 0.1, 0.05]) * np.tile(size, 2)
    if top < 0.015:  # it may be out of the picture
        return np.full(4, -1.0)
    width = min(0.55 * (right - left), 0.25 * (bottom - top))
    return np.array(
        [(left + right - width) / 2, top, (left + right + width) / 2, top + 1.7 * width]
    )


def blobs(boxes):
    y, x = (np.mgrid[:MAP_SIDE, :MAP_SIDE] + 0.5) / MAP_SIDE
    result = np.zeros((MAP_SIDE, MAP_SIDE))
    for left, top, right, bottom in boxes:
        across = (2 * x - left - right) / max(right - left, 0.04)
        down = (2 * y - top - bottom) / max(bottom - top, 0.06)
        result = np.maximum(result, (2.2 - 2 * (abs(across) ** 3 + abs(down) ** 4)).clip(0, 1))
    return result


def varied(examples, size):
    """Return an example that is cropped, lit and mirrored at random, and its labels by cell."""
    picture, labels = examples[rng.integers(len(examples))]
    tallest = min(size[1] / size[0] * picture.width / picture.height, 1)
    extent = np.array([min(1, size[0] / size[1] * picture.height / picture.width), tallest])
    extent = (extent * rng.uniform(0.6, 1.1) * rng.uniform(0.92, 1.08, 2)).clip(max=1)
    corner = rng.uniform(0, 1 - extent)
    box = np.array([*corner, *(corner + extent)]).clip(0, 1)
    picture = picture.resize(size, Image.Resampling.BILINEAR, (*box * (picture.size * 2),))
    labels = labels.resize([n // CELL for n in size], Image.Resampling.BOX, (*box * MAP_SIDE,))
    pixels = np.asarray(picture.convert("L").convert("RGB") if rng.random() < 0.1 else picture)
    curves = (np.arange(256)[:, None] / 255) ** rng.lognormal(0.1, 0.35) * rng.normal(245, 18, 3)
    pixels, way = curves.clip(0, 255).astype(np.uint8)[pixels, range(3)], rng.choice([1, -1])
    return pixels[:, ::way], np.asarray(labels)[:, ::way]


def mosaic(examples):
    """Four at half the size, to teach subjects that are small and off centre."""
    tiles = [varied(examples, (SIZE[0] // 2, SIZE[1] // 2)) for _ in range(4)]
    return [np.vstack([np.hstack(one[:2]), np.hstack(one[2:])]) for one in zip(*tiles, strict=True)]


def variants(examples):
    """Return the coarse features, the fine ones and the labels, with channels first."""
    rows = []
    for _ in range(VARIANTS):
        picture, labels = mosaic(examples) if rng.random() < MOSAICS else varied(examples, SIZE)
        parts = *finder.features(picture[None]), labels[None] / 255
        rows.append([torch.tensor(part).half() for part in parts])
    return [torch.cat(column).permute(0, 3, 1, 2) for column in zip(*rows, strict=True)]


def train(coarse, fine, labels):
    shapes = {
        "coarse": (coarse.shape[1], WIDTH, 1),
        "context": (WIDTH, WIDTH, 3),
        "fine": (fine.shape[1], WIDTH, 1),
        "mix": (WIDTH, WIDTH, 3),
        "maps": (WIDTH, len(finder.MAPS), 3),
    }
    layers = nn.ModuleDict({name: nn.Conv2d(*one, padding="same") for name, one in shapes.items()})
    inputs = {"coarse": coarse, "fine": fine}
    spreads = {name: one[:500].float().std((0, 2, 3)) + 0.1 for name, one in inputs.items()}
    optimiser = torch.optim.AdamW(layers.parameters(), RATE, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.1)
    for _ in range(STEPS):
        batch = torch.tensor(rng.integers(len(labels), size=BATCH))
        first = {
            name: layers[name](functional.dropout2d(one[batch] / spreads[name][:, None, None], 0.1))
            for name, one in inputs.items()
        }
        context = functional.interpolate(layers["context"](first["coarse"].relu()), scale_factor=2)
        logits = layers["maps"](layers["mix"]((first["fine"] + context).relu()).relu())
        optimiser.zero_grad()
        weights = torch.tensor([1.0, 2.0, 1.0])[:, None, None]  # heads are few and small
        functional.binary_cross_entropy_with_logits(
            logits, labels[batch].float(), weights
        ).backward()
        optimiser.step()
        schedule.step()
    arrays = {}
    for name, layer in layers.items():
        matrix = layer.weight.detach().flatten(1) / spreads.get(name, 1)
        arrays |= {name: matrix.T.half().numpy(), f"{name} bias": layer.bias.detach().numpy()}
    np.savez_compressed(finder.WEIGHTS, **arrays)


def main(folder):
    from tests.training.subject_labels import Teachers, pictures

    torch.manual_seed(0)
    teachers = Teachers()
    train(*variants([(one, drawn(*teachers.label(one))) for one in pictures(folder)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
