"""Tracking and recording a camera or a stream."""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from threading import RLock, Thread

from trackapp.engine.multi_tracker import MultiTracker
from trackapp.pipeline.loop import Feed, follow
from trackapp.pipeline.recording import Destinations, Recording
from trackapp.project.document import Document, Style
from trackapp.render.scene import Scene, SceneStream
from trackapp.values import Estimates, Frame, Mark
from trackapp.video.live.source import LiveSource

from .session import Notice, Session

_HELD_MEMORY = 2**27  # bytes of frames kept while the picture is held


class LiveSession(Session):
    def __init__(self, source: LiveSource, device: str, style: Style) -> None:
        super().__init__(source, device)
        self.ended = False
        self._document, self._lock, self._scenes = Document(style=style), RLock(), SceneStream()
        self._tracker = MultiTracker(style.masks, device)
        self._marks: deque[tuple[int | None, list[Frame], Mark]] = deque()
        self._missed: list[Frame] | None = None  # while the picture is held: the frames since
        self._shown: tuple[Frame, Scene] | None = None
        self._recording_lock = RLock()
        source.patience, source.notify = math.inf, self.say
        self._feed = Feed(source)
        self._thread = Thread(target=self._run, name="tracker", daemon=True)
        self._thread.start()

    @property
    def document(self) -> Document:
        return self._document

    def edit(self, change: Callable[[Document], Document]) -> None:
        with self._lock:
            self._document = change(self._document)
        self.redraw()

    def redraw(self) -> None:
        self._painter.replace(self._repaint)

    def _repaint(self) -> None:
        if self._shown:
            self._paint(*self._shown, self.document)

    def hold(self) -> None:
        self._missed = []

    def release(self) -> None:
        self._missed = None

    def mark(self, id: int | None, frame: Frame, mark: Mark) -> None:
        self._marks.append((id, [frame, *(self._missed or ())], mark))

    def _attend(self, newest: Frame) -> None:
        """Between two frames, bring the tracker into line with what the user has done."""
        tracker = self._tracker
        tracker.mask = self.document.style.masks
        for id in tracker.estimates.keys() - self.document.targets.keys():
            tracker.remove(id)
        while self._marks:
            with self.reporting():
                self._catch_up(newest, *self._marks.popleft())

    def _catch_up(self, newest: Frame, id: int | None, frames: list[Frame], mark: Mark) -> None:
        tracker, marked = self._tracker, frames[0]
        added = tracker.add(marked.canvas, mark.box, mark.mask, id)
        tracker.mask = False  # boxes alone catch up several times as fast
        for frame in frames[1:]:
            if marked.index < frame.index < newest.index:
                tracker.update(frame.canvas, only=[added])
        tracker.mask = self.document.style.masks
        tracker.update(newest.canvas, only=[added])
        self.edit(lambda document: document.with_target(added))
        self.marked = added

    def _run(self) -> None:
        with self.reporting(), closing(self._feed):
            for batch in follow(self._feed, self._tracker, self._attend):
                self._show(*batch[-1])
                for frame, estimates in batch:
                    self._record(frame, estimates)
            self.tell(Notice(f"{self.source.name} has ended: press F5 to connect again", is_error=True))
        self.ended = True
        self._finish_recording()
        self.changed()

    def _show(self, frame: Frame, estimates: Estimates) -> None:
        self._ticks.append(time.perf_counter())
        scene = self._scenes.next(self.document, float(frame.time), estimates)
        if (missed := self._missed) is None:
            self._shown = frame, scene
            self.redraw()
            return
        missed.append(frame)
        if len(missed) > min(self.source.run_length(_HELD_MEMORY), 120):
            # A long hold keeps frames evenly, by dropping the one whose neighbours are closest.
            del missed[min(range(1, len(missed) - 1), key=lambda at: missed[at + 1].index - missed[at - 1].index)]

    def _record(self, frame: Frame, estimates: Estimates) -> None:
        """If the recording fails, it is closed and the picture goes on."""
        with self._recording_lock, self.reporting():
            if recording := self.recording:
                recording.document = self.document
                try:
                    recording.put(frame, estimates)
                except BaseException:
                    self.recording = None
                    with recording:
                        raise

    def record(self, video: Path) -> None:
        """The results go beside the video, as a CSV and a project."""

        def start() -> None:
            to = Destinations(video, video.with_suffix(".csv"), video.with_suffix(".track"))
            if not (self.recording or self.ended):
                self.recording = Recording(self.source, to, self.document)

        self._clicker.put(start)

    def stop_recording(self) -> None:
        self._clicker.put(self._finish_recording)

    def _finish_recording(self) -> None:
        with self._recording_lock:
            recording, self.recording = self.recording, None
        if recording and (video := recording.to.video):
            with self.reporting():
                recording.close()
                self.tell(Notice(f"Saved {video.name}, with its CSV and project", path=video))

    def close(self) -> None:
        self._clicker.close()
        self._feed.close()
        self._thread.join()
        super().close()
