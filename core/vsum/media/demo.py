"""A sample recording, drawn from nothing: balloons over changing country, with some bad takes."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from vsum.base.arrays import Floats, Pixels

WIDTH, HEIGHT, FPS, SOUND_RATE = 480, 270, 24, 48000
Colour = tuple[int, int, int]
# Sky at the top, sky at the horizon, and land.
PALETTES: list[tuple[Colour, Colour, Colour]] = [
    ((40, 110, 210), (190, 225, 250), (50, 130, 60)),
    ((70, 40, 120), (255, 160, 80), (90, 45, 70)),
    ((110, 170, 230), (250, 235, 200), (200, 130, 60)),
    ((20, 60, 110), (120, 210, 200), (20, 80, 90)),
    ((150, 180, 220), (245, 245, 255), (170, 190, 220)),
    ((200, 70, 90), (255, 220, 130), (120, 70, 30)),
]
TAKES = [("good", 9), ("dark", 4), ("good", 7), ("good", 8), ("blurry", 5), ("good", 6)]
TAKES += [("shaky", 4), ("good", 8), ("still", 7), ("good", 7)]


def draw_demo(path: Path, on_progress: Callable[[float], None] = lambda share: None) -> None:
    """Write about a minute of H.264 and AAC in MP4, with a keyframe every second."""
    total = sum(seconds for _, seconds in TAKES) * FPS
    options = {"preset": "ultrafast", "crf": "23", "x264-params": f"keyint={FPS}:scenecut=0"}
    with av.open(f"file:{path}", "w", format="mp4") as output:
        video = output.add_stream("libx264", FPS, options=options)
        video.codec_context.width, video.codec_context.height = WIDTH, HEIGHT
        audio = output.add_stream("aac", SOUND_RATE, {"aac_coder": "fast"}, layout="mono")
        pictures = (picture for n, take in enumerate(TAKES) for picture in _film(n, *take))
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, FPS)
            output.mux(video.encode(frame))
            if number % FPS == 0:
                sound = av.AudioFrame.from_ndarray(_note(number // FPS)[None], "fltp", "mono")
                sound.sample_rate, sound.pts = SOUND_RATE, number // FPS * SOUND_RATE
                output.mux(audio.encode(sound))
                on_progress(number / total)
        output.mux(video.encode())
        output.mux(audio.encode())


def _film(number: int, kind: str, seconds: int) -> Iterator[Pixels]:
    random = np.random.default_rng(number)
    good_before = sum(earlier == "good" for earlier, _ in TAKES[:number])
    country = _country(PALETTES[(good_before + 3 * (kind != "good")) % len(PALETTES)], random)
    balloons = [(_balloon(random), random.uniform(0.15, 0.85, 2)) for _ in range(3)]
    for frame in range(seconds * FPS):
        time = 0 if kind == "still" else frame / FPS
        left, top = 30 + time * 28, 30.0
        if kind == "shaky":
            left, top = left + 28 * np.sin(frame * 1.3), top + 28 * np.cos(frame * 0.9)
        view = country.crop((int(left), int(top), int(left) + WIDTH, int(top) + HEIGHT))
        for n, (balloon, (x, y)) in enumerate(balloons):
            across = x * WIDTH + time * (20 + 6 * n) - left
            view.paste(balloon, (int(across), int(y * 150 + 14 * np.sin(time + n) - top)), balloon)
        if kind == "blurry":
            view = view.filter(ImageFilter.BoxBlur(7)).filter(ImageFilter.BoxBlur(7))
        yield np.asarray(view) // 20 if kind == "dark" else np.asarray(view)


def _country(palette: tuple[Colour, Colour, Colour], random: np.random.Generator) -> Image.Image:
    zenith, horizon, land = (np.array(colour) for colour in palette)
    width, height = WIDTH * 2, HEIGHT + 60
    sky = np.linspace(zenith, horizon, height * 2 // 3).astype(np.uint8)
    column = np.pad(sky, ((0, height // 3), (0, 0)), "edge")
    image = Image.fromarray(column[:, None].repeat(width, 1))
    draw = ImageDraw.Draw(image)
    x, y = random.uniform(150, 450), random.uniform(70, 120)
    draw.ellipse((x, y, x + 44, y + 44), (255, 248, 215))
    across = np.arange(0, width + 8, 8)
    for ridge in range(4):
        colour = horizon + (land - horizon) * (ridge + 2) / 5
        waves = sum(np.sin(across / n + random.uniform(0, 7)) * n / 5 for n in (13, 37, 83))
        crest = list(zip(across.tolist(), np.add(170 + ridge * 36, waves).tolist(), strict=True))
        draw.polygon([(0, height), *crest, (width, height)], tuple(colour.astype(int)))
        for spot in random.integers(0, len(crest), 22 * ridge):
            x, y, size = crest[spot][0], crest[spot][1] + random.uniform(3, 26), 3 + 2 * ridge
            tree = [(x - size, y), (x + size, y), (x, y - 3 * size)]
            draw.polygon(tree, tuple((colour * random.uniform(0.35, 0.6)).astype(int)))
    return image


def _balloon(random: np.random.Generator) -> Image.Image:
    image = Image.new("RGBA", (60, 84))
    draw = ImageDraw.Draw(image)
    bright = tuple(random.permutation([240, 40, int(random.integers(40, 220))]).tolist())
    draw.line([(12, 52), (26, 76), (34, 76), (48, 52)], (50, 35, 25))
    draw.rectangle((24, 74, 36, 83), (110, 70, 35))
    for stripe, inset in enumerate((0, 9, 20)):
        draw.ellipse((inset, 0, 59 - inset, 64), (250, 245, 235) if stripe % 2 else bright)
    scale = random.uniform(0.6, 1.3)
    return image.resize((int(60 * scale), int(84 * scale)))


def _note(second: int) -> Floats:
    """Return one plucked note of a pentatonic tune."""
    pitch = 330 * 2 ** ((0, 2, 4, 7, 9, 12)[np.random.default_rng(second).integers(6)] / 12)
    time = np.arange(SOUND_RATE) / SOUND_RATE
    envelope = np.minimum(time * 200, 1) * np.exp(-5 * time)
    note: Floats = (0.2 * envelope * np.sin(2 * np.pi * pitch * time)).astype(np.float32)
    return note
