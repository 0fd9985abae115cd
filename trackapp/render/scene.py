"""What there is to draw in one frame."""

from dataclasses import dataclass

import numpy as np

from trackapp.choices import Effect
from trackapp.project.document import Document, Style, Target
from trackapp.project.draft import Draft
from trackapp.project.results import HAS_BOX, INTERPOLATED, Results, placed
from trackapp.values import Box, Doubt, Estimate, Patch, Point, State

from .pin_pose import PinPose, pin_pose
from .steadying import steady_view
from .view import Framing

_TRAIL_FRAMES = 40
_SMOOTHING = 0.4  # seconds; higher moves the follow crop more calmly, and lets the target stray further from its centre


@dataclass(frozen=True)
class Figure:
    target: Target
    estimate: Estimate | None  # None where it is untracked or stale
    trail: np.ndarray  # (N, 2) recent centres, the newest last
    is_placed: bool  # False where it could be anywhere in the frame
    between: Box | None = None  # for an interpolated box: the bounds of the boxes on both sides of its run
    name: str = ""  # as it is shown
    pin_pose: PinPose | None = None  # None where it has no pin, or that has faded out
    adjacent_masks: tuple[Patch, ...] = ()  # for a cut-out: in the frames just before and after, within the shot

    @property
    def state(self) -> State | None:
        """As it is drawn. A frame that a live tracker passed over, which has a score, looks like its neighbours."""
        if (estimate := self.estimate) and estimate.state is State.INTERPOLATED and estimate.score > 0:
            return State.TRACKED if estimate.doubt is Doubt.NONE else State.UNCERTAIN
        return estimate.state if estimate else None


@dataclass(frozen=True)
class Scene:
    figures: dict[int, Figure]
    style: Style
    focus: Point | None = None  # where the follow crop looks
    steady_view: Framing | None = None  # what stabilising keeps

    def effect_of(self, figure: Figure) -> Effect:
        return figure.target.style.effect or self.style.effect

    @property
    def is_hidden_whole(self) -> bool:
        """Also with no target yet, so that a recording does not show a face in the time that it takes to mark it."""
        if not self.figures:
            return self.style.effect.hides
        return any(self.effect_of(figure).hides and not figure.is_placed for figure in self.figures.values())

    @property
    def seen(self) -> list[Estimate]:
        """Of the targets that are shown, and have a box."""
        estimates = (figure.estimate for figure in self.figures.values() if not figure.target.hidden)
        return [estimate for estimate in estimates if estimate and estimate.state.has_box]


def _trail(rows: np.ndarray) -> np.ndarray:
    boxes = rows["box"][np.flatnonzero(~HAS_BOX[rows["state"]]).max(initial=-1) + 1 :]
    return boxes[:, :2] + boxes[:, 2:] / 2


def _run_with_ends(results: Results, index: int) -> range:
    """That frame or, if it is interpolated, all of its run and a frame on each side."""
    first = last = index
    while results[first]["state"] == INTERPOLATED:
        first -= 1
    while results[last]["state"] == INTERPOLATED:
        last += 1
    return range(first, last + 1)


def _adjacent_masks(draft: Draft, results: Results, index: int, shot: range) -> tuple[Patch, ...]:
    rows = (results[at] for at in (index - 1, index + 1) if at in shot)
    return tuple(mask for row in rows if HAS_BOX[row["state"]] and (mask := draft.mask(int(row["mask"]))))


def _figure(draft: Draft, document: Document, id: int, index: int, style: Style, look_ahead: bool) -> Figure:
    target, times = document.targets[id], draft.times[: None if look_ahead else index + 1]
    pin = pin_pose(document, id, times, index, look_ahead) if target.style.pin and not target.hidden else None
    shot = (
        document.shot(index, document.span(len(times))) if style.masks and style.effect is Effect.CUTOUT else range(0)
    )
    recent, run = target.results.rows(index - _TRAIL_FRAMES, index + 1), _run_with_ends(target.results, index)
    rows = target.results.rows(run.start, run.stop) if len(run) > 1 else recent[-1:]
    is_placed = bool(placed(rows["state"], rows["doubt"])[index - run.start])
    between = Box(*rows["box"][0].tolist()).joined(Box(*rows["box"][-1].tolist())) if len(run) > 1 else None
    estimate, adjacent = draft.estimate(recent[-1], style.masks), _adjacent_masks(draft, target.results, index, shot)
    return Figure(target, estimate, _trail(recent), is_placed, between, document.names[id], pin, adjacent)


def _focus(document: Document, times: np.ndarray, index: int) -> Point | None:
    """The shown targets' centres, averaged over the moments before and after. Gaps are crossed in a straight line."""
    first, stop = np.searchsorted(times, times[index] + np.array([-3, 3]) * _SMOOTHING)
    weights = np.exp(-0.5 * ((times[first:stop] - times[index]) / _SMOOTHING) ** 2)
    places, presence = [], []
    for frames, centres in (target.results.path for target in document.targets.values() if not target.hidden):
        if known := int(np.searchsorted(frames, len(times))):
            start, end = np.searchsorted(frames, [first, stop])
            near = slice(max(start - 1, 0), min(end + 1, known))
            places.append([np.interp(np.arange(first, stop), frames[near], axis[near]) @ weights for axis in centres])
            presence.append(weights[frames[start:end] - first].sum() + 1e-6)
    if not places:
        return None
    x, y = np.average(places, 0, presence) / weights.sum()
    return float(x), float(y)


def scene_at(draft: Draft, index: int, style: Style | None = None, look_ahead: bool = True) -> Scene:
    """In the document's style, or in another. Without `look_ahead`, later frames never change the picture."""
    document = draft.document
    style, times = style or document.style, draft.times[: None if look_ahead else index + 1]
    figures = {id: _figure(draft, document, id, index, style, look_ahead) for id in document.targets}
    focus = _focus(document, times, index) if style.effect is Effect.FOLLOW else None
    return Scene(figures, style, focus, steady_view(draft, index, style) if style.effect is Effect.STABILISE else None)
