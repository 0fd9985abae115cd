"""Follows targets through a source that cannot rewind, and does not wait."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from trackapp.engine.engine import Engine
from trackapp.pipeline.run import Step
from trackapp.project.draft import Draft
from trackapp.project.results import DOUBTS
from trackapp.values import Box, Doubt, Estimate, Frame, Mark, Patch, State

if TYPE_CHECKING:
    from trackapp.engine.multi_tracker import MultiTracker


def _between(before: Estimate | None, after: Estimate, share: float, size: tuple[int, int]) -> Estimate:
    """For a frame that the tracker passed over."""
    if before is None or after.after_cut or not (before.state.has_box and after.state.has_box):
        return replace(after, state=State.LOST, mask=None, doubt=Doubt.IDENTITY)
    box, near = before.box.towards(after.box, share), before if share < 0.5 and before.mask else after
    if mask := near.mask:
        dx, dy = (round(now - then) for now, then in zip(box.centre, near.box.centre, strict=True))
        mask = Patch(mask.x + dx, mask.y + dy, mask.pixels).within(Box(0, 0, *size))
    angle, doubt = before.angle + share * (after.angle - before.angle), max(before.doubt, after.doubt, key=DOUBTS.index)
    return replace(near, box=box, state=State.INTERPOLATED, mask=mask, angle=angle, doubt=doubt)


class Follow:
    """It tracks the newest frame of each batch, and gives the others boxes in between."""

    def __init__(self, draft: Draft, engine: Engine, marked: Callable[[int], None] = lambda id: None) -> None:
        """`marked` is told each target's id when its mark has taken effect."""
        self._draft, self._engine, self._marked = draft, engine, marked
        self._marks: deque[tuple[int | None, Sequence[Frame], Mark]] = deque()
        self.last_marks: dict[int, tuple[Frame, Mark]] = {}

    def mark(self, id: int | None, frames: Sequence[Frame], mark: Mark) -> None:
        """From any thread. The mark is in the first of those frames, and the tracker catches up through the rest."""
        self._marks.append((id, frames, mark))

    @cached_property
    def _tracker(self) -> "MultiTracker":
        """Made on the run's thread."""
        style = self._draft.document.style
        return self._engine.tracker(style.masks, style.crf)

    def __call__(self, frames: Sequence[Frame]) -> Iterator[Step]:
        (*passed, newest), tracker, document = frames, self._tracker, self._draft.document
        tracker.mask = document.style.masks
        for id in tracker.estimates.keys() - document.targets.keys():
            tracker.remove(id)
            self.last_marks.pop(id, None)
        before = dict(tracker.estimates)
        is_cut = any(estimate.after_cut for estimate in tracker.update(newest.canvas).values())
        while self._marks:
            before.pop(self._catch_up(newest, *self._marks.popleft()), None)
        found = {newest.index: tracker.estimates}
        for place, frame in enumerate(passed, 1):
            found[frame.index] = {
                id: _between(before.get(id), after, place / len(frames), newest.canvas.size)
                for id, after in tracker.estimates.items()
            }
        # All come with the first step, since a frame that was passed over is hidden out to both ends of its run.
        yield Step(frames[0], found, [newest.index] * is_cut, is_passed_over=bool(passed))
        yield from (Step(frame, is_passed_over=frame is not newest) for frame in frames[1:])

    def _catch_up(self, newest: Frame, id: int | None, frames: Sequence[Frame], mark: Mark) -> int:
        tracker, marked, masks = self._tracker, frames[0], self._tracker.mask
        added = tracker.add(marked.canvas, mark.box, mark.mask, id)
        self.last_marks[added] = marked, mark
        tracker.mask = False  # boxes alone catch up several times as fast
        for frame in frames[1:]:
            if marked.index < frame.index < newest.index:
                tracker.update(frame.canvas, only=[added])
        tracker.mask = masks
        if marked.index < newest.index:
            tracker.update(newest.canvas, only=[added])
        self._draft.edit(lambda document: document.with_target(added))
        self._marked(added)
        return added
