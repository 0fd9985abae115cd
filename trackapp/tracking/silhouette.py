"""Follows a target that stands out from a plain floor, by the pixels that differ from the floor."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.values import Box

from .binning import Picture
from .pose import Pose, box_at, centre_of

_ACROSS = 11  # cells, at the least, across a square of the silhouette's area
_ROUGH = 0.25  # of the target's contrast; a floor that varies more is not plain
_LARGEST_CHANGE = 1.45  # of area, against the recent mean
_RATE, _SHARED_RATE = 0.2, 0.3  # at which its shape is learned; and its motion, while it touches another


class Body(NamedTuple):
    """An oriented Gaussian."""

    centre: complex
    heading: float  # of the long axis, in radians
    along: float  # variances
    across: float

    @classmethod
    def of(cls, points: np.ndarray, weights: np.ndarray, near_heading: float) -> "Body":
        total = float(weights.sum()) + 1e-9
        centre = complex(weights @ points) / total
        offsets = points - centre
        weighted = weights * offsets
        stretch, spread = complex(weighted @ offsets) / total, float(np.vdot(offsets, weighted).real) / total
        heading = near_heading + cmath.phase(stretch * cmath.rect(1, -2 * near_heading)) / 2
        return cls(centre, heading, (spread + abs(stretch)) / 2 + 0.1, (spread - abs(stretch)) / 2 + 0.1)

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Squared, in standard deviations. The edge of a filled ellipse is at 4."""
        offsets = (points - self.centre) * cmath.rect(1, -self.heading)
        return np.asarray(offsets.real**2 / self.along + offsets.imag**2 / self.across)


class Clump(NamedTuple):
    """Connected cells that differ from the floor: one thing, or several that touch."""

    points: np.ndarray
    areas: np.ndarray  # in pixels, less at the edges
    step: int
    contrast: float
    is_whole: bool  # whether it is one piece
    is_crisp: bool  # whether the floor is smooth, and the clump's edge sharp
    runs_out: bool  # of the region that was searched

    @property
    def bounds(self) -> Box:
        solid = self.points[self.areas > 0.4 * self.step**2]
        left, top = float(solid.real.min()) - self.step / 2, float(solid.imag.min()) - self.step / 2
        return Box(left, top, float(np.ptp(solid.real)) + self.step, float(np.ptp(solid.imag)) + self.step)


