"""Writes tracked frames as they come: video, CSV and project. All stay usable if the program dies."""

import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np

from trackapp.export.tables import CsvWriter
from trackapp.outputs import explained, growing_file
from trackapp.project.document import Document
from trackapp.project.footage import Footage
from trackapp.project.project import Project
from trackapp.render.effects import render
from trackapp.render.scene import SceneStream
from trackapp.values import Estimates, Frame
from trackapp.video.source import Clip, Source
from trackapp.video.writer import open_writer

from .threads import Consumer

_FLUSH_EVERY = 0.3  # seconds
_LIVE_BACKLOG = 2**27  # bytes of frames that may wait for the encoder


@dataclass(frozen=True)
class Destinations:
    video: Path | None = None
    csv: Path | None = None
    project: Path | None = None


class Recording:
    """A clip's frames keep their numbers and times. A live source's count from the first that is recorded."""

    def __init__(self, source: Source, to: Destinations, document: Document, real_time: bool = False) -> None:
        self.document = document  # may be replaced between frames
        self.seconds = 0.0
        self._source, self.to, self._scenes, self._flushed = source, to, SceneStream(), 0.0
        self._first: tuple[int, Fraction] | None = None
        self._keyed: set[int] = set()
        with ExitStack() as opened:
            self.project = self._video = self._file = None
            if to.project:
                self.project = opened.enter_context(self._new_project(opened.enter_context(growing_file(to.project))))
                opened.callback(self._seal)
            if to.csv:
                written = opened.enter_context(growing_file(to.csv))
                opened.enter_context(explained(to.csv))
                self._file = opened.enter_context(written.open("w", encoding="utf-8", newline=""))
                self._csv = CsvWriter(self._file)
            if to.video:
                self._video = opened.enter_context(open_writer(to.video, source, real_time))
            # Without a video, the work is too little to be worth a thread.
            depth = 2 if isinstance(source, Clip) else source.run_length(_LIVE_BACKLOG)
            self._queue = opened.enter_context(closing(Consumer(self._encode, depth, "recorder"))) if to.video else None
            self._opened = opened.pop_all()

    def _new_project(self, path: Path) -> Project:
        source, video = self._source, self.to.video
        if isinstance(source, Clip):
            return Project.of_clip(path, source, self.document)
        linked = video and not self.document.style.effect.reshapes
        footage = Footage.at(video, source.size, path, False) if video and linked else Footage(source.name, source.size)
        return Project.create(path, footage, np.zeros(0), self.document)

    def _seal(self) -> None:
        """A live project can know its video by its contents only once that is finished."""
        project, video = self.project, self.to.video
        if project and video and project.footage.places and not project.footage.fingerprint and video.is_file():
            project.footage = Footage.at(video, project.footage.size, project.path)

    def put(self, frame: Frame, estimates: Estimates) -> None:
        self._first = self._first or (frame.index, frame.time)
        self.seconds = float(frame.time - self._first[1])
        live = not isinstance(self._source, Clip)
        index, seconds = (frame.index - self._first[0], self.seconds) if live else (frame.index, float(frame.time))
        if self.project:
            self._store(self.project, index, seconds, estimates)
        if self._file and self.to.csv:
            with explained(self.to.csv):
                for id, estimate in estimates.items():
                    name = self.document.targets[id].name if id in self.document.targets else str(id)
                    self._csv.write(index, seconds, id, name, estimate.box, estimate.score, estimate.state)
                if (now := time.monotonic()) > self._flushed + _FLUSH_EVERY:
                    self._file.flush()
                    self._flushed = now
        if self._queue:
            self._queue.put((frame, estimates, self.document))

    def _store(self, project: Project, index: int, seconds: float, estimates: Estimates) -> None:
        if project.save_error:
            raise project.save_error
        if index == len(project.times):
            project.add_frame(seconds)
        for id in estimates.keys() - self._keyed:
            if estimates[id].state.has_box:
                self._keyed.add(id)
                project.mark(id, index, estimates[id])
        project.record(index, estimates)

    def _encode(self, item: tuple[Frame, Estimates, Document]) -> None:
        frame, estimates, document = item
        assert self._video
        scene = self._scenes.next(document, float(frame.time), estimates)
        self._video.write(replace(frame, canvas=render(frame.canvas, scene, document.style)))

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.__exit__(*exception)  # type: ignore[arg-type]
