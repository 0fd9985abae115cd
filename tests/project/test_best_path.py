import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.project.best_path import best_path, reconciled
from trackapp.project.results import INTERPOLATED, LOST, ROW, TRACKED


@given(st.integers(1, 6), st.integers(1, 3), st.integers(0, 10**6))
def test_the_path_is_the_best_of_all(length, labels, seed):
    random = np.random.default_rng(seed)
    unary, pairwise = random.normal(size=(length, labels)), random.normal(size=(length - 1, labels, labels))

    def cost(path):
        return unary[range(length), path].sum() + pairwise[range(length - 1), path[:-1], path[1:]].sum()

    assert cost(best_path(unary, pairwise)) == min(
        cost(np.array(path)) for path in itertools.product(range(labels), repeat=length)
    )


def moving(length=60):
    rows = np.zeros(length, ROW)
    rows["box"], rows["score"], rows["state"] = [(3 * i, 0, 40, 40) for i in range(length)], 0.8, TRACKED
    return rows


def test_each_end_is_trusted_until_it_strays():
    forward, backward = moving(), moving()
    forward["box"][35:, 1] += 200
    backward["box"][:20, 1] += 200
    forward["score"][35:] = 0.95  # a look-alike can score higher than the target
    np.testing.assert_allclose(reconciled(forward, backward, np.arange(60) / 30)["box"], moving()["box"], atol=1e-3)


def test_a_short_occlusion_is_bridged_and_a_long_one_is_not():
    forward, backward = moving(), moving()
    forward["state"][20:], backward["state"][:30] = LOST, LOST
    bridged = reconciled(forward, backward, np.arange(60) / 30)
    assert np.flatnonzero(bridged["state"] == INTERPOLATED).tolist() == list(range(20, 30))
    np.testing.assert_allclose(bridged["box"], moving()["box"], atol=1e-3)
    assert (reconciled(forward, backward, np.arange(60) / 2)["state"][20:30] == LOST).all()
