"""The names of the frame features, in the order of their columns."""

_HSV = ("hue", "saturation", "value")
_HARALICK = (
    "energy contrast correlation variance homogeneity sum_mean sum_variance sum_entropy entropy "
    "difference_variance difference_entropy information_1 information_2"
)

FRAME = (
    *_HSV,
    *(f"centre_{channel}" for channel in _HSV),
    *(
        f"itten_{name}_{n}"
        for name, bins in zip(_HSV, (12, 5, 3), strict=True)
        for n in range(bins)
    ),
    *(f"itten_{channel}_contrast" for channel in _HSV),
    "pleasure",
    "arousal",
    "dominance",
    *(f"texture_{name}" for name in _HARALICK.split()),
    "contrast",
    "contrast_balance",
    "exposure",
    "jpeg_quality",
    "tenengrad",
    *(f"saliency_{cell}" for cell in range(9)),
)
PICTURE = (*FRAME, "aesthetic_class")
"""The columns of the vectors `picture_mean` and `picture_deviation`."""
