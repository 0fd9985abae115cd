"""Where targets are and how they move, in the user's units, with y upwards."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from trackapp.project.document import Calibration, Document
from trackapp.project.draft import Draft
from trackapp.project.results import ABSENT, HAS_BOX, IDENTITY, INTERPOLATED, LOST, blocks

from .derivatives import derivatives
from .times import true_times

REACH = 32  # frames on each side that may bear on a velocity or an acceleration


def unit_of(calibration: Calibration) -> str:
    return calibration.unit if calibration.scale else "px"


def are_measured(rows: np.ndarray) -> np.ndarray:
    """Where the target itself was seen: its box is neither interpolated nor perhaps on something else."""
    return HAS_BOX[rows["state"]] & (rows["state"] != INTERPOLATED) & (rows["doubt"] != IDENTITY)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Meter:
    """Each method gives one value for each of `frames`, which is NaN where it is unknown."""

    document: Document
    frames: range
    times: np.ndarray  # of those frames, as they were filmed
    frame_height: int
    reach: int = REACH
    _motions: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, draft: Draft) -> Self:
        """From the in point to the out point."""
        document = draft.document
        span, times = document.span(len(draft.times)), true_times(draft.times, document.calibration.filmed_rate)
        return cls(document, span, times[span.start : span.stop], draft.size[1])

    @property
    def unit(self) -> str:
        return unit_of(self.document.calibration)

    @property
    def _scale(self) -> float:
        return self.document.calibration.scale or 1

    def rows(self, id: int) -> np.ndarray:
        return self.document.targets[id].results.rows(self.frames.start, self.frames.stop)

    def measured(self, *ids: int) -> np.ndarray:
        return np.all([are_measured(self.rows(id)) for id in ids], 0)  # type: ignore[no-any-return]

    def position(self, id: int) -> np.ndarray:
        """(N, 2), of the box's centre. It is given for every box, measured or not."""
        rows, origin = self.rows(id), self.document.calibration.origin or (0, self.frame_height)
        boxes = np.where(HAS_BOX[rows["state"], None], rows["box"].astype(float), np.nan)
        return (boxes[:, :2] + boxes[:, 2:] / 2 - origin) * (1, -1) * self._scale  # type: ignore[no-any-return]

    def turn(self, id: int) -> np.ndarray:
        """Degrees, clockwise on screen."""
        rows = self.rows(id)
        return np.where(HAS_BOX[rows["state"]], rows["angle"].astype(float), np.nan)

    def velocity(self, id: int) -> np.ndarray:
        return self._motion(id)[:, 0]

    def speed(self, id: int) -> np.ndarray:
        return np.hypot(*self.velocity(id).T)  # type: ignore[no-any-return]

    def acceleration(self, id: int) -> np.ndarray:
        return self._motion(id)[:, 1]

    def distance(self, id: int, other: int) -> np.ndarray:
        return np.abs(self._offset(id, other))  # type: ignore[no-any-return]

    def direction(self, id: int, other: int) -> np.ndarray:
        """Of the line from one target to the other: degrees anticlockwise from the x axis, from -180 to 180."""
        offset = self._offset(id, other)
        return np.where(offset == 0, np.nan, np.angle(offset, deg=True))

    def joint_angle(self, id: int, one: int, other: int) -> np.ndarray:
        """At a target, between the lines to two others: degrees from 0 to 180."""
        return np.abs((self.direction(id, one) - self.direction(id, other) + 180) % 360 - 180)  # type: ignore[no-any-return]

    def _offset(self, id: int, other: int) -> np.ndarray:
        x, y = (self.position(other) - self.position(id)).T
        return x + 1j * y  # type: ignore[no-any-return]

    def _usable(self, id: int, at: np.ndarray) -> np.ndarray:
        """(M, 2): which of the measured frames `at` may bear on each. No fit crosses a loss, an absence or a cut."""
        breaks = np.isin(self.rows(id)["state"], (LOST, ABSENT)) | np.isin(self.frames, self.document.cuts)
        stretch = np.cumsum(breaks)[at]
        starts = np.maximum(np.searchsorted(stretch, stretch), np.searchsorted(at, at - self.reach))
        stops = np.minimum(np.searchsorted(stretch, stretch, "right"), np.searchsorted(at, at + self.reach, "right"))
        return np.column_stack([starts, stops])

    def _motion(self, id: int) -> np.ndarray:
        """(N, 2, 2): velocity and acceleration, at the measured frames and from those alone."""
        if id not in self._motions:
            at, motion = np.flatnonzero(self.measured(id)), np.full((len(self.frames), 2, 2), np.nan)
            times, pixels, usable = self.times[at], self.position(id)[at] / self._scale, self._usable(id, at)
            for block in blocks(range(len(at))):
                first, stop = usable[block.start, 0], usable[block[-1], 1]
                near = usable[first:stop].clip(first, stop) - first
                found = derivatives(times[first:stop], pixels[first:stop], near)
                motion[at[block]] = found[block.start - first : block.stop - first] * self._scale
            self._motions[id] = motion
        return self._motions[id]
