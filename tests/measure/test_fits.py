import numpy as np
import pytest

from tests.support.flights import draft_of, rows_at, thrown
from trackapp.errors import InputError
from trackapp.measure.fits import fit, with_error
from trackapp.measure.meter import Meter
from trackapp.measure.quantities import Curve, Quantity
from trackapp.measure.series import series_of
from trackapp.project.results import INTERPOLATED

TIMES = np.arange(30) / 30


def last_fit(rows, quantity, curve, chosen=slice(None)):
    return fit(series_of(Meter.of(draft_of(TIMES, rows)), quantity, 1)[-1], TIMES, curve, chosen)


@pytest.mark.parametrize(
    ("quantity", "curve", "sign"),
    [
        (Quantity.Y, Curve.PARABOLA, -1),
        (Quantity.VELOCITY, Curve.LINE, -1),
        (Quantity.ACCELERATION, Curve.CONSTANT, -1),
        (Quantity.SPEED, Curve.LINE, 1),
    ],
)
def test_the_stated_error_is_the_scatter_of_repeated_drops(quantity, curve, sign):
    noises = np.random.default_rng(1).normal(0, 0.01, (60, 30))
    fits = [last_fit(rows_at(0 * TIMES, noise - 2 * TIMES - 4.9 * TIMES**2), quantity, curve) for noise in noises]
    scores = np.array([(each.terms[-1] - sign * 9.8) / each.errors[-1] for each in fits])
    assert abs(scores.mean()) < 0.4 and 0.75 < scores.std() < 1.3


def test_a_fit_takes_only_the_measured_points_of_its_range():
    rows = thrown(TIMES)
    rows["box"][[0, 1, 2, 10, 11, 25], 1] += 30
    rows["state"][10:12] = INTERPOLATED
    found = last_fit(rows, Quantity.Y, Curve.PARABOLA, slice(3, 25))
    np.testing.assert_allclose(found.terms, [0.451, 4.02, -9.8], atol=1e-4)
    np.testing.assert_allclose(found.at(TIMES), 5 * TIMES - 4.9 * TIMES**2, atol=1e-4)
    assert found.extent == "20 measured points from 0.1 s to 0.8 s"


def test_an_orbit_has_a_steady_direction_rate():
    centre, planet = rows_at(0 * TIMES, 0 * TIMES), rows_at(np.cos(10 * TIMES), np.sin(10 * TIMES))
    [series] = series_of(Meter.of(draft_of(TIMES, centre, planet)), Quantity.DIRECTION, 1, [2])
    assert fit(series, TIMES, Curve.LINE).terms[1] == pytest.approx(np.degrees(10))


def test_too_few_points_or_targets_are_named():
    with pytest.raises(InputError, match="parabola needs 4 measured points, and the range has 3"):
        last_fit(thrown(TIMES), Quantity.Y, Curve.PARABOLA, slice(3))
    with pytest.raises(InputError, match="distance is measured with two different targets"):
        series_of(Meter.of(draft_of(TIMES, thrown(TIMES))), Quantity.DISTANCE, 1, [1])


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [(-9.8123, 0.0456, "-9.812 ± 0.046"), (12345, 678, "12340 ± 680"), (-0.001, 2, "0.0 ± 2.0")],
)
def test_a_value_is_rounded_as_its_error_is(value, error, text):
    assert with_error(value, error) == text
