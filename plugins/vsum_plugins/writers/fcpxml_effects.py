"""A film's fades, gains and dissolves in FCPXML."""

import math
from fractions import Fraction

from vsum_plugins.writers.finishing import Fades
from vsum_plugins.writers.text import Element, tag

MOST_GAIN = 12
"""In dB: the top of Final Cut's own scale."""
EFFECTS = {
    "video": ("Cross Dissolve", "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265"),
    "audio": ("Audio Crossfade", "FFAudioTransition"),
}


def dissolve_effects() -> list[Element]:
    return [tag("effect", id=kind, name=name, uid=uid) for kind, (name, uid) in EFFECTS.items()]


def dissolve(cut: int, half: int, rate: Fraction) -> Element:
    return tag(
        "transition",
        *(tag(f"filter-{kind}", ref=kind, name=name) for kind, (name, _) in EFFECTS.items()),
        name=EFFECTS["video"][0],
        offset=time_text((cut - half) / rate, rate),
        duration=time_text(2 * half / rate, rate),
    )


def opacity(fades: Fades, rate: Fraction) -> list[Element]:
    return [tag("adjust-blend", _amount(fades, rate))] if any(fades) else []


def volume(
    gains: list[tuple[int, float]], fades: Fades, start: Fraction, rate: Fraction
) -> list[Element]:
    """`gains` are in dB, at frames after the clip's `start`."""
    element = tag("adjust-volume", amount=f"{gains[0][1]:g}dB")
    if any(fades) or gains[1:]:
        element.append(_amount(fades, rate))
    if gains[1:]:
        keyframes = (
            tag("keyframe", time=time_text(start + at / rate, rate), value=f"{gain:g}dB")
            for at, gain in gains
        )
        element[0].append(tag("keyframeAnimation", *keyframes))
    return [element] if len(element) or gains[0][1] else []


def _amount(fades: Fades, rate: Fraction) -> Element:
    lengths = zip(("fadeIn", "fadeOut"), fades, strict=True)
    each = (
        tag(name, duration=time_text(frames / rate, rate)) for name, frames in lengths if frames
    )
    return tag("param", *each, name="amount")


def time_text(seconds: Fraction, rate: Fraction) -> str:
    """Write an exact fraction, in the rate's own time scale where that can hold it."""
    scale = math.lcm(seconds.denominator, rate.numerator)
    return f"{seconds * scale}/{scale}s"
