"""A fixed camera's recording, made from an empty scene, with events and changes of light in it."""

from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

LIGHTS = "switch", "cloud", "shadow", "lamp", "infrared", "rain"
SIZES = {"small": (0.025, 0.03), "medium": (0.06, 0.1), "large": (0.12, 0.5)}
"""Width and height, as shares of the picture."""
MOST_BYTES = 300e6


@dataclass
class Visitor:
    start: float
    end: float
    size: str
    contrast: float
    """Grey levels by which it differs from what is behind it."""
    path: np.ndarray
    stands: bool

    def draw(self, luma, time):
        share = (time - self.start) / (self.end - self.start)
        if self.stands:
            share = np.interp(share, [0, 0.25, 0.75, 1], [0, 0.5, 0.5, 1])
        centre = (self.path[0] + share * (self.path[1] - self.path[0])) * luma.shape[::-1]
        radii = np.multiply(SIZES[self.size], luma.shape[::-1]) / 2
        (left, top), (right, bottom) = (
            (centre + side * (radii + 1)).clip(0, luma.shape[::-1]).astype(int) for side in (-1, 1)
        )
        y, x = np.ogrid[top:bottom, left:right]
        x, y = (x - centre[0]) / radii[0], (y - centre[1]) / radii[1]
        cover = ((1 - np.hypot(x, y)) * radii.min()).clip(-0.5, 0.5) + 0.5
        behind = luma[top:bottom, left:right]
        level = behind.mean()
        contrast = self.contrast if 20 < level + self.contrast < 235 else -self.contrast
        coat = level + contrast * (1 + 0.25 * np.sin(5 * x) * np.cos(7 * y))
        behind += cover * (coat - behind)


@dataclass
class Light:
    start: float
    end: float
    kind: str
    gain: float
    place: np.ndarray

    def apply(self, luma, time, random):
        since, left = time - self.start, self.end - time
        y, x = (np.linspace(0, 1, size, dtype=np.float32) for size in luma.shape)
        if self.kind == "switch":
            luma *= self.gain * (0.8 + 0.4 * x)
        elif self.kind == "cloud":
            luma *= 1 - 0.35 * min(since / 4, left / 4, 1)
        elif self.kind == "shadow":
            middle = since / (since + left) * 2.2 - 0.6
            luma *= 1 - 0.4 * np.exp(-(((x - middle) / 0.22) ** 2))
        elif self.kind == "lamp":
            across, down = (x - self.place[0]) / 0.15, (y - self.place[1]) / 0.25
            luma *= 1 + 0.7 * np.outer(np.exp(-(down**2)), np.exp(-(across**2))).astype(np.float32)
        elif self.kind == "infrared":
            luma *= np.outer(1 - (y - 0.5) ** 2, 0.8 - (x - 0.5) ** 2)
            luma += 120 * np.exp(-1.2 * since)
        else:
            height, width = luma.shape
            for row, column in (random.random((60, 2)) * luma.shape).astype(int):
                luma[row : row + height // 12, column : column + max(width // 500, 1)] += 25


def plan(seconds, count, longest, random):
    """Events are at least 6 s apart. Lights fall anywhere, so some change during an event."""
    visitors, lights, slot = [], [], seconds / count
    for number in range(count):
        length = random.uniform(1, min(longest, slot - 6))
        start = number * slot + random.uniform(3, slot - 3 - length)
        origin, angle = random.uniform(0.2, 0.8, 2), random.uniform(0, 2 * np.pi)
        reach = min(length * random.uniform(0.03, 0.15), 0.6)
        goal = (origin + reach * np.array([np.cos(angle), np.sin(angle)])).clip(0.15, 0.85)
        contrast = random.choice([22, 45, 80]) * random.choice([-1, 1])
        size, stands = random.choice(list(SIZES)), length > 8 and random.random() < 0.4
        path = np.array([origin, goal])
        visitors.append(Visitor(start, start + length, str(size), float(contrast), path, stands))
        start, kind = (number + random.uniform(0, 0.4)) * slot, str(random.choice(LIGHTS))
        end = start + random.uniform(0.25, 0.55) * slot
        lights.append(Light(start, end, kind, random.choice([0.55, 0.75, 1.3]), random.random(2)))
    return visitors, lights


def empty_scene(name, size, rate):
    """Return YUV frames of `FILE@START-END`, or of a drawn yard if there is no name."""
    if not name:
        random, shape = np.random.default_rng(0), (size[1] * 3 // 2, size[0])
        grain = sum(s * ndimage.gaussian_filter(random.normal(size=shape), s) for s in (1, 4, 16))
        return [(128 + 60 * grain).clip(16, 235).astype(np.uint8)]
    path, _, span = name.partition("@")
    start, end = map(float, span.split("-")) if span else (0, np.inf)
    frames = []
    with av.open(path) as container:
        for frame in container.decode(video=0):
            if frame.time >= end or len(frames) * size[0] * size[1] * 1.5 > MOST_BYTES:
                break
            while frame.time >= start + len(frames) / rate:
                frames.append(frame.reformat(*size, "yuv420p").to_ndarray().copy())
    return frames


def record(path, scene, visitors, lights, seconds, rate, noise, encoding, random):
    """Play the scene to and fro, under fresh noise and a clock, with a keyframe every 2 s."""
    height, width = len(scene[0]) * 2 // 3, scene[0].shape[1]
    grain = random.normal(size=(height + 64, width + 64)).astype(np.float32)
    loop = [*scene, *islice(reversed(scene), 1, len(scene) - 1 or 1)]
    with av.open(str(path), "w") as output:
        gop = {"g": str(2 * rate), "sc_threshold": "0", "bf": "0", "preset": "veryfast"}
        stream = output.add_stream("libx264", rate, gop | encoding, width=width, height=height)
        for number in range(round(seconds * rate)):
            time, planes = number / rate, loop[number % len(loop)].copy()
            luma, sigma = planes[:height].astype(np.float32), noise
            for visitor in (one for one in visitors if one.start <= time < one.end):
                visitor.draw(luma, time)
            for light in (one for one in lights if one.start <= time < one.end):
                light.apply(luma, time, random)
                if light.kind == "infrared":
                    planes[height:], sigma = 128, noise + 4
            if sigma:
                top, left = random.integers(64, size=2)
                luma += sigma * grain[top : top + height, left : left + width]
            planes[:height] = luma.clip(0, 255, out=luma)
            if number % rate == 0:
                clock = _clock(time, width)
            planes[height // 30 :][: len(clock), : clock.shape[1]][clock] = 235
            output.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        output.mux(stream.encode(None))


def _clock(time, width):
    text = Image.new("L", (width // 3, width // 30))
    reading = f" 2026-06-01 {time // 3600:02.0f}:{time // 60 % 60:02.0f}:{time % 60:02.0f}"
    ImageDraw.Draw(text).text((0, 0), reading, 255, font_size=width / 40)
    return np.asarray(text) > 100
