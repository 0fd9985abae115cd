"""The kernels that resample a frame into crops, which are (count, 3, size, size) floats."""

import numpy as np

from trackapp.compute.kernels import Array, Scalar, kernel

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_WHITE, _LAST_ENTRY, _ENTRIES_A_LEVEL = np.float32(255), np.float32(65535), np.float32(257)
RUN = 16  # pixels of a row that one element samples; a crop's size is a multiple of it


@kernel
def place_taps(i: Scalar, regions: Array, height: Scalar, width: Scalar, taps: Array, shares: Array) -> None:
    """For each row and column of each crop: the two frame rows or columns that it mixes, and the second's share.

    The taps of a shrinking crop move apart, which tames aliasing at no cost. Beyond the frame, its edge repeats.
    """
    size = shares.shape[2]
    crop, axis, index = i // (2 * size), i // size % 2, i % size
    step = regions[crop, 2 + axis] / np.float32(size)
    gap = max(np.floor(step * _HALF + _HALF), _ONE)
    start = regions[crop, axis] + (np.float32(index) + _HALF) * step - _HALF * gap
    first = np.floor(start)
    last = np.float32(width - 1) if axis == 0 else np.float32(height - 1)
    taps[crop, axis, index, 0] = np.uint32(min(max(first, _ZERO), last))
    taps[crop, axis, index, 1] = np.uint32(min(max(first + gap, _ZERO), last))
    shares[crop, axis, index] = _HALF + (start - first - _HALF) / gap


@kernel
def _run(i: Scalar, size: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """The crop, the row and the first column of an element's pixels."""
    first, side = np.uint32(i * RUN), np.uint32(size)
    return first // side // side, first // side % side, first % side


@kernel
def _mix(
    top_left: Scalar, top_right: Scalar, bottom_left: Scalar, bottom_right: Scalar, across: Scalar, down: Scalar
) -> Scalar:
    upper = np.float32(top_left) + across * (np.float32(top_right) - np.float32(top_left))
    lower = np.float32(bottom_left) + across * (np.float32(bottom_right) - np.float32(bottom_left))
    return upper + down * (lower - upper)


@kernel
def sample_bgr(i: Scalar, image: Array, taps: Array, shares: Array, crops: Array) -> None:
    crop, y, start = _run(i, shares.shape[2])
    top, bottom, down = taps[crop, 1, y, 0], taps[crop, 1, y, 1], shares[crop, 1, y]
    for offset in range(RUN):
        x = start + np.uint32(offset)
        left, right, across = taps[crop, 0, x, 0], taps[crop, 0, x, 1], shares[crop, 0, x]
        for c in range(3):
            crops[crop, c, y, x] = _mix(
                image[top, left, c], image[top, right, c], image[bottom, left, c], image[bottom, right, c], across, down
            )


@kernel
def sample_yuv(
    i: Scalar,
    luma: Array,
    blue: Array,
    red: Array,
    shift_y: Scalar,
    shift_x: Scalar,
    taps: Array,
    shares: Array,
    crops: Array,
) -> None:
    crop, y, start = _run(i, shares.shape[2])
    y0, y1, down = taps[crop, 1, y, 0], taps[crop, 1, y, 1], shares[crop, 1, y]
    top, bottom = y0 >> shift_y, y1 >> shift_y
    for offset in range(RUN):
        x = start + np.uint32(offset)
        x0, x1, across = taps[crop, 0, x, 0], taps[crop, 0, x, 1], shares[crop, 0, x]
        left, right = x0 >> shift_x, x1 >> shift_x
        crops[crop, 0, y, x] = _mix(luma[y0, x0], luma[y0, x1], luma[y1, x0], luma[y1, x1], across, down)
        crops[crop, 1, y, x] = _mix(
            blue[top, left], blue[top, right], blue[bottom, left], blue[bottom, right], across, down
        )
        crops[crop, 2, y, x] = _mix(
            red[top, left], red[top, right], red[bottom, left], red[bottom, right], across, down
        )


@kernel
def _level(affine: Array, channel: Scalar, luma: Scalar, blue: Scalar, red: Scalar) -> Scalar:
    level = affine[channel, 0] * luma + affine[channel, 1] * blue + affine[channel, 2] * red + affine[channel, 3]
    return min(max(level, _ZERO), _WHITE)


@kernel
def recolour(line: Scalar, affine: Array, crops: Array) -> None:
    """Mixing and the change from YUV are both linear, so only the crops' pixels need converting."""
    crop, y = line // crops.shape[2], line % crops.shape[2]
    for x in range(crops.shape[3]):
        luma, blue, red = crops[crop, 0, y, x], crops[crop, 1, y, x], crops[crop, 2, y, x]
        crops[crop, 0, y, x] = _level(affine, 0, luma, blue, red)
        crops[crop, 1, y, x] = _level(affine, 1, luma, blue, red)
        crops[crop, 2, y, x] = _level(affine, 2, luma, blue, red)


@kernel
def _entry(level: Scalar) -> Scalar:
    return np.int32(min(max(level + _HALF, _ZERO), _LAST_ENTRY))


@kernel
def tone_map(line: Scalar, to_linear: Array, gamut: Array, to_display: Array, crops: Array) -> None:
    crop, y = line // crops.shape[2], line % crops.shape[2]
    for x in range(crops.shape[3]):
        blue = np.float32(to_linear[_entry(crops[crop, 0, y, x] * _ENTRIES_A_LEVEL)])
        green = np.float32(to_linear[_entry(crops[crop, 1, y, x] * _ENTRIES_A_LEVEL)])
        red = np.float32(to_linear[_entry(crops[crop, 2, y, x] * _ENTRIES_A_LEVEL)])
        for c in range(3):
            light = gamut[c, 0] * blue + gamut[c, 1] * green + gamut[c, 2] * red
            crops[crop, c, y, x] = np.float32(to_display[_entry(light)])


@kernel
def _byte(level: Scalar) -> Scalar:
    return np.uint32(np.int32(level + _HALF))


@kernel
def pack(line: Scalar, crops: Array, words: Array) -> None:
    """Round each pixel to bytes, in one word of (count, size, size, 1): blue, green, red and a blank."""
    crop, y = line // crops.shape[2], line % crops.shape[2]
    for x in range(crops.shape[3]):
        green, red = _byte(crops[crop, 1, y, x]) << np.uint32(8), _byte(crops[crop, 2, y, x]) << np.uint32(16)
        words[crop, y, x, 0] = _byte(crops[crop, 0, y, x]) | green | red
