"""The times at which frames were filmed, which a file may have rounded, or slowed down."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

# Seconds. Matroska counts milliseconds, and QuickTime 600ths. A coarser tick is a frame, and a finer one does no harm.
_FINEST_TICK, _COARSEST_TICK = 5e-5, 2e-3
_LONGEST_SEARCH = 4096  # frames; an unsteady stretch of more is halved, which bounds the work
_FEWEST_FRAMES = 5  # in a stretch that can be called steady
_EPSILON = 1e-7


def _rounding_tick(times: np.ndarray) -> float | None:
    """Rounding makes the steps between frames differ by one tick of the file's clock."""
    steps = np.unique(np.diff(times))
    differences = np.diff(steps)
    tick = differences[differences > _EPSILON].min(initial=np.inf)
    is_rounding = _FINEST_TICK < tick < _COARSEST_TICK and np.median(np.diff(times)) > 2 * tick - _EPSILON
    return float(tick) if is_rounding else None


def _steady_stretches(times: np.ndarray, tick: float) -> Iterator[slice]:
    """Split where the step jumps, and then, as Douglas and Peucker do, at the frame furthest from a steady rate."""
    jumps = np.flatnonzero(np.abs(np.diff(times, 2)) > 1.5 * tick) + 1
    waiting = list(pairwise([0, *jumps.tolist(), len(times) - 1]))
    while waiting:
        first, last = waiting.pop()
        if (count := last - first + 1) >= _FEWEST_FRAMES:
            errors = np.abs(times[first : last + 1] - np.linspace(times[first], times[last], count))
            if errors.max() < tick - _EPSILON:
                yield slice(first, last + 1)
            else:
                corner = first + (count // 2 if count > _LONGEST_SEARCH else int(errors.argmax()))
                waiting += [(first, corner), (corner, last)]


def _evenly_spaced(times: np.ndarray, tick: float) -> np.ndarray:
    """At a whole or an NTSC rate if one rounds to those times, and otherwise at the rate that fits them best."""
    frames = np.arange(len(times)) - (len(times) - 1) / 2
    fitted = float(frames @ frames / (frames @ times))
    usual = max(round(fitted), 1), max(round(fitted * 1.001), 1) / 1.001
    rate = next((rate for rate in usual if np.ptp(times - frames / rate) < tick + _EPSILON), fitted)
    errors = times - frames / rate
    return frames / rate + (errors.min() + errors.max()) / 2  # type: ignore[no-any-return]


def true_times(stored: np.ndarray, filmed_rate: float | None = None) -> np.ndarray:
    """Each frame's seconds since the first. Dropped frames and changes of rate stay; only rounding goes."""
    if filmed_rate:
        return np.arange(len(stored)) / filmed_rate
    if len(stored) < _FEWEST_FRAMES or not (tick := _rounding_tick(stored)):
        return stored
    times = stored.copy()
    for stretch in _steady_stretches(stored, tick):
        times[stretch] = _evenly_spaced(stored[stretch], tick)
    return times - times[0] + stored[0]  # type: ignore[no-any-return]
