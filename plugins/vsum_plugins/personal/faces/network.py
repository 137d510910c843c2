"""dlib's face recognition network as matrix products: several times as fast as in dlib's wheels."""

import re
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum

MEAN = np.array([122.782, 117.001, 104.298], np.float32)
LAYER = re.compile(rb"\x01(\x05con_4|\x07affine_|\x04fc_2)")


class Convolution(NamedTuple):
    matrix: vsum.Floats
    bias: vsum.Floats
    size: int
    stride: int

    def __call__(self, values: vsum.Floats) -> vsum.Floats:
        """`values` is shaped (height, width, channels)."""
        if self.stride == 1:
            values = _padded(values, np.add(values.shape, (2, 2, 0)), 1)
        windows = sliding_window_view(values, (self.size, self.size), (0, 1))  # type: ignore[call-overload, unused-ignore]
        windows = windows[:: self.stride, :: self.stride].transpose(0, 1, 3, 4, 2)
        result: vsum.Floats = windows.reshape(-1, len(self.matrix)) @ self.matrix + self.bias
        return result.reshape(*windows.shape[:2], -1)


class Network:
    def __init__(self, data: bytes) -> None:
        """Read the published file. Its checksum has been checked, so its layout is known."""
        self._layers: list[Convolution] = []
        file = _File(data)
        while file.next_layer() == b"con_4":
            numbers, (count, size, _, stride) = file.tensor(), file.integers(4)
            file.next_layer()
            gain, shift = file.tensor().reshape(2, count)
            filters = numbers[:-count].reshape(count, -1, size, size).transpose(2, 3, 1, 0)
            matrix = np.ascontiguousarray(filters.reshape(-1, count) * gain)
            self._layers.append(Convolution(matrix, numbers[-count:] * gain + shift, size, stride))
        outputs, inputs = file.integers(2)
        self._projection = file.tensor().reshape(inputs, outputs)

    def embed(self, chip: vsum.Pixels) -> vsum.Floats:
        first, *rest = self._layers
        values = first((chip - MEAN) / np.float32(256)).clip(0)
        for _ in range(2):  # the maximum of 3 by 3, at every other place
            values = np.maximum(np.maximum(values[:-2:2], values[1:-1:2]), values[2::2])
            values = values.swapaxes(0, 1)
        for opening, closing in zip(rest[::2], rest[1::2], strict=True):
            change = closing(opening(values).clip(0))
            if opening.stride == 2:
                side = len(values) // 2
                values = values[: 2 * side, : 2 * side].reshape(side, 2, side, 2, -1).mean((1, 3))
                shape = np.maximum(values.shape, change.shape)
                values, change = _padded(values, shape), _padded(change, shape)
            values = (values + change).clip(0)
        vector: vsum.Floats = values.mean(axis=(0, 1)) @ self._projection
        return vector


def _padded(values: vsum.Floats, shape: vsum.Ints, margin: int = 0) -> vsum.Floats:
    result, (height, width, channels) = np.zeros(shape, np.float32), values.shape
    result[margin : margin + height, margin : margin + width, :channels] = values
    return result


class _File:
    """dlib writes an integer as its length in bytes and then those, and a tensor as raw floats."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def next_layer(self) -> bytes:
        found = LAYER.search(self._data, self._at)
        assert found
        self._at = found.end()
        return found[1][1:]

    def integers(self, count: int) -> list[int]:
        numbers = []
        for _ in range(count):
            start = self._at + 1
            self._at = start + self._data[self._at]
            numbers.append(int.from_bytes(self._data[start : self._at], "little"))
        return numbers

    def tensor(self) -> vsum.Floats:
        _, *shape = self.integers(5)
        values = np.frombuffer(self._data, "<f4", int(np.prod(shape)), self._at)
        self._at += values.nbytes
        return values.copy()
