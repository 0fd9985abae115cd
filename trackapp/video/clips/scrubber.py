"""Serves the frames of a clip in the order in which a person asks for them."""

from collections.abc import Iterator
from threading import Lock

from trackapp.values import Frame
from trackapp.video.source import Clip

_MEMORY = 2**27  # bytes
_NEAR = 12  # frames ahead that are quicker to reach by decoding on than by seeking


class Scrubber:
    """One thread calls `frame`, and another may call `read_behind`."""

    def __init__(self, clip: Clip) -> None:
        self._clip, self._capacity = clip, min(clip.run_length(_MEMORY), 120)
        self._behind: Clip | None = None
        self._cache: dict[int, Frame] = {}
        self._ahead: Iterator[Frame] = iter(())
        self._next, self._wanted, self._lock = -_NEAR, 0, Lock()

    def _keep(self, frame: Frame) -> None:
        with self._lock:
            self._cache[frame.index] = frame
            if len(self._cache) > self._capacity:
                del self._cache[max(self._cache, key=lambda index: abs(index - self._wanted + self._capacity // 3))]

    def frame(self, index: int) -> Frame:
        """That frame or, if it is damaged, the next."""
        self._wanted = index
        if frame := self._cache.get(index):
            return frame
        if not 0 <= index - self._next < _NEAR:
            self._ahead = self._clip.frames(index)
        for frame in self._ahead:
            self._next = frame.index + 1
            self._keep(frame)
            if frame.index >= index:
                return frame
        self._next = -_NEAR
        return self._clip.frame(index)

    def read_behind(self, index: int) -> None:
        """Decode the frames before `index`, so that stepping back need not wait for a keyframe."""
        near = range(index - 1, max(index - self._capacity // 2, 0) - 1, -1)
        if missing := next((before + 1 for before in near if before not in self._cache), 0):
            self._behind = self._behind or self._clip.reopened()
            for frame in self._behind.frames(max(index - self._capacity * 3 // 4, 0), missing):
                if abs(index - self._wanted) > self._capacity:
                    return
                self._keep(frame)

    def close(self) -> None:
        for clip in filter(None, (self._clip, self._behind)):
            clip.close()
