"""Finding the sound of MPEG-TS again, without reading the picture that lies around it.

The scan notes where each frame's PES packet begins. A checksum then tells whether the frame was
found there: one may begin in the middle of a PES packet, or in damage.
"""

import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

import numpy as np

from vsum.base.arrays import Ints
from vsum.media.probing.container import VideoFile, opened
from vsum.media.probing.packets import AnyPacket, packet_of

FEWEST_BYTES = 32 * 2**20  # in a file whose sound is worth keeping track of
COLUMNS, PID, PTS, POSITION = 5, 0, 1, 2
"""A row is a frame's PID and pts, its PES packet's position, its size and its checksum."""
UNKNOWN = np.iinfo(np.int64).min
MARK, PACKET, PAYLOAD = 0x47, 188, 184
STRIDES = (188, 192, 204)
LONGEST_SEARCH = 2**23  # bytes
NULL_PACKET = bytes([MARK, 0x1F, 0xFF])


class SoundNotes:
    """Takes the sound out of the packets of a scan."""

    def __init__(self) -> None:
        self._cells = array("q")

    def video_of(self, file: VideoFile) -> Iterator[AnyPacket]:
        """Yield the video's packets."""
        streams = file.audio_streams if file.demuxer == "mpegts" else []
        pids, positions = {one.index: one.id for one in streams}, dict[int, int]()
        file.select(*streams)
        for packet in file.demux(*streams):
            if (pid := pids.get(packet.stream_index)) is None:
                yield packet
                continue
            positions[pid] = positions.get(pid, UNKNOWN) if packet.pos is None else packet.pos
            pts = UNKNOWN if packet.pts is None else packet.pts
            self._cells.extend((pid, pts, positions[pid], packet.size, zlib.crc32(packet)))

    @property
    def rows(self) -> Ints:
        return np.frombuffer(self._cells, np.int64).reshape(-1, COLUMNS)


def in_order(rows: Ints, size: int) -> Ints:
    """Return the `sounds` of an index: track after track, of those whose times only rise."""
    tracks = [rows[:0]]
    for pid in np.unique(rows[:, PID]).tolist() if size >= FEWEST_BYTES else ():
        own = rows[rows[:, PID] == pid]
        is_known = own[:, PTS].min() > UNKNOWN and own[:, POSITION].min() >= 0
        if is_known and (np.diff(own[:, PTS]) > 0).all():
            tracks.append(own)
    return np.concatenate(tracks)


def noted_packets(
    path: Path, sounds: Ints, pid: int, start: float, end: float
) -> list[AnyPacket] | None:
    """Return the frames of a range of pts and a few around it. None if they are not all found."""
    own = sounds[bisect_left(sounds[:, PID], pid) : bisect_right(sounds[:, PID], pid)]
    if not len(own):
        return None
    first, last = max(bisect_left(own[:, PTS], start) - 2, 0), bisect_right(own[:, PTS], end) + 1
    while first and own[first - 1, POSITION] == own[first, POSITION]:
        first -= 1
    packets = []
    with opened(path) as file:
        for position, group in groupby(own[first:last].tolist(), itemgetter(POSITION)):
            rows = list(group)
            data, at = payload(file, position, pid, sum(size for *_, size, _ in rows)), 0
            for _, pts, _, size, checksum in rows:
                frame, at = data[at : at + size], at + size
                if zlib.crc32(frame) != checksum:
                    return None
                packets.append(packet_of(frame, pts, is_keyframe=True))
    return packets


def payload(file: BinaryIO, position: int, pid: int, size: int) -> bytes:
    """Return what a track's packets carry from a position on: `size` bytes, if it has them."""
    file.seek(position)
    data = file.read((size // PAYLOAD + 4) * max(STRIDES))
    for stride in STRIDES:  # FFmpeg's position is that of the end of the packet before
        if set(data[stride - PACKET :: stride][:4]) == {MARK}:
            break
    while len(found := b"".join(_carried(data, stride, pid))) < size:
        if len(data) > LONGEST_SEARCH or not (more := file.read(len(data))):
            break
        data += more
    return found


def padding(path: Path, first: int, last: int) -> int:
    """Return how many of some bytes are null packets, which keep a stream's bit rate constant."""
    with opened(path) as file:
        file.seek(first)
        sizes = (min(last - at, LONGEST_SEARCH) for at in range(first, last, LONGEST_SEARCH))
        return PACKET * sum(file.read(size).count(NULL_PACKET) for size in sizes)


def _carried(data: bytes, stride: int, pid: int) -> Iterable[bytes]:
    """Yield the contents of a track's packets, without the headers of those and of PES."""
    whole = np.frombuffer(data, np.uint8, len(data) // stride * stride).reshape(-1, stride)
    pids = (whole[:, 1 - PACKET] & 0x1F).astype(int) << 8 | whole[:, 2 - PACKET]
    for end in ((np.flatnonzero(pids == pid) + 1) * stride).tolist():
        packet = data[end - PACKET : end]
        begins_pes, has_field, has_payload = packet[1] & 0x40, packet[3] & 0x20, packet[3] & 0x10
        content = packet[5 + packet[4] if has_field else 4 :] if has_payload else b""
        yield content[9 + int.from_bytes(content[8:9]) :] if begins_pes else content
