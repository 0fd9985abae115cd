"""Aligns a grid of samples with a picture, by inverse-compositional Gauss-Newton. Points are complex numbers.

The picture I at the samples is modelled as a sum of terms of the kept view T:

    I = gain (T + shift . grad T + zoom T_zoom + turn T_turn) + bias + a T_xx + b T_xy + c T_yy

The last three take up a change of blur, in any direction. Each step is weighted least squares, with Cauchy weights.
"""

import numpy as np

from trackapp.compute.kernels import Array, on_host

LEVEL, _BIAS, _XX, _XY, _YY, ACROSS, DOWN, ZOOM, TURN = range(9)
_TERMS = 9
_MOST_STEPS, _SETTLED = 12, 0.004  # in samples
_NEAR = 0.5  # samples to each side, over which slopes are taken
NOISE = 1.5  # levels


@on_host
def sample(grey: Array, centre: complex, axis: complex, points: Array) -> tuple[Array, Array]:
    """The levels at centre + axis * points, and 1 for each that lies in the picture."""
    levels, inside = np.empty(len(points), np.float32), np.empty(len(points), np.float32)
    right, bottom, one = np.float32(grey.shape[1] - 1), np.float32(grey.shape[0] - 1), np.uint32(1)
    last_x, last_y, zero = np.uint32(grey.shape[1] - 1), np.uint32(grey.shape[0] - 1), np.float32(0)
    start, turn = np.complex64(centre), np.complex64(axis)
    for index in range(len(points)):
        point = start + turn * points[index]
        x, y = min(max(point.real, zero), right), min(max(point.imag, zero), bottom)
        inside[index] = abs(x - point.real) + abs(y - point.imag) < 1
        x0, y0 = np.uint32(x), np.uint32(y)
        x1, y1, across = min(x0 + one, last_x), min(y0 + one, last_y), x - np.float32(x0)
        upper = grey[y0, x0] + across * (grey[y0, x1] - grey[y0, x0])
        lower = grey[y1, x0] + across * (grey[y1, x1] - grey[y1, x0])
        levels[index] = upper + (y - np.float32(y0)) * (lower - upper)
    return levels, inside


@on_host
def describe(grey: Array, centre: complex, spacing: float, rows: int, columns: int) -> tuple[Array, Array, float]:
    """A grid's points, in samples from its centre; the model's (9, N) terms at them; and their mean level."""
    points, terms = np.empty(rows * columns, np.complex64), np.empty((_TERMS, rows * columns), np.float32)
    for k in range(len(points)):
        points[k] = complex(k % columns - (columns - 1) / 2, k // columns - (rows - 1) / 2)
    axis, near = complex(spacing), _NEAR * spacing
    level, mean = sample(grey, centre, axis, points)[0], 0.0
    left, right = sample(grey, centre - near, axis, points)[0], sample(grey, centre + near, axis, points)[0]
    above, below = sample(grey, centre - near * 1j, axis, points)[0], sample(grey, centre + near * 1j, axis, points)[0]
    for k in range(len(points)):
        x, y = points[k].real, points[k].imag
        across, down = (right[k] - left[k]) / (2 * _NEAR), (below[k] - above[k]) / (2 * _NEAR)
        terms[LEVEL, k], terms[_BIAS, k], terms[ACROSS, k], terms[DOWN, k] = level[k], 1, across, down
        terms[ZOOM, k], terms[TURN, k] = across * x + down * y, down * x - across * y
        terms[_XX, k] = (left[k] + right[k] - 2 * level[k]) / _NEAR**2
        terms[_YY, k] = (above[k] + below[k] - 2 * level[k]) / _NEAR**2
        mean += level[k] / len(points)
    for k in range(len(points)):
        before, after = k - (k % columns > 0), k + (k % columns < columns - 1)
        terms[_XY, k] = (terms[DOWN, after] - terms[DOWN, before]) / 2
    for k in range(len(points)):
        terms[LEVEL, k] -= mean
    return points, terms, mean


@on_host
def _weighted_sum(a: Array, b: Array, weights: Array) -> float:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k] * weights[k]
    return float(total)


@on_host
def shows_turn(points: Array, terms: Array) -> float:
    """How much a turn changes the view, against a zoom and a turn together. It is 0 for a plain disc, on any centre."""
    ones = terms[_BIAS]
    turn, zoom = _weighted_sum(terms[TURN], terms[TURN], ones), _weighted_sum(terms[ZOOM], terms[ZOOM], ones)
    own = turn
    for term in (ACROSS, DOWN):
        own -= _weighted_sum(terms[TURN], terms[term], ones) ** 2 / (_weighted_sum(terms[term], terms[term], ones) + 1)
    return own / (turn + zoom + len(points) * abs(points[0]) ** 2)


@on_host
def _solve(system: Array, solution: Array) -> None:
    """Gaussian elimination on a positive definite matrix, with the right side as its last column."""
    for pivot in range(len(system)):
        for row in range(len(system)):
            factor = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            for column in range(pivot, len(system) + 1):
                system[row, column] -= factor * system[pivot, column]
    for row in range(len(system)):
        solution[row] = system[row, len(system)] / system[row, row]


@on_host
def _subtract_model(levels: Array, terms: Array, factors: Array, errors: Array) -> None:
    """What is left of the levels after gain, bias and blur."""
    for k in range(len(levels)):
        errors[k] = levels[k]
    for term in range(ACROSS):
        factor = np.float32(factors[term])
        for k in range(len(levels)):
            errors[k] -= factor * terms[term, k]


