"""Playing, tracking and correcting a clip, within its project."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from threading import RLock

from trackapp.choices import Format
from trackapp.engine.checks import as_box
from trackapp.outputs import check_outputs
from trackapp.pipeline.exporting import export
from trackapp.pipeline.passes import Filler, retracking
from trackapp.pipeline.reading import frames_of
from trackapp.pipeline.recording import Destinations, Recording
from trackapp.pipeline.threads import Consumer
from trackapp.project import edits
from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.project.results import HAS_BOX
from trackapp.render.scene import scene_at
from trackapp.values import Estimate, Frame, Mark, Point, State
from trackapp.video.clips.scrubber import Scrubber
from trackapp.video.source import Clip

from .session import Notice, Session, Work
from .tasks import Kind, Task, Tasks

_FAST_PREVIEW = 0.1  # seconds between pictures, while tracking as fast as possible
Shares = Generator[float, None, None]


class ClipSession(Session):
    def __init__(self, project: Project, clip: Clip, device: str, scratch: bool = False) -> None:
        """A `scratch` project is one that the user did not name. It is kept only if it holds a target."""
        super().__init__(clip, device)
        self.project, self.clip, self._scratch = project, clip, scratch
        self.length = min(len(clip), len(project.times))
        self.index = min(project.document.first, self.length - 1)  # the playhead
        self.tasks, self._reader_behind = Tasks(self._attempt_task), Consumer(self._attempt, 1, "read behind")
        self._scrubber, self._moving, self._resume = Scrubber(clip.reopened()), RLock(), False
        self._played: Frame | None = None
        self._outlined: tuple[int, Document] | None = None

    @property
    def document(self) -> Document:
        return self.project.document

    @property
    def span(self) -> range:
        return self.document.span(self.length)

    @property
    def playing(self) -> bool:
        return self.tasks.any(Kind.PLAYING, Kind.TRACKING)

    def _attempt_task(self, work: Work) -> None:
        self._attempt(work)
        self.redraw()

    def edit(self, change: Callable[[Document], Document]) -> None:
        self.project.edit(change)
        self.redraw()

    def redraw(self) -> None:
        self._painter.replace(self._show)

    def _show(self) -> None:
        index, played, document = self.index, self._played, self.document
        frame = played if played and (played.index == index or self.playing) else self._scrubber.frame(index)
        self._paint(frame, scene_at(self.project, document, frame.index), document)
        if not self.tasks.waiting:
            self._reader_behind.replace(lambda: self._scrubber.read_behind(index))
            rows = (target.results[frame.index] for target in document.targets.values())
            bare = document.style.masks and any(HAS_BOX[row["state"]] and not row["mask"] for row in rows)
            if bare and self._outlined != (index, document):  # once, even if it fails
                self._outlined = index, document
                self.tasks.call(lambda: self._outline(frame))

    def _outline(self, frame: Frame) -> None:
        if frame.index == self.index:
            self.project.record(frame.index, Filler(self.project, self.clip, self.device).missing(frame, masks=True))

    def seek(self, index: int) -> None:
        with self._moving:
            self.pause()
            self.index = min(max(index, 0), self.length - 1)
        self.redraw()

    def pause(self) -> None:
        self.tasks.cancel(Kind.PLAYING, Kind.TRACKING)

    def hold(self) -> None:
        self._resume = self.tasks.any(Kind.PLAYING) and not self.recording
        if self.preview and self.playing:
            self.seek(self.preview.frame.index)

    def release(self) -> None:
        if self._resume:
            self._resume = False
            self.play()

    def play(self, step: int = 1, video: Path | None = None) -> None:
        """At the clip's own speed, tracking wherever a target's results run out."""
        self.pause()
        if self.span and (self.index not in self.span or self.index == self.span[-(step > 0)]):
            self.seek(self.span[-(step < 0)])
        self.tasks.add(Kind.PLAYING, lambda task: self._run(task, self.index, step, video))

    def track(self, *steps: int) -> None:
        """As fast as possible, in each direction in turn, from wherever a target's results run out."""
        self.pause()

        def run(task: Task) -> Shares:
            for step in steps:
                inside = min(max(self.index, self.span.start), self.span.stop - 1)
                yield from self._run(task, edits.frontier(self.document, inside, step, self.span), step)

        self.tasks.add(Kind.TRACKING, run)

    def _run(self, task: Task, start: int, step: int, video: Path | None = None) -> Shares:
        frames = range(start, self.span.stop if step > 0 else self.span.start - 1, step)
        filler, fresh, due, shown = Filler(self.project, self.clip, self.device), True, 0.0, 0.0
        self._ticks.clear()
        self._played, last = None, None
        with ExitStack() as opened:
            if video:
                opened.callback(self._recorded, video)
                self.recording = opened.enter_context(
                    Recording(self.clip, Destinations(video), self.document, real_time=True)
                )
            for frame in opened.enter_context(closing(frames_of(self.clip, frames))):
                if found := filler.missing(frame, self.document.style.masks):
                    if fresh:
                        self.project.edit(lambda document: document)  # the whole run is one step to undo
                        fresh = False
                    self.project.record(frame.index, found)
                self._record(frame)
                if task.kind is Kind.PLAYING:
                    now = time.perf_counter()
                    # After a delay it catches up a little, and does not race.
                    due = max(due + abs(float(frame.time - last.time)), now - 0.1) if last else now
                    task.cancelled.wait(due - now)
                with self._moving:
                    if task.cancelled.is_set():
                        return
                    self.index, self._played, last = frame.index, frame, frame
                self._ticks.append(now := time.perf_counter())
                if task.kind is Kind.PLAYING or now > shown + _FAST_PREVIEW:
                    shown = now
                    self.redraw()
                yield (frames.index(frame.index) + 1) / len(frames)
        if damage := self.clip.damage():
            self.say(damage)

    def _record(self, frame: Frame) -> None:
        if self.recording:
            document = self.recording.document = self.document
            figures = scene_at(self.project, document, frame.index).figures
            self.recording.put(frame, {id: figure.estimate for id, figure in figures.items() if figure.estimate})

    def _recorded(self, video: Path) -> None:
        self.recording = None
        if video.exists():
            self.tell(Notice(f"Saved {video.name}", path=video))

    def record(self, video: Path) -> None:
        self.play(video=video)

    def stop_recording(self) -> None:
        self.pause()

    def mark(self, id: int | None, frame: Frame, mark: Mark) -> None:
        self.pause()
        id = id or self.document.next_id
        self.project.mark(id, frame.index, Estimate(as_box(mark.box, frame.canvas), 1.0, State.TRACKED, mark.mask))
        self.marked = id
        self._retrack(id, frame.index)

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
        self.project.edit(lambda document: edits.without_keyframe(document, id, self.index))
        self._retrack(id, self.index)

    def mark_absent(self, id: int, given: range | None = None) -> range:
        self.pause()
        frames = given or edits.absence(self.document.targets[id].results, self.index, self.span)
        self.edit(lambda document: edits.with_absence(document, id, frames))
        return frames

    def _retrack(self, id: int, index: int) -> None:
        def run(task: Task) -> Shares:
            total, steps = retracking(self.project, self.clip, id, index, self.device)
            with closing(steps):
                for done, _ in enumerate(steps, 1):
                    yield done / total

        self.redraw()
        self.tasks.add(Kind.CORRECTING, run)

    def undo(self) -> None:
        self._restore(self.project.undo)

    def redo(self) -> None:
        self._restore(self.project.redo)

    def _restore(self, step: Callable[[], None]) -> None:
        """In turn, so that tracking that is under way cannot write into the restored state."""
        self.tasks.cancel(Kind.PLAYING, Kind.TRACKING, Kind.CORRECTING)
        self.tasks.call(step)

    def export(self, format: Format, path: Path) -> None:
        """It replaces what is at `path`, so ask first."""

        def run(task: Task) -> Shares:
            yield from export(self.project, format, path, self.device, overwrite=True)
            self.tell(Notice(f"Exported {path.name}", path=path))

        self.tasks.cancel(Kind.PLAYING)
        self.tasks.add(Kind.EXPORTING, run)

    def save_as(self, path: Path) -> None:
        def save() -> None:
            old = self.project.path
            check_outputs([path], [self.clip.path], overwrite=True)
            self.project.save_as(path, self.clip.path)
            if self._scratch and old and old != self.project.path:
                old.unlink()
                self._scratch = False
            self.tell(Notice(f"Saved {path.name}; changes now go there as you work", path=path))

        self.pause()
        self.tasks.call(save)

    def close(self) -> None:
        self._clicker.close()
        self.tasks.close()
        super().close()
        self._reader_behind.close()
        self._scrubber.close()
        self.clip.close()
        self.project.close()
        if self._scratch and self.project.path and not self.document.targets:
            self.project.path.unlink(missing_ok=True)
