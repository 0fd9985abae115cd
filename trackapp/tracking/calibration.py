"""Turns the box that the networks draw into the one that the user would."""

import math

from trackapp.values import Box

from .localiser import Sighting
from .pose import Pose, box_at, centre_of
from .settings import Settings

_LARGEST_BIAS = 0.2


class BoxCalibration:
    def __init__(self, given: Box, seen: Box, settings: Settings) -> None:
        """From the user's box, and the one that the head draws in the same frame."""
        shift = (given.centre[0] - seen.centre[0]) / seen.w, (given.centre[1] - seen.centre[1]) / seen.h
        slack = (settings.calibration * math.log(ratio) for ratio in (given.w / seen.w, given.h / seen.h))
        self._bias = [min(max(error, -_LARGEST_BIAS), _LARGEST_BIAS) for error in (*shift, *slack)]
        self._rates = settings.size_rate, settings.aspect_rate

    def corrected(self, seen: Box) -> Box:
        dx, dy, wider, taller = self._bias
        centre = centre_of(seen) + complex(dx * seen.w, dy * seen.h)
        return box_at(centre, seen.w * math.exp(wider), seen.h * math.exp(taller))

    def drawn_to(self, pose: Pose, sighting: Sighting, pull: float = 1, frames: int = 1) -> Pose:
        """A pose, moved that share of the way to a sighting. Its size goes as far as it would in `frames`."""
        box, seen, trust = pose.box, self.corrected(sighting.box), min(2 * sighting.score, 1)
        size_rate, aspect_rate = (1 - (1 - trust * rate) ** frames for rate in self._rates)
        across, down = math.log(seen.w / box.w), math.log(seen.h / box.h)
        growth, stretch = size_rate * (across + down) / 2, aspect_rate * (across - down) / 2
        centre = pose.centre + pull * (centre_of(seen) - pose.centre)
        return pose.bounded_by(box_at(centre, box.w * math.exp(growth + stretch), box.h * math.exp(growth - stretch)))
