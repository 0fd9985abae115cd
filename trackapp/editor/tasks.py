"""Long work, done one task at a time, with progress and cancelling."""

from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from threading import Event, Lock

from trackapp.pipeline.threads import Consumer


class Kind(StrEnum):
    PLAYING = "Playing"
    TRACKING = "Tracking"
    WATCHING = "Reviewing"
    CORRECTING = "Tracking again"
    DOWNLOADING = "Downloading the model"
    REDOING = "Redoing at best quality"
    EXPORTING = "Exporting"
    OTHER = "Working"


@dataclass(eq=False)
class Task:
    kind: Kind
    steps: "Steps"
    share: float = 0.0  # that is done
    cancelled: Event = field(default_factory=Event)

    def report(self, share: float) -> None:
        """For work that calls back, and so cannot yield. If the task is cancelled, this ends it."""
        self.share = share
        if self.cancelled.is_set():
            raise CancelledError


Shares = Generator[float, None, None]
Steps = Callable[[Task], Shares]


class Tasks:
    def __init__(self, attempt: Callable[[Callable[[], None]], None]) -> None:
        """`attempt` runs a function, and deals with its failure."""
        self.waiting: tuple[Task, ...] = ()  # the first is running
        self._lock, self._worker = Lock(), Consumer(attempt, 2**16, "tasks")

    def add(self, kind: Kind, steps: Steps) -> Task:
        """`steps` yields the share that is done, and is closed if the task is cancelled."""
        task = Task(kind, steps)
        with self._lock:
            self.waiting += (task,)
            self._worker.put(lambda: self._run(task))
        return task

    def call(self, work: Callable[[], object]) -> None:
        """Do something in its turn. It cannot be cancelled."""

        def steps(_: Task) -> Shares:
            work()
            yield 1

        self.add(Kind.OTHER, steps)

    def _run(self, task: Task) -> None:
        try:
            with suppress(CancelledError), closing(task.steps(task)) as shares:
                while not task.cancelled.is_set() and (share := next(shares, None)) is not None:
                    task.share = share
        finally:
            with self._lock:
                self.waiting = self.waiting[1:]

    def any(self, *kinds: Kind) -> bool:
        return any(task.kind in kinds and not task.cancelled.is_set() for task in self.waiting)

    def cancel(self, *kinds: Kind) -> list[Task]:
        """Those kinds of task, or all. Returns the tasks that this cancelled."""
        chosen = [task for task in self.waiting if task.kind is not Kind.OTHER and (task.kind in kinds or not kinds)]
        chosen = [task for task in chosen if not task.cancelled.is_set()]
        for task in chosen:
            task.cancelled.set()
        return chosen

    def close(self) -> None:
        self.cancel()
        self._worker.close()