@on_host
def _weigh(errors: Array, inside: Array, terms: Array, slack: float, weights: Array) -> None:
    """Cauchy weights. Their scale is near the errors' median, and more on edges, which may be `slack` samples off."""
    scale, count = np.float32(255), np.float32(_weighted_sum(inside, inside, inside) + 1e-6)
    for _ in range(4):
        total = np.float32(0)
        for k in range(len(errors)):
            total += inside[k] * min(abs(errors[k]), scale)
        scale = np.float32(1.4) * total / count
    noise, give = np.float32((1.5 * scale) ** 2 + NOISE**2), np.float32(slack**2)
    for k in range(len(errors)):
        allowed = noise + give * (terms[ACROSS, k] * terms[ACROSS, k] + terms[DOWN, k] * terms[DOWN, k])
        share = allowed / (allowed + errors[k] * errors[k])
        weights[k] = inside[k] * share * share


@on_host
def _judge(
    levels: Array, inside: Array, errors: Array, points: Array, terms: Array, gain: float
) -> tuple[float, float]:
    """The correlation over all samples, and the share of the view that agrees.

    That share is half by area and half by edges. The middle counts most, since the rim of a box is often background.
    """
    ones, count = terms[_BIAS], _weighted_sum(inside, inside, inside) + 1e-6
    spread = _weighted_sum(levels, levels, inside) / count - (_weighted_sum(levels, ones, inside) / count) ** 2
    error = _weighted_sum(errors, errors, inside) / count - (_weighted_sum(errors, ones, inside) / count) ** 2
    correlation = max(1 - max(error - NOISE**2, 0.0) / (max(spread, 0.0) + 1e-3), 0.0) ** 0.5
    contrast = gain * (_weighted_sum(terms[LEVEL], terms[LEVEL], ones) / len(ones)) ** 0.5
    allowed, give = np.float32((0.06 * contrast) ** 2 + (2 * NOISE) ** 2), np.float32((0.15 * gain) ** 2)
    area, all_area, edges, all_edges = np.float32(0), np.float32(0), np.float32(0), np.float32(1e-6)
    wide, high = np.float32(1 / (points[0].real - 0.5) ** 2), np.float32(1 / (points[0].imag - 0.5) ** 2)
    for k in range(len(levels)):
        x, y = points[k].real, points[k].imag
        central = max(np.float32(1) - wide * x * x - high * y * y, np.float32(0.05))
        edge = terms[ACROSS, k] * terms[ACROSS, k] + terms[DOWN, k] * terms[DOWN, k]
        agrees = central * inside[k] * np.float32(errors[k] * errors[k] < allowed + give * edge)
        area, all_area, edges, all_edges = (
            area + agrees,
            all_area + central,
            edges + agrees * edge,
            all_edges + central * edge,
        )
    return correlation * min(count / (0.6 * len(ones)), 1.0), float(area / all_area + edges / all_edges) / 2


@on_host
def align(
    grey: Array, points: Array, terms: Array, centre: complex, axis: complex, light: Array, zooms: bool, turns: bool
) -> tuple[complex, complex, float, float]:
    """The centre and axis, as for `sample`, at which a view fits best; its correlation there; the share that agrees.

    `light` holds the factors of the terms, of which gain and bias are first guesses. It is overwritten.
    """
    errors, weights = np.empty(len(points), np.float32), np.empty(len(points), np.float32)
    system, radius, slack = np.empty((_TERMS, _TERMS + 1)), abs(points[0]), 1.0
    levels, inside = sample(grey, centre, axis, points)
    for _ in range(_MOST_STEPS):
        _subtract_model(levels, terms, light, errors)
        _weigh(errors, inside, terms, slack, weights)
        for row in range(_TERMS):
            system[row, _TERMS] = _weighted_sum(terms[row], levels, weights)
            for column in range(row + 1):
                system[row, column] = system[column, row] = _weighted_sum(terms[row], terms[column], weights)
        # Damping keeps still what the view cannot tell, such as the place along an edge.
        damping = 0.002 * (system[ACROSS, ACROSS] + system[DOWN, DOWN]) + 0.02 * system[_BIAS, _BIAS] + 1e-3
        for term in range(_XX, _TERMS):
            system[term, term] += damping * (radius**2 / 3 if term >= ZOOM else 1)
        system[ZOOM, ZOOM] += 0 if zooms else 1e20
        system[TURN, TURN] += 0 if turns else 1e20
        system[LEVEL, LEVEL], system[LEVEL, _TERMS] = system[LEVEL, LEVEL] + damping, system[LEVEL, _TERMS] + damping
        system[_BIAS, _BIAS] += 1e-6
        _solve(system, light)
        if not 0.25 < light[LEVEL] < 4:
            return centre, axis, 0.0, 0.0
        shift, change = complex(light[ACROSS], light[DOWN]), complex(light[ZOOM], light[TURN])
        stride = (abs(shift) + abs(change) * radius / 2) / light[LEVEL]
        if stride < _SETTLED:
            break
        share = min(1.0, 2 / stride) / light[LEVEL]
        axis /= 1 + share * change
        centre -= axis * share * shift
        slack = min(max(stride, 0.15), 1.0)
        levels, inside = sample(grey, centre, axis, points)
    _subtract_model(levels, terms, light, errors)
    correlation, agreement = _judge(levels, inside, errors, points, terms, light[LEVEL])
    return centre, axis, correlation, agreement
