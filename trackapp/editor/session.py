"""An open source as a window works with it, with no Qt. Its methods return at once; threads do the work."""

import logging
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from trackapp.engine.engine import Engine
from trackapp.errors import InputError, TrackappError
from trackapp.pipeline.destinations import Destinations
from trackapp.pipeline.recording import Recording
from trackapp.pipeline.run import Step
from trackapp.pipeline.threads import Consumer
from trackapp.project.document import Document, TargetStyle, clean_name
from trackapp.project.draft import Draft
from trackapp.render.checks import check_live, check_pin
from trackapp.render.effects import view_of
from trackapp.render.pictures import read_picture
from trackapp.render.pins import offset_at
from trackapp.render.scene import Scene
from trackapp.values import Frame, Mark, Patch, Point
from trackapp.video.live.camera import CameraChoice
from trackapp.video.source import Source

from .brush import Stroke, painted
from .pointer import Example, Hover, Pointer
from .preview import Preview, preview_of

Work = Callable[[], object]


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
    path: Path | None = None  # a file that was written


def _changes_effect(before: Document, after: Document) -> bool:
    kept = before.targets.keys() & after.targets.keys()
    is_own_changed = any(before.targets[id].style.effect is not after.targets[id].style.effect for id in kept)
    return is_own_changed or replace(after.style, masks=False) != replace(before.style, masks=False)


