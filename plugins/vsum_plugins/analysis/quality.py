"""Labels for frames that show nothing: dark, blurry and uniform."""

import numpy as np

import vsum

FLAGS = [vsum.Flag("uniform", "nearly one colour")]
DARK, UNIFORM = 0.097, 0.2
"""The thresholds in Taylor's thesis."""
FEATURELESS = 0.12
"""The range of brightness, as a share of the full one, below which there is no subject."""
BLURRY = 0.2, 0.26
"""The limit on crispness, in soft footage and in sharp footage."""


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give the paper's `luminance`, `tenengrad` and `variety`, with `contrast` and `crispness`.

    All are of the picture between any black bars, whose edges would pass for a sharp subject.
    """
    from vsum.media import within_bars
    from vsum_plugins.analysis.kernels import measure_grey

    rows = []
    for whole in pictures:
        picture = np.ascontiguousarray(whole[within_bars(whole[..., 1])])
        picture.flags.writeable = False  # cropped or not, or numba would compile twice
        grey = np.empty(picture.shape[:2], np.float32)
        levels = np.zeros(128, np.float32)
        tenengrad = measure_grey(picture, grey, levels)
        darkest, brightest = np.searchsorted(
            np.cumsum(levels), np.array([0.0005, 0.9995]) * grey.size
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
    from vsum_plugins.analysis.kernels import steepest_steps

    return steepest_steps(grey, 1) / (steepest_steps(grey, 8) + 1)


@vsum.hookimpl
def vsum_label_frames(samples: vsum.Samples, survey: vsum.Samples) -> dict[str, vsum.Mask]:
    """The paper's tests, made to spare a night sky, a skier on snow and a subject against bokeh."""
    luminance, contrast = samples["luminance"], samples["contrast"]
    usual_light, usual_crispness = (np.median(survey[name]) for name in ("luminance", "crispness"))
    featureless = contrast < FEATURELESS
    dark = (luminance <= DARK) & (featureless | ((luminance < usual_light / 5) & (contrast < 0.4)))
    uniform = ~dark & (samples["variety"] < UNIFORM) & featureless
    blurry = ~dark & ~uniform & (samples["crispness"] < np.clip(0.55 * usual_crispness, *BLURRY))
    return {"dark": dark, "blurry": blurry, "uniform": uniform}
