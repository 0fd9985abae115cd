import cv2
import numpy as np
import pytest

from trackapp.masks.edges import soft_alpha
from trackapp.values import Patch

WHERE = slice(0, 400), slice(0, 400)
ROWS, COLUMNS = np.mgrid[WHERE] - 200


def star(ripple, phase=0.0, radius=150):
    """Each pixel's cover, with an anti-aliased edge."""
    reach = radius + ripple * np.sin(12 * np.arctan2(ROWS, COLUMNS) + phase)
    return np.clip(reach - np.hypot(ROWS, COLUMNS) + 0.5, 0, 1)


def filmed(cover, front=(40, 90, 220), back=(150, 140, 60)):
    noise = np.random.default_rng(0).normal(0, 3, (400, 400, 3))
    return np.clip(cover[..., None] * front + (1 - cover[..., None]) * back + noise, 0, 255).astype(np.uint8)


def test_the_edge_moves_to_detail_that_the_mask_lacks():
    truth, rough = star(4), star(0) > 0.5
    alpha = soft_alpha(filmed(truth), WHERE, Patch.of(rough))
    assert ((alpha > 0.5) != (truth > 0.5)).sum() < 0.15 * (rough != (truth > 0.5)).sum()


def test_a_blurred_edge_gets_a_soft_alpha():
    truth = cv2.GaussianBlur(star(0), (0, 0), 1.5)
    alpha = soft_alpha(filmed(truth), WHERE, Patch.of(truth > 0.5))
    assert np.abs(alpha - truth).sum() < 0.6 * np.abs((truth > 0.5) - truth).sum()


def test_an_edge_that_jitters_where_the_picture_is_flat_is_steadied():
    random, flat = np.random.default_rng(1), filmed(star(0), back=(40, 90, 220))
    masks = [Patch.of(star(1.5, random.uniform(0, 7)) > 0.5) for _ in range(8)]

    def flicker(steadies):
        alphas = [soft_alpha(flat, WHERE, masks[i], [masks[i - 1], masks[i + 1]] * steadies) for i in range(1, 7)]
        return np.abs(np.diff(alphas, axis=0)).sum()

    assert flicker(True) < 0.6 * flicker(False)


def test_a_limb_that_has_only_just_swung_out_is_kept():
    body = star(0, radius=100) > 0.5
    limbed = body | (np.abs(ROWS) < 6) & (COLUMNS > 0) & (COLUMNS < 180)
    alpha = soft_alpha(filmed(limbed.astype(float)), WHERE, Patch.of(limbed), [Patch.of(body)] * 2)
    assert alpha[197:204, 300:375].min() > 0.9


@pytest.mark.parametrize("pixels", [np.ones((1, 1), bool), np.ones((400, 400), bool)], ids=["a pixel", "everything"])
def test_the_smallest_and_the_largest_mask(pixels):
    alpha = soft_alpha(filmed(star(0)), WHERE, Patch(0, 0, pixels))
    assert np.isfinite(alpha).all() and alpha[200, 200] == (pixels.size > 1)
