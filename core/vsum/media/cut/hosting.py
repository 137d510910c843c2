"""Putting all of an HEVC summary under the parameter sets of one of its sources: the host.

Firefox reads only the first VPS, SPS and PPS that a track lists, and `hvc1` allows none elsewhere.
So the encoder is set to use the host's coding tools, and its slices, like those of other footage
with the same tools, get headers in the host's terms. The coded pictures are not touched.
"""

from __future__ import annotations

from collections.abc import Sequence

from vsum.media.bitstream import hevc
from vsum.media.bitstream.hevc_syntax import Settings, read_header, settings_of, with_header
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain

# What a slice's header can overrule, or what only names the sets.
IN_HEADERS = {"pps_id", "sps_id", "references", "initial_qp", "has_deblocking"}
# What a guest may lack, since a header can leave it off.
OPTIONAL = {
    *("sao", "temporal_vectors", "weighted_p", "weighted_b", "slice_offsets", "slice_deblocking"),
    *("dependent_slices", "has_output_flag", "extra_bits", "has_cabac_flag", "list_changes"),
    *("header_extension", "sps_references", "long_term"),
}
# What has no effect on our encoder's frames: each is one slice of square blocks, padded by us.
UNUSED_BY_ENCODER = {"asymmetric", "across_slices", "merge_level", "order_bits", *hevc.CROP}


def host_among(chains: Sequence[Chain]) -> Chain | None:
    """Return parameter sets that can stand for all of them."""
    hosts = (one for one in chains if all(can_join(guest, one) for guest in chains))
    return next(hosts, None)


def can_join(guest: Chain, host: Chain, *, is_encoded: bool = False) -> bool:
    """Whether slices decode to the same pictures under the host's sets, given new headers."""
    try:
        mine, theirs = settings_of(*guest[1:]), settings_of(*host[1:])
    except Malformed:
        return False
    ignored = IN_HEADERS | {"sub_layers"} | {name for name in OPTIONAL if not mine[name]}
    if is_encoded:
        # Blocks that are merged side by side may not be smaller than the encoder's smallest.
        if 4 << theirs["merge_level"] > mine.smallest_block:
            return False
        if theirs["order_bits"] > mine["order_bits"] or theirs["crop_left"] or theirs["crop_top"]:
            return False
        ignored |= UNUSED_BY_ENCODER
    names = (name for name in mine.values | theirs.values if name.split()[0] not in ignored)
    is_alike = all(mine[name] == theirs[name] for name in names)
    return is_alike and mine["sub_layers"] <= theirs["sub_layers"]


def joined_slice(unit: Unit, guest: Chain, host: Chain) -> bytes:
    """Rewrite a slice's header for a host that it can join."""
    mine, theirs = settings_of(*guest[1:]), settings_of(*host[1:])
    values, data = read_header(unit, mine)
    implied = {"is_output": 1} | {name: mine[name] for name in ("references 0", "references 1")}
    qp = values.get("qp", 0) + mine["initial_qp"] - theirs["initial_qp"]
    changed = {"pps_id": theirs["pps_id"], "own_lengths": 1, "qp": qp}
    return with_header(implied | values | changed, theirs, data)


def x265_tools(host: Settings, threads: int) -> list[str]:
    """Return the parameters with which x265 codes as the host does, as far as it can."""
    tools: dict[str, object] = {
        "ctu": host.largest_block,
        "min-cu-size": host.smallest_block,
        "max-tu-size": 4 << host["min_transform"] + host["transform_range"],
        "tu-inter-depth": host["inter_depth"] + 1,
        "tu-intra-depth": host["intra_depth"] + 1,
        "log2-max-poc-lsb": max(host["order_bits"], 8),
        "temporal-mvp": host["temporal_vectors"],
        "strong-intra-smoothing": host["strong_smoothing"],
        "constrained-intra": host["constrained_intra"],
        "signhide": host["sign_hiding"],
        "cbqpoffs": host["cb_offset"],
        "crqpoffs": host["cr_offset"],
        "deblock": "false" if host["no_deblocking"] else f"{host['tc']},{host['beta']}",
        "limit-tu": 4,  # this and the next win back some of the time that smaller blocks cost
        "psy-rd": 0,
        "aq-mode": host["block_qp"],
        "wpp": host["wavefronts"],
        "pools": threads if host["wavefronts"] or threads > 1 else "none",
        "frame-threads": 1 if host["wavefronts"] else threads,
    }
    if host["block_qp"]:
        tools |= {"qg-size": host.largest_block >> host["block_qp_depth"], "aq-strength": 0.1}
    if host["scaling"]:
        tools["scaling-list"] = "default"
    if host["transform_skip"] or host["bypass"]:  # x265 has these only with a slower search
        tools |= {"rd": 3, "tskip": host["transform_skip"], "cu-lossless": host["bypass"]}
        tools |= {"tskip-fast": 1}
    return [f"{name}={value}" for name, value in tools.items()]
