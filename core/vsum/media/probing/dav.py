"""Reading the `.dav` files of Dahua's recorders, also sold as Amcrest and Lorex.

FFmpeg is used only to identify their codecs. It cannot seek in one without reading all that comes
before, and it moves the first frame of each second to the start of that second, which breaks sync.
"""

import struct
from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, NamedTuple

from av.stream import Stream

from vsum.media.probing.container import VideoFile, fraction, opened
from vsum.media.probing.packets import AnyPacket, packet_of

KEYFRAME, FRAME, SOUND = 0xFD, 0xFC, 0xF0
MARK, END_MARK, TRAILER = b"DHAV", b"dhav", 8
HEADER = struct.Struct("<4sB3xIIIHBx")  # mark, kind, number, size, date, counter, extension's size
COUNTER_PERIOD = 1 << 16  # milliseconds
SLACK = 2000  # milliseconds by which the counter and the date, in whole seconds, may differ
SEARCH_BLOCK = 1 << 16


class Chunk(NamedTuple):
    kind: int
    position: int
    payload: int
    """Where the frame itself begins."""
    size: int
    number: int
    date: datetime | None
    """By the recorder's local clock."""
    counter: int
    """Milliseconds, on a clock that wraps around."""
    follows_damage: bool


def timed_chunks(video: VideoFile, position: int = 0, time: int = 0) -> Iterator[tuple[int, Chunk]]:
    """Yield pictures and sound with their milliseconds, from a keyframe that has a given time."""
    before: Chunk | None = None
    exact, rate = float(time), fraction(video.stream.average_rate, Fraction(25))
    with opened(video.path) as file:
        for chunk in chunks(file, position):
            if chunk.kind == KEYFRAME or (before and chunk.kind == FRAME):
                exact += _elapsed(before, chunk, rate) if before else 0
                before = chunk
                yield round(exact), chunk
            elif before and chunk.kind == SOUND:
                lead = (chunk.counter - before.counter + SLACK) % COUNTER_PERIOD - SLACK
                is_in_step = abs(lead - _by_date(before, chunk)) <= SLACK
                yield round(exact) + (lead if is_in_step else 0), chunk


def packets(video: VideoFile, stream: Stream, position: int, time: int) -> Iterator[AnyPacket]:
    """Yield the packets of the picture or the sound, from a keyframe that has a given time."""
    with opened(video.path) as file:
        for pts, chunk in timed_chunks(video, position, time):
            if (chunk.kind == SOUND) == (stream.type == "audio"):
                file.seek(chunk.payload)
                packet = packet_of(file.read(chunk.size), pts, chunk.kind != FRAME)
                if packet.size < chunk.size:
                    return
                packet.stream, packet.time_base = stream, Fraction(1, 1000)
                yield packet


def recorded(path: Path) -> datetime | None:
    with opened(path) as file:
        return next((chunk.date for chunk in chunks(file, 0) if chunk.kind == KEYFRAME), None)


def chunks(file: BinaryIO, position: int) -> Iterator[Chunk]:
    """Yield the whole chunks from a position on, skipping whatever lies between them."""
    follows_damage = has_begun = False
    while True:
        file.seek(position)
        if len(header := file.read(HEADER.size)) < HEADER.size:
            return
        mark, kind, number, size, date, counter, extension = HEADER.unpack(header)
        start, end = position + HEADER.size + extension, position + size - TRAILER
        file.seek(max(end, 0))
        if mark != MARK or size < HEADER.size or file.read(len(END_MARK)) != END_MARK:
            position, follows_damage = _next_mark(file, position + 1), has_begun
            continue
        if start < end and kind in (KEYFRAME, FRAME, SOUND):
            times = number, _date(date), counter
            yield Chunk(kind, position, start, end - start, *times, follows_damage)
            follows_damage, has_begun = follows_damage and kind == SOUND, True
        position += size


def _next_mark(file: BinaryIO, position: int) -> int:
    while True:
        file.seek(position)
        block = file.read(SEARCH_BLOCK)
        if MARK in block or len(block) < SEARCH_BLOCK:
            return position + (block + MARK).index(MARK)
        position += SEARCH_BLOCK - len(MARK)


def _date(bits: int) -> datetime | None:
    day = 2000 + (bits >> 26), bits >> 22 & 15, bits >> 17 & 31
    try:
        return datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63)
    except ValueError:
        return None


def _by_date(before: Chunk, chunk: Chunk) -> float:
    return 1000 * (chunk.date - before.date).total_seconds() if chunk.date and before.date else 0


def _elapsed(before: Chunk, chunk: Chunk, rate: Fraction) -> float:
    """Return the milliseconds between two pictures. Only the date can tell a long pause."""
    counted, dated = (chunk.counter - before.counter) % COUNTER_PERIOD, _by_date(before, chunk)
    if 0 < counted <= SLACK and chunk.number == before.number + 1:
        return counted  # even if someone has just set the clock
    counted += COUNTER_PERIOD * max(round((dated - counted) / COUNTER_PERIOD), 0)
    if counted and abs(counted - dated) <= SLACK:
        return counted
    return dated if dated > SLACK else float(1000 / rate)  # some models leave the counter at 0
