"""Tracks a source from start to end, with no window."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from trackapp.engine.checks import as_box
from trackapp.engine.engine import Engine
from trackapp.errors import SourceError
from trackapp.limits import check_target_count
from trackapp.project.document import Document, Style, new_target
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.project import Project
from trackapp.values import Estimate, Frame, Mark, Point, State
from trackapp.video.live.source import LiveSource
from trackapp.video.opening import is_live, open_source
from trackapp.video.source import Clip

from .destinations import Destinations
from .estimators import as_stored
from .estimators.follow import Follow
from .filling import checked_fill
from .frames import BACKLOG, Feed, LiveFeed, clip_frames, settled_frames
from .recording import Recording
from .run import Sink, Step, run
from .sinks import CsvSink, HistorySink, ResultSink, SavingSink, VideoSink, Watcher
from .tally import Tally


@dataclass(frozen=True)
class TrackRequest:
    source: str
    boxes: Sequence[Sequence[float]]
    clicks: Sequence[Point]
    to: Destinations
    style: Style
    start: int = 0
    overwrite: bool = False


class Tracking:
    """One job. Whatever can be refused is refused before any output is touched."""

    def __init__(self, request: TrackRequest, engine: Engine, notify: Callable[[str], None]) -> None:
        self._request, self._engine = request, engine
        self.is_finished = False  # whether it reached the end of a clip, or a live source was stopped
        self._has_tracked = self._is_abandoned = False
        check_target_count(len(request.boxes) + len(request.clicks))
        live, document = is_live(request.source), Document(style=request.style)
        self.to = request.to.with_footage(document) if live else request.to
        with ExitStack() as opened:
            inputs = [] if live else [Path(request.source).expanduser()]
            self.outputs = opened.enter_context(self.to.claim(document, inputs, request.overwrite))
            if live:
                engine.warm_up(request.style.masks or bool(request.clicks))  # frames would pile up meanwhile
            self.source = source = open_source(request.source)
            if source.can_rewind:
                self._feed = opened.enter_context(self._read(opened.enter_context(source)))
            else:
                source.notify = notify
                self._feed = opened.enter_context(LiveFeed(source, request.start))
            self.length = len(source) - request.start if source.can_rewind else None
            self._opened = opened.pop_all()

    def _read(self, clip: Clip) -> Feed:
        """It decodes while the engine loads. With an encoder, which is slower, that would only take memory."""
        start = self._request.start
        if start >= len(clip):
            clip.frame(start)  # which says what frames it has
        return clip_frames(clip, range(start, len(clip)), 2 if self.to.video else min(clip.run_length(BACKLOG), 120))

    def stop(self) -> None:
        """End early. Safe in a signal handler."""
        self._is_abandoned = self._has_tracked
        self._feed.stop()

    def _marks(self, first: Frame) -> list[Mark]:
        boxes = [Mark(as_box(box, first.canvas)) for box in self._request.boxes]
        picker = self._engine.picker() if self._request.clicks else None
        patches = [picker.pick(first.image, [click]) for click in self._request.clicks if picker]
        return boxes + [Mark(as_box(patch.box, first.canvas), patch) for patch in patches]

    def run(self, tracked: Callable[[Step], None], written: Callable[[Step], None]) -> Tally:
        """`tracked` is told of each frame. `written` is too, if the video can only be written after the tracking."""
        if not (first := self._feed.first()):
            raise SourceError(f"{self.source.name} ended before frame {self._request.start}")
        marks, source = self._marks(first), self.source
        if source.can_rewind:
            return self._track_clip(source, first, marks, tracked, written)
        return self._track_live(source, first, marks, tracked)

    def _track_clip(
        self,
        clip: Clip,
        first: Frame,
        marks: list[Mark],
        tracked: Callable[[Step], None],
        written: Callable[[Step], None],
    ) -> Tally:
        to, outputs, style = self.to, self.outputs, self._request.style
        with ExitStack() as opened:
            path = to.project and outputs.begin(to.project)
            project = opened.enter_context(
                Project.of_clip(path, clip, Document(style=style, first=self._request.start))
            )
            for id, mark in enumerate(marks, 1):
                project.mark(id, first.index, Estimate(mark.box, 1.0, State.TRACKED, mark.mask))
            tally = Tally(project)

            def sinks() -> Iterator[Sink]:
                yield from (ResultSink(project), SavingSink(project), tally, Watcher(tracked))
                if to.csv:
                    yield CsvSink(project, outputs.begin(to.csv), clip)

            estimator = opened.enter_context(closing(checked_fill(project, clip, self._engine, 1)))
            steps = opened.enter_context(closing(run(self._feed, estimator, sinks())))
            if to.video:
                video = VideoSink.of_clip(outputs.begin(to.video), clip, project)
                frames = opened.enter_context(closing(settled_frames(steps, clip, at_end=style.effect.crops)))
                steps = opened.enter_context(closing(run(frames, as_stored, [video])))
            for step in steps:
                if to.video and style.effect.crops:
                    self._has_tracked = True
                    written(step)
                if self._is_abandoned:
                    break
        self.is_finished = not self._feed.is_stopped
        to.commit(outputs) if self.is_finished else outputs.close()
        return tally

    def _track_live(
        self, source: LiveSource, first: Frame, marks: list[Mark], tracked: Callable[[Step], None]
    ) -> Tally:
        targets = {id: new_target(id) for id in range(1, len(marks) + 1)}
        draft = Draft(Document(targets, self._request.style), np.zeros(0), Masks(source.size))
        follow, tally = Follow(draft, self._engine), Tally(draft)
        for id, mark in zip(targets, marks, strict=True):
            follow.mark(id, [first], mark)
        sinks = HistorySink(draft), Recording(source, draft, self.to, self.outputs), tally, Watcher(tracked)
        for _ in run(self._feed, follow, sinks):
            pass
        if failure := self._feed.failure:
            raise SourceError(f"{failure}; what came before that is saved") from failure
        self.is_finished = True
        return tally

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.__exit__(*exception)  # type: ignore[arg-type]
