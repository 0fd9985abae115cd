"""The frame loop."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from trackapp.values import Estimate, Estimates, Frame, State
from trackapp.video.live import LiveSource
from trackapp.video.source import Clip

from .threads import Producer

if TYPE_CHECKING:
    from trackapp.engine.multi_tracker import MultiTracker

_LIVE_BACKLOG = 2**27  # bytes of frames that may come while one is tracked
Tracked = tuple[Frame, Estimates]


class Feed:
    """Decodes a source ahead, and closes it at the end. A clip's frames come singly, and live ones in batches."""

    def __init__(self, source: Clip | LiveSource, start: int = 0, ahead: int = 2) -> None:
        """`ahead` is how many of a clip's frames may wait."""
        self._source = source
        if isinstance(source, Clip):
            self._most, self._reader = 1, Producer(source.frames(start), ahead, source.close)
        else:
            self._most = source.run_length(_LIVE_BACKLOG)
            self._reader = Producer((f for f in source.frames() if f.index >= start), self._most, source.close)

    def __iter__(self) -> Iterator[list[Frame]]:
        return self._reader.batches(self._most)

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
