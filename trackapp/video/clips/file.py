"""Reads a video file, frame-exactly."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np

from trackapp.errors import SourceError
from trackapp.values import Frame
from trackapp.video.container import as_fraction, decode, main_video, open_local, packets_of, sound_tracks
from trackapp.video.pixels.picture import Presenter, deinterlaced
from trackapp.video.sound import FileSound, Sound
from trackapp.video.source import Clip

from .index import FrameIndex, build_index, frame_rate, is_interlaced


class VideoFile(Clip):
    def __init__(self, path: Path, index: FrameIndex | None = None) -> None:
        self.path, self.name, self.unreadable = path, path.name, set()
        self._open()
        frames = self._decoded()
        first = next(frames, None)
        self._index = (index or build_index(path)).starting_at(first.pts if first else None)
        if first is None or not len(self._index.stamps):
            self.close()
            raise SourceError(f"cannot read {path}: none of its frames can be decoded")
        self._unread: Iterator[av.VideoFrame] | None = chain([first], frames)  # spares opening the file again
        self._present = Presenter(first, self._track.sample_aspect_ratio)
        self._interlaced = first.interlaced_frame or is_interlaced(self._track)
        self.size, self.tags, self.cut_short = self._present.size, self._present.tags, self._index.cut_short
        self.pixel_bytes = self._present.pixel_bytes
        self._sound_tracks = [track.index for track in sound_tracks(self._container)]
        self.tick = as_fraction(self._track.time_base, Fraction(1, 25))
        self.stamps = self._index.stamps - self._index.stamps[0]
        self.rate = (len(self) - 1) / self.time(-1) if len(self) > 1 else frame_rate(self._track)

    def _open(self) -> None:
        self._container = open_local(self.path)
        self._track = main_video(self._container, self.name)
        self._track.codec_context.thread_type = "AUTO"

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for frame in decode(self._track, chain(packets_of(self._container, self._track), [None])):
            frame.pts = frame.best_effort_timestamp
            yield frame

    def _decoded_from(self, start: int) -> Iterator[av.VideoFrame]:
        """Frames from a keyframe at or before `start`.

        The decoder has seen the file's first packet, which alone tells it which encoder bugs to allow for.
        """
        keys, wanted = self._index.keys, self._index.stamps[start]
        key = int(np.searchsorted(keys[:, 0], wanted, "right")) - 1
        # Some containers seek by presentation time and some by decoding time, and some land late either way.
        attempts = [keys[key, 0], *(keys[key - back, 1] for back in (0, 1, 4) if key >= back)] if key > 0 else []
        unread, self._unread = self._unread, None
        if unread and not attempts:
            return unread
        for stamp in attempts:
            try:
                self._container.seek(int(stamp), stream=self._track)
            except av.FFmpegError:
                break
            frames = self._decoded()
            first = next((frame for frame in frames if frame.key_frame or (frame.pts or 0) > wanted), None)
            if first is not None and first.pts is not None and first.pts <= wanted:
                return chain([first], frames)
        self.close()
        self._open()
        return self._decoded()

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        stamps, stop = self._index.stamps, len(self) if stop is None else min(stop, len(self))
        if start >= stop:
            return
        decoded = self._decoded_from(max(start - self._interlaced, 0))
        expected = start
        for count, frame in enumerate(deinterlaced(decoded) if self._interlaced else decoded):
            index = count if self._index.counted else int(np.searchsorted(stamps, frame.pts or 0))
            if index < expected or not (self._index.counted or (index < len(self) and stamps[index] == frame.pts)):
                continue
            if index >= stop:
                break
            self.unreadable.update(range(expected, index))
            expected = index + 1
            yield Frame(index, self.time(index), self._present(frame))
            if expected == stop:
                return
        self.unreadable.update(range(expected, stop))

    def sounds(self, start: Fraction) -> list[Sound]:
        """It does not touch the container, which the thread that reads frames may have closed by now."""
        origin = int(self._index.stamps[0]) * self.tick + start
        return [FileSound(self.path, number, origin, self._index.joins) for number in self._sound_tracks]

    def reopened(self) -> Self:
        return type(self)(self.path, self._index)

    def close(self) -> None:
        self._unread = None
        self._container.close()
