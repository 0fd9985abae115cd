"""Picks the target out of the filter's response and the head's answer."""

import numpy as np

from trackapp.compute.kernels import Array, Scalar, kernel

from .layout import STRIDE, TARGET_SIDE

# The columns of a prior: the expected log width and height in target sides, and how much nearness to the centre counts.
LOG_WIDTH, LOG_HEIGHT, NEARNESS = range(3)
# The columns of a peak: a centred box in crop pixels, the filter's and the head's evidence for it, and its merit.
PEAK_COLUMNS = 7
PEAKS = 3  # for each look

_CENTRE, _DX, _DY, _LOG_W, _LOG_H = 0, 2, 3, 4, 5  # the head's channels; the other one serves only training
_ZERO, _ONE = np.float32(0), np.float32(1)
_SIDE, _CELL = np.float32(TARGET_SIDE), np.float32(STRIDE)
_SAME_PEAK = np.float32(1.6**2)  # in cells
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
def find_peaks(look: Scalar, response: Array, answer: Array, strength: Array, merit: Array, peaks: Array) -> None:
    """The best peaks, in order. It spoils `merit`."""
    for rank in range(PEAKS):
        _take_peak(look, rank, response, answer, strength, merit, peaks)


@kernel
def _take_peak(
    look: Scalar, rank: Scalar, response: Array, answer: Array, strength: Array, merit: Array, peaks: Array
) -> None:
    """The cell of most merit and its neighbours vote on the box. Cells that point to it are then out of the running."""
    side = np.int32(response.shape[1])
    best, best_row, best_column = _ZERO, 0, 0
    for row in range(side):
        for column in range(side):
            if merit[look, row, column] > best:
                best, best_row, best_column = merit[look, row, column], row, column

    total, x, y, log_w, log_h = _ZERO, _ZERO, _ZERO, _ZERO, _ZERO
    filter_peak, centre_peak = _ZERO, np.float32(-30)
    for row in range(max(best_row - 1, 0), min(best_row + 2, side)):  # type: ignore[call-overload]
        for column in range(max(best_column - 1, 0), min(best_column + 2, side)):  # type: ignore[call-overload]
            vote = strength[look, row, column] * strength[look, row, column]
            total += vote
            x += vote * (np.float32(column) + _SIDE / _CELL * answer[look, _DX, row, column])
            y += vote * (np.float32(row) + _SIDE / _CELL * answer[look, _DY, row, column])
            log_w += vote * answer[look, _LOG_W, row, column]
            log_h += vote * answer[look, _LOG_H, row, column]
            filter_peak = max(filter_peak, response[look, row, column])
            centre_peak = max(centre_peak, answer[look, _CENTRE, row, column])
    peaks[look, rank, 0], peaks[look, rank, 1] = _CELL * x / total, _CELL * y / total
    peaks[look, rank, 2], peaks[look, rank, 3] = _SIDE * np.exp(log_w / total), _SIDE * np.exp(log_h / total)
    peaks[look, rank, 4], peaks[look, rank, 5], peaks[look, rank, 6] = filter_peak, _sigmoid(centre_peak), best
    for row in range(side):
        for column in range(side):
            dx = np.float32(column) + _SIDE / _CELL * answer[look, _DX, row, column] - x / total
            dy = np.float32(row) + _SIDE / _CELL * answer[look, _DY, row, column] - y / total
            if dx * dx + dy * dy < _SAME_PEAK or (row == best_row and column == best_column):
                merit[look, row, column] = _ZERO
