"""Starting a copy at an open GOP of H.264, by rewriting its keyframe as an IDR picture.

An IDR picture restarts the frame numbers and the picture order. So both are shifted in every slice
until the next real IDR picture, and references to pictures that are not copied are taken out. Only
slice headers change, and the pictures decode to the same bits.
"""

from vsum.media.bitstream import h264, nal
from vsum.media.bitstream.h264 import B_SLICE, I_SLICE, SliceStart
from vsum.media.bitstream.nal import BitEdit, Bits, Malformed, Unit, code

UNMARK, MAKE_LONG_TERM, RESET = 1, 3, 5  # memory management control operations
OPERANDS = {1: 1, 2: 1, 3: 2, 4: 1, 5: 0, 6: 1}  # how many each operation has


class H264IdrRewriter:
    """Takes the packets of one run, in order. If `strict`, it refuses what a decoder may reject."""

    def __init__(self, extradata: bytes, *, strict: bool = False) -> None:
        self._sets, self._strict = h264.H264Sets(extradata), strict
        self._first: SliceStart | None = None
        self._first_order = 0
        self._frame_num = 0
        self._count = 0  # the current frame's number since the keyframe, as in the source
        self._dropped = 0  # leading pictures that were left out, and had frame numbers
        self._is_over = False  # a real IDR picture has come

    def drop(self, units: list[Unit]) -> None:
        """Take note of a leading picture that is left out."""
        self._sets.update(units)
        if any(unit[0] & 31 == h264.SLICE and unit[0] >> 5 for unit in units):
            self._dropped += 1

    def rewrite(self, units: list[Unit]) -> list[Unit]:
        self._is_over |= any(unit[0] & 31 == h264.IDR_SLICE for unit in units)
        if self._is_over:
            return units
        is_first = self._first is None
        self._sets.update(units)
        return [self._slice(one, is_first) if one[0] & 31 == h264.SLICE else one for one in units]

    def _slice(self, unit: Unit, in_first_packet: bool) -> bytes:
        payload = nal.unescape(unit)
        bits = Bits(payload, 8)
        start = SliceStart(bits, self._sets)
        sps, pps = start.sps, start.pps
        if sps.order_type == 1 or start.kind > I_SLICE:
            raise Malformed("the picture order cannot be shifted")
        order_at, order = bits.at, bits.take(sps.order_bits)
        if self._first is None:
            self._first, self._first_order, self._frame_num = start, order, start.frame_num
        is_idr = in_first_packet and start.is_bottom == self._first.is_bottom
        if is_idr and (start.kind != I_SLICE or not unit[0] >> 5):
            raise Malformed("the keyframe is not an intra picture")
        self._count += (start.frame_num - self._frame_num) % (1 << sps.frame_num_bits)
        self._frame_num = start.frame_num
        frame_num = nal.binary(max(self._count - self._dropped, 0), sps.frame_num_bits)
        edits = [(start.frame_num_at, start.frame_num_at + len(frame_num), frame_num)]
        # An IDR picture also has an id, which goes just before its order.
        new_order = code(2) * is_idr + nal.binary(order - self._first_order, sps.order_bits)
        edits.append((order_at, bits.at, new_order))
        if is_idr:
            edits.append((3, 8, nal.binary(h264.IDR_SLICE, 5)))
        has_bottom_order = sps.order_bits and pps.has_bottom_order and not start.is_field
        bits.skip_numbers(bool(has_bottom_order) + pps.has_redundancy)
        if start.kind != I_SLICE:
            edits += self._reference_lists(bits, start)
        if unit[0] >> 5:
            at, marking = bits.at, self._marking(bits, start)
            edits.append((at, bits.at, "00" if is_idr else marking))
        bits.skip_numbers((pps.cabac and start.kind != I_SLICE) + 1)
        if pps.has_deblocking and bits.number() != 1:
            bits.skip_numbers(2)
        return nal.escape(_edited(payload, bits.at, edits, pps.cabac))

    def _distance(self, start: SliceStart, distance: int) -> int | None:
        """Return how far back a reference picture is in the copy, or None if it is not copied."""
        per_frame = 1 + start.is_field
        frame = self._count - distance // per_frame
        if frame < 0 or 0 < frame <= self._dropped:
            return None
        return distance - per_frame * self._dropped if frame == 0 and self._count else distance

    def _reference_lists(self, bits: Bits, start: SliceStart) -> list[BitEdit]:
        lists, per_frame = 1 + (start.kind == B_SLICE), 1 + start.is_field
        bits.take(start.kind == B_SLICE)
        lengths = list(start.pps.references[:lists])
        if bits.take():
            lengths = [bits.number() + 1 for _ in range(lists)]
        modulus, edits = per_frame << start.sps.frame_num_bits, []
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
        if start.pps.weighted[lists - 1]:
            _skip_weights(bits, sum(lengths), bool(start.sps.chroma))
        return edits

    def _marking(self, bits: Bits, start: SliceStart) -> str:
        """Read the operations on reference pictures. Drop those on pictures not copied."""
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


def _edited(payload: bytes, size: int, edits: list[BitEdit], cabac: bool) -> bytes:
    """Replace ranges of bits in a header of `size` bits, and append the slice's data again."""
    length = -(-size // 8)
    old = nal.digits(payload[:length])
    header = nal.edited(old[:size], edits)
    if cabac or len(header) == size:  # the data starts at a whole byte, or where it did
        header += "1" * (-len(header) % 8) if cabac else old[size:]
        return int(header, 2).to_bytes(len(header) // 8) + payload[length:]
    count = 8 * len(payload) - size
    value = int(header, 2) << count | int.from_bytes(payload) & (1 << count) - 1
    padding = -(len(header) + count) % 8
    return (value << padding).to_bytes((len(header) + count + padding) // 8).rstrip(b"\0")
