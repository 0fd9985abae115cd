"""From the decoder's soft masks to pixels of the frame. Masks that touch compete in one CRF."""

from collections.abc import Sequence
from dataclasses import fields
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.canvas import Image
from trackapp.choices import Crf
from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array
from trackapp.tracking.crop import Cropper
from trackapp.values import Box, Patch

from .crf import CrfSettings, mean_field, potts
from .grid_crf import grid_crf
from .higher_order import detection_term, superpixel_term, superpixels
from .hints import CROP_SIZE
from .networks import Logits
from .settings import CRF_ITERATIONS, MaskSettings

_REACH = 0.04  # how far, in sides of its region, the CRF may grow a mask's bounds


class Claim(NamedTuple):
    """One target's claim to pixels, and the detection that backs it."""

    mask: Logits
    box: Box
    score: float


def _reach(mask: Logits) -> Box | None:
    if (bounds := mask.bounds()) is None:
        return None
    return Box.around(*bounds.centre, bounds.w + 2 * _REACH * mask.region.w, bounds.h + 2 * _REACH * mask.region.h)


def _touching(boxes: dict[int, Box]) -> list[list[int]]:
    groups: list[list[int]] = []
    for key, box in boxes.items():
        wider = Box(box.x - 2, box.y - 2, box.w + 4, box.h + 4)  # boxes are rounded outwards to pixels
        met = [group for group in groups if any(wider.overlap(boxes[other]) for other in group)]
        groups = [group for group in groups if group not in met] + [[*(k for group in met for k in group), key]]
    return groups


def _cells(box: Box, region: Box, size: int) -> tuple[slice, slice]:
    """The rows and columns that a box covers, in a square map of the region."""
    return Box(*(size / np.tile(region[2:], 2) * box.shifted(-region.x, -region.y))).pixels(size, size)


def _to_pixels(mask: Logits, within: Box, frame_size: tuple[int, int]) -> Patch:
    """The log-odds are interpolated before the threshold, which makes the outline smooth at any size."""
    x, y, w, h = (int(value) for value in mask.region)
    rows, columns = within.shifted(-x, -y).clipped(w, h).shifted(x, y).pixels(*frame_size)
    levels = np.clip(mask.values * 16 + 128, 0, 255).astype(np.uint8)
    enlarged = cv2.resize(levels, (w, h))[rows.start - y : rows.stop - y, columns.start - x : columns.stop - x]
    return Patch.of(enlarged >= 128, columns.start, rows.start)


class Refiner:
    def __init__(self, backend: Backend, settings: MaskSettings, learned: dict[str, float]) -> None:
        self._backend, self._settings = backend, settings
        self._croppers = [Cropper(backend, 1, size) for size in (settings.crop_size, 2 * CROP_SIZE)]
        self._crf, self._costs = CrfSettings(CRF_ITERATIONS), (1.0, 1.0)
        if settings.trained_crf:
            self._crf = CrfSettings(CRF_ITERATIONS, *(learned[field.name] for field in fields(CrfSettings)[1:]))
            self._costs = learned["background_cost"], learned["object_cost"]

    def __call__(self, image: Image, claims: Sequence[Claim]) -> list[Patch]:
        """A patch for each claim. No pixel is in two."""
        patches = [Patch.empty()] * len(claims)
        reaches = {index: box for index, claim in enumerate(claims) if (box := _reach(claim.mask))}
        for group in _touching(reaches):
            region = reduce(Box.joined, (claims[index].mask.region for index in group))
            reach = reduce(Box.joined, (reaches[index] for index in group))
            log_odds = self._solve(image, region, reach, [claims[index] for index in group])
            for place, index in enumerate(group):
                rivals = np.delete(log_odds, place, 0).max(0, initial=0)
                lead = Logits(region, log_odds[place] - rivals)
                patches[index] = _to_pixels(lead, reaches[index], (image.shape[1], image.shape[0]))
                for earlier in group[:place]:  # exact ties
                    patches[index] = patches[index].without(patches[earlier])
        return patches

    def _solve(self, image: Image, region: Box, reach: Box, claims: list[Claim]) -> np.ndarray:
        """Log-odds over the region. Only those within `reach` can end in a mask, so the rest are left as they were."""
        cropper = self._croppers[len(claims) > 1]
        size = cropper.crops.shape[-1]
        log_odds = np.stack([claim.mask.over(region, size) for claim in claims])
        if self._settings.crf is not Crf.NONE:
            cropper.cut(image, [region])
            rows, columns = _cells(reach, region, size)
            boxed = np.zeros(log_odds.shape, bool)
            for plane, claim in zip(boxed, claims, strict=True):
                plane[_cells(claim.box.grown(1.15), region, size)] = True
            crop, unary = cropper.crops[0, :, rows, columns].transpose(1, 2, 0), log_odds[:, rows, columns]
            unary[:] = self._inferred(crop, unary, boxed[:, rows, columns], [claim.score for claim in claims])
        return log_odds

    def _inferred(self, crop: Array, unary: np.ndarray, boxed: np.ndarray, scores: list[float]) -> np.ndarray:
        backend, method, terms = self._backend, self._settings.crf, []
        given = backend.upload(np.ascontiguousarray(unary))
        if method is Crf.GRID:
            return backend.download(grid_crf(backend, crop, given))
        if method in (Crf.SUPERPIXELS, Crf.HIGHER_ORDER):
            terms.append(superpixel_term(backend, superpixels(backend.download(crop).astype(np.uint8, order="C"))))
        if method in (Crf.DETECTION, Crf.HIGHER_ORDER):
            terms.append(detection_term(backend, boxed.astype(float), np.array(scores)))
        compatibility = potts(len(unary) + 1)
        compatibility[0] *= self._costs[0]
        compatibility[1:] *= self._costs[1]
        return backend.download(mean_field(backend, crop, given, compatibility, self._crf, terms))
