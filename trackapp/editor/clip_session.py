"""Correcting, tracking and exporting a clip, within its project."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from trackapp.choices import Format, Quality
from trackapp.engine.checks import as_box
from trackapp.engine.engine import Engine
from trackapp.masks.sam.weights import Folder, download_weights
from trackapp.outputs import Outputs, Wanted
from trackapp.pipeline.correct import correct
from trackapp.pipeline.destinations import Destinations
from trackapp.pipeline.estimators import as_stored
from trackapp.pipeline.estimators.fill import Fill
from trackapp.pipeline.export import ExportRequest, export
from trackapp.pipeline.filling import fill_range
from trackapp.pipeline.frames import clip_frames
from trackapp.pipeline.recording import Recording
from trackapp.pipeline.redo import redo
from trackapp.pipeline.run import run
from trackapp.pipeline.sinks import ResultSink, Watcher
from trackapp.pipeline.threads import Consumer
from trackapp.project import edits
from trackapp.project.document import Document, Style
from trackapp.project.project import Project
from trackapp.project.results import Results, lack_masks
from trackapp.project.store import check_not_in_use
from trackapp.project.turning import Size
from trackapp.render.scene import scene_at
from trackapp.values import Box, Estimate, Frame, Mark, Point, State
from trackapp.video.clips.scrubber import Scrubber
from trackapp.video.live.camera import CameraChoice
from trackapp.video.source import Clip

from .playhead import Playhead
from .pointer import Example
from .session import Notice, Session, Work
from .tasks import Kind, Shares, Task, Tasks

_MOVING = Kind.PLAYING, Kind.TRACKING, Kind.WATCHING
_LONGEST_WATCH, _FASTEST_WATCH = 10, 4  # a span of more seconds than the first is shown faster, up to the second
_HAND_MARK = 0.03  # of the frame's shorter side: the box of a target that was only ever pointed at


class ClipSession(Session):
    def __init__(self, project: Project, clip: Clip, engine: Engine, scratch: bool = False) -> None:
        """A `scratch` project is one that the user did not name. It is kept only if it holds a target."""
        super().__init__(clip, project, engine)
        self.project, self.clip, self._scratch = project, clip, scratch
        self.length = min(len(clip), len(project.times))
        self._playhead = Playhead(min(project.document.first, self.length - 1), self.redraw, self._ticks)
        self.tasks, self._reader_behind = Tasks(self._attempt_task), Consumer(self._attempt, 1, "read behind")
        self._scrubber = Scrubber(clip.reopened())
        self._exports: WeakKeyDictionary[Task, Path] = WeakKeyDictionary()
        self._example_frame = lru_cache(1)(self._frame_apart)
        self._outlined: tuple[int, Document] | None = None

    @property
    def index(self) -> int:
        return self._playhead.index

    @property
    def span(self) -> range:
        return self.document.span(self.length)

    @property
    def playing(self) -> bool:
        return self.tasks.any(*_MOVING)

    @property
    def is_marking(self) -> bool:
        return self._playhead.held is not None or not self.playing

    def _attempt_task(self, work: Work) -> None:
        self._attempt(work)
        self.redraw()

    def _show(self) -> None:
        playhead, document, recording = self._playhead, self.document, self.recording
        index, played = playhead.index, playhead.played
        frame = playhead.held or (played if played and (played.index == index or self.playing) else None)
        if recording and recording.shown and not playhead.held:
            self._paint(*recording.shown)
        else:
            frame = frame or self._scrubber.frame(index)
            self._paint(frame, scene_at(self.project, frame.index))
        if frame and not self.tasks.waiting:
            self._reader_behind.replace(lambda: self._scrubber.read_behind(index))
            rows = (target.results[frame.index] for target in document.targets.values())
            if document.style.masks and any(map(lack_masks, rows)) and self._outlined != (index, document):
                self._outlined = index, document  # once, even if it fails
                self.tasks.call(lambda: self._outline(frame))

    def _outline(self, frame: Frame) -> None:
        if frame.index == self.index:
            list(run([[frame]], Fill(self.project, self.clip, self.engine, followed=()), [ResultSink(self.project)]))

    def seek(self, index: int) -> None:
        with self._playhead.lock:
            self.pause()
            self._playhead.index = min(max(index, 0), self.length - 1)
        self.redraw()

    def pause(self) -> None:
        self.tasks.cancel(*_MOVING)
        self.stop_recording()

    def cancel(self) -> None:
        """All work that is under way, or waits."""
        if any(task.kind is Kind.EXPORTING for task in self.tasks.cancel()):
            self.say("The export was cancelled")
        self.pause()

    def hold(self) -> None:
        self._playhead.hold(self.preview.frame if self.preview and self.playing else None)

    def release(self) -> None:
        self._playhead.hold(None)

    def play(self, step: int = 1) -> None:
        """At the clip's own speed, tracking wherever a target's results run out."""
        self._cue(step)
        self._play(step, None)

    def _cue(self, step: int) -> None:
        self.pause()
        if self.span and (self.index not in self.span or self.index == self.span[-(step > 0)]):
            self.seek(self.span[-(step < 0)])

    def _play(self, step: int, recording: Recording | None) -> None:
        def play(task: Task) -> Shares:
            try:
                yield from self._fill(task, self.index, step, 1, recording)
            finally:
                if not task.cancelled.is_set() and recording is self.recording:
                    self.stop_recording()

        self.tasks.add(Kind.PLAYING, play)

    def track(self, *steps: int) -> None:
        """Stale spans first. Then as fast as possible, in each direction in turn, from wherever results run out."""

        def track(task: Task) -> Shares:
            yield from correct(self.project, self.clip, self.engine)
            for step in steps:
                inside = min(max(self.index, self.span.start), self.span.stop - 1)
                yield from self._fill(task, edits.frontier(self.document, inside, step, self.span), step, None)

        self.pause()
        self.tasks.add(Kind.TRACKING, track)

    def _fill(
        self, task: Task, start: int, step: int, speed: float | None, recording: Recording | None = None
    ) -> Shares:
        frames = range(start, self.span.stop if step > 0 else self.span.start - 1, step)
        sinks = [
            ResultSink(self.project, is_undo_step=True),
            *([Watcher(partial(self._record, recording))] if recording else []),
        ]
        yield from self._playhead.follow(
            task, fill_range(self.project, self.clip, self.engine, frames, sinks=sinks), frames, speed
        )
        if not task.cancelled.is_set() and (damage := self.clip.damage()):
            self.say(damage)

    def redo_at_best_quality(self, ids: Collection[int], weights: Folder = None) -> None:
        """Track and outline those targets again, between the in and out points, as one step to undo."""

        def steps(task: Task) -> Shares:
            yield from redo(self.project, self.clip, self.engine.at(Quality.BEST, weights), ids)
            self.say("Redone at the best quality. Ctrl+Z brings back the earlier results.")

        self.pause()
        self.tasks.add(Kind.REDOING, steps)

    def download_and_redo(self, ids: Collection[int]) -> None:
        def steps(task: Task) -> Shares:
            weights = download_weights(task.report)
            yield 1
            self.redo_at_best_quality(ids, weights.parent)

        self.pause()
        self.tasks.add(Kind.DOWNLOADING, steps)

    def watch(self, frames: range, then: Callable[[], None]) -> None:
        """Play those frames as they are. `then` is called only if all were played."""

        def watch(task: Task) -> Shares:
            speed = min(max(len(frames) / float(self.clip.rate) / _LONGEST_WATCH, 1), _FASTEST_WATCH)
            with clip_frames(self.clip, frames) as feed:
                yield from self._playhead.follow(task, run(feed, as_stored, ()), frames, speed)
            if not task.cancelled.is_set():
                then()

        self.seek(frames.start)
        self.tasks.add(Kind.WATCHING, watch)

    def record(self, video: Path) -> None:
        self._cue(1)
        self.recording = self._new_recording(Destinations(video))
        self._play(1, self.recording)

    def stop_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording:
            self.tasks.cancel(Kind.PLAYING)
            self.tasks.call(lambda: self._save(recording))

    @contextmanager
    def _interruption(self, outdates: bool) -> Iterator[None]:
        """For an edit of results. Work that it would outdate starts again after it, and a recording goes on."""
        with self._playhead.lock:
            stopped = self.tasks.cancel(*_MOVING, Kind.CORRECTING)
            if self.tasks.cancel(Kind.REDOING):
                self.say("Your correction stopped the redo at best quality. Press B to start it again.")
            try:
                yield
            finally:
                if outdates or any(task.kind is Kind.CORRECTING for task in stopped):
                    self.tasks.add(Kind.CORRECTING, lambda task: correct(self.project, self.clip, self.engine))
                for task in stopped:
                    if task.kind in (Kind.PLAYING, Kind.TRACKING):
                        self.tasks.add(task.kind, task.steps)
                self.redraw()

    def mark(self, id: int | None, frame: Frame, mark: Mark) -> None:
        self._set_keyframe(id, frame, Mark(as_box(mark.box, frame.canvas), mark.mask), alone=False)

    def _frame_apart(self, index: int) -> Frame:
        """Read without disturbing playback or scrubbing."""
        with self.clip.reopened() as clip:
            return clip.frame(index)

    def _example_of(self, id: int, index: int) -> Example | None:
        if not (target := self.document.targets.get(id)) or not len(keys := target.results.keyframes):
            return None
        nearest = int(keys[np.abs(keys - index).argmin()])
        marked = self.project.estimate(target.results[nearest])
        return Example(self._example_frame(nearest), Mark(marked.box, marked.mask)) if marked else None

    def _set_mask(self, id: int, frame: Frame, mark: Mark, alone: bool) -> None:
        self._set_keyframe(id, frame, mark, alone) if alone else self.mark(id, frame, mark)

    def _set_keyframe(self, id: int | None, frame: Frame, mark: Mark, alone: bool) -> None:
        with self._interruption(outdates=id is not None and not alone):
            id = id or self.document.next_id
            self.project.mark(id, frame.index, Estimate(mark.box, 1.0, State.TRACKED, mark.mask), alone)
            self._playhead.index, self._playhead.played, self.marked = frame.index, frame, id

    def mark_and_advance(self, id: int | None, frame: Frame, centre: Point, size: Size | None = None) -> None:
        """Put a target exactly there in that frame alone, and show the next. By default its box keeps its size."""
        self.pause()
        if size is None:
            results = self.document.targets[id].results if id else Results()
            seen, small = results.path[0], max(_HAND_MARK * min(self.clip.size), 8)
            size = (
                results[seen[np.abs(seen - frame.index).argmin()]]["box"][2:].tolist() if len(seen) else (small, small)
            )
        self._set_keyframe(id, frame, Mark(Box.around(*centre, *size)), alone=True)
        if frame.index + 1 == self.span.stop:
            self.say("That was the last frame")
        else:
            self.seek(frame.index + 1)

    def start_with(self, points: Sequence[Point]) -> None:
        """Select what lies under each point of the first frame, and play."""

        def start() -> None:
            frame = self.clip.frame(0)
            for point in points:
                self.click(None, frame, point)
            self._clicker.put(self.play)

        self.tasks.call(start)

    def remove_keyframe(self, id: int) -> None:
        self.pause()
        with self._interruption(outdates=True):
            self.project.edit(lambda document: edits.without_keyframe(document, id, self.index, self.length))

    def mark_absent(self, id: int, given: range | None = None) -> range:
        self.pause()
        with self._interruption(outdates=False):
            frames = given or edits.absence(self.document, id, self.index, self.span)
            self.project.edit(lambda document: edits.with_absence(document, id, frames))
        return frames

    def confirm_boxes(self, id: int, frames: range) -> None:
        self.pause()
        with self._interruption(outdates=False):
            self.project.edit(lambda document: edits.with_boxes_confirmed(document, id, frames))

    def undo(self) -> None:
        self._restore(self.project.undo)

    def redo(self) -> None:
        self._restore(self.project.redo)

    def _restore(self, step: Callable[[], None]) -> None:
        self.tasks.cancel(Kind.CORRECTING, Kind.REDOING)
        self.pause()
        step()
        self.redraw()

    def export(self, format: Format, path: Path, overwrite: bool, style: Style | None = None) -> None:
        """Of the project as it is now, once any tracking under way has ended. `style` is for this export."""
        request = ExportRequest.of(self.project, format, path, overwrite)
        if style:
            request = replace(request, document=replace(request.document, style=style))

        def write(task: Task) -> Shares:
            yield from export(self.project, request, self.engine)
            self.tell(Notice(f"Exported {path.name}", path=path))

        if not self.recording:
            self.tasks.cancel(Kind.PLAYING, Kind.WATCHING)
        self._exports[self.tasks.add(Kind.EXPORTING, write)] = path

    @property
    def awaited(self) -> list[Path]:
        """Where the exports that are not finished will be."""
        return [self._exports[task] for task in self.tasks.waiting if task in self._exports]

    def save_as(self, path: Path) -> None:
        def save() -> None:
            old = self.project.path
            if not (old and path.exists() and path.samefile(old)):
                check_not_in_use(path)
                with Outputs([Wanted(path)], [self.clip.path], overwrite=True):
                    self.project.save_as(path, self.clip.path)
                if self._scratch and old:
                    old.unlink()
            self._scratch = False
            self.tell(Notice(f"Saved {path.name}; changes now go there as you work", path=path))

        self.pause()
        self.tasks.call(save)

    def at_risk(self) -> str | None:
        if self.tasks.any(Kind.EXPORTING):
            return "An export is not finished. Closing cancels it."
        if error := self.project.try_to_save():
            return f"Your latest changes are not saved: {error}. To keep them, save the project elsewhere with Ctrl+S."
        return None

    def holds(self, source: str | CameraChoice) -> bool:
        ours = [path for path in (self.project.path, self.clip.path if self._scratch else None) if path]
        return isinstance(source, str) and any(path.resolve() == Path(source).expanduser().resolve() for path in ours)

    def close(self) -> None:
        self._clicker.close()
        self.pause()
        self.tasks.close()
        super().close()
        self._reader_behind.close()
        self._scrubber.close()
        self.clip.close()
        self.project.close()
        if self._scratch and self.project.path and not self.document.targets:
            self.project.path.unlink(missing_ok=True)
