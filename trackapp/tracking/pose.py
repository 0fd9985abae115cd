"""Where a target is, and how it has turned. Points are complex numbers, x + iy."""

import cmath
import math
from enum import Enum, auto
from typing import NamedTuple

from trackapp.values import Box


class Footprint(Enum):
    """It says how a target's upright bounds change as it turns."""

    RECTANGLE = auto()
    ELLIPSE = auto()

    def extent(self, size: tuple[float, float], angle: float) -> tuple[float, float]:
        """The width and height of the upright box around this shape, at that size and turn."""
        (w, h), cos, sin = size, abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
        if self is Footprint.RECTANGLE:
            return w * cos + h * sin, w * sin + h * cos
        return math.hypot(w * cos, h * sin), math.hypot(w * sin, h * cos)


def centre_of(box: Box) -> complex:
    return complex(box.x + box.w / 2, box.y + box.h / 2)


def box_at(centre: complex, w: float, h: float) -> Box:
    return Box.around(centre.real, centre.imag, w, h)


def is_at(point: complex, box: Box, within: float = 0.35) -> bool:
    """Whether a point lies within that share of a box's width and height from its centre."""
    offset = point - centre_of(box)
    return math.hypot(offset.real / box.w, offset.imag / box.h) < within


class Pose(NamedTuple):
    box: Box  # upright
    angle: float  # degrees, clockwise on screen
    size: tuple[float, float]  # of the turned box

    @classmethod
    def of(cls, box: Box) -> "Pose":
        return cls(box, 0.0, (box.w, box.h))

    @property
    def centre(self) -> complex:
        return centre_of(self.box)

    def at(self, centre: complex) -> "Pose":
        return Pose(box_at(centre, self.box.w, self.box.h), self.angle, self.size)

    def similarity_from(self, earlier: "Pose") -> complex:
        """The zoom and turn that lead here, as one factor."""
        zoom = math.sqrt(self.size[0] * self.size[1] / (earlier.size[0] * earlier.size[1]))
        return cmath.rect(zoom, math.radians(self.angle - earlier.angle))

    def moved(self, centre: complex, zoom: float, angle: float, shape: Footprint) -> "Pose":
        """The same rigid target, at another place, size and angle."""
        w, h = self.box.w * zoom, self.box.h * zoom
        if angle != self.angle:
            before, after = shape.extent(self.size, self.angle), shape.extent(self.size, angle)
            w, h = w * after[0] / before[0], h * after[1] / before[1]
        return Pose(box_at(centre, w, h), angle, (self.size[0] * zoom, self.size[1] * zoom))

    def turned_to(self, angle: float, shape: Footprint) -> "Pose":
        """In the same upright box."""
        return self.moved(self.centre, 1, angle, shape).bounded_by(self.box) if angle != self.angle else self

    def bounded_by(self, box: Box) -> "Pose":
        """At the same angle, stretched to fill another box."""
        wider, taller, upright = box.w / self.box.w, box.h / self.box.h, math.cos(math.radians(self.angle)) ** 2
        w, h = wider**upright * taller ** (1 - upright), taller**upright * wider ** (1 - upright)
        return Pose(box, self.angle, (self.size[0] * w, self.size[1] * h))

    def towards(self, other: "Pose", share: float) -> "Pose":
        w, h = (a + share * (b - a) for a, b in zip(self.size, other.size, strict=True))
        return Pose(self.box.towards(other.box, share), self.angle + share * (other.angle - self.angle), (w, h))
