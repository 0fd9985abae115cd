"""The Siamese template: backbone features sampled on a grid over the target's box."""

import numpy as np

from trackapp.compute.kernels import Array, Scalar, kernel

from .filter import CENTRE_X, CENTRE_Y, HEIGHT, TEMPLATE_RATE, WIDTH
from .layout import STRIDE, TEMPLATE_CELLS, TEMPLATE_STEPS

_SIDE, _FIRST, _SPACING = len(TEMPLATE_STEPS), TEMPLATE_STEPS[0], TEMPLATE_STEPS[1] - TEMPLATE_STEPS[0]
_ZERO = np.float32(0)


@kernel
def _cell(centre: Scalar, size: Scalar, step: Scalar, cells: Scalar) -> Scalar:
    place = (centre + size * (_FIRST + np.float32(step) * _SPACING)) / np.float32(STRIDE)
    return min(max(place, _ZERO), np.float32(cells) - np.float32(1.0001))


@kernel
def remember(i: Scalar, samples: Array, slots: Array, features: Array, recent: Array) -> None:
    """Move the recent templates (slots, C, cells) towards what lies in each sample's box."""
    look, cell = i // TEMPLATE_CELLS, i % TEMPLATE_CELLS
    rate = samples[look, TEMPLATE_RATE]
    if rate > _ZERO:
        x = _cell(samples[look, CENTRE_X], samples[look, WIDTH], cell % _SIDE, features.shape[3])
        y = _cell(samples[look, CENTRE_Y], samples[look, HEIGHT], cell // _SIDE, features.shape[2])
        left, top = np.int32(x), np.int32(y)
        across, down = x - np.float32(left), y - np.float32(top)
        for channel in range(features.shape[1]):
            upper, lower = features[look, channel, top, left], features[look, channel, top + 1, left]
            upper += across * (features[look, channel, top, left + 1] - upper)
            lower += across * (features[look, channel, top + 1, left + 1] - lower)
            old = recent[slots[look], channel, cell]
            recent[slots[look], channel, cell] = old + rate * (upper + down * (lower - upper) - old)


@kernel
def recall(i: Scalar, slots: Array, first: Array, recent: Array, loyalty: Scalar, templates: Array) -> None:
    """Mix each look's first and recent templates, `loyalty` being the first's share."""
    look, channel = i // templates.shape[1], i % templates.shape[1]
    for cell in range(TEMPLATE_CELLS):
        latest = recent[slots[look], channel, cell]
        templates[look, channel, cell] = latest + loyalty * (first[slots[look], channel, cell] - latest)