def _clump(picture: Picture, region: Box, step: int, body: Body, contrast: float | None) -> Clump | None:
    """All that a body lies on. None if that is nothing, or the floor is not plain."""
    binned = picture.binned(region, step)
    cells, (height, width) = binned.cells, binned.cells.shape[1:]
    if min(height, width) < 6:
        return None
    rim = np.concatenate([cells[:, 0], cells[:, -1], cells[:, :, 0], cells[:, :, -1]], 1)
    floor = np.partition(rim, rim.shape[1] // 2)[:, rim.shape[1] // 2]
    unlike = cells - floor[:, None, None]
    distance = np.sqrt(np.einsum("chw,chw->hw", unlike, unlike))
    if contrast is None:
        middle = distance[binned.where(region.grown(0.45))]
        contrast = float(np.quantile(middle, 0.93)) if middle.size else 0
    if contrast < 30 or np.count_nonzero(distance < _ROUGH * contrast) < 0.6 * distance.size:
        return None
    count, labels = cv2.connectedComponents((distance > 0.4 * contrast).view(np.uint8))
    rows, columns = np.nonzero(labels)
    points, owners = binned.to_frame(columns + 1j * rows), labels[rows, columns]
    touched = np.bincount(owners[body.distances(points) < 4], minlength=count)
    mine = (touched > 0.2 * touched.max())[owners]
    if not mine.any():
        return None
    rows, columns = rows[mine], columns[mine]
    areas = np.minimum(distance[rows, columns] / (0.8 * contrast), 1) * step**2
    runs_out = rows[0] == 0 or rows[-1] == height - 1 or columns.min() == 0 or columns.max() == width - 1
    faint = np.count_nonzero((distance > 0.2 * contrast) & (distance < 0.4 * contrast))
    is_crisp = int(faint) < 0.3 * len(points)
    return Clump(
        points[mine], areas, step, contrast, bool(touched.max() > 0.85 * touched.sum()), is_crisp, bool(runs_out)
    )


class Silhouette:
    def __init__(self, clump: Clump, pose: Pose) -> None:
        self.area, self._contrast = float(clump.areas.sum()), clump.contrast
        self.body, bounds = Body.of(clump.points, clump.areas, 0), clump.bounds
        self._margins = pose.box.w - bounds.w, pose.box.h - bounds.h
        self._offset = pose.centre - centre_of(bounds)  # the user's box need not be centred on it
        self._pose = pose
        self.shared_for = self.unseen_for = 0  # frames since it was alone, and since it was told from the floor
        self._velocity, self._spin = 0j, 0.0  # of its body, which are steadier than its box's
        self.is_crisp = clump.is_crisp
        self.fills_box = self.area > 0.88 * bounds.w * bounds.h

    @classmethod
    def within(cls, picture: Picture, pose: Pose) -> "Silhouette | None":
        """If the box holds one whole thing, and a plain floor lies around it."""
        box = pose.box
        body, side = Body(pose.centre, 0, (box.w / 4) ** 2, (box.h / 4) ** 2), max(box.w, box.h)
        found = _clump(picture, box_at(pose.centre, box.w + side, box.h + side), max(int(box.side / 24), 1), body, None)
        if found is None or found.runs_out or not found.is_whole or len(found.points) < 9:
            return None
        bounds, slack = found.bounds, 2 * found.step
        fills = all(0.45 * given < own < 1.15 * given + slack for own, given in zip(bounds[2:], box[2:], strict=True))
        return cls(found, pose) if fills and abs(centre_of(bounds) - pose.centre) < 0.2 * side else None

    @property
    def has_heading(self) -> bool:
        return self.body.along > 1.8 * self.body.across

    def expect(self, jolt: complex) -> Body:
        """Its body in the next frame, if the camera's motion changes so much."""
        return self.body._replace(
            centre=self.body.centre + self._velocity + jolt, heading=self.body.heading + self._spin
        )

    def clump(self, picture: Picture, body: Body) -> Clump | None:
        """What lies where its body is expected."""
        side, step = 9 * math.sqrt(body.along) + 6, max(int(math.sqrt(self.area) / _ACROSS), 1)
        clump = _clump(picture, box_at(body.centre, side, side), step, body, self._contrast)
        self.is_crisp = bool(clump and clump.is_crisp)
        return clump

    def fits(self, clump: Clump) -> bool:
        """Whether a clump is about as large and as long as the target has lately been."""
        changes = (
            clump.areas.sum() / self.area,
            math.sqrt(Body.of(clump.points, clump.areas, 0).along / self.body.along),
        )
        return not clump.runs_out and all(1 / _LARGEST_CHANGE < change < _LARGEST_CHANGE for change in changes)

    def alone(self, clump: Clump, expected: Body) -> Pose:
        """Take a whole clump for the target, and learn its shape."""
        seen, bounds, old = Body.of(clump.points, clump.areas, expected.heading), clump.bounds, self.body
        along, across = old.along + _RATE * (seen.along - old.along), old.across + _RATE * (seen.across - old.across)
        self.area += _RATE * (float(clump.areas.sum()) - self.area)
        self.shared_for = 0
        return self._moved(Body(seen.centre, seen.heading, along, across), bounds, 1)

    def among(self, clump: Clump, shares: np.ndarray, body: Body, mingled: float) -> Pose:
        """Take a body that was fitted to its shares of a clump. `mingled` of its pixels could be another's."""
        self.shared_for += 1
        mine = (shares > 0.3) & (body.distances(clump.points) < 6) & (clump.areas > 0.4 * clump.step**2)
        own = clump._replace(points=clump.points[mine], areas=clump.areas[mine])
        bounds = own.bounds if mine.any() else box_at(body.centre, *self._pose.box[2:])
        return self._moved(body, bounds, _SHARED_RATE * (1 - mingled) ** 2)

    def follow(self, pose: Pose, velocity: complex) -> None:
        """Note where the target was taken to be, perhaps by other evidence."""
        if self.unseen_for or pose.box.overlap(self._pose.box) < 0.3:
            turn = math.radians(pose.angle - self._pose.angle)
            self.body = self.body._replace(centre=pose.centre - self._offset, heading=self.body.heading + turn)
            self._velocity, self._spin = velocity, 0.0
        self._pose, self.unseen_for = pose, self.unseen_for + 1

    def _moved(self, body: Body, bounds: Box, rate: float) -> Pose:
        turn, self.unseen_for = self.has_heading * (body.heading - self.body.heading), 0
        self._velocity += rate * (body.centre - self.body.centre - self._velocity)
        self._spin = 0.8 * (self._spin + rate * (turn - self._spin))
        self._velocity *= cmath.rect(1, self._spin)  # what has a heading tends to go that way
        angle = self._pose.angle + math.degrees(turn)
        w, h = (max(side + margin, 1) for side, margin in zip(bounds[2:], self._margins, strict=True))
        zoom = ((body.along * body.across) / (self.body.along * self.body.across)) ** 0.25
        size = self._pose.size[0] * zoom, self._pose.size[1] * zoom
        self.body, self._pose = body, Pose(box_at(centre_of(bounds) + self._offset, w, h), angle, size)
        return self._pose
