"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Literal, Self

import numpy as np

from trackapp.errors import SourceError
from trackapp.values import Frame

from .pixels.colour import ColourTags
from .sound import Sound


class Source(ABC):
    can_rewind: bool  # whether its frames can be read again, and so will wait for the tracker
    name: str  # safe to show and to store: it holds no password
    size: tuple[int, int]  # width and height, as shown
    rate: Fraction  # frames a second, on average
    tick = Fraction(1, 90_000)  # seconds; every frame's time is a whole number of them, or is rounded to one
    tags = ColourTags()
    pixel_bytes = 3.0  # of memory, in the frames that it gives
    image_names: list[str] | None = None  # of each frame's file, where every frame has one of its own

    def sounds(self, start: Fraction) -> list[Sound]:
        """Each sound track from `start` seconds on, with the one that players should choose first."""
        return []

    @property
    def level(self) -> float | None:
        """How loud its microphone is now, where 1 is full scale, or None if none is on."""
        return None

    def ends_at(self, index: int) -> bool:
        """Whether that is known to be its last frame."""
        return False

    def run_length(self, bytes_allowed: int) -> int:
        """How many frames fit in that much memory."""
        return max(int(bytes_allowed / (self.pixel_bytes * self.size[0] * self.size[1])), 2)

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Clip(Source):
    """A source whose frames can be read in any order, by one thread at a time."""

    can_rewind: Literal[True] = True
    path: Path
    stamps: np.ndarray  # of each frame, in units of `tick` seconds, from 0
    cut_short = 0  # how many frames the file promises beyond those that it lists
    unreadable: set[int]  # the frames met so far that could not be decoded

    def __len__(self) -> int:
        return len(self.stamps)

    def ends_at(self, index: int) -> bool:
        return index == len(self) - 1

    def time(self, index: int) -> Fraction:
        return int(self.stamps[index]) * self.tick

    @abstractmethod
    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        """The readable frames from `start` up to, but without, `stop`."""

    @abstractmethod
    def reopened(self) -> Self:
        """Another reader of the same frames, for another thread."""

    def frame(self, index: int) -> Frame:
        """That frame or, if it is damaged, the next one that is not."""
        if 0 <= index < len(self):
            with closing(self.frames(index)) as frames:  # type: ignore[type-var]
                for frame in frames:
                    return frame
            raise SourceError(f"{self.name} is damaged from frame {index} on")
        raise SourceError(f"{self.name} has no frame {index}: its frames are 0 to {len(self) - 1}")

    def frames_backwards(self, first: int, last: int) -> Iterator[Frame]:
        """From `last` down to `first`, decoded forwards in runs."""
        run = self.run_length(2**27)
        for stop in range(last + 1, first, -run):
            frames = list(self.frames(max(stop - run, first), stop))
            while frames:
                yield frames.pop()

    def damage(self) -> str | None:
        lost = self.cut_short + len(self.unreadable)
        return f"{self.name} is damaged: {lost} of its {len(self) + self.cut_short} frames were lost" if lost else None
