"""The values that every layer shares."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .canvas import Canvas

Point = tuple[float, float]


class Box(NamedTuple):
    """In pixels, from the top left of the frame."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, w: float, h: float) -> "Box":
        return cls(float(centre_x - w / 2), float(centre_y - h / 2), float(w), float(h))

    @property
    def centre(self) -> Point:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def side(self) -> float:
        """The geometric mean of width and height."""
        return float((self.w * self.h) ** 0.5)

    def grown(self, factor: float) -> "Box":
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def shifted(self, dx: float, dy: float) -> "Box":
        return Box(self.x + float(dx), self.y + float(dy), self.w, self.h)

    def joined(self, other: "Box") -> "Box":
        """The smallest box around both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.x + self.w, other.x + other.w) - x, max(self.y + self.h, other.y + other.h) - y)

    def towards(self, other: "Box", share: float) -> "Box":
        return Box(*(a + share * (b - a) for a, b in zip(self, other, strict=True)))

    def clipped(self, width: float, height: float) -> "Box":
        """The part inside a frame, which may have no area."""
        x, y = min(max(self.x, 0.0), width), min(max(self.y, 0.0), height)
        return Box(x, y, max(min(self.x + self.w, width) - x, 0.0), max(min(self.y + self.h, height) - y, 0.0))

    def pixels(self, width: int, height: int) -> tuple[slice, slice]:
        """The rows and columns of a frame that the box touches."""
        x, y, w, h = self.clipped(width, height)
        return slice(int(y), min(int(np.ceil(y + h)), height)), slice(int(x), min(int(np.ceil(x + w)), width))

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return w * h / (self.w * self.h + other.w * other.h - w * h) if w > 0 and h > 0 else 0.0


class State(StrEnum):
    TRACKED = "tracked"
    UNCERTAIN = "uncertain"
    LOST = "lost"
    INTERPOLATED = "interpolated"  # not seen in this frame, but placed between frames in which it was
    ABSENT = "absent"  # the user says that it is not in the picture

    @property
    def has_box(self) -> bool:
        return self not in (State.LOST, State.ABSENT)


class Doubt(StrEnum):
    """What an estimate is unsure of."""

    NONE = "none"
    PLACE = "place"  # it is the target, but the box may be off
    IDENTITY = "identity"  # the box may be on something else, and the target anywhere


@dataclass(frozen=True, eq=False)
class Patch:
    """A mask, kept as the part of the frame that holds it."""

    x: int
    y: int
    pixels: np.ndarray  # (h, w) bool

    @classmethod
    def empty(cls) -> "Patch":
        return cls(0, 0, np.zeros((0, 0), bool))

    @classmethod
    def of(cls, mask: np.ndarray, x: int = 0, y: int = 0) -> "Patch":
        """Trim a boolean map whose top left lies at x, y."""
        rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
        if not len(rows):
            return cls.empty()
        trimmed = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return cls(x + int(columns[0]), y + int(rows[0]), trimmed.copy())

    @property
    def box(self) -> Box:
        return Box(float(self.x), float(self.y), float(self.pixels.shape[1]), float(self.pixels.shape[0]))

    @property
    def where(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.pixels.shape[0]), slice(self.x, self.x + self.pixels.shape[1])

    def full(self, width: int, height: int) -> np.ndarray:
        mask = np.zeros((height, width), bool)
        mask[self.where] = self.pixels
        return mask

    def seen_in(self, rows: slice, columns: slice) -> np.ndarray:
        """The mask's pixels in those rows and columns of the frame."""
        window = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
        there = self.box.shifted(-columns.start, -rows.start).pixels(window.shape[1], window.shape[0])
        here = Box(columns.start - self.x, rows.start - self.y, *window.shape[::-1]).pixels(*self.pixels.shape[::-1])
        if window[there].size:
            window[there] = self.pixels[here]
        return window

    def within(self, box: Box) -> "Patch":
        rows, columns = box.shifted(-self.x, -self.y).pixels(*self.pixels.shape[::-1])
        return Patch.of(self.pixels[rows, columns], self.x + columns.start, self.y + rows.start)

    def joined(self, other: "Patch") -> "Patch":
        if not (self.pixels.size and other.pixels.size):
            return self if self.pixels.size else other
        x, y, w, h = map(int, self.box.joined(other.box))
        where = slice(y, y + h), slice(x, x + w)
        return Patch(x, y, self.seen_in(*where) | other.seen_in(*where))

    def without(self, other: "Patch") -> "Patch":
        return Patch.of(self.pixels & ~other.seen_in(*self.where), self.x, self.y)


@dataclass(frozen=True)
class Estimate:
    """One target in one frame. While it is lost, the box is where it was last seen."""

    box: Box
    score: float
    state: State
    mask: Patch | None = None
    angle: float = 0.0  # degrees turned since the first frame, clockwise on screen; it counts whole turns
    size: tuple[float, float] | None = None  # the width and height of the turned box, if they are not `box`'s
    doubt: Doubt = Doubt.NONE
    after_cut: bool = False  # whether a cut lies between this frame and the last one that the tracker was given

    @property
    def corners(self) -> np.ndarray:
        """(4, 2): the first box as it has moved, turned and grown, clockwise from what was its top left."""
        w, h = self.size or self.box[2:]
        turned = np.array([-w - 1j * h, w - 1j * h, w + 1j * h, -w + 1j * h]) / 2 * np.exp(1j * np.radians(self.angle))
        return np.column_stack([turned.real, turned.imag]) + self.box.centre


Estimates = dict[int, Estimate]  # by target id


class Mark(NamedTuple):
    """Where the user says that a target is."""

    box: Box
    mask: Patch | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time: Fraction  # seconds since the source's first frame
    canvas: Canvas  # as a player shows it

    @property
    def image(self) -> np.ndarray:
        """(H, W, 3) BGR."""
        return self.canvas.pixels()
