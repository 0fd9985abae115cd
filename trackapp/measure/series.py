"""A quantity against time, ready to plot or to fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trackapp.errors import InputError

from .meter import Meter
from .quantities import Quantity


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: np.ndarray  # for each frame, or NaN
    measured: np.ndarray  # for each frame: False where the value comes from a box that is interpolated or in doubt
    source: np.ndarray  # what was read off the frames, of which `values` is a derivative
    source_unit: str
    order: int = 0  # of that derivative

    def unit(self, per_second: int = 0) -> str:
        """Its own, or that of one of its derivatives."""
        return self.source_unit + ("", "/s", "/s²", "/s³", "/s⁴")[self.order + per_second]


def _path_length(position: np.ndarray, measured: np.ndarray) -> np.ndarray:
    length, points = np.full(len(position), np.nan), position[measured]
    length[measured] = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    return length


def _unwrapped(degrees: np.ndarray) -> np.ndarray:
    """Counting whole turns, so that a steady orbit is a line."""
    turned, known = degrees.copy(), np.isfinite(degrees)
    turned[known] = np.unwrap(degrees[known], period=360)
    return turned


def series_of(meter: Meter, quantity: Quantity, id: int, others: Sequence[int] = ()) -> list[Series]:
    """One series, or two for the axes of a vector."""
    if len(others) != quantity.others or len({id, *others}) <= len(others):
        wanted = ("one target", "two different targets", "three different targets")[quantity.others]
        raise InputError(f"{quantity.replace('-', ' ')} is measured with {wanted}")
    measured, position, unit = meter.measured(id, *others), meter.position(id), meter.unit

    def direct(values: np.ndarray, unit: str) -> list[Series]:
        return [Series(quantity.replace("-", " "), values, measured, values, unit)]

    def axes(prefix: str, values: np.ndarray, order: int) -> list[Series]:
        return [
            Series(prefix + axis, values[:, at], measured, position[:, at], unit, order) for at, axis in enumerate("xy")
        ]

    match quantity:
        case Quantity.POSITION:
            return axes("", position, 0)
        case Quantity.X | Quantity.Y:
            return direct(position[:, "xy".index(quantity)], unit)
        case Quantity.VELOCITY:
            return axes("v", meter.velocity(id), 1)
        case Quantity.SPEED:
            return [Series("speed", meter.speed(id), measured, _path_length(position, measured), unit, 1)]
        case Quantity.ACCELERATION:
            return axes("a", meter.acceleration(id), 2)
        case Quantity.TURN:
            return direct(meter.turn(id), "°")
        case Quantity.DISTANCE:
            return direct(meter.distance(id, *others), unit)
        case Quantity.DIRECTION:
            return direct(_unwrapped(meter.direction(id, *others)), "°")
        case Quantity.JOINT_ANGLE:
            return direct(meter.joint_angle(id, *others), "°")
