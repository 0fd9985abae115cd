"""Where a target is, and how it has turned. Points are complex numbers, x + iy."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from trackapp.values import Box

# Outlines, in a box of side 1 around zero. They say how a target's upright bounds change as it turns.
RECTANGLE = np.array([1 + 1j, 1 - 1j]) / 2
ELLIPSE = np.exp(1j * np.linspace(0, np.pi, 64, endpoint=False)) / 2


def centre_of(box: Box) -> complex:
    return complex(box.x + box.w / 2, box.y + box.h / 2)


def box_at(centre: complex, w: float, h: float) -> Box:
    return Box.around(centre.real, centre.imag, w, h)


def extent(outline: np.ndarray, size: tuple[float, float], angle: float) -> tuple[float, float]:
    """The width and height of the upright box, about the same centre, that holds an outline of that size and turn."""
    points = (outline.real * size[0] + 1j * size[1] * outline.imag) * cmath.rect(2, math.radians(angle))
    return float(np.abs(points.real).max()), float(np.abs(points.imag).max())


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

    def moved(self, centre: complex, zoom: float, angle: float, outline: np.ndarray) -> "Pose":
        """The same rigid target, at another place, size and angle."""
        w, h = self.box.w * zoom, self.box.h * zoom
        if angle != self.angle:
            before, after = extent(outline, self.size, self.angle), extent(outline, self.size, angle)
            w, h = w * after[0] / before[0], h * after[1] / before[1]
        return Pose(box_at(centre, w, h), angle, (self.size[0] * zoom, self.size[1] * zoom))

    def turned_to(self, angle: float, outline: np.ndarray) -> "Pose":
        """In the same upright box."""
        return self.moved(self.centre, 1, angle, outline).bounded_by(self.box) if angle != self.angle else self

    def bounded_by(self, box: Box) -> "Pose":
        """At the same angle, stretched to fill another box."""
        wider, taller, upright = box.w / self.box.w, box.h / self.box.h, math.cos(math.radians(self.angle)) ** 2
        w, h = wider**upright * taller ** (1 - upright), taller**upright * wider ** (1 - upright)
        return Pose(box, self.angle, (self.size[0] * w, self.size[1] * h))

    def towards(self, other: "Pose", share: float) -> "Pose":
        w, h = (a + share * (b - a) for a, b in zip(self.size, other.size, strict=True))
        return Pose(self.box.towards(other.box, share), self.angle + share * (other.angle - self.angle), (w, h))
