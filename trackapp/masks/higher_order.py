"""Terms over many pixels at once (Arnab et al., 2016), as messages for mean field."""

import cv2
import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array

from .crf import Term

_SUPERPIXEL_SIDE = 7
_SUPERPIXEL_WEIGHT = 0.6
_DETECTION_WEIGHT = 1.5


def superpixels(image: np.ndarray) -> np.ndarray:
    """(H, W) labels, by a watershed from a grid of seeds. Ridges between superpixels get label 0."""
    labels = np.zeros(image.shape[:2], np.int32)
    seeds = labels[_SUPERPIXEL_SIDE // 2 :: _SUPERPIXEL_SIDE, _SUPERPIXEL_SIDE // 2 :: _SUPERPIXEL_SIDE]
    seeds[:] = np.arange(1, seeds.size + 1).reshape(seeds.shape)
    return np.maximum(cv2.watershed(image, labels), 0)


def superpixel_term(backend: Backend, labels: np.ndarray) -> Term:
    """Each pixel is drawn to the labels that the rest of its superpixel holds."""
    xp, members = backend.xp, backend.upload(labels.ravel())
    scale = _SUPERPIXEL_WEIGHT / np.maximum(np.bincount(labels.ravel()), 1)
    scale[0] = 0
    weights = backend.upload(scale)

    def term(beliefs: Array) -> Array:
        leads = (beliefs - (1 - beliefs.sum(0))).reshape(len(beliefs), -1)
        pulls = xp.stack([(xp.bincount(members, lead) * weights)[members] for lead in leads])
        return pulls.reshape(beliefs.shape).astype(np.float32)

    return term


def detection_term(backend: Backend, inside: np.ndarray, scores: np.ndarray) -> Term:
    """A label is unlikely outside its box, if the box is right.

    That is a hidden variable for each box, which the tracker's score and the pixels' agreement both inform.
    `inside` is (K - 1, H, W), 1 in each label's box.
    """
    xp, outside = backend.xp, backend.upload(1 - inside.astype(np.float32))
    odds = np.clip(scores, 0.02, 0.98).astype(np.float32)
    prior = backend.upload(np.log(odds / (1 - odds)))

    def term(beliefs: Array) -> Array:
        strayed = (beliefs * outside).sum((1, 2)) / (beliefs.sum((1, 2)) + 1)
        right = 1 / (1 + xp.exp(40 * strayed - prior))
        return -_DETECTION_WEIGHT * right[:, None, None] * outside

    return term
