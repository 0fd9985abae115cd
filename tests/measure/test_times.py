import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.measure.times import true_times


def rounded(times, clock=1000):
    return np.floor(times * clock + 0.5) / clock


@pytest.mark.parametrize("clock", [1000, 600])
@pytest.mark.parametrize("rate", [24000 / 1001, 30000 / 1001, 60000 / 1001, 119.88, 240, 187.3])
def test_a_steady_rate_loses_its_rounding(rate, clock):
    times = np.arange(9000) / rate
    found = true_times(rounded(times, clock))
    np.testing.assert_allclose(np.diff(found), 1 / rate, rtol=2e-3)
    np.testing.assert_allclose(found, times, atol=5e-5)


def test_dropped_frames_and_a_change_of_rate_stay():
    times = np.concatenate([np.arange(60) / 30, 2 + np.delete(np.arange(300), [100, 200, 201]) / 240])
    np.testing.assert_allclose(true_times(rounded(times)), times, atol=1e-4)


@pytest.mark.parametrize("steps", [[3000, 3001, 2990, 3050], [3000, 3000, 6000], [3000, 4500, 3000, 3000]])
def test_a_variable_rate_is_left_as_it_is(steps):
    times = np.cumsum([0, *steps * 20]) / 90_000
    assert np.array_equal(true_times(times), times)


@given(st.lists(st.integers(1, 6), max_size=60), st.integers(0, 40))
def test_no_frame_moves_by_more_than_rounding_or_passes_another(steps, least):
    times = np.cumsum([0, *(least + step for step in steps)]) / 1000
    found = true_times(times)
    # A frame and the first, from which it is counted, can each be out by a tick of up to 2 ms.
    assert found[0] == 0 and np.abs(found - times).max() < 0.004 and (np.diff(found) > 0).all()


def test_a_filmed_rate_replaces_the_files_times():
    assert true_times(np.arange(4) / 30, 240).tolist() == [0, 1 / 240, 2 / 240, 3 / 240]
