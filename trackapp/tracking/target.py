"""One target's pose and state, and what each kind of evidence remembers of it."""

import math

from trackapp.values import Box, Doubt, Estimate, State

from .binning import Picture
from .camera import Thumbnail
from .difference import Surroundings
from .finding import Finding
from .localiser import Look, Sighting, TrainingSample, crop_aspect
from .path import Path
from .pose import ELLIPSE, RECTANGLE, Pose, box_at, centre_of
from .recognition import Recognition
from .registration import Fix, Registration
from .settings import Settings
from .silhouette import Silhouette

SMALLEST_SIDE = 3.0
_LARGEST_BIAS = 0.2
_OBJECT = 0.62  # how well the networks must find the user's box in its own frame, to know it for an object
_BALL_SPREAD, _BALL_ASPECT, _BALL_SIZE = 85.0**2, 1.7, 0.085  # the last is of the frame's diagonal
_SETTLED = 0.88  # an overlap
_HAND_OVER = 0.25  # of looseness, a frame
_FLOOR_EVERY = 16  # frames between looks for a plain floor


class Target:
    def __init__(self, slot: int, picture: Picture, box: Box, settings: Settings) -> None:
        self.slot, self.settings, self.frame_size = slot, settings, (picture.width, picture.height)
        self.pose, self.score, self.doubt, self.after_cut = Pose.of(box), 1.0, Doubt.NONE, False
        self.nested: set[Target] = set()  # those that were marked inside it, or around it
        self.entangled: set[Target] = set()  # those that were in doubt while it was hidden near them
        self.is_confused = False  # whether it may have changed places with a look-alike, which nothing can undo
        self.is_led_by_outline = False
        self.is_resizing = False  # whether its box has yet to reach the size that the networks last saw
        self.looseness = 0.0  # from 0 while its pixels give its box exactly, to 1 while the networks guess it
        self.rested_for = 1  # frames since the networks last looked
        self.doubted_for = 0  # frames since it was last sure
        self.thumbnail = Thumbnail(picture)  # of the last frame that it was given
        self.path = Path(self.pose, settings)
        self.recognition = Recognition(picture.image, box, settings)
        self.surroundings = Surroundings(picture, box, settings.reach)
        self.silhouette = Silhouette.within(picture, self.pose)
        self.registration = Registration(picture, self.pose, settings)
        if self.silhouette and not self.silhouette.fills_box:
            self.registration.set_outline(ELLIPSE)
        self._first_aspect = self._recent_aspect = crop_aspect(box)
        self._smallest = min(box.w, SMALLEST_SIDE), min(box.h, SMALLEST_SIDE)
        self._bias, self._is_object = [0.0] * 4, True

    @property
    def box(self) -> Box:
        return self.pose.box

    @property
    def trusted_box(self) -> Box:
        """Where it last was beyond doubt."""
        return self.registration.trusted.pose.box

    @property
    def state(self) -> State:
        if self.recognition.lost_for:
            return State.LOST
        return State.TRACKED if self.doubt is Doubt.NONE else State.UNCERTAIN

    @property
    def estimate(self) -> Estimate:
        box, angle, size = self.pose
        state, doubt = (State.UNCERTAIN, Doubt.IDENTITY) if self.is_confused and self.state.has_box else (self.state, self.doubt)
        return Estimate(box, self.score, state, None, angle, size if angle else None, doubt, self.after_cut)

    @property
    def is_sought(self) -> bool:
        return self.state is State.LOST or self.recognition.probation > 0

    @property
    def is_pattern(self) -> bool:
        """Whether only its pixels tell it from its neighbours, as with a line of text."""
        return self.registration.is_rigid and not self._is_object and not (self.is_ball_like and self.path.is_fast)

    @property
    def is_ball_like(self) -> bool:
        """Whether its mean colour and its size describe it well."""
        is_small = self.box.side < _BALL_SIZE * math.hypot(*self.frame_size)
        return is_small and self.surroundings.spread < _BALL_SPREAD and 1 / _BALL_ASPECT < self.box.w / self.box.h < _BALL_ASPECT

    def is_rival_of(self, other: "Target") -> bool:
        return other is not self and other not in self.nested

    def look_at(self, expected: Box, nearness: float) -> Look:
        aspect = self._recent_aspect + self.settings.loyalty * (self._first_aspect - self._recent_aspect)
        return Look(self.slot, expected, aspect, nearness)

    def calibrate(self, sighting: Sighting) -> None:
        """Learn how the user's box differs from the one that the head draws in the same frame."""
        given, seen = self.box, sighting.box
        self._is_object = sighting.score * math.sqrt(given.overlap(seen)) > _OBJECT
        if not (self._is_object or self.silhouette or self.is_ball_like):
            self.registration.set_outline(RECTANGLE)
        shift = (given.centre[0] - seen.centre[0]) / seen.w, (given.centre[1] - seen.centre[1]) / seen.h
        slack = (self.settings.calibration * math.log(ratio) for ratio in (given.w / seen.w, given.h / seen.h))
        self._bias = [min(max(error, -_LARGEST_BIAS), _LARGEST_BIAS) for error in (*shift, *slack)]

    def drawn_to(self, pose: Pose, sighting: Sighting, pull: float = 1, frames: int = 1) -> Pose:
        """A pose, moved that share of the way to the networks' box. Its size goes as far as it would in `frames`."""
        seen, (dx, dy, wider, taller), trust = sighting.box, self._bias, min(2 * sighting.score, 1)
        rates = self.settings.size_rate, self.settings.aspect_rate
        size_rate, aspect_rate = (1 - (1 - trust * rate) ** frames for rate in rates)
        across, down = math.log(seen.w / pose.box.w) + wider, math.log(seen.h / pose.box.h) + taller
        growth, stretch = size_rate * (across + down) / 2, aspect_rate * (across - down) / 2
        centre = pose.centre + pull * (centre_of(seen) + complex(dx * seen.w, dy * seen.h) - pose.centre)
        return pose.bounded_by(box_at(centre, pose.box.w * math.exp(growth + stretch), pose.box.h * math.exp(growth - stretch)))

    def has_changed(self, fix: Fix) -> bool:
        """Whether it has moved or changed its looks since the recent view was taken."""
        return fix.match.correlation < 0.998 or fix.match.pose.box.overlap(self.registration.recent.pose.box) < 0.95

    def accept(self, picture: Picture, finding: Finding, is_crossing: bool) -> TrainingSample:
        """Go to a finding, and say what the networks should learn from it."""
        recognition, sighting = self.recognition, finding.sighting
        if finding.is_proof:
            recognition.confirm()
        elif sighting and self._is_left_behind(finding) and recognition.likeness(picture.image, sighting) < self.settings.parked_above:
            recognition.suspect(picture.image, sighting)
        on_probation = recognition.probation > 0
        recognition.lost_for = 0
        if sighting:
            recognition.note(picture.image, sighting)
        self.pose, self.score, self.is_led_by_outline = self._bounded(finding.pose), finding.score, finding.is_outline
        self.doubt = Doubt.IDENTITY if on_probation else finding.doubt
        is_exact = bool(finding.fix and finding.fix.is_firm) or self.is_pattern
        self.looseness = min(max(self.looseness + (-_HAND_OVER if is_exact else _HAND_OVER), 0), 1)
        if sighting:
            self.is_resizing = self.box.overlap(self.drawn_to(self.pose, sighting, 0, 99).box) < _SETTLED
        self.path.advance(self.pose, is_steady=not is_crossing)
        self._remember(picture, finding)
        if self.doubt is Doubt.IDENTITY or not (sighting or finding.is_proof):
            return TrainingSample(self.box, 0)
        self._recent_aspect += self.settings.template_rate * (crop_aspect(self.box) - self._recent_aspect)
        return TrainingSample(self.box, 1 if self.doubt is Doubt.NONE and not is_crossing else self.settings.doubtful_sample)

    def _is_left_behind(self, finding: Finding) -> bool:
        """Whether, since it fell into doubt, what is in the box has stood as still as the background does."""
        is_rigid = bool(finding.fix and finding.fix.match.correlation >= self.settings.firm_above)
        return self.doubted_for > 0 and self.path.is_parked and (is_rigid or self.recognition.is_suspect)

    def miss(self, picture: Picture, score: float, is_hidden: bool) -> TrainingSample:
        self.score, self.doubt = score, Doubt.IDENTITY
        self.doubted_for += 1
        self.recognition.miss()
        self.registration.lose()
        self.path.coast(is_hidden)
        if self.path.missed <= self.settings.longest_flight:
            reach = self.settings.reach + self.path.missed * (1 + min(abs(self.path.velocity) / self.box.side, 3))
            self.surroundings.keep(picture, self.pose.at(self.path.place).box, self.pose.centre, reach)
        return TrainingSample(self.box, 0)

    def cut_off(self) -> None:
        """After a cut it is lost, and where it was counts for nothing."""
        self.pose, self.score, self.doubt = self.registration.trusted.pose, 0.0, Doubt.IDENTITY
        self.path = Path(self.pose, self.settings)
        self.recognition.cut_off()
        self.registration.lose()

    def restart(self, picture: Picture, finding: Finding) -> None:
        """Go on from a place that its path did not lead to."""
        self.pose, self.score, self.doubt = self._bounded(finding.pose), finding.score, finding.doubt
        self.path = Path(self.pose, self.settings)
        self._remember(picture, finding)

    def resume(self, picture: Picture, estimate: Estimate) -> None:
        self.thumbnail, self.is_confused = Thumbnail(picture), False
        self.recognition.resume(estimate.score if estimate.state.has_box else None)
        if estimate.state.has_box:
            pose = Pose(estimate.box, estimate.angle, estimate.size or (estimate.box.w, estimate.box.h))
            doubt = Doubt.NONE if estimate.state is State.TRACKED else Doubt.PLACE
            self.restart(picture, Finding(pose, estimate.score, 1, doubt))
            self.registration.wake()
        else:
            self.miss(picture, estimate.score, False)

    def _remember(self, picture: Picture, finding: Finding) -> None:
        is_sure = self.doubt is Doubt.NONE
        self.doubted_for = 0 if is_sure else self.doubted_for + 1
        self.registration.settle(picture, self.pose, finding.fix, is_sure, finding.is_proof and (self.is_pattern or not finding.fix or finding.fix.from_first))
        reach = max(self.settings.reach, 1.3 * abs(self.path.velocity) / self.box.side + 1)
        self.surroundings.keep(picture, self.box, self.pose.centre, min(reach, 2 * self.settings.reach))
        if is_sure and self.path.steps > 1:
            self.entangled.clear()
        if self.silhouette:
            self.silhouette.follow(self.pose, self.path.velocity)
        if is_sure and self.path.steps % _FLOOR_EVERY == 0 and not (self.silhouette and self.silhouette.unseen_for < 4):
            found = Silhouette.within(picture, self.pose)
            self.silhouette = found if found and found.is_crisp else None
        if is_sure and finding.sighting:
            self.recognition.palette.learn(picture.image, self.box)
            if self.path.steps % 4 == 0:
                self.surroundings.learn()

    def _bounded(self, pose: Pose) -> Pose:
        """The centre stays in the frame, and the size between a few pixels and the frame's."""
        (width, height), (x, y), box = self.frame_size, pose.box.centre, pose.box
        w, h = min(max(box.w, self._smallest[0]), width), min(max(box.h, self._smallest[1]), height)
        if (w, h) == box[2:] and 0 <= x <= width and 0 <= y <= height:
            return pose
        return pose.bounded_by(Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h))
