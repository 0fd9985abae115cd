"""Lists and reads microphones. Their sound is put on the clock that times a camera's pictures."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from fractions import Fraction
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

import av
import av.filter
import numpy as np

from trackapp.errors import SourceError
from trackapp.video.sound import Heard

from .devices import wait_for_permission

RATE = 48_000
_PERIOD = 10  # milliseconds of sound in each block
_WINDOW = 2.0  # seconds of blocks, among which one is taken to have come promptly
_STALL = 2.0  # seconds without a block that mean that the microphone has gone
_FALL = 0.9  # of the level, for each block


def _devices() -> dict[str, Any]:
    """Their ids by name. Those that share a name are numbered."""
    import miniaudio

    found: dict[str, Any] = {}
    with suppress(miniaudio.MiniaudioError):  # there is no sound system
        system = miniaudio.Devices([kind for kind in miniaudio.Backend if kind is not miniaudio.Backend.NULL])
        for device in system.get_captures():
            twins = sum(name == device["name"] or name.startswith(f"{device['name']} #") for name in found)
            found[device["name"] + f" #{twins + 1}" * bool(twins)] = device["id"]
    return found


def list_microphones() -> list[str]:
    return list(_devices())


def _full_name(wanted: str) -> str:
    names = list_microphones()
    matches = [wanted] if wanted in names else [name for name in names if wanted.casefold() in name.casefold()]
    if len(matches) != 1 or not wanted:
        choices = f"choose one of {', '.join(map(repr, matches or names))}" if names else "none is plugged in"
        raise SourceError(f"{wanted!r} is the name of {'more than one' if matches else 'no'} microphone: {choices}")
    return matches[0]


class Synchroniser:
    """A sound card's clock runs up to a few parts in 10,000 fast or slow, and its blocks come late by chance.

    The least delay among the latest blocks shows where its clock stands. The sound is stretched to follow that.
    """

    def __init__(self) -> None:
        self._count = 0
        self._delays: deque[tuple[float, float]] = deque()  # when each block came, less the sound up to its end
        self._graph = graph = av.filter.Graph()
        source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono", time_base=Fraction(1, RATE))
        # A stretch of up to 0.2% cannot be heard. Past 20 ms, samples were lost, and silence takes their place.
        stretch = graph.add("aresample", f"async={RATE // 500}:min_hard_comp=0.02:flags=res")
        graph.link_nodes(source, stretch, graph.add("abuffersink")).configure()

    def place(self, samples: np.ndarray, arrival: float) -> list[av.AudioFrame]:
        """Frames that follow each other with no gap, and are timed on the clock of `arrival`."""
        start, self._count = self._count, self._count + len(samples)
        self._delays.append((arrival, arrival - self._count / RATE))
        while self._delays[0][0] < arrival - _WINDOW:
            self._delays.popleft()
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.rate, frame.time_base = RATE, Fraction(1, RATE)
        frame.pts = start + round(RATE * min(delay for _, delay in self._delays))
        self._graph.push(frame)
        frames: list[av.AudioFrame] = []
        with suppress(av.BlockingIOError):
            while True:
                frames.append(self._graph.pull())  # type: ignore[arg-type]
        return frames


class Microphone:
    """It listens until it is closed. If it is unplugged, there is silence until it is back."""

    def __init__(self, name: str, notify: Callable[[str], None]) -> None:
        wait_for_permission("microphone")
        self.name, self._notify = _full_name(name), notify
        self.heard, self.level = Heard("mono"), 0.0  # the level is the latest peak, where 1 is full scale
        self._blocks: SimpleQueue[tuple[np.ndarray, float] | None] = SimpleQueue()
        self._closing, self._device = Event(), self._open()
        self._thread = Thread(target=self._run, name="microphone", daemon=True)
        self._thread.start()

    def _open(self) -> Any:
        import miniaudio

        def receive() -> Generator[None, Any, None]:
            while True:
                samples = yield
                self._blocks.put((np.frombuffer(samples, np.float32), time.perf_counter()))

        if (id := _devices().get(self.name)) is None:
            raise SourceError(f"the microphone {self.name} is not plugged in")
        next(receiver := receive())
        try:
            # Many periods, so that none is lost while another thread holds Python's lock.
            device = miniaudio.CaptureDevice(
                miniaudio.SampleFormat.FLOAT32, 1, RATE, _PERIOD, id, callback_periods=30, app_name="trackapp"
            )
            device.start(receiver)
        except miniaudio.MiniaudioError as error:
            cause = "another program is using it, or the system's privacy settings forbid it"
            raise SourceError(f"cannot open the microphone {self.name}: {cause}") from error
        return device

    def _run(self) -> None:
        while not self._closing.is_set():
            with self._device, suppress(Empty):
                self._listen()
            self.level = 0.0
            if not self._closing.is_set():
                self._notify(f"the microphone {self.name} has stopped, so there is no sound until it is back")
                self._reopen()
        self._device.close()

    def _listen(self) -> None:
        synchroniser = Synchroniser()
        while block := self._blocks.get(timeout=_STALL):
            self.level = max(float(np.abs(block[0]).max()), _FALL * self.level)
            for frame in synchroniser.place(*block):
                self.heard.add(frame)

    def _reopen(self) -> None:
        while not self._closing.wait(0.5):
            with suppress(SourceError):
                self._device = self._open()
                self._notify(f"the microphone {self.name} is back")
                return

    def close(self) -> None:
        self._closing.set()
        self._blocks.put(None)
        self._thread.join(_STALL)
