"""Runs SAM's graphs on one region of a frame. They run on the CPU, whatever the tracker's device."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.canvas import Image, part_of
from trackapp.compute.sessions import open_session
from trackapp.masks.networks import Logits, region_around, sigmoid
from trackapp.values import Box, Patch, Point

from .layout import CROP_SIZE, MARKED_AGE
from .weights import FILE, read_weights

_MARGIN = 1.6  # a region's side, in sides of the box that it surrounds
_SMALLEST_SIDE = 48  # of a region, in pixels, which leaves a tiny target room to move
_PADDING, _OUTSIDE, _INSIDE, _TOP_LEFT, _BOTTOM_RIGHT = range(-1, 4)  # the labels of prompt points


class Encoded(NamedTuple):
    """A region's features, at strides 4, 8 and 16."""

    region: Box
    fine: np.ndarray
    middle: np.ndarray
    coarse: np.ndarray


class Candidate(NamedTuple):
    mask: Logits
    quality: float  # the decoder's guess at the mask's IoU with the object
    pointer: np.ndarray  # (256,): a summary of the object
    presence: float  # the log-odds that the object is in view


class Memory(NamedTuple):
    """What is kept of one frame."""

    cells: np.ndarray  # (cells, 64)
    pointer: np.ndarray


def region_for(box: Box, width: int, height: int) -> Box:
    """The region in which to look for what lies in a box: in whole pixels, and moved into the frame."""
    region = region_around(box, _MARGIN)
    w, h = min(max(region.w, _SMALLEST_SIDE), width), min(max(region.h, _SMALLEST_SIDE), height)
    x, y, _, _ = Box.around(*region.centre, w, h)
    return Box(min(max(round(x), 0), width - w), min(max(round(y), 0), height - h), w, h)


def _resized(pixels: np.ndarray) -> np.ndarray:
    """One axis at a time, since a region can be shrunk along one and enlarged along the other."""
    for axis, size in ((1, (CROP_SIZE, len(pixels))), (0, (CROP_SIZE, CROP_SIZE))):
        method = cv2.INTER_AREA if pixels.shape[axis] > CROP_SIZE else cv2.INTER_LINEAR
        pixels = cv2.resize(pixels, size, interpolation=method)
    return pixels


def _slices(region: Box) -> tuple[slice, slice]:
    x, y, w, h = map(int, region)
    return slice(y, y + h), slice(x, x + w)


class SamNetworks:
    """It keeps no state, so trackers on any threads can share it."""

    def __init__(self, weights: Path, threads: int) -> None:
        external = {FILE: read_weights(weights)}
        self._encoder, self._attention, self._decoder, self._memory = (
            open_session(f"sam_{name}", threads, external=external)
            for name in ("encoder", "attention", "decoder", "memory")
        )

    def see(self, image: Image, box: Box) -> Encoded:
        """Encode the surroundings of a box."""
        region = region_for(box, image.shape[1], image.shape[0])
        crop = _resized(part_of(image, *_slices(region)))[..., ::-1].transpose(2, 0, 1)
        return Encoded(region, *self._encoder.run(None, {"crop": np.ascontiguousarray(crop[None], np.float32)}))

    def prompted(
        self, view: Encoded, box: Box | None = None, inside: Sequence[Point] = (), outside: Sequence[Point] = ()
    ) -> list[Candidate]:
        """What a box and clicks may mean."""
        corners = [((box.x, box.y), _TOP_LEFT), ((box.x + box.w, box.y + box.h), _BOTTOM_RIGHT)] if box else []
        prompts = corners + [(point, _INSIDE) for point in inside] + [(point, _OUTSIDE) for point in outside]
        points, labels = zip(*prompts, strict=True)
        in_crop = np.subtract(points, view.region[:2]) * CROP_SIZE / view.region[2:]
        return self._decode(view, in_crop, labels, lacks_memory=True)

    def recalled(
        self, view: Encoded, marked: Sequence[Memory], recent: Sequence[Memory], memories: int, elapsed: int
    ) -> Candidate:
        """The target that was `marked`, the first time `elapsed` frames ago.

        `recent` is newest first. All give their pointers, and the first `memories` give their cells.
        """
        kept = recent[:memories]
        past = {
            "memories": np.stack([memory.cells for memory in (*marked, *kept)]),
            "ages": np.array([*[MARKED_AGE] * len(marked), *range(1, len(kept) + 1)], np.int64),
            "pointers": np.stack([memory.pointer for memory in (marked[0], *recent)]),
            "pointer_ages": np.array([elapsed, *range(1, len(recent) + 1)], np.float32),
        }
        (conditioned,) = self._attention.run(None, {"coarse": view.coarse} | past)
        return _likeliest(self._decode(view._replace(coarse=conditioned)))

    def memory_of_mark(self, view: Encoded, mask: Patch) -> Memory:
        inside = (_resized(mask.seen_in(*_slices(view.region)).astype(np.float32)) >= 0.5).astype(np.float32)
        return Memory(self._cells(view, inside), _likeliest(self._decode(view, mask=inside)).pointer)

    def memory_of_answer(self, view: Encoded, answer: Candidate) -> Memory:
        return Memory(self._cells(view, sigmoid(_resized(answer.mask.values))), answer.pointer)

    def _cells(self, view: Encoded, mask: np.ndarray) -> np.ndarray:
        return self._memory.run(None, {"coarse": view.coarse, "mask": mask[None, None]})[0]  # type: ignore[no-any-return]

    def _decode(
        self,
        view: Encoded,
        points: np.ndarray | Sequence[Point] = ((0, 0),),
        labels: Sequence[int] = (_PADDING,),
        mask: np.ndarray | None = None,
        lacks_memory: bool = False,
    ) -> list[Candidate]:
        prompt = {
            "points": np.array([*points, (0, 0)], np.float32),
            "labels": np.array([*labels, _PADDING], np.int64),
            "mask": np.zeros((1, 1, CROP_SIZE, CROP_SIZE), np.float32) if mask is None else mask[None, None],
            "has_mask": np.array(mask is not None),
            "lacks_memory": np.array(lacks_memory),
        }
        features = {"fine": view.fine, "middle": view.middle, "coarse": view.coarse}
        logits, overlaps, pointers, (presence,) = self._decoder.run(None, features | prompt)
        return [
            Candidate(Logits(view.region, values), float(overlap), pointer, float(presence))
            for values, overlap, pointer in zip(logits, overlaps, pointers, strict=True)
        ]


def _likeliest(candidates: list[Candidate]) -> Candidate:
    """The first candidate is only trained for prompts of several points."""
    return max(candidates[1:], key=lambda candidate: candidate.quality)


@lru_cache(maxsize=1)
def shared_networks(weights: Path, threads: int) -> SamNetworks:
    """They take a second to load, and hundreds of megabytes."""
    return SamNetworks(weights, threads)
