"""The dense CRF, for any image and any probabilities."""

import math
from dataclasses import asdict
from numbers import Integral, Real
from typing import Any

import numpy as np

from trackapp.errors import InputError
from trackapp.limits import MOST_CRF_VALUES
from trackapp.masks.crf import CrfSettings, mean_field, pixel_features, potts, probabilities_of
from trackapp.masks.lattice import Lattice
from trackapp.masks.many_labels import refine

from .checks import as_image
from .devices import open_backend
from .workloads import Work

_SMALLEST_PROBABILITY = 1e-5  # a label that is ruled out would have an infinite cost
_MANY_LABELS = 5  # fewer are quicker a plane at a time


def _as_floats(values: Any, what: str) -> np.ndarray:
    try:
        return np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers") from error


def _checked_probabilities(values: Any, height: int, width: int) -> np.ndarray:
    shape = np.shape(values) if isinstance(values, np.ndarray) else _as_floats(values, "probabilities").shape
    if shape[1:] != (height, width) or not shape[0]:
        raise InputError(f"probabilities must have the shape (K, {height}, {width}), like the image, not {shape}")
    if (shape[0] + 30) * height * width > MOST_CRF_VALUES:
        raise InputError(f"{shape[0]} labels at {width}x{height} are past the limit: reduce the image")
    probabilities = _as_floats(values, "probabilities")
    totals = probabilities.sum(0)
    if not np.isfinite(totals).all():
        raise InputError("probabilities hold NaN or infinity")
    if probabilities.min() < 0:
        raise InputError("probabilities must not be negative: pass them after the softmax, not as logits")
    worst = totals.flat[np.abs(totals - 1).argmax()]
    if abs(worst - 1) > 0.01:
        raise InputError(f"probabilities must sum to one over the labels, but one pixel's sum to {worst:g}")
    return probabilities


def _checked_compatibility(values: Any, labels: int) -> np.ndarray:
    matrix = potts(labels) if values is None else _as_floats(values, "compatibility")
    if matrix.shape != (labels, labels):
        raise InputError(f"compatibility must have the shape ({labels}, {labels}), not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise InputError("compatibility holds NaN or infinity")
    return matrix


def _check_settings(settings: CrfSettings) -> None:
    if not isinstance(settings.iterations, Integral):
        raise InputError(f"iterations must be a whole number, not {settings.iterations!r}")
    for name, value in asdict(settings).items():
        least = 0.01 if name.endswith("sigma") else 0
        if not (isinstance(value, Real) and least <= float(value) < math.inf):
            raise InputError(f"{name} must be a finite number of {least} or more, not {value!r}")


def dense_crf(
    image: np.ndarray,
    probabilities: np.ndarray,
    iterations: int = 5,
    compatibility: np.ndarray | None = None,
    spatial_sigma: float = 3,
    spatial_weight: float = 3,
    bilateral_sigma: float = 40,
    color_sigma: float = 10,
    bilateral_weight: float = 4,
    device: str = "auto",
) -> np.ndarray:
    """Refine (K, H, W) probabilities by mean field, so that near pixels of like colour agree.

    compatibility[a, b] is the cost of label a beside a like pixel of label b. The default, Potts, is 1 where a != b.
    """
    picture = as_image(image)
    given = _checked_probabilities(probabilities, *picture.shape[:2])
    matrix = _checked_compatibility(compatibility, len(given))
    settings = CrfSettings(iterations, spatial_sigma, spatial_weight, bilateral_sigma, color_sigma, bilateral_weight)
    _check_settings(settings)
    backend = open_backend(device, 1, Work.CRF)
    if len(given) == 1:
        return np.ones_like(given)
    with backend.working():
        pixels, planes = backend.upload(picture), backend.upload(given)
        if len(given) >= _MANY_LABELS:
            lattice = Lattice(backend, pixel_features(backend, pixels, bilateral_sigma, color_sigma))
            if lattice.size * len(given) <= max(given.size, MOST_CRF_VALUES // 8):  # as with any but pure noise
                return backend.download(refine(backend, lattice, planes, _SMALLEST_PROBABILITY, matrix, settings))
        xp = backend.xp
        logs = xp.log(xp.maximum(planes, _SMALLEST_PROBABILITY))
        rest = probabilities_of(backend, mean_field(backend, pixels, logs[1:] - logs[0], matrix, settings))
        return backend.download(xp.concatenate([xp.maximum(1 - rest.sum(0, keepdims=True), 0), rest]))
