"""Train the scene network, and the heads that find people and animals. SigLIP is the teacher.

    python -m tests.training.scenes LABELLED

Needs PyTorch, which vsum itself does not, and the models `search` and `semantic`. LABELLED is as in
docs/ranking.md. Only its pictures are read, and of TVSum only every other category, so that the
rest can test the rankers. Afterwards, raise the `VERSION` of the plugin `scene`, and run
`vsum train --shipped`.
"""

import io
import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional

import vsum
from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.evaluation.examples import find_examples
from vsum.host.services import RunServices
from vsum.model.settings import Settings
from vsum_plugins.features.moments import moments
from vsum_plugins.features.scene import network
from vsum_plugins.learning import shipped
from vsum_plugins.rankers.fitting import rounded
from vsum_plugins.rankers.semantic.embedder import embedder
from vsum_plugins.search.checkpoint import Checkpoint

START = "timm/mobilenetv3_small_100.lamb_in1k"
START_BLOCKS = "0.0", "1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0", "4.1", "4.2"
SUBJECTS = {
    1.0: "a close-up of a person's face, a portrait of a smiling person, a baby, a selfie, "
    "a person playing a sport, a person jumping, people dancing, children playing, "
    "a person doing a stunt, a person riding a bike, a person swimming, a person skiing, "
    "a performer on a stage, a person running, a dog, a cat, a bird, a wild animal, a farm animal, "
    "an insect, a fish, a person playing with a pet",
    0.75: "a person standing, a group of people, a family, people sitting at a table, "
    "a person walking, a crowd of people, a couple, a person talking",
    0.45: "a beautiful landscape, a sunset, a beach, mountains, fireworks, flowers, a waterfall",
    0.0: "a road, cars in traffic, a parked car, an empty room, a building, a street, an object, "
    "tools, a machine, food, a drink, hands working on something, the ground, a wall, text, "
    "a logo, rubbish, furniture, grass and trees, a wheel",
}
"""What a picture may show, by its appeal in home footage."""
TEMPERATURE, PHOTO_WEIGHT, RIDGE = 1.5, 2.5, 0.0015
STEPS, BATCH, RATE, FIRST_TRAINED = 400, 32, 0.004, 4
rng = np.random.default_rng(0)


def examples(folder, engine):
    """Return some pictures with SigLIP's vector, DINOv2's, and a weight, for each example."""
    siglip, dino = Checkpoint("", RunServices(engine)).pictures, embedder("", engine.monitor)

    def of_photo(data):
        picture = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))[8:-26]  # wide, as video
        return [picture], siglip.embed([picture])[0], dino.embed([picture])[0, :2], PHOTO_WEIGHT

    with zipfile.ZipFile(folder / "aesthetics" / "images.zip") as photos:
        rows = engine.map(of_photo, map(photos.read, sorted(photos.namelist())))
    videos = find_examples(engine, [folder / "tvsum"])
    categories = sorted({video.category for video in videos})[::2]
    for video in (video for video in videos if video.category in categories):
        for one in AnalysedFootage(engine, video.sources).offered:
            embeddings = [one.vectors["embedding"], one.vectors["embedding_middle"]]
            rows.append((moments(one), one.vectors["meaning"], embeddings, 1))
    pictures, *columns = zip(*rows, strict=True)
    return pictures, *map(np.array, columns)


def appeal(meanings, texts):
    worth, names = zip(*((w, n) for w in SUBJECTS for n in SUBJECTS[w].split(", ")), strict=True)
    logits = texts.logits(meanings @ texts.embed([f"a photo of {name}" for name in names]).T)
    return torch.tensor(logits / TEMPERATURE).double().softmax(1).numpy() @ worth


def ridge(rows, targets, weights):
    """Return the coefficients and the bias."""
    weights = weights / weights.sum()
    centred = rows - weights @ rows
    gram = centred.T * weights @ centred
    gram += RIDGE * np.trace(gram) * np.eye(len(gram))
    line = np.linalg.solve(gram, centred.T * weights @ targets)
    return line, weights @ targets - weights @ rows @ line


def starting_layers():
    """Return each layer's kernel and bias, with its batch normalisation folded in."""
    stored = load_file(hf_hub_download(START, "model.safetensors"))

    def folded(layer, norm):
        gain = stored[f"{norm}.weight"] / (stored[f"{norm}.running_var"] + 1e-5).sqrt()
        bias = stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * gain
        return stored[f"{layer}.weight"] * gain[:, None, None, None], bias

    layers = {"stem": folded("conv_stem", "bn1")}
    for block, name in enumerate(f"blocks.{name}" for name in START_BLOCKS):
        parts = {"widen": "pw", "filter": "dw", "narrow": "pwl"}
        parts = parts if block else {"filter": "dw", "narrow": "pw"}
        for n, (ours, theirs) in enumerate(parts.items()):
            layers[f"{block} {ours}"] = folded(f"{name}.conv_{theirs}", f"{name}.bn{n + 1}")
        for ours, theirs in ("squeeze", "reduce"), ("excite", "expand"):
            if (layer := f"{name}.se.conv_{theirs}") + ".bias" in stored:
                layers[f"{block} {ours}"] = stored[f"{layer}.weight"], stored[f"{layer}.bias"]
    return layers | {"last": folded("blocks.5.0.conv", "blocks.5.0.bn1")}


