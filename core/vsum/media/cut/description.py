"""The one sample description of a summary's picture, and fitting every run's packets to it.

Players that meet a second description restart their decoder and lose frames, or ignore it. So the
parameter sets of all runs are listed together, with ids of their own, and no packet holds any. VLC
also restarts when the profile or the level changes, so all the sets state the same.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from vsum.media.bitstream import av1, h264, hevc, nal, parameter_sets
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain, SetsInForce, id_of
from vsum.media.cut import hosting
from vsum.media.cut.cleaning import Cleaner
from vsum.media.cut.plan import Copy

# SEI messages that cannot be read with another SPS: buffering periods and active parameter sets,
# which name it, and then those on timing, whose fields it defines.
NAMING_AN_SPS = (0, 129)
OF_AN_SPS = (*NAMING_AN_SPS, 1, 130)


def shared_sets(copies: Sequence[Copy]) -> list[Chain]:
    """Return the parameter sets of HEVC that copied runs can all be put under, if there are any.

    Those that the footage's header lists stay as they are, however many.
    """
    chains, own = (
        _chains(copies),
        set(SetsInForce("hevc", _longest_first(copies)[0].keyframe.extradata)),
    )
    if len(chains) == 1 or all(map(own.issuperset, chains)):
        return chains
    return [host] if (host := hosting.host_among(chains)) else []


def _longest_first(copies: Sequence[Copy]) -> list[Copy]:
    """The first keep their parameter sets' ids, and so are copied untouched."""
    return sorted(copies, key=lambda run: -len(run.ticks))


def _chains(copies: Sequence[Copy]) -> list[Chain]:
    return list(dict.fromkeys(chain for run in _longest_first(copies) for chain in run.chains))


class Description:
    def __init__(
        self, copies: Sequence[Copy], encoder: bytes | None, cleaner: Cleaner, *, must_list: bool
    ) -> None:
        """`encoder` is the extradata of the encoded runs, if there are any.

        HEVC's parameter sets that cannot be made one go in the packets, unless it `must_list` them.
        """
        self.cleaner, self.codec = cleaner, cleaner.codec
        self.in_band = False
        """Whether each keyframe brings its own parameter sets, as also when the ids run out."""
        self.is_mixed = False
        """Whether it is HEVC whose runs cannot share their parameter sets."""
        self.record = _longest_first(copies)[0].keyframe.extradata if copies else encoder or b""
        """As MP4 and Matroska store it, for units with lengths of four bytes."""
        self._numbers: dict[Chain, int] = {}
        self._hosts: dict[Chain, Chain] = {}
        self._covered: list[bytes] = []
        if self.codec in nal.PARAMETER_SETS:
            encoded = [tuple(SetsInForce(self.codec, encoder))] if encoder else []
            self.record = self._nal_record(copies, encoded, must_list)
        elif self.codec == "av1":  # whose keyframes each bring their own sequence header
            headers = [run.keyframe.signature for run in copies]
            headers += [av1.sequence_header(av1.stored_units(encoder))] if encoder else []
            stored = cleaner.cleaned(av1.stored_units(self.record))
            notes = [unit for unit in stored if av1.unit_type(unit) == av1.METADATA]
            self.record = b"".join([max(headers, key=av1.level), *notes])

    def fitted(self, units: Iterable[Unit], sets: SetsInForce, is_keyframe: bool) -> list[Unit]:
        """Return the units of H.264 or HEVC as the track holds them, and let `sets` follow them.

        A unit that is unchanged is the same object.
        """
        codec, kept, stale = self.codec, list[Unit](), tuple[int, ...]()
        for unit in units:
            chain = sets.read(unit)
            if nal.unit_type(codec, unit) in nal.PARAMETER_SETS[codec]:
                kept += [self._widened(bytes(unit))] if self.in_band and not is_keyframe else []
            elif chain is None or self.in_band:
                kept.append(unit)
            elif host := self._hosts.get(chain):
                kept.append(hosting.joined_slice(unit, chain, host))
                stale = stale if host[-2] == chain[-2] else OF_AN_SPS
            elif chain in self._numbers:
                kept.append(parameter_sets.renumbered_slice(codec, unit, self._numbers[chain]))
                is_same = self._numbers[chain[:-1]] == id_of(codec, chain[-2])
                stale = stale if is_same else NAMING_AN_SPS
            else:
                raise Malformed("a slice has parameter sets that were not foreseen")
        if self.in_band and is_keyframe:
            return [*map(self._widened, sets), *kept]
        return without_messages(codec, kept, stale) if stale else kept

    def _nal_record(self, copies: Sequence[Copy], encoded: list[Chain], must_list: bool) -> bytes:
        codec, make = self.codec, h264.record if self.codec == "h264" else hevc.record
        stored = list(map(bytes, self.cleaner.cleaned(nal.stored_units(codec, self.record))))
        chains = list(dict.fromkeys(_chains(copies) + encoded))
        self._covered = list(dict.fromkeys(chain[-2] for chain in chains))
        if self.cleaner.keep_layers:  # whose slices are not read, so any set may be in use
            self._numbers = {
                chain[:n]: id_of(codec, chain[n - 1]) for chain in chains for n in (2, 3)
            }
            return make(stored, self._covered)
        if codec == "hevc" and len(chains) > 1:
            hosts = shared_sets(copies)
            if hosts and all(hosting.can_join(one, hosts[0], is_encoded=True) for one in encoded):
                self._hosts = {chain: hosts[0] for chain in chains if chain not in hosts}
                chains = hosts
            else:
                self.is_mixed = True
        listed = self._numbered(chains) if must_list or not self.is_mixed else None
        if listed is None:
            self.in_band, listed = True, list(map(self._widened, chains[0]))
        notes = [unit for unit in stored if nal.unit_type(codec, unit) in nal.MESSAGES[codec]]
        return make(listed + notes, self._covered)

    def _numbered(self, chains: list[Chain]) -> list[bytes] | None:
        """Give each set an id, its own if that is free. Return the sets, or None if ids run out."""
        codec, listed = self.codec, []
        for depth, count in enumerate(parameter_sets.IDS[codec], 1):
            free = list(range(count))
            # Equal bytes are another set if what they refer to is another.
            for chain in dict.fromkeys(chain[:depth] for chain in chains):
                own, is_named_by_slices = id_of(codec, chain[-1]), depth == len(chains[0])
                fitting = [
                    number
                    for number in ([own] if own in free else free)
                    if not is_named_by_slices or parameter_sets.can_stand_for(number, own)
                ]
                if not fitting:
                    return None
                self._numbers[chain] = number = fitting[0]
                free.remove(number)
                unit, parent = self._widened(chain[-1]), self._numbers.get(chain[:-1], 0)
                listed.append(parameter_sets.renumbered_set(codec, unit, number, parent))
        return listed

    def _widened(self, unit: bytes) -> bytes:
        if nal.unit_type(self.codec, unit) == nal.PARAMETER_SETS[self.codec][-1]:
            return unit
        return (h264.widened if self.codec == "h264" else hevc.widened)(unit, self._covered)


def without_messages(codec: str, units: Iterable[Unit], types: Sequence[int]) -> list[Unit]:
    kept = (
        nal.without_messages(codec, unit, lambda kind, _: kind in types)
        if nal.unit_type(codec, unit) in nal.MESSAGES[codec]
        else unit
        for unit in units
    )
    return list(filter(None, kept))
