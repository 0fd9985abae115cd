"""The frame loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from trackapp.errors import TrackappError
from trackapp.values import Estimates, Frame


@dataclass(frozen=True)
class Step:
    frame: Frame
    found: Mapping[int, Estimates] = field(default_factory=dict)  # by frame: new results, of this one and of others
    cuts: Sequence[int] = ()  # the first frame after each cut that has just been met
    unsettled: int = 0  # how many frames, back from this one, have results that may still change
    is_passed_over: bool = False  # whether a live tracker skipped this frame for a newer one


Estimator = Callable[[Sequence[Frame]], Iterable[Step]]  # given the frames that have come since its last call


class Sink(ABC):
    """Takes a run's steps in order. It then gets one call of `commit` or of `abort`."""

    @abstractmethod
    def put(self, step: Step) -> None: ...

    def commit(self) -> None:  # noqa: B027
        """The run has ended well."""

    def abort(self) -> None:
        """The run has failed, or was cancelled. By default, what was put is finished all the same."""
        with suppress(TrackappError):  # the first failure is the one to report
            self.commit()


class Sinks(Sink):
    """Several sinks as one. If one cannot be made or committed, the others abort."""

    def __init__(self, sinks: Iterable[Sink]) -> None:
        self._sinks: list[Sink] = []
        try:
            for sink in sinks:
                self._sinks.append(sink)
        except BaseException:
            self.abort()
            raise

    def put(self, step: Step) -> None:
        for sink in self._sinks:
            sink.put(step)

    def commit(self) -> None:
        try:
            while self._sinks:
                self._sinks.pop(0).commit()
        finally:
            self.abort()

    def abort(self) -> None:
        with ExitStack() as aborting:
            while self._sinks:
                aborting.callback(self._sinks.pop().abort)


def run(frames: Iterable[Sequence[Frame]], estimator: Estimator, sinks: Iterable[Sink]) -> Generator[Step, None, None]:
    """Yields each step once every sink has it. The end of the frames commits; a failure, or closing it, aborts."""
    sink = Sinks(sinks)
    try:
        for batch in frames:
            for step in estimator(batch):
                sink.put(step)
                yield step
    except BaseException:
        sink.abort()
        raise
    sink.commit()
