"""What can be plotted and fitted. The command line lists these, so this file imports nothing slow."""

from enum import StrEnum


class Quantity(StrEnum):
    POSITION = "position"
    X = "x"
    Y = "y"
    VELOCITY = "velocity"
    SPEED = "speed"
    ACCELERATION = "acceleration"
    TURN = "turn"
    DISTANCE = "distance"
    DIRECTION = "direction"
    JOINT_ANGLE = "joint-angle"

    @property
    def others(self) -> int:
        """How many more targets it needs."""
        return {Quantity.DISTANCE: 1, Quantity.DIRECTION: 1, Quantity.JOINT_ANGLE: 2}.get(self, 0)


class Curve(StrEnum):
    CONSTANT = "constant"
    LINE = "line"
    PARABOLA = "parabola"

    @property
    def degree(self) -> int:
        return list(Curve).index(self)
