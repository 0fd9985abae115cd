"""How far a picture has moved as a whole."""

import numpy as np

from trackapp.compute.kernels import Array, on_host

_OUTLIER = np.float32(24)  # levels; what differs more is something else, however much it differs


@on_host
def _mismatch(before: Array, after: Array, dx: int, dy: int) -> float:
    height, width = before.shape
    if 2 * abs(dx) >= width or 2 * abs(dy) >= height:
        return float(_OUTLIER)
    total, count = np.float32(0), width - abs(dx)
    for y in range(max(dy, 0), height + min(dy, 0)):
        old, new = before[y - dy, max(-dx, 0) :], after[y, max(dx, 0) :]
        for x in range(count):
            total += min(abs(new[x] - old[x]), _OUTLIER)
    return float(total) / (count * (height - abs(dy)))


@on_host
def _vertex(before: float, at: float, after: float) -> float:
    """Where a V through three values has its point, from the middle one."""
    return 0.5 * (before - after) / (max(before, after) - at + 0.02)


@on_host
def find_shift(before: Array, after: Array, guess: complex) -> complex:
    """The shift in cells from one (H, W) picture to another, by descent from zero or a guess, whichever fits better."""
    x, y, least = 0, 0, _mismatch(before, after, 0, 0)
    around_x, around_y = round(guess.real), round(guess.imag)
    for attempt in range(16):
        for dy in range(around_y - 1, around_y + 2):
            for dx in range(around_x - 1, around_x + 2):
                mismatch = _mismatch(before, after, dx, dy)
                if mismatch < 0.98 * least:
                    x, y, least = dx, dy, mismatch
        if attempt and x == around_x and y == around_y:
            break
        around_x, around_y = x, y
    across = _vertex(_mismatch(before, after, x - 1, y), least, _mismatch(before, after, x + 1, y))
    down = _vertex(_mismatch(before, after, x, y - 1), least, _mismatch(before, after, x, y + 1))
    return complex(x + min(max(across, -0.5), 0.5), y + min(max(down, -0.5), 0.5))


@on_host
def edge_correlation(before: Array, after: Array, dx: int, dy: int) -> float:
    """The correlation of two (H, W) pictures' gradients, where they overlap after that shift."""
    height, width = before.shape
    shared, old_energy, new_energy = np.float32(1), np.float32(1), np.float32(1)
    for y in range(max(dy, 0), height + min(dy, 0) - 2):
        old, new = before[y - dy, max(-dx, 0) :], after[y, max(dx, 0) :]
        old_below, new_below = before[y - dy + 2, max(-dx, 0) :], after[y + 2, max(dx, 0) :]
        for x in range(width - abs(dx) - 2):
            a, b, c, d = old[x + 2] - old[x], old_below[x] - old[x], new[x + 2] - new[x], new_below[x] - new[x]
            shared, old_energy, new_energy = (
                shared + a * c + b * d,
                old_energy + a * a + b * b,
                new_energy + c * c + d * d,
            )
    return float(shared / np.sqrt(old_energy * new_energy))
