"""A frame label: pictures that are mostly burnt out."""

import vsum

OPTIONS = {"share": 0.6}


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Floats]:
    return {"burnt": (pictures[:, ::4, ::4].min(axis=3) > 245).mean(axis=(1, 2))}


@vsum.hookimpl
def vsum_label_frames(samples: vsum.Samples, options: vsum.Options) -> dict[str, vsum.Mask]:
    return {"glare": samples["burnt"] > options["share"]}
