import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackapp
from tests.support.scenes import Actor, Play, iou
from trackapp.compute.cpu import CpuBackend
from trackapp.engine import dense_crf
from trackapp.masks.grid_crf import max_product
from trackapp.masks.higher_order import detection_term, superpixel_term
from trackapp.values import Box

PLAY = Play([Actor(lambda i: Box(6, 5, 22, 20))], (36, 30))


def normalised_kernel(features):
    kernel = np.exp(-0.5 * ((features[:, None] - features) ** 2).sum(-1))
    return kernel / np.sqrt(np.outer(kernel.sum(0), kernel.sum(0)))


def exact_mean_field(image, probabilities, compatibility, iterations):
    places = np.mgrid[: image.shape[0], : image.shape[1]].reshape(2, -1).T
    kernel = 3 * normalised_kernel(places / 3) + 4 * normalised_kernel(
        np.hstack([places / 40, image.reshape(-1, 3) / 10])
    )
    beliefs = prior = probabilities.reshape(len(probabilities), -1)
    for _ in range(iterations):
        beliefs = prior * np.exp(-compatibility @ beliefs @ kernel)
        beliefs /= beliefs.sum(0)
    return beliefs.reshape(probabilities.shape)


def noisy(labels, seed):
    logits = np.random.default_rng(seed).normal(size=(labels, 30, 36))
    logits[1] += 1.5 * PLAY.mask(0)
    logits[0] += 1.5 * ~PLAY.mask(0)
    return np.exp(logits) / np.exp(logits).sum(0)


@pytest.mark.parametrize("labels", [2, 3, 8, 21])
@pytest.mark.parametrize("potts", [True, False])
def test_it_agrees_with_exact_mean_field(labels, potts):
    compatibility = (1 - np.eye(labels)) * (1 if potts else np.random.default_rng(0).uniform(0.5, 1, (labels, labels)))
    given = noisy(labels, labels)
    ours = trackapp.dense_crf(PLAY.frame(0), given, compatibility=None if potts else compatibility)
    exact = exact_mean_field(PLAY.frame(0), given, compatibility, 5)
    assert np.abs(ours - exact).mean() < 0.005
    assert (ours.argmax(0) == exact.argmax(0)).mean() > 0.99


@given(st.integers(5, 18), st.floats(0.3, 12), st.floats(0, 20), st.integers(0, 3))
def test_both_layouts_give_the_same_answer(labels, sigma, weight, iterations):
    given, settings = (
        noisy(labels, labels),
        {"iterations": iterations, "spatial_sigma": sigma, "bilateral_weight": weight},
    )
    in_rows = trackapp.dense_crf(PLAY.frame(0), given, **settings)
    with mock.patch.object(dense_crf, "_MANY_LABELS", 99):
        assert np.abs(in_rows - trackapp.dense_crf(PLAY.frame(0), given, **settings)).mean() < 0.004


def test_it_cleans_a_noisy_mask():
    given = noisy(2, 0)
    assert (
        iou(given[1] > 0.5, PLAY.mask(0))
        < 0.75
        < 0.93
        < iou(trackapp.dense_crf(PLAY.frame(0), given)[1] > 0.5, PLAY.mask(0))
    )


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 10), st.floats(0.01, 500), st.integers(0, 99))
def test_any_size_gives_probabilities(width, height, labels, sigma, seed):
    random = np.random.default_rng(seed)
    image = random.integers(0, 256, (height, width, 3), np.uint8)
    certain = np.eye(labels)[random.integers(labels, size=(height, width))].transpose(2, 0, 1)
    refined = trackapp.dense_crf(image, certain, 2, spatial_sigma=sigma, color_sigma=sigma)
    assert refined.shape == certain.shape and refined.min() >= 0
    np.testing.assert_allclose(refined.sum(0), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"probabilities": np.full((30, 36, 2), 0.5)}, "shape"),
        ({"probabilities": np.full((2, 30, 36), np.nan)}, "NaN"),
        ({"probabilities": np.full((2, 30, 36), 0.7)}, "sum to one"),
        ({"probabilities": noisy(2, 0) * 3 - 1}, "negative"),
        ({"compatibility": np.eye(3)}, "compatibility"),
        ({"color_sigma": 0}, "color_sigma"),
        ({"iterations": 1.5}, "iterations"),
        ({"image": np.zeros((30, 36, 3))}, "uint8"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        trackapp.dense_crf(**{"image": PLAY.frame(0), "probabilities": noisy(2, 0)} | changes)


@given(st.integers(0, 10**6))
def test_belief_propagation_is_exact_on_one_row(seed):
    random = np.random.default_rng(seed)
    scores, costs = random.normal(size=(3, 1, 5)).astype(np.float32), random.random((1, 4), np.float32)
    beliefs = max_product(CpuBackend(), scores, [costs, np.zeros((0, 5), np.float32)])
    total = {
        labels: scores[labels, 0, range(5)].sum() - costs[0] @ (np.diff(labels) != 0)
        for labels in itertools.product(range(3), repeat=5)
    }
    assert tuple(beliefs.argmax(0)[0]) == max(total, key=total.get)


def test_a_superpixel_pulls_its_pixels_towards_its_majority():
    beliefs = np.array([[[1, 1, 0, 0, 0, 1]]], np.float32)
    pull = superpixel_term(CpuBackend(), np.array([[1, 1, 1, 2, 2, 2]]))(beliefs)
    assert np.sign(pull).ravel().tolist() == [1, 1, 1, -1, -1, -1]


def test_a_detection_counts_only_while_the_pixels_agree_with_it():
    inside = np.repeat([[[1, 0]]], 50, 2)
    term = detection_term(CpuBackend(), inside, np.array([0.9]))
    agreed, contradicted = term(inside.astype(np.float32)), term(1 - inside.astype(np.float32))
    assert agreed[0, 0, 0] == 0 and agreed[0, 0, -1] < -1 < -0.01 < contradicted[0, 0, -1]
