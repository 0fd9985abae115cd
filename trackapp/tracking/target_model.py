"""One target's pose and state, and what each kind of evidence remembers of it."""

import math
from dataclasses import replace

from trackapp.values import Box, Doubt, Estimate, State

from .binning import Picture
from .calibration import BoxCalibration
from .camera import Thumbnail
from .difference import Surroundings
from .finding import CERTAIN, Finding
from .localiser import Look, Sighting, TrainingSample, crop_aspect
from .palette import blends_in
from .path import Path
from .pose import Footprint, Pose
from .recognition import Recognition
from .registration import Registration
from .settings import Settings
from .silhouette import Silhouette

_SMALLEST_SIDE = 3.0
_OBJECT = 0.66  # how well the networks must find the user's box in its own frame, to know it for an object
_BALL_SPREAD, _BALL_ASPECT, _BALL_SIZE = 85.0**2, 1.7, 0.085  # the last is of the frame's diagonal
_WHOLE = 0.8  # of its usual side
_SETTLED = 0.88  # an overlap
_HAND_OVER = 0.25  # of looseness, a frame
_SIZE_RATE, _ASPECT_RATE = 0.04, 0.08
_MOST_CAUGHT_UP = 3  # frames for which a look stands, after a rest
_FLOOR_EVERY = 16  # frames between looks for a plain floor


