"""A source's audio, and its way into an output."""

from bisect import bisect
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Protocol
from weakref import WeakSet

import av
import numpy as np
from av.container import OutputContainer

from .container import open_local, packets_of

Piece = av.Packet | av.AudioFrame


class Sound(Protocol):
    origin: Fraction  # the time, on the pieces' clock, of the output's first frame
    layout: str
    track: av.AudioStream | None  # given where the pieces are packets, which can be copied

    def until(self, time: Fraction) -> Iterator[Piece]:
        """The pieces not yet given that start before `time`, counted from the origin."""

    def close(self) -> None: ...


def start_of(piece: Piece) -> Fraction:
    return (piece.pts or 0) * (piece.time_base or Fraction(0))


class Join(NamedTuple):
    """Where files were joined end to end, so that their clock starts again."""

    position: int  # in bytes, of the first picture after it
    shift: Fraction  # seconds to add to the times after it


def _on_one_clock(packets: Iterator[av.Packet], joins: Sequence[Join]) -> Iterator[av.Packet]:
    """Each part's sound moves by as much as its pictures did, so that no error builds up from join to join."""
    parts, part, last = [Join(0, Fraction(0)), *joins], 0, None
    positions = [join.position for join in parts]
    for packet in packets:
        if packet.pts is None:
            continue
        if joins and packet.pos is not None:
            if last is not None and packet.pts < last:  # a part's sound may lie just before its first picture
                part = int(np.abs(np.subtract(positions, packet.pos)).argmin())
            part = max(part, bisect(positions, packet.pos) - 1)
        last = packet.pts
        packet.pts = packet.dts = last + round(parts[part].shift / packet.time_base)
        yield packet


class FileSound:
    def __init__(self, path: Path, number: int, origin: Fraction, joins: Sequence[Join]) -> None:
        self.origin = origin
        self._container = open_local(path)
        track = self._container.streams[number]
        assert isinstance(track, av.AudioStream)
        self.track: av.AudioStream | None = track
        self.layout = track.codec_context.layout.name
        self._packets = _on_one_clock(packets_of(self._container, track), joins)
        self._next = next(self._packets, None)

    def until(self, time: Fraction) -> Iterator[Piece]:
        while (packet := self._next) is not None and start_of(packet) < self.origin + time:
            self._next = next(self._packets, None)
            # One packet from before the origin primes the decoder.
            if start_of(packet) + 2 * (packet.duration or 0) * packet.time_base > self.origin:
                yield packet

    def close(self) -> None:
        self._container.close()


class LiveSound:
    """One recording's share of what is `Heard`."""

    track: av.AudioStream | None = None

    def __init__(self, waiting: deque[av.AudioFrame], layout: str, origin: Fraction) -> None:
        self.waiting, self.layout, self.origin = waiting, layout, origin

    def until(self, time: Fraction) -> Iterator[Piece]:
        while self.waiting and start_of(self.waiting[0]) < self.origin + time:
            yield self.waiting.popleft()

    def close(self) -> None:
        self.waiting = deque(maxlen=0)


class Heard:
    """A live source's sound. Each recording gets all of it, with the moments before its first picture was written."""

    def __init__(self, layout: str) -> None:
        self._layout, self._lock = layout, Lock()
        self._latest: deque[av.AudioFrame] = deque(maxlen=1024)
        self._listeners: WeakSet[LiveSound] = WeakSet()

    def add(self, frame: av.AudioFrame) -> None:
        with self._lock:
            for queue in (self._latest, *(listener.waiting for listener in self._listeners)):
                queue.append(frame)

    def listen(self, origin: Fraction) -> LiveSound:
        with self._lock:
            # The queue has an end, since sound goes on while a camera is unplugged and no picture draws it off.
            self._listeners.add(listener := LiveSound(deque(self._latest, 8192), self._layout, origin))
        return listener


class SoundWriter:
    """Copies audio that the output can hold and browsers can play, and converts the rest."""

    _RATE = 48_000

    def __init__(self, container: OutputContainer, sound: Sound, codec: str, copyable: tuple[str, ...]) -> None:
        self._container, self._sound = container, sound
        self._last = Fraction(-(10**9))
        given = sound.track
        # MPEG-TS describes AAC in each packet, and may change it midway. Other containers need that once, in a header.
        self._copying = bool(
            given and given.codec_context.codec.canonical_name in copyable and given.codec_context.extradata
        )
        if given and self._copying:
            self._track = container.add_stream_from_template(given)
        else:
            layout = {1: "mono", 6: "5.1", 8: "7.1"}.get(av.AudioLayout(sound.layout).nb_channels, "stereo")
            self._track = container.add_stream(codec, rate=self._RATE, layout=layout)  # type: ignore[assignment]
        is_first = len(container.streams.audio) == 1
        self._track.disposition = av.stream.Disposition.default if is_first else av.stream.Disposition(0)
        if given and given.language:  # players choose a track by it
            self._track.metadata["language"] = given.language
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        self._samples = 0

    def write_until(self, time: Fraction) -> None:
        for piece in self._sound.until(time):
            if isinstance(piece, av.AudioFrame):
                self._convert(piece)
            elif self._copying:
                self._copy(piece)
            else:
                frames: list[av.AudioFrame] = []
                with suppress(av.FFmpegError):  # a damaged packet becomes silence
                    frames = piece.decode()  # type: ignore[assignment]
                for frame in frames:
                    self._convert(frame)

    def _copy(self, packet: av.Packet) -> None:
        if start_of(packet) > self._last:
            self._last = start_of(packet)
            packet.pts = packet.dts = round((self._last - self._sound.origin) / packet.time_base)
            packet.stream = self._track
            self._container.mux(packet)

    def _convert(self, frame: av.AudioFrame) -> None:
        """Samples follow each other, with silence or a cut wherever the timestamps stray by more than 10 ms."""
        layout = self._track.codec_context.layout
        lead = round((start_of(frame) - self._sound.origin) * self._RATE) - self._samples
        lead = lead if abs(lead) > self._RATE // 100 else 0
        for gap in range(lead, 0, -self._RATE):
            self._encode(np.zeros((layout.nb_channels, min(gap, self._RATE)), np.float32))
        kind = frame.format.name, frame.layout.name, frame.rate
        if kind not in self._resamplers:
            self._resamplers[kind] = av.AudioResampler("fltp", layout, self._RATE)
        for resampled in self._resamplers[kind].resample(frame):
            self._encode(np.ascontiguousarray(resampled.to_ndarray()[:, max(-lead, 0) :]))

    def _encode(self, samples: np.ndarray) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(samples, "fltp", self._track.codec_context.layout.name)
            frame.rate, frame.time_base, frame.pts = self._RATE, Fraction(1, self._RATE), self._samples
            self._samples += frame.samples
            self._container.mux(self._track.encode(frame))

    def finish(self) -> None:
        if not self._copying:
            self._container.mux(self._track.encode(None))