def forward(layers, pictures):
    def convolved(planes, name, stride=1):
        kernel, bias = layers[name]
        groups = planes.shape[1] // kernel.shape[1]
        return functional.conv2d(planes, kernel, bias, stride, kernel.shape[-1] // 2, 1, groups)

    pixels = torch.tensor((np.stack(pictures) - network.MEAN) / network.DEVIATION)
    planes = functional.hardswish(convolved(pixels.permute(0, 3, 1, 2), "stem", 2))
    for block, stride in enumerate(network.STRIDES):
        activated = functional.hardswish if block >= network.FIRST_WITH_SWISH else functional.relu
        inner = activated(convolved(planes, f"{block} widen")) if block else planes
        inner = activated(convolved(inner, f"{block} filter", stride))
        if f"{block} squeeze" in layers:
            squeezed = convolved(inner.mean((2, 3), keepdim=True), f"{block} squeeze").relu()
            inner = inner * functional.hardsigmoid(convolved(squeezed, f"{block} excite"))
        inner = convolved(inner, f"{block} narrow")
        planes = planes + inner if inner.shape == planes.shape else inner
    return functional.normalize(functional.hardswish(convolved(planes, "last")).mean((2, 3)))


def varied(pictures):
    """Return one of them, cropped, lit and mirrored at random."""
    picture = Image.fromarray(pictures[rng.integers(len(pictures))])
    corners = rng.uniform(0, 0.15, 4) * (1, 1, -1, -1) + (0, 0, 1, 1)
    small = picture.resize((160, 96), Image.Resampling.BILINEAR, (*corners * (picture.size * 2),))
    pixels = (np.asarray(small) / 255) ** rng.uniform(0.7, 1.6) * rng.normal(255, 12, 3)
    return pixels[:, :: rng.choice([1, -1])].clip(0, 255).astype(np.uint8)


def fine_tune(layers, pictures, meanings, appeals, weights):
    """Teach the later layers SigLIP's vectors and their appeal, from the best linear head on."""
    targets = np.column_stack([appeals * 2, meanings])
    with torch.no_grad():
        parts = np.array_split([varied(own) for own in pictures], len(pictures) // BATCH)
        rows = torch.cat([forward(layers, part) for part in parts]).numpy()
    head = [torch.tensor(part).float() for part in ridge(rows, targets, weights)]
    later = [*layers][[*layers].index(f"{FIRST_TRAINED} widen") :]
    trained = [*head, *(tensor for name in later for tensor in layers[name])]
    # A step is a share of a tensor's own size, which folding has made very uneven.
    optimiser = torch.optim.Adam(
        {"params": one.requires_grad_(), "lr": RATE * one.abs().mean().item()} for one in trained
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(n / 30, 1 - n / STEPS))
    for _ in range(STEPS):
        batch = rng.choice(len(pictures), BATCH, p=weights / weights.sum())
        found = forward(layers, [varied(pictures[row]) for row in batch]) @ head[0] + head[1]
        optimiser.zero_grad()
        (found - torch.tensor(targets[batch]).float()).square().sum(1).mean().backward()
        optimiser.step()
        schedule.step()


def save(layers):
    arrays = {}
    for name, (kernel, bias) in layers.items():
        kernel = kernel.detach().half().numpy()
        matrix = kernel.reshape(len(kernel), -1).T
        arrays[name] = matrix.reshape(*kernel.shape[2:], -1) if "filter" in name else matrix
        arrays[f"{name} bias"] = bias.detach().numpy()
    np.savez_compressed(network.WEIGHTS, **arrays)


def main(folder):
    with Engine(Settings(rankers=("semantic",))) as engine:
        pictures, meanings, embeddings, weights = examples(folder, engine)
        appeals = appeal(meanings, Checkpoint("", RunServices(engine)).texts)
    fine_tune(layers := starting_layers(), pictures, meanings, appeals, weights)
    save(layers)
    scenes = vsum.unit_length(np.array([network.describe(own).sum(axis=0) for own in pictures]))
    line, bias = ridge(scenes, appeals, weights)
    heads = {"default": {"bias": float(bias), "lines": {"scene": rounded(line)}}}
    line, bias = ridge(embeddings.reshape(len(pictures), -1), appeals, weights)
    lines = zip(("embedding", "embedding_middle"), map(rounded, np.split(line, 2)), strict=True)
    heads["semantic"] = {"bias": float(bias), "lines": dict(lines)}
    (shipped.FOLDER / "subjects.json").write_text(json.dumps({"model": heads}) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
