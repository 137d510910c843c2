"""Train the detector of speech, laughter and applause. Needs PyTorch, which vsum itself does not.

    python -m tests.training.hearing FOLDER [--steps N]

FOLDER holds the folders `speech`, `laughter`, `applause`, `music` and `noise`, and each of those
holds folders of recordings, which are drawn from equally often. Speech must be clean, as its
pauses are found by level. docs/speech.md lists the recordings behind the shipped weights.
"""

import argparse
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import torch
from scipy import ndimage, signal

from tests.sounds import clapping
from vsum_plugins.sound import detector
from vsum_plugins.sound.detector import BANDS, DILATIONS, KINDS, PATCH, POOL

RATE, FILTERS, WIDTH, BATCH = 16000, 12, 48, 32
MISSED = torch.tensor([1.5, 1.0, 1.0])
"""How much worse it is to miss each kind than to imagine it."""
rng = np.random.default_rng(0)


def read(path):
    resampler = av.AudioResampler("flt", "mono", RATE)
    frames = []
    with suppress(av.FFmpegError, ValueError), av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            frame.pts = None
            frames += resampler.resample(frame)
            if frames and len(frames) * frames[0].samples > 40 * RATE:
                break
    return np.concatenate([[], *(frame.to_ndarray()[0] for frame in frames)])


def clip(sound, speed=1.0):
    """Return a spectrogram whose loud frames have unit power, and the frames that are active."""
    power = detector.band_power(sound.astype(np.float32), round(RATE * speed / 250) * 250)
    level = power[:, 2:].sum(axis=1)
    top = np.quantile(level, 0.9) + 1e-12
    floor = min(np.quantile(level, 0.03) * 4, top / 50)
    active = np.pad(level > max(top / 2000, floor), 9)
    active = ndimage.binary_opening(ndimage.binary_closing(active, np.ones(9)), np.ones(3))[9:-9]
    return power / max(top, np.quantile(power.sum(axis=1), 0.9) / 30), active


def recordings(folder):
    groups = []
    for group in sorted(folder.iterdir()):
        sounds = [one for one in map(read, sorted(group.iterdir())) if len(one) > RATE / 4]
        copies = int(np.clip(900 * RATE / sum(map(len, sounds)), 2, 10))
        speeds = np.exp(rng.uniform(-0.33, 0.28, (len(sounds), copies)))
        speeds[::2, 0] = 1
        groups.append(
            [clip(one, speed) for one, own in zip(sounds, speeds, strict=True) for speed in own]
        )
    return groups


def wander(count, pace, depth):
    """Return a smooth random curve that turns about `pace` times a second."""
    points = rng.normal(0, depth, int(count / RATE * pace) + 3)
    return np.interp(np.arange(count) / RATE * pace, np.arange(len(points)), points)


def resonant(sound, hertz, sharpness):
    return signal.lfilter(*signal.iirpeak(hertz, sharpness, fs=RATE), sound)


