"""Looks for targets in regions of a frame, a batch at a time, and learns from what it saw."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box

from .crop import Cropper
from .filter import SAMPLE_COLUMNS, FilterStep
from .layout import (
    CORRECTION_RIDGE,
    CROP_SIZE,
    FEATURE_CHANNELS,
    FILTER_CHANNELS,
    PIXEL_CHANNELS,
    STRIDE,
    TARGET_SIDE,
    TEMPLATE_CELLS,
    THINNEST,
)
from .peak import PEAK_COLUMNS, PEAKS, find_peaks, weigh
from .sampling import pack
from .settings import Settings
from .template import recall, remember

_FIRST_CORRECTIONS, _FIRST_STEP = 3, 0.6


class Look(NamedTuple):
    slot: int  # whose appearance to look for
    expected: Box  # the crop is centred on it, and scaled to it
    aspect: float  # the log aspect ratio, in its crop, of the box that the template came from
    nearness: float


class Sighting(NamedTuple):
    box: Box
    filter_peak: float
    centre_score: float
    merit: float  # its strength, less for being far from what was expected

    @property
    def score(self) -> float:
        """From 0 to 1. The filter and the head must both agree, since each is fooled by different things."""
        return min(math.sqrt(self.filter_peak * self.centre_score), 1.0)


class TrainingSample(NamedTuple):
    box: Box
    weight: float  # 0 learns nothing


def crop_scale(box: Box) -> tuple[float, float]:
    """Frame pixels for each crop pixel, across and down."""
    aspect = box.w / box.h
    stretch = math.sqrt(aspect / min(max(aspect, 1 / THINNEST), THINNEST))
    return box.side / TARGET_SIDE * stretch, box.side / TARGET_SIDE / stretch


def crop_aspect(box: Box) -> float:
    return math.log(min(max(box.w / box.h, 1 / THINNEST), THINNEST))


class Appearances:
    """What targets look like, one to a slot: their filters and templates, now and in their first frames."""

    def __init__(self, backend: Backend, slots: int, earlier: "Appearances | None" = None) -> None:
        side = CROP_SIZE // STRIDE
        filters = backend.xp.zeros((2, slots, FILTER_CHANNELS, side * (side // 2 + 1)), np.complex64)
        templates = backend.xp.zeros((2, slots, FEATURE_CHANNELS, TEMPLATE_CELLS), np.float32)
        self.slots, self._arrays = slots, (filters, templates)
        self.first_filters, self.filters = filters[0], filters[1]
        self.first_templates, self.templates = templates[0], templates[1]
        if earlier:
            for new, old in zip(self._arrays, earlier._arrays, strict=True):
                new[:, : earlier.slots] = old

    def clear(self, slot: int) -> None:
        for array in self._arrays:
            array[:, slot] = 0


class Localiser:
    """The buffers and networks for a fixed number of looks."""

    def __init__(self, backend: Backend, settings: Settings, memory: Appearances, count: int) -> None:
        self._backend, self._settings, self._memory, xp = backend, settings, memory, backend.xp
        self._cropper = Cropper(backend, count, CROP_SIZE)
        self._pixels = xp.zeros((count, CROP_SIZE, CROP_SIZE, PIXEL_CHANNELS), np.uint8)
        self._words = self._pixels.view(np.uint32)
        self._templates = xp.zeros((count, FEATURE_CHANNELS, TEMPLATE_CELLS), np.float32)
        self._aspects = xp.zeros((count, 1), np.float32)
        self._network = backend.network("tracker", self._pixels, self._templates, self._aspects)
        self._features, self._filter_features, self._answer = self._network.outputs
        self._slots = xp.zeros(count, np.int32)
        self._priors = xp.zeros((count, 3), np.float32)
        self._samples = xp.zeros((count, SAMPLE_COLUMNS), np.float32)
        self._filter = FilterStep(backend, self._filter_features, self._slots, self._samples)
        self._strength, self._merit = xp.zeros_like(self._filter.response), xp.zeros_like(self._filter.response)
        self._peaks = xp.zeros((count, PEAKS, PEAK_COLUMNS), np.float32)
        self.locate, self.update = backend.repeatable(self._locate), backend.repeatable(self._update)

    def look(self, image: Image, looks: Sequence[Look]) -> list[list[Sighting]]:
        """The best few sightings of each look, best first."""
        self._extract(image, looks)
        return self.sightings()

    def sightings(self) -> list[list[Sighting]]:
        """In what the networks last gave. This is the one place where a frame waits for the device."""
        self.locate()
        return [
            [
                Sighting(Box.around(region.x + x * across, region.y + y * down, w * across, h * down), *evidence)
                for x, y, w, h, *evidence in peaks
            ]
            for peaks, region, (across, down) in zip(
                self._backend.download(self._peaks).tolist(), self._regions, self._scales, strict=True
            )
        ]

    def learn(self, samples: Sequence[TrainingSample]) -> None:
        """Learn from the last looks, one sample for each."""
        if any(sample.weight for sample in samples):
            s = self._settings
            self._set_samples(samples, s.filter_step, CORRECTION_RIDGE, s.forgetting, s.template_rate)
            self.update()

    def initialise(self, image: Image, slot: int, box: Box) -> None:
        """Learn a new target. The classic filter sees it through a window; corrections then teach the background."""
        memory, learned, samples = self._memory, self._network.learned, [TrainingSample(box, 1)]
        memory.clear(slot)
        self._extract(image, [Look(slot, box, 0, 0)])
        whole = self._filter_features.copy()
        side = whole.shape[-1]
        spread = learned["window"] * TARGET_SIDE * np.exp(np.array([[0.25], [-0.25]]) * crop_aspect(box))
        across, down = np.exp(-0.5 * np.minimum(((np.arange(side) - side // 2) * STRIDE / spread) ** 2, 30))
        self._filter_features *= self._backend.upload(np.outer(down, across).astype(np.float32))
        self._set_samples(samples, 1, learned["ridge"], 0, 1)
        self._filter.respond(memory.filters)
        self.update()
        memory.first_filters[slot], memory.first_templates[slot] = memory.filters[slot], memory.templates[slot]

        self._filter_features[...] = whole
        self._fit_filter(box, template_rate=0)

    def revisit(self, image: Image, slot: int, box: Box) -> None:
        """Learn at once how a known target looks now."""
        self._extract(image, [Look(slot, box, 0, 0)])
        self._fit_filter(box, template_rate=0.2)

    def _fit_filter(self, box: Box, template_rate: float) -> None:
        self._set_samples([TrainingSample(box, 1)], _FIRST_STEP, CORRECTION_RIDGE, 0, template_rate)
        for _ in range(_FIRST_CORRECTIONS):
            self._filter.respond(self._memory.filters)
            self.update()

    def _extract(self, image: Image, looks: Sequence[Look]) -> None:
        backend, memory, size = self._backend, self._memory, CROP_SIZE
        self._scales = [crop_scale(look.expected) for look in looks]
        self._regions = [
            Box.around(*look.expected.centre, size * across, size * down)
            for look, (across, down) in zip(looks, self._scales, strict=True)
        ]
        priors = [(crop_aspect(look.expected) / 2, -crop_aspect(look.expected) / 2, look.nearness) for look in looks]
        backend.write(self._slots, np.array([look.slot for look in looks], np.int32))
        backend.write(self._aspects, np.array([[look.aspect] for look in looks], np.float32))
        backend.write(self._priors, np.array(priors, np.float32))
        self._cropper.cut(image, self._regions)
        backend.launch(pack, len(looks) * size, self._cropper.crops, self._words)
        rows, loyalty = len(looks) * FEATURE_CHANNELS, np.float32(self._settings.loyalty)
        backend.launch(recall, rows, self._slots, memory.first_templates, memory.templates, loyalty, self._templates)
        self._network()

    def _set_samples(
        self, samples: Sequence[TrainingSample], step: float, ridge: float, forgetting: float, rate: float
    ) -> None:
        rows = []
        for (box, weight), region, (across, down) in zip(samples, self._regions, self._scales, strict=True):
            x, y = box.centre
            place = (x - region.x) / across, (y - region.y) / down, box.w / across, box.h / down
            rows.append((*place, weight * step, ridge, weight * forgetting, weight * rate))
        self._backend.write(self._samples, np.array(rows, np.float32))

    def _locate(self) -> None:
        backend, response, answer = self._backend, self._filter.response, self._answer
        weights = np.float32(self._settings.filter_share), np.float32(self._settings.shape_penalty)
        self._filter.respond(self._memory.filters)
        backend.launch(weigh, response.size, response, answer, self._priors, *weights, self._strength, self._merit)
        backend.launch(find_peaks, len(response), response, answer, self._strength, self._merit, self._peaks)

    def _update(self) -> None:
        memory, cells = self._memory, len(self._slots) * TEMPLATE_CELLS
        self._filter.learn(memory.first_filters, memory.filters)
        self._backend.launch(remember, cells, self._samples, self._slots, self._features, memory.templates)
