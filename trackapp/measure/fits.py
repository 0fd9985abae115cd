"""A constant, a line or a parabola through measured points, with the standard errors of its terms."""

import math
from dataclasses import dataclass

import numpy as np

from trackapp.errors import InputError

from .quantities import Curve
from .series import Series

_RATES = "velocity", "acceleration", "jerk", "snap"


def with_error(value: float, error: float) -> str:
    """The error to two significant figures, and the value to the same place."""
    error = max(error, abs(value) * 1e-9, 1e-12)
    places = 1 - math.floor(math.log10(error))
    return " ± ".join(f"{round(number, places):z.{max(places, 0)}f}" for number in (value, error))


@dataclass(frozen=True, eq=False)
class Fit:
    series: Series
    times: np.ndarray  # of the points that it rests on
    terms: np.ndarray  # the value and its derivatives, at the first of those times
    errors: np.ndarray  # their standard errors

    def at(self, times: np.ndarray) -> np.ndarray:
        coefficients = [term / math.factorial(n) for n, term in enumerate(self.terms)]
        return np.polyval(coefficients[::-1], times - self.times[0])

    def __str__(self) -> str:
        series = self.series
        names = ["starts at" if len(self.terms) > 1 else "is", *_RATES[series.order :]]
        terms = [
            f"{name} {with_error(term, error)} {series.unit(n)}"
            for n, (name, term, error) in enumerate(zip(names, self.terms, self.errors, strict=False))
        ]
        return f"{series.name} {', '.join(terms)}"

    @property
    def extent(self) -> str:
        return f"{len(self.times)} measured points from {self.times[0]:.6g} s to {self.times[-1]:.6g} s"


def fit(series: Series, times: np.ndarray, curve: Curve, chosen: slice = slice(None)) -> Fit:
    """Least squares over the measured points among the `chosen` frames.

    Neighbouring velocities share their errors, and a fit to them would seem far surer than it is. So a derivative is
    fitted through its source, with a degree more for each order.
    """
    used = np.arange(len(times))[chosen][(series.measured & np.isfinite(series.source))[chosen]]
    if (count := len(used)) < (degree := curve.degree + series.order) + 2:
        raise InputError(f"this {curve} needs {degree + 2} measured points, and the range has {count}")
    times = times[used]
    length = times[-1] - times[0]
    coefficients, covariance = np.polyfit((times - times[0]) / length, series.source[used], degree, cov=True)
    factors = np.array([math.factorial(n) / length**n for n in range(degree + 1)])
    terms, errors = coefficients[::-1] * factors, np.sqrt(np.diag(covariance))[::-1] * factors
    return Fit(series, times, terms[series.order :], errors[series.order :])
