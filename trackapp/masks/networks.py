"""Runs the mask networks on one region of a frame, and maps their answers between regions."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.tracking.crop import Cropper
from trackapp.values import Box, Patch

from .hints import CROP_MARGIN, HINT_CHANNELS, HINT_STRIDE, TRAIT_CHANNELS, Points, draw_hints
from .memory import Impression, Recall

BACKGROUND = -12.0  # the logit of whatever lies outside a region
_THINNEST = 2.5  # a region is stretched to a square, but by no more than this


def region_around(box: Box, margin: float = CROP_MARGIN) -> Box:
    """In whole pixels, so that a plain resize maps it onto the frame."""
    shortest = max(box.w / _THINNEST, box.h / _THINNEST, 6)
    x, y, w, h = Box.around(*box.centre, margin * max(box.w, shortest), margin * max(box.h, shortest))
    return Box(round(x), round(y), round(w), round(h))


class Logits(NamedTuple):
    """A soft mask: a square map of log-odds, stretched over a region of the frame."""

    region: Box
    values: np.ndarray

    @classmethod
    def of(cls, patch: Patch, size: int) -> "Logits":
        region = region_around(patch.box)
        x, y, w, h = (int(value) for value in region)
        canvas = patch.seen_in(slice(y, y + h), slice(x, x + w)) * np.uint8(255)
        share = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        return cls(region, BACKGROUND * (1 - 2 * share))

    def over(self, region: Box, size: int) -> np.ndarray:
        """The same mask, resampled for another region."""
        own, steps = self.region, len(self.values) / np.array(self.region[2:])
        across, down = steps * region[2:] / size
        x, y = steps * (region.x - own.x, region.y - own.y) + (across / 2 - 0.5, down / 2 - 0.5)
        matrix, flags = np.array([[across, 0, x], [0, down, y]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.values, matrix, (size, size), flags=flags, borderValue=BACKGROUND)

    def raised(self, log_odds: float | np.ndarray) -> "Logits":
        return Logits(self.region, self.values + log_odds)

    def bounds(self) -> Box | None:
        x, y, w, h = cv2.boundingRect((self.values > 0).view(np.uint8))
        across, down = self.region.w / len(self.values), self.region.h / len(self.values)
        return Box(self.region.x + x * across, self.region.y + y * down, w * across, h * down) if w else None


class Answer(NamedTuple):
    mask: Logits
    quality: float  # the decoder's guess at the mask's IoU with the object


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


class MaskNetworks:
    def __init__(self, backend: Backend, size: int) -> None:
        self._backend, self.size, xp = backend, size, backend.xp
        self._cropper = Cropper(backend, 1, size)
        self._encoder = backend.network("mask_encoder", self._cropper.crops)
        features, side = self._encoder.outputs, size // HINT_STRIDE
        self._mask, self._hints = (xp.zeros((1, planes, side, side), np.float32) for planes in (1, HINT_CHANNELS))
        self._memoriser = backend.network("mask_memory", *features[-2:], self._mask)
        _, cells, channels = self._memoriser.outputs[0].shape
        self._nothing = Recall(np.zeros((2 * cells, channels), np.float32), np.zeros(TRAIT_CHANNELS, np.float32))
        self._recall = [xp.zeros((1, *part.shape), np.float32) for part in self._nothing]
        self._decoder = backend.network("mask_decoder", *features, self._hints, *self._recall)
        self.ridge = self._memoriser.learned["ridge"]
        self.learned = self._decoder.learned

    def see(self, image: Image, region: Box) -> None:
        self._region = region
        self._cropper.cut(image, [region])
        self._encoder()

    def impression(self, mask: Logits) -> Impression:
        """Of what was last seen, in which the target is that mask."""
        backend, side = self._backend, self._mask.shape[-1]
        shares = cv2.resize(sigmoid(mask.over(self._region, 2 * side)), (side, side), interpolation=cv2.INTER_AREA)
        backend.write(self._mask, shares[None, None])
        self._memoriser()
        return Impression(*(backend.download(output)[0].copy() for output in self._memoriser.outputs))

    def _in_crop(self, points: Points) -> np.ndarray:
        return (np.array(points).reshape(-1, 2) - self._region[:2]) * self.size / self._region[2:]

    def answer(
        self,
        box: Box | None = None,
        last: Logits | None = None,
        recall: Recall | None = None,
        inside: Points = (),
        outside: Points = (),
    ) -> Answer:
        """Decode what was last seen, given any of these hints. Boxes and points are in frame pixels."""
        backend = self._backend
        corners = None if box is None else self._in_crop([box[:2], (box.x + box.w, box.y + box.h)]).ravel()
        earlier = None if last is None else sigmoid(last.over(self._region, self.size // 2))
        hints = draw_hints(self.size, corners, earlier, self._in_crop(inside), self._in_crop(outside))
        backend.write(self._hints, hints[None])
        for array, values in zip(self._recall, recall or self._nothing, strict=True):
            backend.write(array, values[None])
        self._decoder()
        logits, quality = (backend.download(output).copy() for output in self._decoder.outputs)
        return Answer(Logits(self._region, logits[0, 0]), 0.5 + 0.5 * math.tanh(0.5 * quality.item()))
