"""Records frames as they are shown. Its files stay usable if the program dies."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from trackapp.errors import TrackappError
from trackapp.outputs import Outputs, explained
from trackapp.project.document import Document, Target
from trackapp.project.draft import Draft
from trackapp.project.footage import Footage, fingerprint
from trackapp.project.project import Project
from trackapp.project.results import Results
from trackapp.render.scene import Scene, scene_at
from trackapp.values import Doubt, Frame, State
from trackapp.video.source import Source

from .destinations import Destinations
from .run import Sink, Sinks, Step
from .sinks import CsvSink, SavingSink, VideoSink


class LiveProjectSink(SavingSink):
    """Copies a live source's results into a project, whose frames count from the first that is recorded."""

    def __init__(self, draft: Draft, path: Path, source: Source, video: Path | None, written: Path | None) -> None:
        """`video` is the project's, which is at `written` until the recording is committed."""
        self._draft, self._video, self._written = draft, video, written
        self._first: Frame | None = None
        self._keyed: set[int] = set()
        footage = Footage.at(written, source.size, path, False) if written else Footage(source.name, source.size)
        targets = {id: replace(target, results=Results()) for id, target in draft.document.targets.items()}
        super().__init__(
            Project.create(
                path, footage, np.zeros(0), Document(targets, draft.document.style, draft.document.calibration)
            )
        )

    def put(self, step: Step) -> None:
        super().put(step)
        project, frame, first = self._project, step.frame, self._first or step.frame
        self._first, index = first, frame.index - first.index
        project.add_frame(float(frame.time - first.time))
        project.record_cuts(cut - first.index for cut in step.cuts if cut > first.index)
        for id, target in self._draft.document.targets.items():
            if estimate := self._draft.estimate(target.results[frame.index]):
                is_seen = estimate.state in (State.TRACKED, State.UNCERTAIN) and estimate.doubt is not Doubt.IDENTITY
                is_key = is_seen and id not in self._keyed
                self._keyed |= {id} if is_key else set()
                self._describe(id, target)
                project.record_rows(index, {id: project.stored(estimate, is_key)})

    def _describe(self, id: int, target: Target) -> None:
        """Add a target, or follow a change of its name or its looks."""
        kept = self._project.document.targets.get(id)
        if (wanted := replace(target, results=kept.results if kept else Results())) != kept:
            self._project.edit(lambda document: replace(document, targets={**document.targets, id: wanted}))

    def _finish(self, video: Path | None) -> None:
        """A project can know its video by its contents only once that is finished."""
        with closing(self._project) as project:
            if video and self._written:
                with explained(self._written):
                    footage = Footage.at(video, project.size, project.path, False)
                    project.footage = replace(footage, fingerprint=fingerprint(self._written))

    def commit(self) -> None:
        self._finish(self._video)

    def abort(self) -> None:
        with suppress(TrackappError):
            self._finish(self._written)


class Recording(Sink):
    """Its effect is fixed when it is made, so that it can neither change its shape nor stop hiding."""

    def __init__(self, source: Source, draft: Draft, to: Destinations, outputs: Outputs) -> None:
        """`draft` must have each step's results before this gets the step. `outputs` are `to`'s, and it closes them."""
        self.to, self.seconds, self.style = to, 0.0, draft.document.style
        self.shown: tuple[Frame, Scene] | None = None  # the last that was recorded
        self._source, self._draft, self._outputs = source, draft, outputs
        self._first: Frame | None = None
        self._last_index = -1
        with ExitStack() as failing:
            failing.enter_context(outputs)
            self._sinks = Sinks(self._open())
            failing.pop_all()

    def _open(self) -> Iterator[Sink]:
        to, source = self.to, self._source
        written = {path: self._outputs.begin(path) for path in to.paths}
        if to.video:
            yield VideoSink(
                written[to.video], source, self._scene_of, real_time=True, compression=self.style.compression
            )
        if to.footage:
            yield VideoSink(written[to.footage], source, None)
        if to.csv:
            yield CsvSink(self._draft, written[to.csv], source)
        if to.project:
            video = to.footage or to.video
            yield LiveProjectSink(self._draft, written[to.project], source, video, video and written[video])

    def _scene_of(self, frame: Frame) -> Scene:
        style = replace(self.style, masks=self._draft.document.style.masks)
        self.shown = frame, (scene := scene_at(self._draft, frame.index, style, self._source.can_rewind))
        return scene

    def put(self, step: Step) -> None:
        """A frame that comes again, after the user has marked it, is not recorded twice."""
        if step.frame.index > self._last_index:
            self._first, self._last_index = self._first or step.frame, step.frame.index
            self.seconds = float(step.frame.time - self._first.time)
            self._sinks.put(step)

    @property
    def is_empty(self) -> bool:
        return self._first is None

    def commit(self) -> None:
        with self._outputs:
            self._sinks.commit()
            if not self.is_empty:
                self.to.commit(self._outputs)

    def abort(self) -> None:
        with closing(self._outputs):
            self._sinks.abort()
