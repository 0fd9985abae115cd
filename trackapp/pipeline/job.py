"""Tracks a source from start to end, with no window."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from trackapp.choices import Crf, Effect, Format
from trackapp.errors import SourceError
from trackapp.limits import check_target_count
from trackapp.outputs import check_outputs
from trackapp.project.document import Document, Style
from trackapp.project.project import Project, check_not_in_use
from trackapp.values import Frame, Point
from trackapp.video.opening import is_live, open_source
from trackapp.video.source import Clip
from trackapp.video.writer import check_video_name

from .exporting import export
from .loop import Feed, Tracked, follow
from .recording import Destinations, Recording

if TYPE_CHECKING:
    from trackapp.engine.multi_tracker import MultiTracker

_READ_AHEAD = 2**27  # bytes of frames that may be decoded while the engine loads, or tracks a slow frame


@dataclass(frozen=True)
class Job:
    source: str
    boxes: Sequence[Sequence[float]]
    clicks: Sequence[Point]
    to: Destinations
    style: Style
    start: int = 0
    device: str = "auto"
    crf: Crf = Crf.DENSE
    overwrite: bool = False


class Run:
    """Iterate over it to do the job. Whatever can be refused is refused before any output is touched."""

    def __init__(self, job: Job, notify: Callable[[str], None]) -> None:
        self._job, self._stopping = job, False
        self.exporting: Callable[[float], None] = lambda share: None  # told how far a video that comes last has got
        check_target_count(len(job.boxes) + len(job.clicks))
        self._check_outputs()
        if is_live(job.source):
            from trackapp.engine.warming import warm_up

            warm_up(job.device, job.style.masks or bool(job.clicks))  # frames would pile up meanwhile
        self.source = open_source(job.source)
        self.length = len(self.source) - job.start if isinstance(self.source, Clip) else None
        if not isinstance(self.source, Clip):
            self.source.notify = notify
        elif job.start >= len(self.source):
            self.source.frame(job.start)
        # An encoder is slower than the rest, so frames that were read further ahead would only take memory.
        ahead = 2 if job.to.video else min(self.source.run_length(_READ_AHEAD), 120)
        self._feed = Feed(self.source, job.start, ahead)

    def _check_outputs(self) -> None:
        job, to = self._job, self._job.to
        inputs = [] if is_live(job.source) else [Path(job.source).expanduser()]
        files = [path for path in (to.csv, to.project) if path]
        if to.video:
            check_video_name(to.video, job.style.effect is Effect.CUTOUT)
            check_outputs([to.video], inputs + files, job.overwrite, folders=not to.video.suffix)
        check_outputs(files, inputs, job.overwrite)
        if to.project:
            check_not_in_use(to.project)

    def stop(self) -> None:
        """End early, and finish the outputs. Safe in a signal handler."""
        self._stopping = True
        if not isinstance(self.source, Clip):
            self.source.stop()

    def _started(self, first: Frame) -> "MultiTracker":
        # The engine loads here, so that decoding goes on meanwhile.
        from trackapp.engine.multi_tracker import MultiTracker
        from trackapp.engine.selection import Picker

        job = self._job
        tracker = MultiTracker(job.style.masks, job.device, crf=job.crf)
        for box in job.boxes:
            tracker.add(first.canvas, box)
        picker = Picker(job.device) if job.clicks else None
        for patch in (picker.pick(first.image, [click]) for click in job.clicks if picker):
            tracker.add(first.canvas, patch.box, patch)
        return tracker

    def __iter__(self) -> Iterator[Tracked]:
        with closing(self._feed), ExitStack() as scratch:
            job, to, batches = self._job, self._job.to, iter(self._feed)
            if not (batch := next(batches, None)):
                raise SourceError(f"{self.source.name} ended before frame {job.start}")
            first, *waiting = batch
            tracker = self._started(first)
            document = Document(style=job.style, first=job.start if isinstance(self.source, Clip) else 0)
            for id in tracker.estimates:
                document = document.with_target(id)

            # A clip's follow crop looks ahead, so it is drawn from the finished results.
            deferred = to.video if job.style.effect is Effect.FOLLOW and isinstance(self.source, Clip) else None
            if deferred:
                kept = to.project or Path(scratch.enter_context(TemporaryDirectory())) / "follow.track"
                to = replace(to, video=None, project=kept)
            started = [(first, tracker.estimates)]
            followed = follow(chain([waiting] if waiting else [], batches), tracker, lambda frame: None)
            with Recording(self.source, to, document) as recording:
                try:
                    for tracked in chain(started, chain.from_iterable(followed)):
                        recording.put(*tracked)
                        yield tracked
                        if self._stopping and isinstance(self.source, Clip):
                            break
                except SourceError as error:
                    recording.close()  # it holds all that the source gave
                    raise SourceError(f"{error}; what came before that is saved") from error
            if deferred and to.project:
                self._export_video(to.project, deferred, tracked[0].index)

    def _export_video(self, kept: Path, video: Path, last: int) -> None:
        with Project.open(kept, writable=False) as project:
            project.edit(lambda document: replace(document, last=last))
            for share in export(project, Format.VIDEO, video, self._job.device, overwrite=True):
                self.exporting(share)
