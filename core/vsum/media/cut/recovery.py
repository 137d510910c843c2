"""Starting a copy at an open GOP of H.264, by rewriting its keyframe as an IDR picture.

An IDR picture restarts the frame numbers and the picture order, so both are shifted in every slice
until the next real one, and references to pictures that were left behind are taken out. Only slice
headers change: the pictures decode to the same bits, which `can_enter` checks.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from itertools import islice

import av
import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Mask
from vsum.media.bitstream import h264, nal
from vsum.media.bitstream.h264 import B_SLICE, I_SLICE, SliceStart
from vsum.media.bitstream.nal import Bits, Malformed, Unit, code
from vsum.media.cut.keyframes import Keyframe
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import packet_of

CHECKED_PACKETS = 16
SEEK_INTERVAL = 8.0
"""Seconds. Chromium fails on seeking to an open GOP, so only closed ones are offered for that."""
UNMARK, MAKE_LONG_TERM, RESET = 1, 3, 5
OPERANDS = {1: 1, 2: 1, 3: 2, 4: 1, 5: 0, 6: 1}  # of each operation on the reference pictures


def can_enter(reader: Reader, gop: int, keyframe: Keyframe, taken: Mask) -> bool:
    """Decode the start of a run both as it is and rewritten, and compare."""
    size = nal.length_size("h264", keyframe.extradata)
    packets = list(islice(reader.packets(gop), min(len(taken), CHECKED_PACKETS)))
    try:
        rewriter, rewritten = Rewriter(keyframe.extradata, strict=True), []
        originals = [
            (one.pts, nal.unbundled("h264", nal.split(memoryview(one), size), in_slices=True))
            for one in packets
        ]
        for (pts, units), is_taken in zip(originals, taken, strict=False):
            if is_taken:
                rewritten.append((pts, rewriter.rewrite(units)))
            else:
                rewriter.drop(units)
        before, after = (_checksums(keyframe.extradata, one) for one in (originals, rewritten))
    except (Malformed, av.FFmpegError):
        return False
    return len(after) == len(rewritten) and after.items() <= before.items()


def _checksums(
    extradata: bytes, packets: Iterable[tuple[int | None, list[Unit]]]
) -> dict[int | None, int]:
    decoder = av.CodecContext.create("h264", "r")
    decoder.extradata = _bare_stream(nal.stored_units("h264", extradata)) or None
    decoder.options = {"skip_loop_filter": "all"}
    sums = {}
    for pts, units in packets:
        packet = packet_of(_bare_stream(units))
        packet.pts = pts
        sums.update({frame.pts: _checksum(frame) for frame in decoder.decode(packet)})
    return sums | {frame.pts: _checksum(frame) for frame in decoder.decode(None)}


def _bare_stream(units: Iterable[Unit]) -> bytes:
    return b"".join(nal.START_CODE + unit for unit in units)


def _checksum(frame: VideoFrame) -> int:
    luma, sample_bytes = frame.planes[0], (frame.format.components[0].bits + 7) // 8
    rows = np.frombuffer(memoryview(luma), np.uint8).reshape(-1, luma.line_size)
    return zlib.crc32(rows[:, : frame.width * sample_bytes].tobytes())


class Rewriter:
    """Rewrites the packets of one run, in order. If `strict`, refuses what a decoder may reject."""

    def __init__(self, extradata: bytes, *, strict: bool = False) -> None:
        self._headers, self._strict = h264.Headers(nal.stored_units("h264", extradata)), strict
        self._first: SliceStart | None = None
        self._first_order = 0
        self._frame_num = 0
        self._count = 0  # the current frame's number since the keyframe, as in the source
        self._dropped = 0  # leading pictures that had numbers of their own
        self._is_over = False

    def drop(self, units: list[Unit]) -> None:
        """Take note of a leading picture that is left out."""
        for unit in units:
            self._headers.learn(unit)
        if any(unit[0] & 31 == h264.SLICE and unit[0] >> 5 for unit in units):
            self._dropped += 1

    def rewrite(self, units: list[Unit]) -> list[Unit]:
        self._is_over |= any(unit[0] & 31 == h264.IDR_SLICE for unit in units)
        if self._is_over:
            return units
        is_first = self._first is None
        for unit in units:
            self._headers.learn(unit)
        return [self._slice(one, is_first) if one[0] & 31 == h264.SLICE else one for one in units]

    def _slice(self, unit: Unit, in_first_packet: bool) -> bytes:
        payload = nal.unescape(unit)
        bits = Bits(payload, 8)
        start = self._headers.slice_start(bits)
        sequence, edits = start.sequence, []
        if sequence.order_type == 1 or start.kind > I_SLICE:
            raise Malformed("the picture order cannot be shifted")
        order_at, order = bits.at, bits.take(sequence.order_bits)
        if self._first is None:
            self._first, self._first_order, self._frame_num = start, order, start.frame_num
        is_idr = in_first_packet and start.is_bottom == self._first.is_bottom
        if is_idr and (start.kind != I_SLICE or not unit[0] >> 5):
            raise Malformed("the keyframe is not an intra picture")
        self._count += (start.frame_num - self._frame_num) % (1 << sequence.frame_num_bits)
        self._frame_num = start.frame_num

        def fixed(at: int, size: int, value: int) -> tuple[int, int, str]:
            return at, at + size, f"{value % (1 << size):0{size}b}" if size else ""

        frame_num = max(self._count - self._dropped, 0)
        edits.append(fixed(start.frame_num_at, sequence.frame_num_bits, frame_num))
        if is_idr:
            edits += [(3, 8, f"{h264.IDR_SLICE:05b}"), (order_at, order_at, code(2))]
        edits.append(fixed(order_at, sequence.order_bits, order - self._first_order))
        bits.skip_numbers(
            bool(sequence.order_bits and start.picture.has_bottom_order and not start.is_field)
            + start.picture.has_redundancy
        )
        if start.kind != I_SLICE:
            edits += self._reference_lists(bits, start)
        if unit[0] >> 5:
            at, marking = bits.at, self._marking(bits, start)
            edits.append((at, bits.at, "00" if is_idr else marking))
        bits.skip_numbers((start.picture.cabac and start.kind != I_SLICE) + 1)
        if start.picture.has_deblocking and bits.number() != 1:
            bits.skip_numbers(2)
        return nal.escape(_edited(payload, bits.at, sorted(edits), start.picture.cabac))

    def _distance(self, start: SliceStart, distance: int) -> int | None:
        """Translate how far back a reference picture is. None if it was left behind."""
        per_frame = 1 + start.is_field
        frame = self._count - distance // per_frame
        if frame < 0 or 0 < frame <= self._dropped:
            return None
        return distance - per_frame * self._dropped if frame == 0 and self._count else distance

    def _reference_lists(self, bits: Bits, start: SliceStart) -> list[tuple[int, int, str]]:
        lists, per_frame = 1 + (start.kind == B_SLICE), 1 + start.is_field
        bits.take(start.kind == B_SLICE)
        lengths = list(start.picture.references[:lists])
        if bits.take():
            lengths = [bits.number() + 1 for _ in range(lists)]
        modulus, edits = per_frame << start.sequence.frame_num_bits, []
        held = per_frame * max(self._count - self._dropped, 0) + start.is_field
        for length in lengths:
            old = new = named = 0
            has_changes = bits.take()
            while has_changes:
                at, change = bits.at, bits.number()
                if change == 3:
                    break
                amount, named = bits.number() + 1, named + 1
                if change < 2:
                    step = -amount if change else amount
                    old = (old + step) % modulus
                    distance = self._distance(start, old) or per_frame
                    if (distance - new - step) % modulus:
                        edits.append((at, bits.at, "1" + code((distance - new - 1) % modulus)))
                    new = distance
            if self._strict and length > max(held, named):
                raise Malformed("a slice lists pictures from before the keyframe")
        if start.picture.weighted[lists - 1]:
            _skip_weights(bits, sum(lengths), bool(start.sequence.chroma))
        return edits

    def _marking(self, bits: Bits, start: SliceStart) -> str:
        """Return the operations on reference pictures, without those on pictures left behind."""
        if not bits.take():
            return "0"
        codes = ["1"]
        while operation := bits.number():
            if operation not in OPERANDS or (self._strict and operation != UNMARK):
                raise Malformed("long-term references")
            operands = [bits.number() for _ in range(OPERANDS[operation])]
            self._is_over |= operation == RESET
            if operation in (UNMARK, MAKE_LONG_TERM):
                distance = self._distance(start, operands[0] + 1)
                if distance is None:
                    continue
                operands[0] = distance - 1
            codes += map(code, (operation, *operands))
        return "".join(codes) + code(0)


def _skip_weights(bits: Bits, references: int, has_chroma: bool) -> None:
    bits.skip_numbers(1 + has_chroma)
    for _ in range(references):
        bits.skip_numbers(2 * bits.take())
        if has_chroma:
            bits.skip_numbers(4 * bits.take())


def _edited(payload: bytes, size: int, edits: list[tuple[int, int, str]], cabac: bool) -> bytes:
    """Replace ranges of bits in a header of `size` bits, and fit the slice's data on again."""
    length = -(-size // 8)
    old = nal.digits(payload[:length])
    header = old[:size]
    for first, last, text in reversed(edits):
        header = header[:first] + text + header[last:]
    if cabac or len(header) == size:  # the data starts at a whole byte, or where it did
        header += "1" * (-len(header) % 8) if cabac else old[size:]
        return int(header, 2).to_bytes(len(header) // 8) + payload[length:]
    count = 8 * len(payload) - size
    value = int(header, 2) << count | int.from_bytes(payload) & (1 << count) - 1
    padding = -(len(header) + count) % 8
    return (value << padding).to_bytes((len(header) + count + padding) // 8).rstrip(b"\0")
