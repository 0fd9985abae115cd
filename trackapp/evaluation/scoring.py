"""Runs the tracker once through a sequence, from the first frame's label, and measures it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from trackapp.engine.multi_tracker import MultiTracker
from trackapp.errors import InputError
from trackapp.project.best_path import overlaps
from trackapp.values import Estimates, Frame, Patch
from trackapp.video.opening import open_clip

from . import metrics
from .datasets import BoxSequence, MaskSequence, Sequence
from .masks import MaskReader

MakeTracker = Callable[[bool], MultiTracker]  # given whether masks are wanted


@dataclass(frozen=True)
class Score:
    name: str
    figures: dict[str, float]
    success: np.ndarray
    precision: np.ndarray | None = None


def _timed(tracker: MultiTracker, frame: Frame, times: list[float]) -> Estimates:
    began = time.perf_counter()
    estimates = tracker.update(frame.canvas)
    times.append(1000 * (time.perf_counter() - began))
    return estimates


def _check_lengths(name: str, frames: int, labels: int) -> None:
    if frames != labels:
        raise InputError(f"{name} has {frames} frames, but labels for {labels}")


def _score_boxes(sequence: BoxSequence, tracker: MultiTracker) -> Score:
    """While the target is lost, its last box stands. Frames in which it is absent are not scored."""
    present = ~np.isnan(sequence.boxes).any(1)
    if present.sum() < 2:
        raise InputError(f"{sequence.name} has a box in fewer than two frames")
    start, times = int(present.argmax()), list[float]()
    boxes, lost = sequence.boxes.copy(), np.zeros(len(present), bool)
    with open_clip(sequence.video) as clip:
        _check_lengths(sequence.name, len(present) if sequence.partial else len(clip), len(present))
        frames = clip.frames(sequence.first + start, sequence.first + len(present))
        id = tracker.add(next(frames).canvas, sequence.boxes[start])
        for frame in frames:
            estimate, at = _timed(tracker, frame, times)[id], frame.index - sequence.first
            boxes[at], lost[at] = estimate.box, not estimate.state.has_box
        present[[index - sequence.first for index in clip.unreadable]] = False
    boxes, truth, lost = boxes[present], sequence.boxes[present], lost[present]
    overlap = overlaps(boxes, truth)
    success, precision = metrics.success_curve(overlap), metrics.precision_curve(boxes, truth)
    drift = ~lost & (overlap < 0.1)
    figures = {
        "auc": success.mean(),
        "precision": precision[20],
        "false_loss": lost.mean(),
        "silent_drift": drift.mean(),
    }
    return Score(
        sequence.name,
        {name: float(value) for name, value in figures.items()} | {"ms": float(np.mean(times))},
        success,
        precision,
    )


def _score_masks(sequence: MaskSequence, tracker: MultiTracker) -> Score:
    """Each object starts from its box. As in DAVIS, the first and last frames are not scored."""
    times, scores = list[float](), []
    with open_clip(sequence.video) as clip:
        _check_lengths(sequence.name, len(clip), len(sequence.masks))
        frames, masks = clip.frames(0, len(clip) - 1), MaskReader(clip.size)
        owners = masks.read(sequence.masks[0])
        if len(clip) < 3 or not owners.any():
            raise InputError(f"{sequence.name} needs three frames or more, with an object in the first")
        first = next(frames).canvas
        for id in masks.ids:
            tracker.add(first, Patch.of(owners == id).box, id=id)
        for frame in frames:
            owners = masks.read(sequence.masks[frame.index])
            for id, estimate in _timed(tracker, frame, times).items():
                pair = (estimate.mask or Patch.empty()).full(*clip.size), owners == id
                scores.append((metrics.region_similarity(*pair), metrics.boundary_accuracy(*pair)))
    j, f = np.transpose(scores)
    return Score(sequence.name, {"j": j.mean(), "f": f.mean(), "ms": float(np.mean(times))}, metrics.success_curve(j))


def score(sequence: Sequence, make_tracker: MakeTracker) -> Score:
    if isinstance(sequence, BoxSequence):
        return _score_boxes(sequence, make_tracker(False))
    return _score_masks(sequence, make_tracker(True))


def mean_figures(scores: list[Score]) -> dict[str, float]:
    return {name: float(np.mean([score.figures[name] for score in scores])) for name in scores[0].figures}
