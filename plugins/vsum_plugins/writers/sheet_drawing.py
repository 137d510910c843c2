"""Laying out and drawing the contact sheet."""

import math

from PIL import Image, ImageDraw, ImageFont

import vsum
from vsum_plugins.writers.pictures import clips_of, picture_size, pictures_at
from vsum_plugins.writers.subclips import subclips_of
from vsum_plugins.writers.text import one_line

GAP, LINE, CURVE_HEIGHT, NARROWEST, NARROWEST_CELL = 12, 18, 90, 640, 170
MOST_PIXELS, LONGEST_SIDE = 80_000_000, 65_000
PAPER, PANEL, INK, FAINT = "#16181d", "#23262e", "#e8eaee", "#9aa1ae"
PICKED, OFFERED, REJECTED = "#ffb43c", "#56627a", "#b0484c"


def draw_sheet(
    summary: vsum.Summary, columns: int, side: int, monitor: vsum.Monitor
) -> Image.Image:
    subclips, takes = subclips_of(summary, monitor), summary.takes
    pairs = zip(subclips, clips_of(summary), strict=True)
    shown = dict(zip(map(id, summary.picks), pairs, strict=True))
    picks = [max(take, key=lambda pick: (_has_best(pick), pick.duration)) for take in takes]
    size, several = picture_size(summary, subclips, side), len(summary.sources) > 1
    shows = list(map(vsum.Descriptions(summary.sources).of, picks))
    cell = max(size[0], NARROWEST_CELL) + GAP, size[1] + LINE * (1 + several + any(shows)) + GAP + 4
    columns = min(columns or math.ceil(math.sqrt(1.5 * len(picks) * cell[1] / cell[0])), len(picks))
    top = 2 * GAP + 3 * LINE + CURVE_HEIGHT + GAP
    width = max(GAP + columns * cell[0], NARROWEST)
    height = top + math.ceil(len(picks) / columns) * cell[1]
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        advice = "--set sheet.side lower"
        raise vsum.UsageError(f"a sheet of {width}x{height} pixels is too large; {advice}")
    sheet = Image.new("RGB", (width, height), PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.font = ImageFont.load_default(13)
    _text(draw, (GAP, GAP), _title(summary), width - 2 * GAP, INK)
    _curve(draw, summary, GAP + 2 * LINE + 4, width)
    for number, (take, pick) in enumerate(zip(takes, picks, strict=True)):
        monitor.progress("Writing", number / len(picks))
        x, y = GAP + number % columns * cell[0], top + number // columns * cell[1]
        subclip, clip = shown[id(pick)]
        middle = float(subclip.start + subclip.duration / 2)
        moment = pick.best if pick.best and _has_best(pick) else middle
        [picture] = pictures_at(subclip, clip, [moment], size, monitor)
        sheet.paste(picture, (x, y))
        y, room = y + size[1] + 4, cell[0] - GAP
        caption = take[0].clock or vsum.format_time(take[0].start)
        caption += f"   {sum(one.duration for one in take):.1f} s"
        draw.text((x, y), str(number + 1), PICKED)
        indent = round(draw.textlength(f"{number + 1}   "))
        score = f"   score {pick.score:.2f}" if pick.score and not pick.event else ""
        _text(draw, (x + indent, y), caption + score, room - indent, INK)
        if several:
            _text(draw, (x, y + LINE), _origin(take[0]), room, FAINT)
        _text(draw, (x, y + LINE * (1 + several)), shows[number], room, INK)
    return sheet


def _has_best(pick: vsum.Segment) -> bool:
    return pick.best is not None and pick.start <= pick.best < pick.end


def _origin(pick: vsum.Segment) -> str:
    return (pick.clock and pick.source.camera) or pick.source.path.name


def _title(summary: vsum.Summary) -> str:
    sources, count = summary.sources, len(summary.takes)
    name = sources[0].path.name if len(sources) == 1 else f"{len(sources)} files"
    kind = "event" if summary.only_events else "pick"
    return f"{count} {kind}{'s' * (count != 1)}, {vsum.format_time(summary.duration)}, from {name}"


def _curve(draw: ImageDraw.ImageDraw, summary: vsum.Summary, top: int, width: int) -> None:
    """Draw each segment as high as its score, along all the footage."""
    total = sum(source.duration for source in summary.sources)
    bottom, scale = top + CURVE_HEIGHT, (width - 2 * GAP - 1) / total
    draw.rectangle((GAP, top, width - GAP - 1, bottom), PANEL)
    is_scored = any(segment.score for segment in summary.segments)
    for segment in sorted(summary.segments, key=lambda segment: segment.included):
        left = GAP + segment.position * scale
        share = min(max(segment.score, 0.04), 1) if is_scored or not segment.included else 1
        colour = PICKED if segment.included else REJECTED if segment.flags else OFFERED
        box = left, bottom - share * CURVE_HEIGHT, left + segment.duration * scale, bottom
        draw.rectangle(box, colour, PANEL if segment.duration * scale > 6 else None)
    for source in summary.sources[1:]:
        x = GAP + source.offset * scale
        draw.line((x, top, x, top + 6), INK)
    free = 0.0
    for number, pick in sorted(
        enumerate((take[0] for take in summary.takes), 1), key=lambda one: one[1].position
    ):
        x = GAP + (pick.position + pick.duration / 2) * scale
        half = draw.textlength(str(number)) / 2
        if x - half > free:
            draw.text((x, top - 3), str(number), PICKED, anchor="md")
            free = x + half + 5
    for quarter, anchor in enumerate(("la", "ma", "ma", "ma", "ra")):
        x, time = GAP + total * scale * quarter / 4, vsum.format_time(total * quarter / 4, 0)
        draw.text((x, bottom + 4), time, FAINT, anchor=anchor)


def _text(
    draw: ImageDraw.ImageDraw, place: tuple[int, int], text: str, room: int, colour: str
) -> None:
    shown = text = one_line(text)
    while text and draw.textlength(shown) > room:
        text = text[:-1]
        shown = f"{text}..."
    draw.text(place, shown, colour)
