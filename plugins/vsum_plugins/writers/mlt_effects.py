"""A film's fades, gains and dissolves in MLT, under the names by which Shotcut knows them."""

from vsum_plugins.writers.finishing import Fades
from vsum_plugins.writers.text import Element, tag

FADED = {"brightness": ("Brightness", 0, 1), "volume": ("Volume", -60, 0)}
"""For each filter: Shotcut's word for it, and its level when faded out and when not."""
HIGHEST_PEAK = 0.8


def fade_filters(service: str, fades: Fades, frames: range) -> list[Element]:
    name, low, full = FADED[service]
    filters = []
    if fades.rise:
        level = f"0={low};{fades.rise}={full}"
        marks = shotcut(filter=f"fadeIn{name}", animIn=fades.rise)
        filters.append(_filter(service, frames, *marks, level=level))
    if fades.fall:
        last = len(frames) - 1
        level = f"{max(last - fades.fall, 0)}={full};{last}={low}"
        marks = shotcut(filter=f"fadeOut{name}", animOut=fades.fall)
        filters.append(_filter(service, frames, *marks, level=level))
    return filters


def gain_filters(gains: list[tuple[int, float]], frames: range) -> list[Element]:
    """`gains` are in dB, at frames of the clip."""
    if not any(gain for _, gain in gains):
        return []
    level = ";".join(f"{at}={gain:g}" for at, gain in gains) if gains[1:] else f"{gains[0][1]:g}"
    return [_filter("volume", frames, level=level, max_gain="60dB")]  # or MLT stops at 20


def limiter(frames: range) -> Element:
    return _filter("avfilter.alimiter", frames, **{"av.limit": str(HIGHEST_PEAK), "av.level": "0"})


def dissolve(name: str, leaving: tuple[str, range], coming: tuple[str, range]) -> Element:
    """Each side is a producer, with its frames."""
    whole, sides = ends(range(len(leaving[1]))), {"a_track": 0, "b_track": 1}
    picture = properties(mlt_service="luma", **sides)
    sound = properties(mlt_service="mix", start=-1, accepts_blanks=1, **sides)  # -1 crossfades
    return tag(
        "tractor",
        *shotcut(transition="lumaMix"),
        *(tag("track", producer=one, **ends(frames)) for one, frames in (leaving, coming)),
        tag("transition", *picture, **whole),
        tag("transition", *sound, **whole),
        id=name,
        **whole,
    )


def _filter(service: str, frames: range, *marks: Element, **values: str) -> Element:
    return tag("filter", *properties(mlt_service=service, **values), *marks, **ends(frames))


def ends(frames: range) -> dict[str, int]:
    return {"in": frames[0], "out": frames[-1]}


def properties(**values: str | int) -> list[Element]:
    return [tag("property", text=value, name=name) for name, value in values.items()]


def shotcut(**values: str | int) -> list[Element]:
    return properties(**{f"shotcut:{name}": value for name, value in values.items()})
