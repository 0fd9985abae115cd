"""A CRF on the pixel grid, solved by loopy max-product belief propagation. It is the dense CRF's baseline."""

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array

_WEIGHT = 1.5  # the cost of a change of label between two neighbours of the same colour
_FIRST, _SECOND, _ALL = slice(None, -1), slice(1, None), slice(None)
# Senders and receivers. Messages k and k ^ 1 cross the same edges, in opposite directions.
_WAYS = [
    ((..., _ALL, _FIRST), (..., _ALL, _SECOND)),
    ((..., _ALL, _SECOND), (..., _ALL, _FIRST)),
    ((..., _FIRST, _ALL), (..., _SECOND, _ALL)),
    ((..., _SECOND, _ALL), (..., _FIRST, _ALL)),
]


def edge_costs(backend: Backend, image: Array) -> list[Array]:
    """Contrast-sensitive Potts costs of an (H, W, 3) image: (H, W - 1) across, and (H - 1, W) down."""
    planes = image.transpose(2, 0, 1).astype(np.float32)
    contrasts = [((planes[sender] - planes[receiver]) ** 2).sum(0) for sender, receiver in _WAYS[::2]]
    return [_WEIGHT * backend.xp.exp(-contrast / (2 * contrast.mean() + 1)) for contrast in contrasts]


def max_product(backend: Backend, scores: Array, costs: list[Array], iterations: int = 6) -> Array:
    """Max-marginals of (K, H, W) log scores. With Potts costs, a message is max(h - max h, -cost)."""
    xp = backend.xp
    messages = xp.zeros((4, *scores.shape), np.float32)
    beliefs = scores.copy()
    for _ in range(iterations):
        for way, (sender, receiver) in enumerate(_WAYS):
            held = beliefs[sender] - messages[way ^ 1][sender]
            message = xp.maximum(held - held.max(0), -costs[way // 2])
            beliefs[receiver] += message - messages[way][receiver]
            messages[way][receiver] = message
    return beliefs


def grid_crf(backend: Backend, image: Array, unary: Array) -> Array:
    """Refine (K - 1, H, W) log-odds against label 0."""
    xp = backend.xp
    beliefs = max_product(backend, xp.concatenate([xp.zeros_like(unary[:1]), unary]), edge_costs(backend, image))
    return beliefs[1:] - beliefs[0]
