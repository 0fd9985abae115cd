"""Predicts where a target goes next, from its own motion and the camera's."""

from .pose import Pose
from .settings import Settings

_FAST, _PARKED = 0.3, 0.035  # sizes a frame
_MEMORY = 0.7  # of the running sums, from frame to frame


class Path:
    def __init__(self, pose: Pose, settings: Settings) -> None:
        self._settings, self._pose = settings, pose
        self.place = pose.centre  # where it was last seen, or is thought to have coasted to
        self.velocity = self.drift = 0j  # in the picture: the last step, and the mean of the last several
        self._acceleration = self._camera = self._jolt = 0j
        self._spin, self.steps, self.missed = 0.0, 0, 0
        self.was_hidden = False  # behind another target, since it was last seen
        self._jolt_error = self._plain_error = 0.0
        self._own_drift = 0j  # the mean of its last steps against the background
        self._kept, self._offered = 0.0, 0.0  # how much of the predicted steps came true

    @property
    def is_fast(self) -> bool:
        return abs(self.velocity) > _FAST * self._pose.box.side

    @property
    def is_parked(self) -> bool:
        """Whether it has lately moved only with the background."""
        return self.steps > 2 and abs(self._own_drift) < _PARKED * self._pose.box.side + 0.15 * abs(self._camera)

    def begin(self, camera: complex) -> None:
        """Start a frame, in which the camera moved the picture so far."""
        self._jolt, self._camera = camera - self._camera, camera

    @property
    def jolt(self) -> complex:
        """The change in the camera's motion, if allowing for it has lately helped."""
        return self._jolt if self._jolt_error < self._plain_error else 0j

    @property
    def _step(self) -> complex:
        return self.velocity + self._acceleration + self.jolt

    @property
    def predicted(self) -> Pose:
        """If it goes on just as it has."""
        return self._pose._replace(angle=self._pose.angle + self._spin).at(self.place + self._step)

    @property
    def scatter(self) -> float:
        """About how far off the prediction may be."""
        return 0.3 * abs(self.velocity) + (1 + self.missed if self.steps else 5) * self._pose.box.side

    @property
    def expected(self) -> Pose:
        """As far towards the prediction as its predictions have lately come true."""
        doubt = (self._settings.inertia * self._pose.box.side) ** 2
        momentum = (self._kept + self._settings.momentum * doubt) / (self._offered + doubt)
        return self._pose.at(self.place + min(max(momentum, 0), 1) * self._step)

    def advance(self, pose: Pose, is_steady: bool = True) -> None:
        """It was seen. A step that is not steady, as in a crossing, leaves its long-run drift alone."""
        step, predicted = pose.centre - self.place, self._step
        error = step - self.velocity - self._acceleration
        velocity = self.velocity + error / (self.missed + 1) + self._acceleration
        if self.steps:
            self._plain_error = _MEMORY * self._plain_error + abs(error)
            self._jolt_error = _MEMORY * self._jolt_error + abs(error - self._jolt)
            self._kept = _MEMORY * self._kept + (step * predicted.conjugate()).real
            self._offered = _MEMORY * self._offered + abs(predicted) ** 2
        # Only a fast thing's acceleration stands out from the noise, and a bounce is not one.
        if not (self.steps and self.is_fast):
            self._acceleration = 0j
        elif abs(error) < 0.4 * abs(self.velocity) + 0.3 * pose.box.side:
            self._acceleration += 0.3 * error / (self.missed + 1)
        self.was_hidden = False
        self._own_drift += 0.5 * (velocity - self._camera - self._own_drift)
        if is_steady:
            self.drift += max(0.3, 1 / (self.steps + 1)) * (velocity - self.drift)
        self._spin = 0 if self.missed else min(max(pose.angle - self._pose.angle, -30), 30)
        self._pose, self.place, self.velocity, self.steps, self.missed = pose, pose.centre, velocity, self.steps + 1, 0

    def coast(self, is_hidden: bool) -> None:
        """It was not seen. A fast thing flies on for a while, and one behind another target goes on as it came."""
        self.missed, self._spin = self.missed + 1, 0
        self.was_hidden |= is_hidden
        if is_hidden and not self.is_fast:
            self.velocity, self._acceleration = self.drift, 0j
        elif not self.is_fast or self.missed > self._settings.longest_flight:
            if self.is_fast:
                self.place = self._pose.centre
            self.velocity = self.drift = self._acceleration = 0j
        self.velocity += self._acceleration
        self.place += self.velocity
