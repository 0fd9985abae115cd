"""Velocity and acceleration from local polynomial fits, at uneven times."""

from typing import NamedTuple

import numpy as np

# The points and the degree of each fit that is tried, from the smoothest to the most supple.
_WINDOWS = (31, 2), (21, 2), (15, 2), (15, 3), (11, 2), (11, 3), (9, 2), (9, 4), (7, 2), (7, 3), (5, 2), (5, 3)
_LEAST_NOISE = 0.05  # pixels
_SLACK = 1.8  # times the noise that a fit may miss its points by; higher smooths more, and rounds off real bends
_BEND_SHARE, _MOST_MISS = 0.005, 0.6  # it may also miss by this share of its own bend, up to this many pixels
_FEWEST_SPARE = 4  # points beyond a fit's coefficients, for its residuals to tell the noise


class _LocalFits(NamedTuple):
    derivatives: np.ndarray  # (N, 2, D): the first and the second
    miss: np.ndarray  # (N,): the residuals' standard deviation
    spare: np.ndarray  # (N,): their degrees of freedom
    bend: np.ndarray  # (N,): how far its square term moves it, from the window's middle to an end


def _local_fits(times: np.ndarray, points: np.ndarray, usable: np.ndarray, width: int, degree: int) -> _LocalFits:
    """Least squares over `width` points around each, shifted inwards at the ends of what is usable."""
    low, high = usable.T
    starts = np.clip(np.arange(len(times)) - width // 2, low, np.maximum(high - width, low))
    at = starts[:, None] + np.arange(width)
    inside, at = at < high[:, None], np.minimum(at, high[:, None] - 1)
    offsets, values = times[at] - times[:, None], (points[at] - points[:, None]) * inside[..., None]
    unit = np.abs(offsets).max(1, keepdims=True).clip(1e-9)
    count = inside.sum(1)
    known = np.arange(degree + 1) < count[:, None]  # too few points lower the degree
    basis = np.vander((offsets / unit).ravel(), degree + 1, increasing=True).reshape(len(at), width, -1)
    basis *= inside[..., None] & known[:, None]
    normal = basis.mT @ basis + np.eye(degree + 1) * np.where(known, 1e-13, 1)[:, None]
    coefficients = np.linalg.solve(normal, basis.mT @ values)
    spare = count - known.sum(1)
    miss = np.sqrt(((basis @ coefficients - values) ** 2).mean(2).sum(1) / spare.clip(1))
    factors = np.where(known[:, 1:3], np.array([1, 2]) / unit ** np.array([1, 2]), np.nan)
    bend = np.linalg.norm(coefficients[:, 2], axis=1) * (np.ptp(offsets, axis=1) / unit[:, 0] / 2) ** 2
    return _LocalFits(coefficients[:, 1:3] * factors[..., None], miss, spare, bend)


def derivatives(times: np.ndarray, points: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """(N, 2, D): the first and second derivatives of (N, D) points in pixels, with NaN where they are too few.

    `usable` is (N, 2): the start and stop of the points that may bear on each. Each takes the smoothest fit that misses
    its points by little more than the noise, so a flight is averaged widely, and a bounce stays sharp.
    """
    fits = [_local_fits(times, points, usable, width, degree) for width, degree in _WINDOWS]
    found, miss, spare, bend = (np.array(column) for column in zip(*fits, strict=True))
    noise = np.where(spare >= _FEWEST_SPARE, miss, np.inf).min(0)
    noise = np.where(np.isfinite(noise), noise, 0).clip(_LEAST_NOISE)
    is_close = miss <= np.maximum(_SLACK * noise, np.minimum(_BEND_SHARE * bend, _MOST_MISS))
    is_close[-1] = True
    return found[is_close.argmax(0), np.arange(len(times))]  # type: ignore[no-any-return]
