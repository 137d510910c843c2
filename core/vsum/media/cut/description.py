"""The one sample description of a summary's video, and fitting every run's packets to it.

Players that meet a second description restart their decoder and lose frames, or ignore it. So the
parameter sets of all runs are listed together, with ids of their own, and no packet holds any. VLC
also restarts when the profile or the level changes, so all the sets state the same.
"""

from collections.abc import Iterable, Sequence

from vsum.media.bitstream import av1, h264, hevc, nal, parameter_sets
from vsum.media.bitstream.hevc_sharing import can_share, with_shared_sets
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain, SetsInForce, id_of
from vsum.media.cut.cleaning import MetadataFilter
from vsum.media.cut.plan import Copy

# SEI messages that become invalid when the SPS gets another id (buffering period, active parameter
# sets), and when it is replaced (also the two on timing, whose fields it defines).
NAMING_AN_SPS = (0, 129)
OF_AN_SPS = (*NAMING_AN_SPS, 1, 130)


def shared_sets(copies: Sequence[Copy]) -> list[Chain]:
    """Return parameter sets of HEVC that all the copied runs can use, or nothing.

    If the footage's extradata already lists them all, they stay as they are, however many.
    """
    chains, listed = _chains(copies), set(SetsInForce("hevc", _main_extradata(copies)))
    if len(chains) == 1 or all(map(listed.issuperset, chains)):
        return chains
    return next(([one] for one in chains if all(can_share(other, one) for other in chains)), [])


def _main_extradata(copies: Sequence[Copy]) -> bytes:
    return max(copies, key=lambda run: len(run.ticks)).keyframe.extradata


def _chains(copies: Sequence[Copy]) -> list[Chain]:
    """Those of the longest runs come first, so that they keep their ids and need no rewriting."""
    runs = sorted(copies, key=lambda run: -len(run.ticks))
    return list(dict.fromkeys(chain for run in runs for chain in run.chains))


class SampleDescription:
    def __init__(
        self, copies: Sequence[Copy], encoder: bytes | None, metadata: MetadataFilter, is_hvc1: bool
    ) -> None:
        """`encoder` is the extradata of the encoded runs, if there are any.

        HEVC's sets that cannot be shared go in the packets or, if it `is_hvc1`, are all listed.
        """
        self.metadata, self.codec = metadata, metadata.codec
        self.in_band = False
        """Whether each keyframe carries its parameter sets. That also happens when ids run out."""
        self.is_mixed = False
        """Whether it is HEVC whose runs cannot share their parameter sets."""
        self.record = _main_extradata(copies) if copies else encoder or b""
        """The extradata to write, for units with lengths of four bytes."""
        self._ids: dict[Chain, int] = {}
        self._replacements: dict[Chain, Chain] = {}
        self._all_sps: list[bytes] = []
        if self.codec in nal.PARAMETER_SETS:
            encoded = [tuple(SetsInForce(self.codec, encoder))] if encoder else []
            self.record = self._nal_record(copies, encoded, is_hvc1)
        elif self.codec == "av1":  # whose keyframes each bring their own sequence header
            headers = [run.keyframe.signature for run in copies]
            headers += [av1.sequence_header(av1.stored_units(encoder))] if encoder else []
            stored = metadata.cleaned(av1.stored_units(self.record))
            messages = [unit for unit in stored if av1.unit_type(unit) == av1.METADATA]
            self.record = b"".join([max(headers, key=av1.level), *messages])

    def fitted(self, units: Iterable[Unit], sets: SetsInForce, is_keyframe: bool) -> list[Unit]:
        """Adapt a packet's units of H.264 or HEVC to this description, and update `sets`.

        A unit that is unchanged is the same object.
        """
        codec, kept, stale = self.codec, list[Unit](), tuple[int, ...]()
        for unit in units:
            chain = sets.read(unit)
            if nal.unit_type(codec, unit) in nal.PARAMETER_SETS[codec]:
                kept += [self._reprofiled(bytes(unit))] if self.in_band and not is_keyframe else []
            elif chain is None or self.in_band:
                kept.append(unit)
            elif shared := self._replacements.get(chain):
                kept.append(with_shared_sets(unit, chain, shared))
                stale = stale if shared[-2] == chain[-2] else OF_AN_SPS
            elif chain in self._ids:
                kept.append(parameter_sets.renumbered_slice(codec, unit, self._ids[chain]))
                is_same = self._ids[chain[:-1]] == id_of(codec, chain[-2])
                stale = stale if is_same else NAMING_AN_SPS
            else:
                raise Malformed("a slice has parameter sets that were not foreseen")
        if self.in_band and is_keyframe:
            return [*map(self._reprofiled, sets), *kept]
        return nal.without_sei(codec, kept, lambda kind, _: kind in stale) if stale else kept

    def _nal_record(self, copies: Sequence[Copy], encoded: list[Chain], is_hvc1: bool) -> bytes:
        codec, make = self.codec, h264.record if self.codec == "h264" else hevc.record
        stored = list(map(bytes, self.metadata.cleaned(nal.stored_units(codec, self.record))))
        chains = list(dict.fromkeys(_chains(copies) + encoded))
        self._all_sps = list(dict.fromkeys(chain[-2] for chain in chains))
        if self.metadata.keep_layers:  # other layers are not parsed, so any set may be in use
            self._ids = {one[:n]: id_of(codec, one[n - 1]) for one in chains for n in (2, 3)}
            return make(stored, self._all_sps)
        if codec == "hevc" and len(chains) > 1:
            shared = shared_sets(copies)
            if shared and all(can_share(one, shared[0], is_encoded=True) for one in encoded):
                self._replacements = {chain: shared[0] for chain in chains if chain not in shared}
                chains = shared
            else:
                self.is_mixed = True
        listed = self._numbered(chains) if is_hvc1 or not self.is_mixed else None
        if listed is None:
            self.in_band, listed = True, list(map(self._reprofiled, chains[0]))
        messages = [unit for unit in stored if nal.unit_type(codec, unit) in nal.SEI[codec]]
        return make(listed + messages, self._all_sps)

    def _numbered(self, chains: list[Chain]) -> list[bytes] | None:
        """Give each set an id, its own if that is free. Return the sets, or None if ids run out."""
        codec, listed = self.codec, []
        for depth, count in enumerate(parameter_sets.IDS[codec], 1):
            free = list(range(count))
            # Two sets with equal bytes are distinct if they refer to different sets.
            for chain in dict.fromkeys(chain[:depth] for chain in chains):
                own, is_named_by_slices = id_of(codec, chain[-1]), depth == len(chains[0])
                fitting = [
                    number
                    for number in ([own] if own in free else free)
                    if not is_named_by_slices or parameter_sets.can_replace(number, own)
                ]
                if not fitting:
                    return None
                self._ids[chain] = number = fitting[0]
                free.remove(number)
                unit, parent = self._reprofiled(chain[-1]), self._ids.get(chain[:-1], 0)
                listed.append(parameter_sets.renumbered_set(codec, unit, number, parent))
        return listed

    def _reprofiled(self, unit: bytes) -> bytes:
        is_pps = nal.unit_type(self.codec, unit) == nal.PARAMETER_SETS[self.codec][-1]
        change = h264.with_common_profile if self.codec == "h264" else hevc.with_common_profile
        return unit if is_pps else change(unit, self._all_sps)
