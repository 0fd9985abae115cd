"""Tracking and recording a camera or a stream."""

import math
import time
from contextlib import closing
from pathlib import Path
from threading import RLock, Thread

import numpy as np

from trackapp.engine.checks import as_box
from trackapp.engine.engine import Engine
from trackapp.limits import check_target_count
from trackapp.pipeline.destinations import Destinations
from trackapp.pipeline.estimators.follow import Follow
from trackapp.pipeline.frames import BACKLOG, LiveFeed
from trackapp.pipeline.run import Step, run
from trackapp.pipeline.sinks import HistorySink
from trackapp.project.document import Document, Style
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.render.scene import scene_at
from trackapp.values import Frame, Mark
from trackapp.video.live.camera import CameraChoice
from trackapp.video.live.source import LiveSource
from trackapp.video.opening import name_of

from .pointer import Example
from .session import Notice, Session


class LiveSession(Session):
    def __init__(self, source: LiveSource, engine: Engine, style: Style) -> None:
        super().__init__(source, Draft(Document(style=style), np.zeros(0), Masks(source.size)), engine)
        self.ended = False
        self._follow = Follow(self.draft, engine, lambda id: setattr(self, "marked", id))
        self._missed: list[Frame] | None = None  # while the picture is held: the frames since
        self._shown: Frame | None = None
        self._recording_lock = RLock()
        source.patience, source.notify = math.inf, self.say
        self._feed = LiveFeed(source)
        self._thread = Thread(target=self._run, name="tracker", daemon=True)
        self._thread.start()

    @property
    def is_marking(self) -> bool:
        return self._missed is not None or self.is_pointed_at

    def _show(self) -> None:
        if frame := self._shown:
            self._paint(frame, scene_at(self.draft, frame.index, look_ahead=False))

    def hold(self) -> None:
        self._missed = []

    def release(self) -> None:
        self._missed = None

    def mark(self, id: int | None, frame: Frame, mark: Mark) -> None:
        check_target_count(len(self.document.targets) + (id is None))
        self._follow.mark(id, [frame, *(self._missed or ())], Mark(as_box(mark.box, frame.canvas), mark.mask))

    def _example_of(self, id: int, index: int) -> Example | None:
        return Example(*marked) if (marked := self._follow.last_marks.get(id)) else None

    def _run(self) -> None:
        with self.reporting(), closing(self._feed):
            batch: list[Step] = []
            for step in run(self._feed, self._follow, [HistorySink(self.draft)]):
                batch.append(step)
                if not step.is_passed_over:
                    self._present(step.frame)
                    self._record_whole(batch)
                    batch = []
            cause = self._feed.failure or f"{self.source.name} has ended"
            self.tell(Notice(f"{cause}: press F5 to connect again", is_error=True))
        self.ended = True
        self._finish_recording()
        self.changed()

    def _present(self, frame: Frame) -> None:
        self._ticks.append(time.perf_counter())
        if (missed := self._missed) is None:
            self._shown = frame
            self.redraw()
            return
        missed.append(frame)
        if len(missed) > min(self.source.run_length(BACKLOG), 120):
            # A long hold keeps frames evenly, by dropping the one whose neighbours are closest.
            del missed[min(range(1, len(missed) - 1), key=lambda at: missed[at + 1].index - missed[at - 1].index)]

    def _record_whole(self, batch: list[Step]) -> None:
        """A recording begins and ends with a tracked frame. If it fails, the picture goes on."""
        with self._recording_lock, self.reporting():
            if recording := self.recording:
                for step in batch[-1:] if recording.is_empty else batch:
                    self._record(recording, step)

    def record(self, video: Path) -> None:
        """The results go beside the video, as a CSV and a project."""
        with self._recording_lock:
            if not (self.recording or self.ended):
                to = Destinations(video, video.with_suffix(".csv"), video.with_suffix(".track"))
                self.recording = self._new_recording(to.with_footage(self.document))

    def stop_recording(self) -> None:
        self._clicker.put(self._finish_recording)

    def _finish_recording(self) -> None:
        with self._recording_lock:
            recording, self.recording = self.recording, None
        if recording:
            with self.reporting():
                self._save(recording)

    def holds(self, source: str | CameraChoice) -> bool:
        """Many cameras, on a cable or on the network, serve one viewer at a time."""
        return name_of(source) == self.source.name

    def close(self) -> None:
        self._clicker.close()
        self._feed.close()
        self._thread.join()
        super().close()
