"""Where a run's frames come from: a clip's range in either direction, or a live source."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Self

from trackapp.errors import SourceError
from trackapp.values import Frame
from trackapp.video.live.source import LiveSource
from trackapp.video.source import Clip

from .run import Step
from .threads import Producer

BACKLOG = 2**27  # bytes of frames that may wait in one queue
_FEWEST_KEPT = 10  # frames; a run always holds a few back, and those must not be decoded twice


class Feed:
    """Decodes on a thread of its own from the moment that it is made, and gives the frames in batches."""

    def __init__(self, reader: Producer[Frame], batch: int) -> None:
        self._reader, self._batches, self.is_stopped = reader, reader.batches(batch), False
        self.failure: SourceError | None = None  # it ended a live source's frames, but all before it are good

    def first(self) -> Frame | None:
        """Wait for the first frame, which then comes in a batch of its own."""
        batch = next(self._batches, [])
        self._batches = chain(filter(None, (batch[:1], batch[1:])), self._batches)
        return batch[0] if batch else None

    def __iter__(self) -> Iterator[list[Frame]]:
        for batch in self._batches:
            yield batch
            if self.is_stopped:
                return

    def stop(self) -> None:
        """End the frames early. Safe in a signal handler."""
        self.is_stopped = True

    def close(self) -> None:
        self._reader.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _read(clip: Clip, frames: range) -> Iterator[Frame]:
    if frames.step > 0:
        return clip.frames(frames.start, frames.stop)
    return clip.frames_backwards(frames.stop + 1, frames.start)


def clip_frames(clip: Clip, frames: range, ahead: int = 4) -> Feed:
    """One at a time, in the range's direction. Close it before the clip is used again."""
    return Feed(Producer(_read(clip, frames), ahead), 1)


class LiveFeed(Feed):
    """A batch holds as many frames as keep the run from falling behind. It closes the source at the end."""

    def __init__(self, source: LiveSource, start: int = 0) -> None:
        self._source, self._depth = source, source.run_length(BACKLOG)
        frames = (frame for frame in source.frames() if frame.index >= start)
        super().__init__(Producer(frames, self._depth, source.close), self._depth)

    def __iter__(self) -> Iterator[list[Frame]]:
        """Frames that come in a burst, as a stream's first do, are worked through twice as fast as they were filmed."""
        stride = 1
        try:
            for waiting in super().__iter__():
                stride = len(waiting) if len(waiting) == self._depth else stride  # the reader is held up
                while waiting:
                    began, batch, waiting = time.perf_counter(), waiting[:stride], waiting[stride:]
                    yield batch
                    stride = max(math.ceil(2 * (time.perf_counter() - began) * self._source.rate), 1)
        except SourceError as error:
            self.failure = error

    def stop(self) -> None:
        """The frames that have already come are still given."""
        self._source.stop()

    def close(self) -> None:
        """Any thread may call it. It does not wait for a source that has stalled."""
        self.stop()
        self._reader.stop(patience=1)


class Rewinder:
    """Gives a clip's frames again: the latest from memory, and others from a reader of its own."""

    def __init__(self, clip: Clip) -> None:
        self._clip, self._capacity = clip, max(clip.run_length(BACKLOG), _FEWEST_KEPT)
        self._kept: dict[int, Frame] = {}
        self._reader: Clip | None = None
        self._reading: Iterator[Frame] = iter(())
        self._position: tuple[int, int] | None = None  # the reader's next frame, and its direction

    def keep(self, frame: Frame, most: int) -> None:
        """`most` is how many frames are worth keeping, with this one."""
        self._kept[frame.index] = frame
        while len(self._kept) > min(most, self._capacity):
            del self._kept[next(iter(self._kept))]

    def frames(self, wanted: range) -> Iterator[list[Frame]]:
        for index in wanted:
            if frame := self._kept.get(index) or self._read(index, wanted.step):
                yield [frame]

    def _read(self, index: int, step: int) -> Frame | None:
        reader = self._reader = self._reader or self._clip.reopened()
        if index in self._clip.unreadable:
            return None
        if self._position != (index, step):
            self._reading = _read(reader, range(index, len(reader) if step > 0 else -1, step))
        frame = next(self._reading, None)
        self._position = (frame.index + step, step) if frame else None
        return frame if frame and frame.index == index else None

    def close(self) -> None:
        self._reading = iter(())
        if self._reader:
            self._reader.close()


def settled_frames(steps: Iterable[Step], clip: Clip, at_end: bool = False) -> Generator[list[Frame], None, None]:
    """The frames of a forward run again, each once its results can no longer change, or all `at_end`."""
    waiting = range(0)
    with closing(Rewinder(clip)) as rewinder:
        for step in steps:
            waiting = range(waiting.start if waiting else step.frame.index, step.frame.index + 1)
            if not at_end:
                rewinder.keep(step.frame, len(waiting))
                ready = max(len(waiting) - step.unsettled, 0)
                yield from rewinder.frames(waiting[:ready])
                waiting = waiting[ready:]
        yield from rewinder.frames(waiting)
