"""Train the network that hears beats and bars. Needs PyTorch, and what `songs.py` does.

    python -m tests.training.beats FOLDER [--steps N] [--resume]

FOLDER holds, at any depth, SoundFonts (`.sf2`), MIDI files, and MMA's styles (`.mma`). The
performances are kept there, as `performed.npz`. docs/music.md lists what is behind the shipped
weights.
"""

import argparse
from pathlib import Path

import numpy as np

from tests import sounds
from tests.training.patterns import invent
from tests.training.songs import Band, accompany, read_midi
from tests.training.synthesizer import Synthesizer
from vsum_plugins.film.rhythm.accents import FRAMES_A_SECOND, accents

SECONDS, TAKES, WITHOUT_BEAT = 20, 4, 0.05
INVENTED, SYNTHESIZED, NOISES = 600, 300, 100
WIDTH, BATCH, CROP = 24, 8, 600
rng = np.random.default_rng(0)


def perform(folder):
    """Return the accents of each performance, and its targets: beats, and first beats of bars."""
    scores = [read_midi(path) for path in sorted(folder.rglob("*.mid"))]
    scores += [accompany(path, rng) for path in sorted(folder.rglob("*.mma"))]
    scores = [one for one in scores if one] * TAKES + [invent(rng) for _ in range(INVENTED)]
    band, inputs, targets = Band(sorted(folder.rglob("*.sf2")), rng), [], []
    takes = [(band, score) for score in scores]
    takes += [(Synthesizer(rng), invent(rng)) for _ in range(SYNTHESIZED)]
    for player, score in takes:
        sound, beats, places = player.perform(score, SECONDS, has_beat=rng.random() > WITHOUT_BEAT)
        inputs.append(accents(sound).astype(np.float16))
        apart = np.arange(len(inputs[-1]))[:, None] - beats * FRAMES_A_SECOND
        near = (1.75 - abs(apart)).clip(0, 1)
        targets.append([near.max(axis=1, initial=0), near[:, places == 0].max(axis=1, initial=0)])
    for seed in range(NOISES):
        inputs.append(accents(band.recorded(noise(seed))).astype(np.float16))
        targets.append(np.zeros((2, len(inputs[-1]))))
    return {"inputs": np.array(inputs), "targets": np.float16(targets).transpose(0, 2, 1)}


def noise(seed):
    """Return talk, wind, an engine, or chords that swell and die away at any time."""
    if seed % 4 == 0:
        return sounds.talk(SECONDS, seed)[0]
    times = np.arange(SECONDS * sounds.RATE) / sounds.RATE
    sound = rng.choice([sounds.wind, sounds.engine])(SECONDS, seed) * rng.choice([0.02, 1])
    for middle in rng.uniform(0, SECONDS, 8 * (seed % 2)):
        swell = np.exp(-(((times - middle) / rng.uniform(1, 5)) ** 2))
        sound += 0.03 * swell * np.sin(2 * np.pi * rng.uniform(60, 900) * times)
    return sound


def train(inputs, targets, steps, resume):
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits, dropout, pad, relu

    from vsum_plugins.film.rhythm.network import DILATIONS, WEIGHTS

    torch.manual_seed(0)
    first, last = torch.nn.Linear(3 * inputs.shape[2], WIDTH), torch.nn.Linear(WIDTH, 2)
    wide = [torch.nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS]
    mixers = [torch.nn.Linear(WIDTH, WIDTH) for _ in DILATIONS]
    layers = torch.nn.ModuleList([first, *wide, *mixers, last])
    last.bias.data[:] = torch.tensor([-2.0, -3.5])
    names = [
        "first",
        *(f"{kind}{n}" for kind in ("wide", "mixer") for n in range(len(wide))),
        "last",
    ]
    for name, layer in zip(names, layers, strict=True) if resume else ():
        stored = torch.tensor(np.load(WEIGHTS)[name]).float()
        layer.weight.data, layer.bias.data = stored[:-1].T.contiguous(), stored[-1]

    def taps(values, step):
        padded = pad(values, (0, 0, step, step))
        return torch.cat([padded[:, : -2 * step], values, padded[:, 2 * step :]], 2)

    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3 if resume else 8e-3, steps, pct_start=0.1
    )
    losses = []
    for step in range(steps):
        rows = rng.integers(len(inputs), size=(BATCH, 1))
        frames = rng.integers(inputs.shape[1] - CROP, size=(BATCH, 1)) + np.arange(CROP)
        batch = torch.tensor(inputs[rows, frames]).float()
        batch *= dropout(torch.ones(BATCH, 1, batch.shape[2]), 0.1)
        values = first(taps(batch + 0.15 * torch.randn_like(batch), 1))
        for dilation, one, mixer in zip(DILATIONS, wide, mixers, strict=True):
            values = values + mixer(relu(one(taps(values, dilation))))
        wanted = torch.tensor(targets[rows, frames]).float()
        loss = binary_cross_entropy_with_logits(last(relu(values)), wanted)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(layers.parameters(), 0.5)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 499:
            print(step + 1, round(np.mean(losses[-500:]), 4), flush=True)
    arrays = {
        name: torch.vstack([layer.weight.T, layer.bias]).detach().numpy().astype(np.float16)
        for name, layer in zip(names, layers, strict=True)
    }
    np.savez_compressed(WEIGHTS, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=6500)
    parser.add_argument("--resume", action="store_true", help="start from the shipped weights")
    arguments = parser.parse_args()
    if not (kept := arguments.folder / "performed.npz").exists():
        np.savez(kept, **perform(arguments.folder))
    train(**np.load(kept), steps=arguments.steps, resume=arguments.resume)
