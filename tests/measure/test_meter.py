import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.flights import draft_of, rows_at, thrown
from trackapp.measure.meter import Meter
from trackapp.project.results import IDENTITY, INTERPOLATED, LOST, UNCERTAIN, UNTRACKED

TIMES = np.arange(60) / 30


@given(st.lists(st.integers(2, 12), min_size=3, max_size=50))
def test_a_thrown_ball_is_measured_exactly_at_any_frame_times(steps):
    t = np.cumsum(steps) / 120
    meter = Meter.of(draft_of(t, thrown(t)))
    np.testing.assert_allclose(meter.position(1), np.column_stack([2 * t, 5 * t - 4.9 * t**2]), atol=1e-4)
    np.testing.assert_allclose(meter.velocity(1), np.column_stack([2 + 0 * t, 5 - 9.8 * t]), atol=2e-3)
    np.testing.assert_allclose(meter.acceleration(1), [[0, -9.8]] * len(t), atol=0.02)


def test_a_noisy_flight_is_smoothed_and_its_bounce_stays_sharp():
    phase, noise = (TIMES + 0.01) % 1, np.random.default_rng(0).normal(0, 0.006, (2, 60))  # 0.3 pixels
    meter = Meter.of(draft_of(TIMES, rows_at(TIMES + noise[0], 4.9 * phase * (1 - phase) + noise[1])))
    away = np.abs(np.arange(60) - 29.7) > 4
    errors = meter.acceleration(1)[away, 1] + 9.8
    assert np.median(np.abs(errors)) < 0.1  # second differences would be off by 9
    assert np.abs(meter.velocity(1)[away, 1] - 4.9 * (1 - 2 * phase[away])).max() < 0.2


def test_a_quick_swing_is_not_flattened():
    w = 2 * np.pi
    meter = Meter.of(draft_of(TIMES, rows_at(2 * np.sin(w * TIMES), 0 * TIMES)))
    np.testing.assert_allclose(meter.velocity(1)[3:-3, 0] / (2 * w), np.cos(w * TIMES[3:-3]), atol=0.01)
    np.testing.assert_allclose(meter.acceleration(1)[3:-3, 0] / (2 * w * w), -np.sin(w * TIMES[3:-3]), atol=0.04)


@pytest.mark.parametrize(("state", "doubt"), [(INTERPOLATED, 0), (UNCERTAIN, IDENTITY), (UNTRACKED, 0)])
def test_only_measured_points_bear_on_the_motion(state, doubt):
    rows, others = thrown(TIMES), np.arange(60) % 5 > 0
    rows["state"][others], rows["doubt"][others] = state, doubt
    rows["box"][others] += 40
    found = Meter.of(draft_of(TIMES, rows)).acceleration(1)[:, 1]
    assert np.isnan(found[others]).all() and np.abs(found[~others] + 9.8).max() < 0.01


def test_no_fit_crosses_a_loss_or_a_cut():
    rows = rows_at(TIMES + 3 * (np.arange(60) // 20), 0 * TIMES)
    rows["state"][[19, 2]] = LOST
    meter = Meter.of(draft_of(TIMES, rows, cuts=(40,)))
    np.testing.assert_allclose(np.delete(meter.speed(1), [2, 19]), 1, atol=1e-3)
    assert np.isnan(meter.acceleration(1)[:3]).all()  # two points give a velocity and no more


def test_distance_direction_and_joint_angle():
    one, swing = np.ones(60), np.radians(np.linspace(-170, 170, 60))
    hip, knee, ankle = rows_at(3 * one, one), rows_at(one, one), rows_at(1 + np.cos(swing), 1 + np.sin(swing))
    meter = Meter.of(draft_of(TIMES, hip, knee, ankle))
    np.testing.assert_allclose([meter.distance(1, 2), meter.distance(3, 2)], [2 * one, one], atol=1e-5)
    np.testing.assert_allclose(meter.direction(2, 3), np.degrees(swing), atol=1e-3)
    np.testing.assert_allclose(meter.joint_angle(2, 1, 3), np.abs(np.degrees(swing)), atol=1e-3)
