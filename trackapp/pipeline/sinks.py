"""Where a run's steps go. Results go into a draft first, and every file is written from that."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Self, TextIO

from trackapp.choices import Compression
from trackapp.export.csv import CsvWriter
from trackapp.outputs import explained
from trackapp.project.draft import Draft, Revisions
from trackapp.project.project import Project
from trackapp.project.results import CHUNK, blocks
from trackapp.render.effects import render
from trackapp.render.scene import Scene, scene_at
from trackapp.values import Frame
from trackapp.video.source import Clip, Source
from trackapp.video.writer import open_writer

from .frames import BACKLOG
from .run import Sink, Step
from .threads import Consumer

_WRITE_EVERY = 0.3  # seconds


class Watcher(Sink):
    def __init__(self, watch: Callable[[Step], object]) -> None:
        self._watch = watch

    def put(self, step: Step) -> None:
        self._watch(step)


class ResultSink(Sink):
    """Records what is found. Once the user has changed a target's results, this run's are dropped as outdated."""

    def __init__(self, draft: Draft, is_undo_step: bool = False) -> None:
        self._draft, self._begins_step = draft, is_undo_step
        self._since: Revisions | None = draft.revisions

    def put(self, step: Step) -> None:
        if step.found and self._begins_step:
            self._begins_step = False
            self._draft.begin_step(self._since or {})
        for index, estimates in step.found.items():
            self._draft.record(index, estimates, self._since)
        if step.cuts:
            self._draft.record_cuts(step.cuts)


class HistorySink(ResultSink):
    """Keeps a live source's frame times and its latest results, in the same memory however long it runs."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._since = None  # the user's marks reach the tracker itself

    def put(self, step: Step) -> None:
        index = step.frame.index
        while len(self._draft.times) <= index:
            self._draft.add_frame(float(step.frame.time))
        super().put(step)
        if index % CHUNK == 0:
            self._draft.forget(index)


class SavingSink(Sink):
    """Ends the run if a project, which saves itself as results come, cannot."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def put(self, step: Step) -> None:
        if self._project.save_error:
            raise self._project.save_error

    def commit(self) -> None:
        self._project.save()


class CsvSink(Sink):
    """Writes each row of a forward run once it is settled."""

    def __init__(self, draft: Draft, to: Path | TextIO, source: Source) -> None:
        self._draft, self._to, self._source = draft, to, source
        self._path = to if isinstance(to, Path) else Path("standard output")
        self._writer: CsvWriter | None = None
        self._waiting, self._due = range(0), 0.0

    def put(self, step: Step) -> None:
        index = step.frame.index
        if self._writer is None:
            with explained(self._path):
                self._writer = CsvWriter(self._draft, self._to, None if self._source.can_rewind else index)
            self._waiting = range(index, index)
        self._waiting = range(self._waiting.start, index + 1)
        # A block of rows is much less work than one at a time, but a live source's next frame may be long in coming.
        if (now := time.monotonic()) > self._due or not self._source.can_rewind:
            self._due = now + _WRITE_EVERY
            self._write(self._writer, max(len(self._waiting) - step.unsettled - self._writer.look_ahead, 0))

    def _write(self, writer: CsvWriter, count: int) -> None:
        ready, self._waiting = self._waiting[:count], self._waiting[count:]
        with explained(self._path):
            for block in blocks(ready):
                writer.write(block)

    def commit(self) -> None:
        if self._writer:
            with explained(self._path), closing(self._writer):
                self._write(self._writer, len(self._waiting))


class PictureSink(Sink):
    """Hands frames to a function, on a thread of its own."""

    def __init__(self, write: Callable[[Frame], object], depth: int = 4) -> None:
        self._encoder = Consumer(write, depth, "encoder")

    def put(self, step: Step) -> None:
        self._encoder.put(step.frame)

    def commit(self) -> None:
        self._encoder.close()


class VideoSink(Sink):
    """Draws each frame's scene, or with no `scene_of` nothing, and encodes it. Both have threads of their own."""

    def __init__(
        self,
        path: Path,
        source: Source,
        scene_of: Callable[[Frame], Scene] | None,
        real_time: bool = False,
        compression: Compression = Compression.NORMAL,
    ) -> None:
        self._scene_of, self._writer = scene_of, open_writer(path, source, real_time, compression)
        self._encoder = Consumer(self._writer.write, 1, "encoder")
        self._renderer = Consumer(self._render, 2 if source.can_rewind else source.run_length(BACKLOG), "renderer")

    @classmethod
    def of_clip(cls, path: Path, clip: Clip, draft: Draft) -> Self:
        """In the draft's own style."""
        return cls(path, clip, lambda frame: scene_at(draft, frame.index), compression=draft.document.style.compression)

    def put(self, step: Step) -> None:
        self._renderer.put((step.frame, self._scene_of(step.frame) if self._scene_of else None))

    def _render(self, item: tuple[Frame, Scene | None]) -> None:
        frame, scene = item
        self._encoder.put(replace(frame, canvas=render(frame.canvas, scene)) if scene else frame)

    def commit(self) -> None:
        with closing(self._writer), closing(self._encoder):
            self._renderer.close()