def drawn_noise(count=4 * RATE):
    """Return something like wind, an engine, rain or handling, of which recordings are few."""
    white, kind = rng.normal(size=count), rng.integers(7)
    rumble = signal.lfilter([1], [1, -rng.choice([0, 0.8, 0.95, 0.99])], white)
    if kind == 0:  # gusts
        return rumble * np.exp(wander(count, rng.uniform(0.5, 12), rng.uniform(0, 0.8)))
    if kind == 1:  # howling
        hertz = rng.uniform(200, 1200) * np.exp(wander(count, rng.uniform(0.3, 2), 0.2))
        band = signal.lfilter([1], [1, -rng.uniform(0.97, 0.999)], white)
        howl = band / band.std() * np.sin(2 * np.pi * np.cumsum(hertz) / RATE)
        return howl + rumble / rumble.std() * rng.uniform(0.05, 1)
    if kind in (2, 3):  # an engine, idling or revving
        hertz = np.exp(
            rng.uniform(2.3, 5.7) + wander(count, rng.uniform(0.3, 1.5), rng.uniform(0, 0.25))
        )
        strokes = np.diff(np.floor(np.cumsum(hertz) / RATE), prepend=0) * (1 + 0.3 * white)
        if kind == 3:
            strokes = signal.lfilter([1], [1, -0.99], strokes) * rng.normal(size=count)
        body = sum(
            resonant(strokes, np.exp(rng.uniform(4.4, 8)), rng.uniform(1, 6)) for _ in range(4)
        )
        return body / body.std() + rumble / rumble.std() * rng.uniform(0.05, 1)
    if kind == 4:  # a steady hum or hiss
        return np.repeat(rumble, rng.choice([1, 4, 12, 24]))[:count]
    if kind == 5:  # rain
        drops = (rng.random(count) < np.exp(rng.uniform(3, 7)) / RATE) * np.exp(white)
        drops = resonant(drops, rng.uniform(1500, 6000), rng.uniform(0.9, 2))
        return drops / drops.std() * rng.uniform(0.2, 1.5) + rumble / rumble.std()
    knocks = (rng.random(count) < rng.uniform(1, 8) / RATE) * np.exp(white)
    knocks = signal.lfilter([1], [1, -rng.uniform(0.995, 0.9995)], knocks)
    return (knocks + 0.01) * resonant(rng.normal(size=count), np.exp(rng.uniform(4, 6)), 1)


def pick(items):
    return items[rng.integers(len(items))]


def tint(depth):
    """Return a random smooth gain for each band, as a microphone or a room would give."""
    return np.exp(np.interp(np.arange(BANDS), np.linspace(0, BANDS, 6), rng.normal(0, depth, 6)))


def microphone():
    """Return the gain of each band: small microphones have no bass, and far voices no treble."""
    bands = np.arange(BANDS)
    gains = np.exp(rng.normal(0, 2) * (bands / BANDS - 0.3))
    if rng.random() < 0.5:
        gains /= 1 + np.exp((rng.uniform(2, 24) - bands) / rng.uniform(1.5, 4))
    return gains


def sequence(groups, count, longest_gap):
    """Return clips of one group in a row, with gaps, and which frames are active."""
    group, power, active = pick(groups), np.zeros((count, BANDS)), np.zeros(count, bool)
    at = None
    while at is None or at < count:
        piece, on = pick(group)
        if longest_gap and rng.random() < 0.4:  # slower or faster, at the same pitch
            rows = np.arange(0, len(on), np.exp(rng.uniform(-0.9, 0.3))).astype(int)
            piece, on = piece[rows], on[rows]
        if at is None:
            at = int(rng.integers(-len(piece) + 1, 1 + longest_gap))
        first, last = max(at, 0), min(at + len(piece), count)
        if first < last:
            power[first:last] = piece[first - at : last - at] * rng.lognormal(
                0, 0.4 * bool(longest_gap)
            )
            active[first:last] = on[first - at : last - at]
        at += len(piece) + int(rng.integers(0, 1 + longest_gap))
    heard = power * tint(0.8) * microphone()
    return heard * (power[:, 2:].sum() + 1e-9) / (heard[:, 2:].sum() + 1e-9), active


def added(first, second):
    """Mix spectrograms. Narrow bands interfere by their phases, and wide ones hardly do."""
    phases = (2 * rng.random(first.shape) - 1) * np.linspace(0.95, 0.4, BANDS)
    return first + second + 2 * phases * np.sqrt(first * second)


