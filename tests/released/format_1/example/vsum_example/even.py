"""A segmenter: a new segment every few seconds, whatever is shown."""

import numpy as np

import vsum

OPTIONS = {"seconds": 3.0}


@vsum.hookimpl
def vsum_segment(samples: vsum.Samples, options: vsum.Options) -> vsum.Ints:
    if options["seconds"] <= 0:
        raise vsum.UsageError("seconds must be above zero")
    return np.flatnonzero(np.diff(samples.times // options["seconds"])) + 1
