"""Tracks a source from start to end, with no window."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TextIO

import numpy as np

from trackapp.choices import Effect
from trackapp.engine.checks import as_box
from trackapp.engine.engine import Engine
from trackapp.errors import InputError, SourceError
from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.project import Project
from trackapp.render.checks import check_live
from trackapp.render.steadying import describe_steadying
from trackapp.values import Estimate, Frame, Mark, Point, State
from trackapp.video.live.camera import CameraChoice
from trackapp.video.live.source import LiveSource
from trackapp.video.opening import is_live, open_source
from trackapp.video.source import Clip

from .destinations import Destinations
from .estimators import as_stored
from .estimators.follow import Follow
from .filling import checked_fill, fill_range
from .frames import BACKLOG, Feed, LiveFeed, clip_frames, settled_frames
from .recording import Recording
from .run import Sink, Step, run
from .sinks import CsvSink, HistorySink, ResultSink, SavingSink, VideoSink, Watcher
from .tally import Tally

Watch = Callable[[Step], None]


@dataclass(frozen=True)
class TrackRequest:
    source: str | CameraChoice
    boxes: Sequence[Sequence[float]]
    clicks: Sequence[Point]
    to: Destinations
    document: Document  # its settings, and a target with no results for each box and then each click
    start: int = 0
    both_ways: bool = False  # whether it also tracks backwards from the start
    overwrite: bool = False


class Tracking:
    """One job. Whatever can be refused is refused before any output is touched."""

    def __init__(self, request: TrackRequest, engine: Engine, notify: Callable[[str], None]) -> None:
        self._request, self._engine = request, engine
        self.is_finished = False  # whether it reached the end of a clip, or a live source was stopped
        self._has_tracked = self._is_abandoned = False
        self.steadying: str | None = None  # what stabilising has cost
        live, document = is_live(request.source), request.document
        if live:
            check_live(document.style)
            if request.both_ways:
                raise InputError("a live source cannot be tracked backwards: leave out --both-ways")
        self._first = 0 if request.both_ways else request.start  # of the outputs
        self.to = request.to.with_footage(document) if live else request.to
        with ExitStack() as opened:
            inputs = [] if live else [Path(str(request.source)).expanduser()]
            self.outputs = opened.enter_context(self.to.claim(document, inputs, request.overwrite))
            if live:
                engine.warm_up(document.style.masks or bool(request.clicks))  # frames would pile up meanwhile
            self.source = source = open_source(request.source)
            if source.can_rewind:
                self._feed = opened.enter_context(self._read(opened.enter_context(source)))
            else:
                source.notify = notify
                self._feed = opened.enter_context(LiveFeed(source, request.start))
            self.length = len(source) - self._first if source.can_rewind else None
            self._opened = opened.pop_all()

    def _read(self, clip: Clip) -> Feed:
        """It decodes while the engine loads. With an encoder, which is slower, that would only take memory."""
        start = self._request.start
        if start >= len(clip):
            clip.frame(start)  # which says what frames it has
        return clip_frames(
            clip, range(self._first, len(clip)), 2 if self.to.video else min(clip.run_length(BACKLOG), 120)
        )

    def stop(self) -> None:
        """End early. Safe in a signal handler."""
        self._is_abandoned = self._has_tracked
        self._feed.stop()

    def _marks(self, first: Frame) -> list[Mark]:
        boxes = [Mark(as_box(box, first.canvas)) for box in self._request.boxes]
        picker = self._engine.picker() if self._request.clicks else None
        patches = [picker.pick(first.image, [click]) for click in self._request.clicks if picker]
        return boxes + [Mark(as_box(patch.box, first.canvas), patch) for patch in patches]

    def run(self, tracked: Watch, written: Watch, rows: TextIO | None = None) -> Tally:
        """`tracked` is told of each frame. `written` is too, if the video can only be written after the tracking.

        `rows` gets the CSV's rows, each once it can no longer change.
        """
        source, start = self.source, self._request.start
        if source.can_rewind and self._first < start:
            with source.reopened() as other:  # this one is busy reading ahead
                first: Frame | None = other.frame(start)
        else:
            first = self._feed.first()
        if not first:
            raise SourceError(f"{source.name} ended before frame {start}")
        if source.can_rewind:
            return self._track_clip(source, first, tracked, written, rows)
        return self._track_live(source, first, tracked, rows)

    def _track_backwards(self, project: Project, clip: Clip, start: int, tracked: Watch) -> None:
        """The run forwards then passes over those frames, so that every output is written in order."""
        sinks = ResultSink(project), SavingSink(project), Watcher(tracked)
        with (
            clip.reopened() as other,
            closing(fill_range(project, other, self._engine, range(start, -1, -1), sinks=sinks)) as steps,
        ):
            for _ in steps:
                if self._feed.is_stopped:
                    return

    def _track_clip(self, clip: Clip, first: Frame, tracked: Watch, written: Watch, rows: TextIO | None) -> Tally:
        to, outputs, document, marks = self.to, self.outputs, self._request.document, self._marks(first)
        with ExitStack() as opened:
            path = to.project and outputs.begin(to.project)
            project = opened.enter_context(Project.of_clip(path, clip, replace(document, first=self._first)))
            for id, mark in zip(document.targets, marks, strict=True):
                project.mark(id, first.index, Estimate(mark.box, 1.0, State.TRACKED, mark.mask))
            tally, done = Tally(project), -1
            if self._first < self._request.start:
                self._track_backwards(project, clip, done := first.index, tracked)

            def sinks() -> Iterator[Sink]:
                yield from (ResultSink(project), SavingSink(project), tally)
                yield Watcher(lambda step: tracked(step) if step.frame.index > done else None)
                if csv := rows or (to.csv and outputs.begin(to.csv)):
                    yield CsvSink(project, csv, clip)

            estimator = opened.enter_context(closing(checked_fill(project, clip, self._engine, 1)))
            steps = opened.enter_context(closing(run(self._feed, estimator, sinks())))
            if to.video:
                video = VideoSink.of_clip(outputs.begin(to.video), clip, project)
                frames = opened.enter_context(closing(settled_frames(steps, clip, at_end=document.looks_ahead)))
                steps = opened.enter_context(closing(run(frames, as_stored, [video])))
            for step in steps:
                if to.video and document.looks_ahead:
                    self._has_tracked = True
                    written(step)
                if self._is_abandoned:
                    break
            if to.video and document.style.effect is Effect.STABILISE:
                self.steadying = describe_steadying(project)
        self.is_finished = not self._feed.is_stopped
        to.commit(outputs) if self.is_finished else outputs.close()
        return tally

    def _track_live(self, source: LiveSource, first: Frame, tracked: Watch, rows: TextIO | None) -> Tally:
        draft = Draft(self._request.document, np.zeros(0), Masks(source.size))
        follow, tally = Follow(draft, self._engine), Tally(draft)
        for id, mark in zip(draft.document.targets, self._marks(first), strict=True):
            follow.mark(id, [first], mark)
        sinks = [HistorySink(draft), Recording(source, draft, self.to, self.outputs), tally, Watcher(tracked)]
        for _ in run(self._feed, follow, [*sinks, *([CsvSink(draft, rows, source)] if rows else [])]):
            pass
        if failure := self._feed.failure:
            raise SourceError(f"{failure}; what came before that is saved") from failure
        self.is_finished = True
        return tally

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.__exit__(*exception)  # type: ignore[arg-type]