def example(pools, count):
    """Return the inputs and the labels for a random mix of sounds."""
    power, labels = np.zeros((count, BANDS)), np.zeros((count, len(KINDS)), np.float32)
    kinds = pick([[0]] * 9 + [[1]] * 2 + [[2]] * 2 + [[]] * 6 + [[0, 1], [0, 2], [1, 2]])
    for kind in kinds:
        piece, active = sequence(pools[KINDS[kind]], count, 25)
        if rng.random() < 0.5:
            echo = signal.lfilter([0, 1], [1, -(decay := rng.uniform(0.3, 0.75))], piece, axis=0)
            piece = piece + echo * (1 - decay) * rng.uniform(0, 0.6) * rng.lognormal(
                0, 0.4, piece.shape
            )
        if kind:  # a laugh is not over between two breaths
            active = ndimage.binary_closing(np.pad(active, 15), np.ones(15))[15:-15]
        swell = np.interp(np.arange(count), np.linspace(0, count, 4), rng.normal(0, 0.8, 4))
        power, labels[:, kind] = added(power, piece * np.exp(swell)[:, None]), active
    for chance, pool in (0.75, "noise"), (0.2, "noise"), (0.35, "music"):
        if rng.random() < chance:
            decibels = (
                rng.triangular(-40, -5, 4 if pool == "music" else 10)
                if kinds
                else rng.uniform(-10, 3)
            )
            power = added(power, sequence(pools[pool], count, 0)[0] * 10 ** (decibels / 10))
    hiss = pick(pools["hiss"])[0][:count] * tint(1) * microphone()
    power = added(power, hiss * 10 ** rng.triangular(-6, -2, -0.5))
    if rng.random() < 0.15:  # a low sample rate
        power[:, rng.integers(45, BANDS) :] *= 10 ** rng.uniform(-7, -2)
    return detector.inputs((power * 10 ** rng.uniform(-6, -1)).astype(np.float32)), labels


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.patch = torch.nn.Conv2d(2, FILTERS, PATCH, padding=[size // 2 for size in PATCH])
        self.first = torch.nn.Conv1d(FILTERS * BANDS // POOL, WIDTH, 3, padding=1)
        self.middle = torch.nn.ModuleList(
            torch.nn.Conv1d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.last = torch.nn.Linear(WIDTH, len(KINDS))

    def forward(self, planes):
        found = torch.max_pool2d(self.patch(planes.permute(0, 3, 1, 2)), (1, POOL)).relu()
        hidden = self.first(found.permute(0, 2, 3, 1).flatten(2).mT).relu()
        for layer in self.middle:
            hidden = hidden + layer(hidden).relu()
        return self.last(hidden.mT)

    def arrays(self):
        middle = {f"every {step}": one for step, one in zip(DILATIONS, self.middle, strict=True)}
        layers = {"patch": self.patch, "first": self.first, **middle, "last": self.last}
        for name, layer in layers.items():
            weight = layer.weight.flatten(1) if layer is self.patch else layer.weight
            yield name, weight.detach().numpy().T.astype(np.float16)
            yield f"{name} bias", layer.bias.detach().numpy().astype(np.float16)


def load(folder):
    pools = {name: recordings(folder / name) for name in (*KINDS, "music", "noise")}
    pools["noise"] += [[clip(drawn_noise()) for _ in range(1000)]] * (len(pools["noise"]) // 2)
    pools["applause"].append([clip(clapping(4, seed)) for seed in range(120)])
    pools["hiss"] = [clip(rng.normal(size=3 * RATE)) for _ in range(200)]
    return pools


def train(pools, steps):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = Network()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, total_steps=steps, pct_start=0.1
    )
    losses = []

    def batch(_):
        count = pick([50, 120, 120])  # a survey hears one second at a time
        return torch.utils.data.default_collate([example(pools, count) for _ in range(BATCH)])

    batches = torch.utils.data.DataLoader(range(steps), collate_fn=batch, num_workers=1)
    for step, (planes, labels) in enumerate(batches):
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            network(planes), labels, pos_weight=MISSED
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 499:
            print(step + 1, np.mean(losses[-500:]), flush=True)
    np.savez(detector.WEIGHTS, **dict(network.arrays()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=13000)
    given = parser.parse_args()
    train(load(given.folder), given.steps)
