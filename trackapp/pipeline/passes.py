"""Tracks within a project: on from what is known, and again between keyframes."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import pairwise

import numpy as np

from trackapp.engine.multi_tracker import MultiTracker
from trackapp.project.best_path import reconciled
from trackapp.project.edits import neighbours
from trackapp.project.project import Project
from trackapp.project.results import ABSENT, HAS_BOX, LOST, ROW, UNTRACKED, Results
from trackapp.values import Estimates, Frame
from trackapp.video.source import Clip

from .reading import frames_of


class Filler:
    """Finds the boxes and masks that a project lacks, for frames that come in order, forwards or backwards."""

    def __init__(self, project: Project, clip: Clip, device: str) -> None:
        self._project, self._clip, self._tracker = project, clip, MultiTracker(device=device)
        self._last: Frame | None = None
        self._running: dict[int, bool] = {}  # the targets served in the last frame, and whether only with a mask

    def missing(self, frame: Frame, masks: bool, boxes: bool = True) -> Estimates:
        """A target is tracked only on from a result in the last frame. Record the answer before the next call."""
        running, known, last = {}, {}, self._last
        self._tracker.mask = masks
        for id, target in self._project.document.targets.items():
            row = target.results[frame.index]
            if masks and HAS_BOX[row["state"]] and not row["mask"] and (estimate := self._project.estimate(row)):
                known[id] = estimate
            elif (
                row["state"] or not boxes or last is None or target.results[last.index]["state"] in (UNTRACKED, ABSENT)
            ):
                continue
            if self._running.get(id) == (id in known) or self._start(id, target.results, frame):
                running[id] = id in known
        self._last, self._running = frame, running
        return self._tracker.update(frame.canvas, running, known) if running else {}

    def _start(self, id: int, results: Results, frame: Frame) -> bool:
        """Learn the target from its nearest keyframe, then take it up where it was in the last frame."""
        project, last, keys = self._project, self._last, results.keyframes
        near = last if last and results[last.index]["state"] not in (UNTRACKED, ABSENT) else frame
        seeds = keys if len(keys) else results.path[0]
        if not len(seeds):
            return False
        index = int(seeds[np.abs(seeds - near.index).argmin()])
        if index == near.index:
            seed = near
        else:
            with self._clip.reopened() as other:  # this one is busy reading ahead
                seed = other.frame(index)
        marked, latest = project.estimate(results[index]), project.estimate(results[near.index])
        assert marked and latest
        self._tracker.add(seed.canvas, marked.box, marked.mask, id)
        if seed is not near:
            self._tracker.resume(id, near.canvas, latest)
        return True


def _from_keyframe(
    project: Project, clip: Clip, id: int, frames: range, device: str
) -> Iterator[tuple[int, np.ndarray]]:
    """Each readable frame's index and row, by tracking from the keyframe that the range starts with."""
    if id not in (document := project.document).targets:
        return
    tracker = MultiTracker(document.style.masks, device)
    key = document.targets[id].results.rows(frames[0], frames[0] + 1)
    with closing(frames_of(clip, frames)) as pictures:
        for frame in pictures:
            if tracker.estimates:
                yield frame.index, project.stored(tracker.update(frame.canvas)[id])
            elif (marked := project.estimate(key[0])) and marked.state.has_box:
                tracker.add(frame.canvas, marked.box, marked.mask, id)
                yield frame.index, key


def _track_between(project: Project, clip: Clip, id: int, first: int, last: int, device: str) -> Iterator[int]:
    candidates = np.zeros((2, last + 1 - first), ROW)
    candidates["state"] = LOST  # where a frame is damaged
    for rows, frames in zip(candidates, (range(first, last + 1), range(last, first - 1, -1)), strict=True):
        for index, row in _from_keyframe(project, clip, id, frames, device):
            rows[index - first] = row[0]
            yield 1
    project.record_rows(first, {id: reconciled(candidates[0], candidates[1], project.times[first : last + 1])})


def _track_away(project: Project, clip: Clip, id: int, frames: range, device: str) -> Iterator[int]:
    for index, row in _from_keyframe(project, clip, id, frames, device):
        project.record_rows(index, {id: row})
        yield 1


def retracking(
    project: Project, clip: Clip, id: int, index: int, device: str
) -> tuple[int, Generator[int, None, None]]:
    """The work that a keyframe made or removed at `index` calls for: its size in frames, and its steps.

    Spans between two keyframes are tracked from both ends, and open ones from their only keyframe.
    """
    target = project.document.targets.get(id)
    results = target.results if target else Results()
    span = neighbours(results, index, min(len(clip), len(project.times)))
    keys = [int(key) for key in results.keyframes if key in span]
    pairs = [(first, last) for first, last in pairwise(keys) if last - first > 1]
    ends = [range(keys[0], span.start - 1, -1), range(keys[-1], span.stop)] if keys else []
    ends = [frames for frames in ends if len(frames) > 1]

    def steps() -> Generator[int, None, None]:
        for first, last in pairs:
            yield from _track_between(project, clip, id, first, last, device)
        for frames in ends:
            yield from _track_away(project, clip, id, frames, device)

    return sum(2 * (last + 1 - first) for first, last in pairs) + sum(map(len, ends)), steps()


def outlining(project: Project, clip: Clip, frames: range, device: str) -> Iterator[int]:
    """Give every box in those frames its mask."""
    filler = Filler(project, clip, device)
    with closing(frames_of(clip, frames)) as pictures:
        for frame in pictures:
            project.record(frame.index, filler.missing(frame, masks=True, boxes=False))
            yield 1
