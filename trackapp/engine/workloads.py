"""A frame of each kind of work, on a made-up picture, to time a back end by."""

import time
from collections.abc import Callable
from enum import StrEnum

import cv2
import numpy as np

from trackapp.compute.backend import Backend
from trackapp.masks.crf import CrfSettings, mean_field, potts
from trackapp.masks.outliner import Outliner
from trackapp.masks.settings import MaskSettings
from trackapp.tracking.localiser import Look, TrainingSample, crop_aspect
from trackapp.tracking.networks import Networks
from trackapp.tracking.settings import Settings
from trackapp.values import Box, Estimate, State

from .parity import BOX, picture

_ZOOM = 4
_BOX = Box(*(_ZOOM * value for value in BOX))
_WARMING, _TIMED = 2, 7  # frames
Step = Callable[[np.ndarray], object]


class Work(StrEnum):
    BOXES = "boxes"
    MASKS = "masks"  # and clicks
    CRF = "dense_crf"

    @classmethod
    def of_tracker(cls, masks: bool) -> "Work":
        return cls.MASKS if masks else cls.BOXES


def _boxes(backend: Backend, first: np.ndarray) -> Step:
    """One target, where a GPU gains least."""
    networks = Networks(backend, Settings())
    networks.initialise(first, 0, _BOX)

    def step(frame: np.ndarray) -> None:
        networks.follow(frame, [Look(0, _BOX, crop_aspect(_BOX), 0.3)])
        networks.learn({0: TrainingSample(_BOX, 1)})

    return step


def _masks(backend: Backend, first: np.ndarray) -> Step:
    boxes, outliner = _boxes(backend, first), Outliner(backend, MaskSettings())
    outliner.start(0, first, _BOX, None)
    return lambda frame: (boxes(frame), outliner.update(frame, {0: Estimate(_BOX, 1, State.TRACKED)}, {0: 0.5}, {}))


def _crf(backend: Backend, first: np.ndarray) -> Step:
    unary = np.random.default_rng(0).normal(0, 1, (1, *first.shape[:2])).astype(np.float32)
    return lambda frame: backend.download(
        mean_field(backend, backend.upload(frame), backend.upload(unary), potts(2), CrfSettings())
    )


def seconds_a_frame(backend: Backend, work: Work) -> float:
    """The median, with its uploads and downloads, and after its kernels have compiled."""
    first, *frames = (cv2.resize(picture(at % 3), None, fx=_ZOOM, fy=_ZOOM) for at in range(1 + _WARMING + _TIMED))
    with backend.working():
        step, ends = {Work.BOXES: _boxes, Work.MASKS: _masks, Work.CRF: _crf}[work](backend, first), []
        for frame in frames:
            step(frame)
            ends.append(time.perf_counter())
    return float(np.median(np.diff(ends)[-_TIMED:]))
