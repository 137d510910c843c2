"""Making HEVC from several encoders use one shared VPS, SPS and PPS.

Firefox reads only the first of each that a track lists, and `hvc1` allows none elsewhere. Slices
that were coded with the same tools can use the same sets once their headers are rewritten. The
coded pictures are not touched.
"""

from vsum.media.bitstream import hevc
from vsum.media.bitstream.hevc_syntax import parameters_of, read_header, with_header
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain

# Fields that may differ, since a slice's header can override them, or they are only ids.
IN_HEADERS = {"pps_id", "sps_id", "references", "initial_qp", "has_deblocking"}
# Tools that the shared sets may enable in addition, since a slice's header can leave them off.
OPTIONAL = {
    *("sao", "temporal_vectors", "weighted_p", "weighted_b", "slice_offsets", "slice_deblocking"),
    *("dependent_slices", "has_output_flag", "extra_bits", "has_cabac_flag", "list_changes"),
    *("header_extension", "sps_references", "long_term"),
}
# Fields with no effect on the frames that vsum encodes: one slice of square blocks, already padded.
UNUSED_BY_ENCODER = {"asymmetric", "across_slices", "merge_level", "order_bits", *hevc.CROP}


def can_share(original: Chain, shared: Chain, *, is_encoded: bool = False) -> bool:
    """Whether slices decode to the same pictures with the `shared` sets, given new headers."""
    try:
        old, new = parameters_of(*original[1:]), parameters_of(*shared[1:])
    except Malformed:
        return False
    ignored = IN_HEADERS | {"sub_layers"} | {name for name in OPTIONAL if not old[name]}
    if is_encoded:
        # The parallel merge level has no effect only up to the size of the smallest block.
        if 4 << new["merge_level"] > old.smallest_block:
            return False
        if new["order_bits"] > old["order_bits"] or new["crop_left"] or new["crop_top"]:
            return False
        ignored |= UNUSED_BY_ENCODER
    names = (name for name in old | new if name.split()[0] not in ignored)
    return all(old[name] == new[name] for name in names) and old["sub_layers"] <= new["sub_layers"]


def with_shared_sets(unit: Unit, original: Chain, shared: Chain) -> bytes:
    """Rewrite a slice's header for other parameter sets, for which `can_share` must hold."""
    old, new = parameters_of(*original[1:]), parameters_of(*shared[1:])
    values, data = read_header(unit, old)
    implied = {"is_output": 1} | {name: old[name] for name in ("references 0", "references 1")}
    qp = values["qp"] + old["initial_qp"] - new["initial_qp"]
    changed = {"pps_id": new["pps_id"], "own_lengths": 1, "qp": qp}
    return with_header(implied | values | changed, new, data)
