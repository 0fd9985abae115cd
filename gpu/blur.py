"""The one-dimensional blur, which OpenCV does on the CPU."""

import numpy as np

from trackapp.compute.kernels import Array, Scalar, kernel


@kernel
def blur_axis(i: Scalar, values: Array, taps: Array, length: Scalar, stride: Scalar, blurred: Array) -> None:
    """Flat arrays, along the axis of that length whose neighbours lie `stride` apart. Beyond its ends are zeros."""
    place, reach = i // stride % length, np.int32(taps.size) // 2
    total = np.float32(0)
    for offset in range(max(-reach, -place), min(reach, length - 1 - place) + 1):
        total += taps[offset + reach] * values[i + offset * stride]
    blurred[i] = total
