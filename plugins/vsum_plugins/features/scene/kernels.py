"""The scene network's work on single cells, compiled. Its matrix products are left to BLAS."""

import numpy as np

import vsum

LINEAR, RECTIFIED, SWISH, GATE = range(4)
"""The activations. The last two are the hard ones of MobileNetV3."""


@vsum.kernel
def activate(cells: vsum.Floats, bias: vsum.Floats, activation: int) -> None:
    """Add a bias to each row of channels, and apply an activation, in place."""
    zero, half, one, sixth = np.float32(0), np.float32(0.5), np.float32(1), np.float32(1 / 6)
    for cell in range(len(cells)):
        for channel in range(len(bias)):
            cells[cell, channel] += bias[channel]
    values = cells.ravel()
    if activation == RECTIFIED:
        for n in range(len(values)):
            values[n] = max(values[n], zero)
    elif activation != LINEAR:
        for n in range(len(values)):
            gate = min(max(values[n] * sixth + half, zero), one)
            values[n] = gate * (values[n] if activation == SWISH else one)


@vsum.kernel
def filter_channels(
    planes: vsum.Floats, filters: vsum.Floats, stride: int, result: vsum.Floats
) -> None:
    """Add each channel's convolution with its own square filter. Beyond the edge are zeros."""
    count, height, width, channels = planes.shape
    edge = len(filters) // 2
    for n in range(count):
        for y in range(0, height, stride):
            for x in range(0, width, stride):
                sums = result[n, y // stride, x // stride]
                for row in range(max(y - edge, 0), min(y + edge + 1, height)):
                    for column in range(max(x - edge, 0), min(x + edge + 1, width)):
                        cell = planes[n, row, column]
                        taps = filters[row - y + edge, column - x + edge]
                        for channel in range(channels):
                            sums[channel] += cell[channel] * taps[channel]
