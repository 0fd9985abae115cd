"""Picks the target out of the filter's response and the head's answer."""

import numpy as np

from trackapp.compute.kernels import Array, Scalar, kernel

from .layout import STRIDE, TARGET_SIDE

# The columns of a prior: the expected log width and height in target sides, and how much nearness to the centre counts.
LOG_WIDTH, LOG_HEIGHT, NEARNESS = range(3)
# The columns of a peak: a centred box in crop pixels, then the evidence for it, and the strength of the best rival.
PEAK_COLUMNS = 8

_CENTRE, _OVERLAP, _DX, _DY, _LOG_W, _LOG_H = range(6)  # the head's channels
_ZERO, _ONE, _SIDE = np.float32(0), np.float32(1), np.float32(TARGET_SIDE)
_FAINT = np.float32(0.02)
_NEARNESS_SHARPNESS = np.float32(-0.5 / 4.0**2)  # a Gaussian 4 cells wide


@kernel
def _sigmoid(logit: Scalar) -> Scalar:
    return _ONE / (_ONE + np.exp(-max(logit, np.float32(-30))))


@kernel
def weigh(
    i: Scalar,
    response: Array,
    answer: Array,
    priors: Array,
    filter_share: Scalar,
    shape_penalty: Scalar,
    strength: Array,
    merit: Array,
) -> None:
    """A cell's strength is what it looks like. Its merit also counts what was expected of the target."""
    side = response.shape[1]
    look, row, column = i // (side * side), i // side % side, i % side
    centre = _sigmoid(answer[look, _CENTRE, row, column])
    mixed = max(centre + filter_share * (response[look, row, column] - centre), np.float32(1e-4))
    change = np.absolute(answer[look, _LOG_W, row, column] - priors[look, LOG_WIDTH])
    change += np.absolute(answer[look, _LOG_H, row, column] - priors[look, LOG_HEIGHT])
    dx, dy = np.float32(column - side // 2), np.float32(row - side // 2)
    nearness = _ONE + priors[look, NEARNESS] * (np.exp(_NEARNESS_SHARPNESS * (dx * dx + dy * dy)) - _ONE)
    strength[look, row, column] = mixed
    merit[look, row, column] = mixed * nearness * np.exp(-shape_penalty * change)


@kernel
def _summit(before: Scalar, middle: Scalar, after: Scalar) -> Scalar:
    """Where the Gaussian through three samples peaks, in cells from the middle one."""
    a, b, c = np.log(max(before, _FAINT)), np.log(max(middle, _FAINT)), np.log(max(after, _FAINT))
    return min(max((c - a) / max(np.float32(2) * (b + b - a - c), _FAINT), -_ONE), _ONE)


@kernel
def find_peak(look: Scalar, response: Array, answer: Array, strength: Array, merit: Array, share: Scalar, peaks: Array) -> None:
    """The cell of most merit and its neighbours vote on the box."""
    side = response.shape[1]
    best, best_row, best_column = _ZERO, 0, 0
    for row in range(side):
        for column in range(side):
            if merit[look, row, column] > best:
                best, best_row, best_column = merit[look, row, column], row, column

    total, x, y, log_w, log_h, overlap = _ZERO, _ZERO, _ZERO, _ZERO, _ZERO, _ZERO
    filter_peak, centre_peak, rival = _ZERO, np.float32(-30), _ZERO
    for row in range(side):
        for column in range(side):
            distance = max(max(row - best_row, best_row - row), max(column - best_column, best_column - column))
            if distance > 2:
                rival = max(rival, strength[look, row, column])
            elif distance < 2:
                vote = strength[look, row, column] * strength[look, row, column]
                total += vote
                x += vote * (np.float32(column * STRIDE) + _SIDE * answer[look, _DX, row, column])
                y += vote * (np.float32(row * STRIDE) + _SIDE * answer[look, _DY, row, column])
                log_w += vote * answer[look, _LOG_W, row, column]
                log_h += vote * answer[look, _LOG_H, row, column]
                overlap += vote * answer[look, _OVERLAP, row, column]
                filter_peak = max(filter_peak, response[look, row, column])
                centre_peak = max(centre_peak, answer[look, _CENTRE, row, column])
    x, y = x / total, y / total
    row, column = min(max(np.int32(y / STRIDE + 0.5), 1), side - 2), min(max(np.int32(x / STRIDE + 0.5), 1), side - 2)
    middle = response[look, row, column]
    fx = (np.float32(column) + _summit(response[look, row, column - 1], middle, response[look, row, column + 1])) * STRIDE
    fy = (np.float32(row) + _summit(response[look, row - 1, column], middle, response[look, row + 1, column])) * STRIDE
    peaks[look, 0], peaks[look, 1] = x + share * (fx - x), y + share * (fy - y)
    peaks[look, 2], peaks[look, 3] = _SIDE * np.exp(log_w / total), _SIDE * np.exp(log_h / total)
    peaks[look, 4], peaks[look, 5] = filter_peak, _sigmoid(centre_peak)
    peaks[look, 6], peaks[look, 7] = _sigmoid(overlap / total), rival
