import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.compute.cpu import CpuBackend
from trackapp.tracking.filter import FilterStep
from trackapp.tracking.layout import LABEL_FLOOR, LABEL_SIGMA, STRIDE

SIDE, CHANNELS = 6, 3


def all_shifts(features):
    """One row for each circular shift, so that a response is this matrix times a filter."""
    return np.array([np.roll(features, (-y, -x), (1, 2)).ravel() for y in range(SIDE) for x in range(SIDE)])


@given(st.integers(0, 10**6), st.floats(0.1, 300), st.floats(0, SIDE * STRIDE), st.floats(0, SIDE * STRIDE))
def test_each_update_is_a_ridge_regression_towards_the_last_filter(seed, ridge, x, y):
    random = np.random.default_rng(seed)
    features, filters = np.zeros((1, CHANNELS, SIDE, SIDE), np.float32), np.zeros((1, CHANNELS, 24), np.complex64)
    lessons = np.array([[x, y, 10, 10, 1, ridge, 0, 0]], np.float32)
    step = FilterStep(CpuBackend(), features, np.zeros(1, np.int32), lessons)
    rows, columns = np.mgrid[:SIDE, :SIDE].reshape(2, -1) * STRIDE
    label = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * LABEL_SIGMA**2))
    expected = np.zeros(features.size)
    for _ in range(3):
        features[:] = random.normal(size=features.shape)
        step.respond(filters)
        matrix = all_shifts(features[0].astype(float))
        response = matrix @ expected
        np.testing.assert_allclose(step.response.ravel(), response, atol=1e-4)

        step.learn(filters.copy(), filters)
        error = label - np.where(label > LABEL_FLOOR, response, np.maximum(response, 0))
        expected += np.linalg.solve(matrix.T @ matrix + ridge * np.eye(len(expected)), matrix.T @ error)
