"""The moments that the user asked plugins to find: listing them, and pinning them in a summary."""

from collections.abc import Sequence
from dataclasses import replace

from vsum.base.times import format_time
from vsum.engine import Engine
from vsum.model.ranges import SHORTEST, Range, in_period
from vsum.model.segment import Segment
from vsum.model.settings import Request
from vsum.model.source import EDGE, Source
from vsum.picking.keep_drop import Pin, on_frames


def find(engine: Engine, sources: Sequence[Source]) -> list[Segment]:
    """Return them, each plugin's best first. They begin and end on frames, and do not overlap."""
    found: list[Segment] = []
    for call in engine.hooks.of("vsum_find"):
        for one in call.objects(call(engine.monitor, sources=list(sources)), Segment):
            if one.source not in sources or not 0 <= one.start < one.end:
                raise call.fault("returned a segment that is not in the footage")
            # Begin on the frame that is showing at the start, or a slow rate would clip a word.
            start = max(one.start - 1 / float(one.source.rate) + 2 * EDGE, 0)
            if not (wanted := Range(one.source, *one.source.in_period(start, one.end))).duration:
                continue
            wanted = on_frames(wanted)
            pieces = _outside(wanted, [Range(s.source, s.start, s.end) for s in found])
            found += [replace(one, start=a, end=b, included=True) for _, a, b in pieces]
    return found


def is_asked(engine: Engine) -> bool:
    """Whether the user gave an option that says what to find."""
    added = (one for call in engine.hooks.of("vsum_find") for one in call.plugin.added_options)
    return any(engine.settings.wishes.get(one.name, False) is not False for one in added)


def listed(engine: Engine, text: str | None, sources: Sequence[Source]) -> list[Segment]:
    """Return the moments that show a text, those that options ask for, or those that do both."""
    found = sorted(find(engine, sources), key=lambda one: -one.score)
    if text is None or (is_asked(engine) and not found):
        return found
    if not (shown := in_period(engine.services.search(text, sources) or [])):
        engine.monitor.notice(f"nothing in the footage shows {text!r}")
    if not is_asked(engine):
        return [replace(one, included=True) for one in shown]
    ranges = [Range(one.source, one.start, one.end) for one in shown]
    wanted = [Range(one.source, one.start, one.end) for one in found]
    both = [one for one, own in zip(found, wanted, strict=True) if _outside(own, ranges) != [own]]
    if shown and not both:
        engine.monitor.notice(f"none of the {len(found)} moments found shows {text!r}")
    return both


def found_pins(
    engine: Engine,
    found: Sequence[Segment],
    decided: Sequence[Pin],
    budget: float,
    request: Request,
) -> tuple[list[Pin], float]:
    """Return pins for the best that fit, and the budget, which grows unless a length was given.

    What the user has `decided` stays as it is.
    """
    kept, dropped = ([pin.range for pin in decided if pin.included is way] for way in (True, False))
    pins, used, left_out = [], sum(one.duration for one in kept), []
    for one in found:
        left = _outside(Range(one.source, one.start, one.end), dropped)
        parts = (part for part in left if part.duration >= min(SHORTEST, one.duration / 2))
        pieces = [piece for part in parts for piece in _outside(part, kept)]
        seconds = sum(piece.duration for piece in pieces)
        if request.length is not None and pieces and used + seconds > budget + EDGE:
            left_out.append(seconds)
        else:
            pins += [Pin(piece, True) for piece in pieces]
            used += seconds
    if left_out:
        needed = format_time(used + sum(left_out) + 0.05)
        count = f"{len(left_out)} of the {len(found)} moments found"
        engine.monitor.notice(f"the length leaves no room for {count}; -t {needed} holds them all")
    return pins, max(budget, used) if request.length is None else budget


def _outside(wanted: Range, others: Sequence[Range]) -> list[Range]:
    pieces = [wanted]
    for other in (one for one in others if one.source is wanted.source):
        sides = (
            (
                piece._replace(end=min(piece.end, other.start)),
                piece._replace(start=max(piece.start, other.end)),
            )
            for piece in pieces
        )
        pieces = [side for pair in sides for side in pair if side.duration > EDGE]
    return [piece for piece in pieces if piece.duration > EDGE]
