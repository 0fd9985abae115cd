"""What cameras and streams share: frames that come once, and a connection that can fail and be made again."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from threading import Event
from typing import Literal

from trackapp.canvas import Canvas
from trackapp.errors import SourceError
from trackapp.values import Frame
from trackapp.video.pixels.picture import fit
from trackapp.video.source import Source


class LiveSource(Source):
    """One thread reads `frames` and closes the source. Any thread may call `stop`."""

    can_rewind: Literal[False] = False
    patience = 15.0  # seconds to keep reconnecting before giving up
    keeps_clock = False  # whether its pictures' times go on from one connection to the next

    def __init__(self) -> None:
        self.stopping = Event()
        self.notify: Callable[[str], None] = lambda message: None
        self._shift = Fraction(0)  # from the present connection's clock to the source's

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _disconnect(self) -> None: ...

    @abstractmethod
    def _pictures(self) -> Iterator[tuple[Fraction, Canvas]]:
        """Times and images, until the source ends. A failure raises SourceError."""

    def stop(self) -> None:
        self.stopping.set()

    def close(self) -> None:
        self._disconnect()

    def frames(self) -> Iterator[Frame]:
        """Time runs on through an outage, so that a recording keeps its true speed."""
        index, last, last_clock = 0, Fraction(0), time.monotonic()
        while not self.stopping.is_set():
            try:
                for count, (stamp, canvas) in enumerate(self._pictures()):
                    elapsed = Fraction(max(round((time.monotonic() - last_clock) * 1000), 1), 1000)
                    has_jumped = count == 0 or not 0 < stamp + self._shift - last < elapsed + 10
                    if index == 0 or (has_jumped and not self.keeps_clock):
                        self._shift = (last + elapsed if index else 0) - stamp
                    last = max(stamp + self._shift, last + self.tick) if index else Fraction(0)
                    last_clock = time.monotonic()
                    yield Frame(
                        index, last, canvas if canvas.size == self.size else Canvas(fit(canvas.pixels(), self.size))
                    )
                    index += 1
                    if self.stopping.is_set():
                        break
                return
            except SourceError as error:
                self._reconnect(error, last_clock + self.patience)

    def _reconnect(self, cause: SourceError, deadline: float) -> None:
        self._disconnect()
        self.notify(f"{cause}; reconnecting")
        while not self.stopping.wait(0.5):
            if time.monotonic() > deadline:
                raise cause
            try:
                self._connect()
            except SourceError:
                self._disconnect()
                continue
            self.notify(f"reconnected to {self.name}")
            return