class Session(ABC):
    def __init__(self, source: Source, draft: Draft, engine: Engine) -> None:
        self.source, self.draft, self.engine = source, draft, engine
        self.changed: Callable[[], None] = lambda: None  # called on any thread, when there is something new to show
        self.notices: deque[Notice] = deque()
        self.preview: Preview | None = None
        self.hover: Hover | None = None
        self.recording: Recording | None = None
        self.marked: int | None = None  # the target that was marked last
        self.scale = 1.0  # screen pixels for each frame pixel
        self.show_effect = True  # False shows outlines, whatever the effect
        self.is_pointed_at = False  # whether the pointer is over the picture
        self.is_painting = False  # whether a brush or an eraser is in hand
        self.corrects_alone = False  # whether a correction of a mask leaves the frames around it as they are
        self._fault = ""  # why the effect could not be drawn in the last preview
        self._ticks: deque[float] = deque(maxlen=30)
        self._pointing: tuple[Point, int | None, int] | None = None
        self._hovers, self._clicks = Pointer(engine, self._example_of), Pointer(engine, self._example_of)
        self._painter, self._hoverer, self._clicker = (
            Consumer(self._attempt, 256, name) for name in ("painter", "hover", "click")
        )

    @property
    def document(self) -> Document:
        return self.draft.document

    def edit(self, change: Callable[[Document], Document]) -> None:
        def checked(document: Document) -> Document:
            changed = change(document)
            if self.recording and _changes_effect(document, changed):
                raise InputError("a recording keeps its effect: stop it first")
            if not self.source.can_rewind:
                check_live(changed.style)
            if changed.style.background_picture != document.style.background_picture:
                read_picture(changed.style.background_picture)
            for id, target in changed.targets.items():
                if (pin := target.style.pin) and (id not in document.targets or pin != document.targets[id].style.pin):
                    check_pin(pin)
            return changed

        self.draft.edit(checked)
        self.redraw()

    def redraw(self) -> None:
        self._painter.replace(self._show)

    @abstractmethod
    def _show(self) -> None:
        """Paint the frame that is due."""

    @property
    @abstractmethod
    def is_marking(self) -> bool:
        """Whether the user may be looking for a target in the picture."""

    @abstractmethod
    def mark(self, id: int | None, frame: Frame, mark: Mark) -> None:
        """Say where a target is, or with None add one."""

    @abstractmethod
    def _example_of(self, id: int, index: int) -> Example | None:
        """The user's mark of a target that is nearest to that frame."""

    @abstractmethod
    def hold(self) -> None:
        """Keep the picture still while the user marks it."""

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def holds(self, source: str | CameraChoice) -> bool:
        """Whether it must be closed before that can be opened."""

    @abstractmethod
    def record(self, video: Path) -> None: ...

    @abstractmethod
    def stop_recording(self) -> None: ...

    def at_risk(self) -> str | None:
        """What closing it now would lose, in a sentence or two."""
        return None

    def _new_recording(self, to: Destinations) -> Recording:
        return Recording(self.source, self.draft, to, to.claim(self.document, [], overwrite=False))

    def _record(self, recording: Recording, step: Step) -> None:
        """Unless it has been stopped."""
        if recording is self.recording:
            try:
                recording.put(step)
            except BaseException:
                self.recording = None
                recording.abort()
                raise

    def _save(self, recording: Recording) -> None:
        recording.commit()
        if (video := recording.to.video) and not recording.is_empty:
            self.tell(Notice(f"Saved {video.name}" + ", with its CSV and project" * bool(recording.to.csv), path=video))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns a failure into a notice, so that no thread dies of it."""
        try:
            yield
        except TrackappError as error:
            self.tell(Notice(str(error), is_error=True))
        except Exception as error:
            logging.getLogger("trackapp").exception("unexpected failure")
            self.tell(Notice(f"something went wrong: {error!r}", is_error=True))

    def _attempt(self, work: Work) -> None:
        with self.reporting():
            work()
        self.changed()

    def tell(self, notice: Notice) -> None:
        self.notices.append(notice)
        self.changed()

    def say(self, text: str) -> None:
        self.tell(Notice(text))

    @property
    def frame_rate(self) -> float | None:
        """Of the frames that have just been played or tracked."""
        ticks = list(self._ticks)
        recent = len(ticks) > 1 and time.perf_counter() - ticks[-1] < 1
        return (len(ticks) - 1) / (ticks[-1] - ticks[0]) if recent else None

    def _paint(self, frame: Frame, scene: Scene) -> None:
        """Nobody can mark a frame that is hidden whole, or one in which what they look for is cut away."""
        is_cut_away = scene.style.effect.is_transparent and not 0 < len(scene.figures) == len(scene.seen)
        is_in_the_way = self.is_marking and (scene.is_hidden_whole or is_cut_away)
        with_effect = self.show_effect and not (is_in_the_way or self.is_painting)
        try:
            self.preview = preview_of(
                frame, scene, self.scale, with_effect, not (self.is_marking and self.is_pointed_at)
            )
            self._fault = ""
        except InputError as error:  # a picture's file has gone
            self.preview = preview_of(frame, scene, self.scale, with_effect=False)
            if self._fault != str(error):
                self._fault = str(error)
                self.tell(Notice(self._fault, is_error=True))

    def set_pointed_at(self, is_pointed_at: bool) -> None:
        if is_pointed_at != self.is_pointed_at:
            self.is_pointed_at = is_pointed_at
            self.redraw()

    def change_target(self, id: int, **changes: Any) -> None:
        if "name" in changes:
            changes["name"] = clean_name(changes["name"]) or str(id)
        self.edit(lambda document: document.with_target(id, **changes) if id in document.targets else document)

    def restyle_target(self, id: int, change: Callable[[TargetStyle], TargetStyle]) -> None:
        if id in self.document.targets and change(self.document.targets[id].style) != self.document.targets[id].style:
            self.edit(lambda document: document.with_target_style(id, change(document.targets[id].style)))

    def place_pin(self, id: int, point: Point) -> None:
        """Move a target's pin to that point of the frame that is shown."""
        if not (preview := self.preview) or not (figure := preview.scene.figures.get(id)):
            return
        if not (pin := figure.target.style.pin):
            raise InputError("there is no pin to place yet: type its text, or choose its picture")
        if not figure.pin_pose:
            raise InputError("the pin does not show in this frame: go to one in which its target is tracked")
        offset = offset_at(point, pin, figure.pin_pose, view_of(preview.scene, self.source.size))
        self.restyle_target(id, lambda style: style.with_pin(replace(pin, offset=offset)))

    def point_at(self, point: Point | None, id: int | None = None, deeper: int = 0) -> None:
        """Preview what `click` would select there. `deeper` steps from the whole to a part, or back."""
        depth = (self.hover.depth if self.hover else 0) + deeper
        self._pointing = None if point is None else (point, id, depth)
        if point is None:
            self.hover = None
        else:
            self._hoverer.replace(self._find_hover)

    def _find_hover(self) -> None:
        if (pointing := self._pointing) and self.preview:
            hover = self._hovers.hover(self.preview.frame, *pointing)
            self.hover = hover if self._pointing else None

    def _later(self, mark: Work) -> None:
        """Marks take effect in the order in which they were made, and each ends a `hold`."""

        def work() -> None:
            try:
                mark()
            finally:
                self.release()

        self._clicker.put(work)

    def mark_later(self, id: int | None, frame: Frame, find: Callable[[], Mark]) -> None:
        self._later(lambda: self.mark(id, frame, find()))

    def click(self, id: int | None, frame: Frame, point: Point) -> None:
        """Take the previewed mask, or else the object under the point."""
        shown = self.hover
        self.point_at(None)

        def find() -> Mark:
            hover = shown if shown and shown.holds(frame, point, id) else self._clicks.hover(frame, point, id, 0)
            if not hover.mask.pixels.size:
                raise InputError("there is no object there: drag a box around it instead")
            return Mark(hover.mask.box, hover.mask)

        self.mark_later(id, frame, find)

    def amend(self, id: int, frame: Frame, point: Point, add: bool) -> None:
        """Add what lies under the point to a target's mask, or take it away."""
        self._change_mask(id, frame, lambda mask: self._clicks.amended(frame, mask, point, add))

    def paint(self, id: int, frame: Frame, stroke: Stroke) -> None:
        self._change_mask(id, frame, lambda mask: painted(mask, stroke, self.source.size))

    def _change_mask(self, id: int, frame: Frame, change: Callable[[Patch], Patch]) -> None:
        """The mask is read in its turn, so that each of several quick strokes builds on the last."""
        alone = self.corrects_alone

        def work() -> None:
            if not (target := self.document.targets.get(id)):
                return
            seen = (
                estimate
                if (estimate := self.draft.estimate(target.results[frame.index])) and estimate.state.has_box
                else None
            )
            mask = change(self._clicks.mask_of(frame, seen, self.document.style.crf) if seen else Patch.empty())
            if not mask.pixels.size:
                raise InputError("that would leave nothing of the target")
            self._set_mask(id, frame, Mark(seen.box if alone and seen else mask.box, mask), alone)

        self._later(work)

    def _set_mask(self, id: int, frame: Frame, mark: Mark, alone: bool) -> None:
        self.mark(id, frame, mark)

    def close(self) -> None:
        """It waits for recordings and saving to finish, so a window calls it on another thread."""
        for consumer in (self._clicker, self._hoverer, self._painter):
            consumer.close()
