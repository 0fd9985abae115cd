"""The frame loop."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from trackapp.values import Estimate, Estimates, Frame, State
from trackapp.video.live.source import LiveSource
from trackapp.video.source import Clip

from .threads import Producer

if TYPE_CHECKING:
    from trackapp.engine.multi_tracker import MultiTracker

_LIVE_BACKLOG = 2**27  # bytes of frames that may come while one is tracked
_LONGEST_RUN = 8  # frames handed over at once, so that the networks stay in the CPU's cache from one to the next
Tracked = tuple[Frame, Estimates]


def _runs(frames: Iterator[Frame], length: int) -> Iterator[list[Frame]]:
    while run := list(islice(frames, length)):
        yield run


class Feed:
    """Decodes a source ahead, and closes it at the end. A clip's frames come singly, and live ones in batches."""

    def __init__(self, source: Clip | LiveSource, start: int = 0, ahead: int = 2) -> None:
        """`ahead` is about how many of a clip's frames may wait."""
        self._source = source
        if isinstance(source, Clip):
            length = min(max(ahead // 4, 1), _LONGEST_RUN)
            runs, self._depth = _runs(source.frames(start), length), ahead // length
        else:
            runs, self._depth = ([f] for f in source.frames() if f.index >= start), source.run_length(_LIVE_BACKLOG)
        self._reader = Producer(runs, self._depth, source.close)

    def __iter__(self) -> Iterator[list[Frame]]:
        if isinstance(self._source, Clip):
            return ([frame] for (run,) in self._reader.batches(1) for frame in run)
        return (list(chain.from_iterable(runs)) for runs in self._reader.batches(self._depth))

    def close(self) -> None:
        """Any thread may call it. It does not wait for a source that has stalled."""
        if isinstance(self._source, LiveSource):
            self._source.stop()
        self._reader.stop(patience=1)


def _between(before: Estimate | None, after: Estimate, share: float) -> Estimate:
    """For a frame that the tracker passed over."""
    if before is None or not (before.state.has_box and after.state.has_box):
        return replace(after, state=State.LOST, mask=None)
    return replace(after, box=before.box.towards(after.box, share), state=State.INTERPOLATED)


def follow(
    batches: Iterable[list[Frame]], tracker: "MultiTracker", attend: Callable[[Frame], None]
) -> Iterator[list[Tracked]]:
    """Track the newest frame of each batch, so that no backlog builds. The others get boxes in between.

    `attend` is called with each tracked frame, and may add and remove targets.
    """
    for *passed, newest in batches:
        before = tracker.estimates
        found = tracker.update(newest.canvas)
        attend(newest)
        shares = (place / (len(passed) + 1) for place in range(1, len(passed) + 1))
        filled = ({id: _between(before.get(id), found[id], share) for id in found} for share in shares)
        yield [*zip(passed, filled, strict=True), (newest, tracker.estimates)]
