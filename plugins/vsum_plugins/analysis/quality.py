"""Labels for frames that show nothing: dark, blurry and uniform."""

import numpy as np

import vsum


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give the paper's `luminance`, `tenengrad` and `variety`, with `contrast` and `crispness`."""
    from vsum_plugins.analysis.kernels import measure_grey

    rows = []
    grey = np.empty(pictures.shape[1:3], np.float32)
    for picture in pictures:
        levels = np.zeros(128, np.float32)
        tenengrad = measure_grey(picture, grey, levels)
        darkest, brightest = np.searchsorted(
            np.cumsum(levels), np.array([0.002, 0.998]) * grey.size
        )
        variety = 1 - np.sort(levels)[-6:].sum() / grey.size
        contrast = (brightest - darkest) / 128
        rows.append((grey.mean() / 255, tenengrad, variety, contrast, _crispness(grey)))
    names = "luminance", "tenengrad", "variety", "contrast", "crispness"
    return dict(zip(names, np.array(rows, np.float32).T, strict=True))


def _crispness(grey: vsum.Floats) -> float:
    """Compare the steepest one-pixel steps with the steepest over eight: 1 for a perfect edge.

    Unlike the Tenengrad, this is high for one sharp subject against a soft or empty background.
    """
    steepest = []
    for reach in (1, 8):
        steps = [grey[::2, reach:] - grey[::2, :-reach], grey[reach:, ::2] - grey[:-reach, ::2]]
        steepest.append([np.sqrt(np.sqrt(np.square(np.square(step)).mean())) for step in steps])
    fine, coarse = np.sum(steepest, axis=1)
    return float(fine / (coarse + 1))


@vsum.hookimpl
def vsum_label_frames(samples: vsum.Samples, survey: vsum.Samples) -> dict[str, vsum.Mask]:
    dark = (samples["luminance"] <= 0.097) & (samples["contrast"] < 0.12)
    uniform = ~dark & (samples["variety"] < 0.2) & (samples["contrast"] < 0.12)
    blurry = ~dark & ~uniform & (samples["crispness"] < 0.2)
    return {"dark": dark, "blurry": blurry, "uniform": uniform}
