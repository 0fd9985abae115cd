"""The frame that a clip's window is at, and how a run moves it."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from threading import RLock

from trackapp.pipeline.run import Step
from trackapp.values import Frame

from .tasks import Shares, Task

_FAST_PREVIEW = 0.1  # seconds between pictures, while tracking as fast as possible


class Playhead:
    def __init__(self, index: int, redraw: Callable[[], None], ticks: deque[float]) -> None:
        """`ticks` gets the time at which each frame was reached."""
        self.index, self._redraw, self._ticks = index, redraw, ticks
        self.lock = RLock()  # hold it to cancel a run and move, so that the run cannot move it afterwards
        self.played: Frame | None = None  # the last that a run reached
        self.held: Frame | None = None  # the one that stays on screen while the user marks it

    def hold(self, frame: Frame | None) -> None:
        """A run waits while a frame is held, and then goes on."""
        if frame is not self.held:
            self.held = frame
            self._redraw()

    def follow(self, task: Task, steps: Generator[Step, None, None], frames: range, speed: float | None) -> Shares:
        """Move with a run through those frames: at `speed` times the clip's own or, with None, as fast as it goes."""
        self._ticks.clear()
        due, shown, last = 0.0, 0.0, None
        with closing(steps):
            for frame in (step.frame for step in steps):
                if speed:
                    now = time.perf_counter()
                    # After a delay it catches up a little, and does not race.
                    due = max(due + abs(float(frame.time - last.time)) / speed, now - 0.1) if last else now
                    task.cancelled.wait(due - now)
                while self.held and not task.cancelled.wait(0.01):
                    pass
                with self.lock:
                    if task.cancelled.is_set():
                        return
                    self.index, self.played, last = frame.index, frame, frame
                self._ticks.append(now := time.perf_counter())
                if speed or now > shown + _FAST_PREVIEW:
                    shown = now
                    self._redraw()
                yield (frames.index(frame.index) + 1) / len(frames)
