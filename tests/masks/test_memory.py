import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.masks.memory import Impression, MaskMemory, solve_classifier
from trackapp.masks.settings import MaskSettings


def impression(traits, labels):
    return Impression(np.zeros((4, 3)), traits.T @ np.column_stack([traits, labels]) / len(traits))


@given(st.integers(0, 2**32), st.integers(1, 12), st.floats(1e-3, 1))
def test_the_classifier_is_the_least_squares_answer(seed, width, ridge):
    random = np.random.default_rng(seed)
    traits, labels = random.normal(size=(40, width)), random.choice([-1.0, 1.0], 40)
    rows = np.vstack([traits, np.sqrt(40 * ridge) * np.eye(width)])
    expected = np.linalg.lstsq(rows, np.concatenate([labels, np.zeros(width)]))[0]
    np.testing.assert_allclose(solve_classifier(impression(traits, labels).equations, ridge), expected, atol=1e-5)


def test_what_was_marked_outlasts_any_number_of_mistakes_and_a_new_side_is_learned():
    target, neighbour, corrected, new_side = np.eye(4)
    memory = MaskMemory(impression(np.array([target, neighbour]), [1, -1]), 1e-3, MaskSettings())
    memory.mark(impression(np.array([neighbour, corrected]), [-1, 1]))
    for _ in range(500):
        memory.note(impression(np.eye(4), [1, 1, -1, 1]))
    weights = memory.recall().classifier
    assert weights @ target > 0 > weights @ neighbour and weights @ corrected > 0 and weights @ new_side > 0