class TargetModel:
    def __init__(self, slot: int, picture: Picture, box: Box, settings: Settings) -> None:
        self.slot, self.settings, self.frame_size = slot, settings, (picture.width, picture.height)
        self.pose, self.score, self.doubt, self.after_cut = Pose.of(box), 1.0, Doubt.NONE, False
        self.nested: set[TargetModel] = set()  # those that were marked inside it, or around it
        self.entangled: set[TargetModel] = set()  # those that were in doubt while it was hidden near them
        self.is_confused = False  # whether it may have changed places with a look-alike, which nothing can undo
        self.is_led_by_outline = self.is_guessed = False  # as its last finding was
        self.is_resizing = False  # whether its box has yet to reach the size that the networks last saw
        self.looseness = 0.0  # how far a mask may move its box: 0 while its pixels give that exactly, and at most 1
        self.rested_for = 1  # frames since the networks last looked
        self.doubted_for = 0  # frames since it was last sure
        self.thumbnail = Thumbnail(picture)  # of the last frame that it was given
        self._last_shot = self.thumbnail  # of the last frame before it was cut off
        self.path = Path(self.pose, settings)
        self.recognition = Recognition(picture.image, box, settings)
        self.surroundings = Surroundings(picture, box, settings.reach)
        self.silhouette = Silhouette.within(picture, self.pose)
        self.registration = Registration(picture, self.pose, settings)
        if self.silhouette and not self.silhouette.fills_box:
            self.registration.set_shape(Footprint.ELLIPSE)
        self._first_aspect = self._recent_aspect = crop_aspect(box)
        self._usual_size = box.w, box.h  # over the last second or so in which it was sure
        self._smallest = min(box.w, _SMALLEST_SIDE), min(box.h, _SMALLEST_SIDE)
        self.calibration = BoxCalibration(box, box, settings)
        self._is_object, self._blends_in = True, blends_in(picture.image, box)

    @property
    def box(self) -> Box:
        return self.pose.box

    @property
    def trusted_box(self) -> Box:
        """Where it last was beyond doubt."""
        return self.registration.trusted.pose.box

    @property
    def whole_box(self) -> Box:
        """The same, but no smaller than is usual for it, since a box shrinks as its target goes behind something."""
        box = self.trusted_box
        return box if box.side**2 > math.prod(self._usual_size) else Box.around(*box.centre, *self._usual_size)

    @property
    def state(self) -> State:
        if self.recognition.lost_for:
            return State.LOST
        return State.TRACKED if self.doubt is Doubt.NONE else State.UNCERTAIN

    @property
    def estimate(self) -> Estimate:
        box, angle, size = self.pose
        estimate = Estimate(
            box, self.score, self.state, None, angle, size if angle else None, self.doubt, self.after_cut
        )
        is_confused = self.is_confused and self.state.has_box
        return replace(estimate, state=State.UNCERTAIN, doubt=Doubt.IDENTITY) if is_confused else estimate

    @property
    def is_sought(self) -> bool:
        return self.state is State.LOST or self.recognition.probation > 0

    @property
    def is_pattern(self) -> bool:
        """Whether only its pixels tell it from its neighbours, as with a line of text."""
        return self.registration.is_rigid and not self._is_object and not (self.is_ball_like and self.path.is_fast)

    @property
    def is_ball_like(self) -> bool:
        """Whether its mean colour and its size describe it well. A box that has shrunk holds only a part of it."""
        least, most = _WHOLE * math.sqrt(math.prod(self._usual_size)), _BALL_SIZE * math.hypot(*self.frame_size)
        is_small, aspect = least < self.box.side < most, self.box.w / self.box.h
        return is_small and self.surroundings.spread < _BALL_SPREAD and 1 / _BALL_ASPECT < aspect < _BALL_ASPECT

    @property
    def needs_outline(self) -> bool:
        """A rough silhouette is only a fallback, so it rests while the networks are at ease."""
        is_in_use = self.is_led_by_outline or bool(self.silhouette and self.silhouette.is_crisp)
        return not self.is_sought and (is_in_use or not self.recognition.is_at_ease)

    def is_rival_of(self, other: "TargetModel") -> bool:
        return other is not self and other not in self.nested

    def look_at(self, expected: Box, nearness: float | None = None) -> Look:
        aspect = self._recent_aspect + self.settings.loyalty * (self._first_aspect - self._recent_aspect)
        return Look(self.slot, expected, aspect, self.settings.nearness if nearness is None else nearness)

    def calibrate(self, sighting: Sighting) -> None:
        """Learn from what the networks see in the frame in which it was marked."""
        self.calibration = BoxCalibration(self.box, sighting.box, self.settings)
        is_recognised = sighting.score * math.sqrt(self.box.overlap(sighting.box)) > _OBJECT
        self._is_object = is_recognised or self.silhouette is not None or not self._blends_in
        if not (self._is_object or self.is_ball_like):
            self.registration.set_shape(Footprint.RECTANGLE)

    def accept(self, picture: Picture, finding: Finding, is_crossing: bool) -> TrainingSample:
        """Go to a finding, and say what the networks should learn from it."""
        sighting, doubt = finding.sighting, self._judge(picture, finding)
        self.pose, self.score, self.doubt = self._bounded(finding.pose), finding.score, doubt
        self.is_led_by_outline, self.is_guessed = finding.is_outline, finding.is_guess
        is_exact = bool(finding.fix and finding.fix.is_firm) or self.is_pattern
        is_held = is_exact or is_crossing  # in a crossing, a mask may spread on to the other target
        self.looseness = min(max(self.looseness + (-_HAND_OVER if is_held else _HAND_OVER), 0), 1)
        if sighting:
            seen = self.calibration.corrected(sighting.box)
            self.is_resizing = self.box.overlap(Box.around(*self.box.centre, seen.w, seen.h)) < _SETTLED
        self.path.advance(self.pose, is_steady=not is_crossing)
        self._remember(picture, finding)
        if doubt is Doubt.IDENTITY or not (sighting or finding.is_proof):
            return TrainingSample(self.box, 0)
        frames = min(self.rested_for, _MOST_CAUGHT_UP) if sighting and doubt is Doubt.NONE else 1
        self._recent_aspect += frames * _ASPECT_RATE * (crop_aspect(self.box) - self._recent_aspect)
        is_clear = doubt is Doubt.NONE and not is_crossing
        return TrainingSample(self.box, frames if is_clear else self.settings.doubtful_sample)

    def _judge(self, picture: Picture, finding: Finding) -> Doubt:
        """A finding's doubt, in the light of the frames before it."""
        recognition, sighting = self.recognition, finding.sighting
        if finding.is_proof:
            recognition.confirm()
        elif sighting and self._has_stopped_in_doubt(finding):
            recognition.suspect(picture.image, sighting)
        is_touching = bool(self.silhouette and self.silhouette.shared_for)  # its outline will settle that, once alone
        is_contested = finding.doubt is Doubt.IDENTITY and not (finding.is_proof or is_touching)
        recognition.contest(picture.image, sighting if is_contested else None)
        doubt = Doubt.IDENTITY if recognition.probation else finding.doubt
        recognition.note(picture.image, sighting, self.rested_for)
        return doubt

    def _has_stopped_in_doubt(self, finding: Finding) -> bool:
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
        if self.is_guessed:
            self.pose, self.is_guessed = self.registration.trusted.pose, False
        return TrainingSample(self.box, 0)

    def cut_to(self, shot: Thumbnail) -> None:
        """After a cut it is lost. Where it was counts for nothing, unless this is a cut back to the same shot."""
        if self.recognition.has_place:
            self._last_shot, is_back = self.thumbnail, False
        else:
            is_back = shot.is_shot_of(self._last_shot)
        if self.doubted_for:
            self.pose = self.registration.trusted.pose
        self.score, self.doubt = 0.0, Doubt.IDENTITY
        self.path = Path(self.pose, self.settings)
        self.recognition.cut(is_back)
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
            self.restart(picture, Finding(pose, estimate.score, CERTAIN, doubt))
            self.registration.wake()
        else:
            self.miss(picture, estimate.score, False)

    def _remember(self, picture: Picture, finding: Finding) -> None:
        is_sure = self.doubt is Doubt.NONE
        self.doubted_for = 0 if is_sure else self.doubted_for + 1
        stays_rigid = finding.is_proof and (self.is_pattern or not finding.fix or finding.fix.from_first)
        self.registration.settle(picture, self.pose, finding.fix, is_sure, stays_rigid)
        reach = max(self.settings.reach, 1.3 * abs(self.path.velocity) / self.box.side + 1)
        self.surroundings.keep(picture, self.box, self.pose.centre, min(reach, 2 * self.settings.reach))
        if is_sure:
            (w, h), box = self._usual_size, self.box
            self._usual_size = w + _SIZE_RATE * (box.w - w), h + _SIZE_RATE * (box.h - h)
        if is_sure and self.path.steps > 1:
            self.entangled.clear()
        if self.silhouette:
            self.silhouette.follow(self.pose, self.path.velocity)
        if is_sure and self.path.steps % _FLOOR_EVERY == 0 and not (self.silhouette and self.silhouette.unseen_for < 4):
            found = Silhouette.within(picture, self.pose)
            self.silhouette = found if found and found.is_crisp else None
        if finding.sighting and self.doubt is not Doubt.IDENTITY:
            self.recognition.palette.learn(picture.image, self.box, self.rested_for if is_sure else 1)
            if is_sure and self.path.steps % 4 == 0:
                self.surroundings.learn()

    def _bounded(self, pose: Pose) -> Pose:
        """The centre stays in the frame, and the size between a few pixels and the frame's."""
        (width, height), (x, y), box = self.frame_size, pose.box.centre, pose.box
        w, h = min(max(box.w, self._smallest[0]), width), min(max(box.h, self._smallest[1]), height)
        if (w, h) == box[2:] and 0 <= x <= width and 0 <= y <= height:
            return pose
        return pose.bounded_by(Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h))
