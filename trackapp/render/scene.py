"""What there is to draw in one frame: from a project, or from a stream of estimates."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from trackapp.choices import Effect
from trackapp.project.document import Document, Target, new_target
from trackapp.project.project import Project
from trackapp.project.results import HAS_BOX
from trackapp.values import Estimate, Estimates, Point

_TRAIL_FRAMES = 40
_SMOOTHING = 0.4  # seconds; higher moves the follow crop more calmly, and lets the target stray further from its centre


@dataclass(frozen=True)
class Figure:
    target: Target
    estimate: Estimate | None  # None where it was never tracked
    trail: np.ndarray  # (N, 2) recent centres, the newest last


@dataclass(frozen=True)
class Scene:
    figures: dict[int, Figure]
    focus: Point | None = None  # where the follow crop looks


def _trail(rows: np.ndarray) -> np.ndarray:
    boxes = rows["box"][np.flatnonzero(~HAS_BOX[rows["state"]]).max(initial=-1) + 1 :]
    return boxes[:, :2] + boxes[:, 2:] / 2


def _focus(document: Document, times: np.ndarray, index: int) -> Point | None:
    """The shown targets' centres, averaged over the moments before and after. Gaps are crossed in a straight line."""
    first, stop = np.searchsorted(times, times[index] + np.array([-3, 3]) * _SMOOTHING)
    weights = np.exp(-0.5 * ((times[first:stop] - times[index]) / _SMOOTHING) ** 2)
    places, presence = [], []
    for frames, centres in (target.results.path for target in document.targets.values() if not target.hidden):
        if len(frames):
            start, end = np.searchsorted(frames, [first, stop])
            near = slice(max(start - 1, 0), end + 1)
            places.append([np.interp(np.arange(first, stop), frames[near], axis[near]) @ weights for axis in centres])
            presence.append(weights[frames[start:end] - first].sum() + 1e-6)
    if not places:
        return None
    x, y = np.average(places, 0, presence) / weights.sum()
    return float(x), float(y)


def scene_at(project: Project, document: Document, index: int) -> Scene:
    figures = {}
    for id, target in document.targets.items():
        rows = target.results.rows(index - _TRAIL_FRAMES, index + 1)
        figures[id] = Figure(target, project.estimate(rows[-1], document.style.masks), _trail(rows))
    following = document.style.effect is Effect.FOLLOW
    return Scene(figures, _focus(document, project.times, index) if following else None)


class SceneStream:
    """Makes scenes as estimates come, when the frames ahead are not known."""

    def __init__(self) -> None:
        self._trails: dict[int, deque[Point]] = defaultdict(lambda: deque(maxlen=_TRAIL_FRAMES + 1))
        self._focus: Point | None = None
        self._time = 0.0

    def next(self, document: Document, seconds: float, estimates: Estimates) -> Scene:
        figures = {id: Figure(target, None, np.zeros((0, 2))) for id, target in document.targets.items()}
        for id in self._trails.keys() - {id for id, estimate in estimates.items() if estimate.state.has_box}:
            del self._trails[id]
        for id, estimate in estimates.items():
            if estimate.state.has_box:
                self._trails[id].append(estimate.box.centre)
            trail = np.reshape(self._trails.get(id, ()), (-1, 2))
            figures[id] = Figure(document.targets.get(id) or new_target(id), estimate, trail)
        if centres := [f.trail[-1] for f in figures.values() if len(f.trail) and not f.target.hidden]:
            now, kept = np.mean(centres, 0), math.exp((self._time - seconds) / _SMOOTHING)
            x, y = now + kept * (self._focus - now) if self._focus else now
            self._focus = float(x), float(y)
        self._time = seconds
        return Scene(figures, self._focus)
