"""The fully connected CRF of Krähenbühl and Koltun (2011), solved by mean field.

Beliefs are held as log-odds against label 0, so K labels need K - 1 filtered planes, and a mask needs one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array

from .lattice import Lattice

# Takes the probabilities (K - 1, H, W) of labels 1 and up, and gives what to add to their log-odds.
Term = Callable[[Array], Array]


@dataclass(frozen=True)
class CrfSettings:
    iterations: int = 5  # more carries evidence further
    spatial_sigma: float = 3  # in pixels; higher removes larger specks
    spatial_weight: float = 3  # higher rounds the outline more
    bilateral_sigma: float = 40  # in pixels; higher lets pixels of one colour agree from further apart
    color_sigma: float = 10  # in levels of 255; higher counts more colours as alike
    bilateral_weight: float = 4  # higher trusts colour more, and the given probabilities less


def potts(labels: int) -> np.ndarray:
    """The compatibility matrix that charges 1 for any two different labels."""
    return 1 - np.eye(labels, dtype=np.float32)


def probabilities_of(backend: Backend, log_odds: Array) -> Array:
    """Softmax of (K - 1, ...) log-odds against label 0, without that label's plane."""
    xp = backend.xp
    if len(log_odds) == 1:
        return 0.5 + 0.5 * xp.tanh(0.5 * log_odds)
    top = xp.maximum(log_odds.max(0), 0)
    odds = xp.exp(xp.maximum(log_odds - top, -60))  # smaller odds would be denormal, and slow
    return odds / (odds.sum(0) + xp.exp(-top))


def pixel_features(backend: Backend, image: Array, bilateral_sigma: float, color_sigma: float) -> Array:
    """(H, W, 3) in; (5, H * W) positions and colours, in standard deviations, out."""
    xp, (height, width) = backend.xp, image.shape[:2]
    features = xp.empty((5, height, width), np.float32)
    features[0] = xp.arange(width, dtype=np.float32) / bilateral_sigma
    features[1] = xp.arange(height, dtype=np.float32)[:, None] / bilateral_sigma
    features[2:] = image.transpose(2, 0, 1)
    features[2:] *= 1 / color_sigma
    return features.reshape(5, -1)


class PairwiseKernels:
    """The appearance and smoothness kernels of one image, each normalised symmetrically."""

    def __init__(self, backend: Backend, image: Array, settings: CrfSettings) -> None:
        self._backend = backend
        xp, (height, width) = backend.xp, image.shape[:2]
        self._lattice = Lattice(backend, pixel_features(backend, image, settings.bilateral_sigma, settings.color_sigma))
        ones = xp.ones((1, height * width), np.float32)
        self._appearance_scale = xp.sqrt(settings.bilateral_weight / self._lattice.filter(ones, ones[0])[0])

        # Over positions alone the Gaussian is separable, which is both exact and faster than a lattice.
        reach = min(int(np.ceil(3 * settings.spatial_sigma)), max(height, width))
        taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / settings.spatial_sigma) ** 2)
        self._taps = backend.upload(taps.astype(np.float32))
        self._smoothness_scale = xp.sqrt(
            settings.spatial_weight / backend.blur(ones.reshape(1, height, width), self._taps)
        )

    def __call__(self, planes: Array) -> Array:
        """The weighted sum of both kernels, applied to (C, H, W) planes."""
        smooth = self._backend.blur(planes * self._smoothness_scale, self._taps)
        smooth *= self._smoothness_scale
        smooth += self._lattice.filter(planes.reshape(len(planes), -1), self._appearance_scale).reshape(planes.shape)
        return smooth


def mean_field(
    backend: Backend,
    image: Array,
    unary: Array,
    compatibility: np.ndarray,
    settings: CrfSettings,
    terms: Sequence[Term] = (),
) -> Array:
    """Refine (K - 1, H, W) log-odds. compatibility[a, b] is the cost of label a beside a similar pixel of label b."""
    kernels = PairwiseKernels(backend, image, settings)
    # What a neighbour of each label adds to each log-odds, with label 0's probability written as 1 less the rest.
    pull = (compatibility[0] - compatibility[1:]).astype(np.float32)
    slope, offset = backend.upload(pull[:, 1:] - pull[:, :1]), backend.upload(pull[:, :1, None])
    log_odds = unary
    for _ in range(settings.iterations):
        beliefs = probabilities_of(backend, log_odds)
        votes = slope * beliefs if len(unary) == 1 else (slope @ beliefs.reshape(len(unary), -1)).reshape(unary.shape)
        votes += offset
        log_odds = kernels(votes)
        log_odds += unary
        for term in terms:
            log_odds += term(beliefs)
    return log_odds
