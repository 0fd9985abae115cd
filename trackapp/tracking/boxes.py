"""Follows the boxes of any number of targets, by one step that weighs each kind of evidence in turn."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box, Estimate, State

from .binning import Picture
from .camera import Thumbnail
from .exclusion import share_floor
from .finding import Evidence, Finding
from .flight import detect_motion
from .identity import assign, entangle, is_crossing, is_off_path, nest
from .networks import Networks
from .recovery import Recovery
from .settings import Settings
from .target_model import TargetModel
from .weighing import conclusion, findings

_Frame = dict[TargetModel, Evidence]


class BoxTracker:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._settings, self._networks = settings, Networks(backend, settings)
        self._targets: list[TargetModel] = []
        self._recovery = Recovery(self._networks, self._targets)

    def add(self, image: Image, box: Box) -> TargetModel:
        taken = {target.slot for target in self._targets}
        target = TargetModel(next(slot for slot in count() if slot not in taken), Picture(image), box, self._settings)
        self._networks.initialise(image, target.slot, box)
        target.calibrate(self._networks.follow(image, [target.look_at(box)])[0][0])
        nest(target, self._targets)
        self._targets.append(target)
        return target

    def remove(self, target: TargetModel) -> None:
        self._targets.remove(target)
        self._recovery.forget(target)
        for other in self._targets:
            other.nested.discard(target)
            other.entangled.discard(target)

    def resume(self, image: Image, target: TargetModel, estimate: Estimate) -> None:
        self._recovery.stop(target)
        target.resume(Picture(image), estimate)
        if estimate.state is State.TRACKED:
            self._networks.revisit(image, target.slot, estimate.box)
            nest(target, self._targets)

    def update(self, image: Image, targets: Sequence[TargetModel]) -> None:
        picture = Picture(image)
        frame = self._predict(picture, targets)
        self._outline(picture, frame)
        self._register(picture, frame)
        self._localise(picture, frame)
        self._detect_motion(picture, frame)
        chosen = assign({target: self._weigh(picture, target, evidence) for target, evidence in frame.items()})
        self._settle(picture, frame, chosen)
        self._recovery.search(picture, targets)

    def _predict(self, picture: Picture, targets: Sequence[TargetModel]) -> _Frame:
        """The targets that may have moved: not those cut off, nor those around which no pixel has changed."""
        thumbnail, frame = Thumbnail(picture), {}
        moves = {earlier: thumbnail.move_from(earlier) for earlier in dict.fromkeys(t.thumbnail for t in targets)}
        for target in targets:
            move = moves[target.thumbnail]
            if move.is_cut:
                target.cut_to(thumbnail)
                self._recovery.stop(target)
            elif not target.recognition.has_place:
                target.recognition.miss()
            elif not (move.is_still and target.state.has_box and target.surroundings.are_unchanged(picture)):
                target.path.begin(move.shift)
                frame[target] = Evidence(move.shift)
            target.thumbnail, target.after_cut = thumbnail, move.is_cut
        return frame

    def _outline(self, picture: Picture, frame: _Frame) -> None:
        on_floor = {t: (t.silhouette, t.path.jolt) for t in frame if t.silhouette and t.needs_outline}
        unoutlined = [target for target in frame if not target.silhouette]
        for target, outline in share_floor(picture, on_floor).items():
            if not is_crossing(target, outline.pose.box, unoutlined):  # else it may hold both
                frame[target].outline = outline

    def _register(self, picture: Picture, frame: _Frame) -> None:
        for target, evidence in frame.items():
            registration, outline = target.registration, evidence.outline
            if outline and outline.is_clean:
                if outline.is_alone and registration.is_due:
                    evidence.fix = registration.align(picture, outline.pose)
            elif registration.is_holding:
                evidence.fix = registration.follow(picture, target.path, partial(self._recovery.may_be, target))

    def _localise(self, picture: Picture, frame: _Frame) -> None:
        """The networks rest while the pixels are conclusive, but look now and then, to keep learning."""
        looks = {}
        for target, evidence in frame.items():
            evidence.conclusion = conclusion(target, evidence)
            if not evidence.conclusion:
                looks[target] = target.look_at(target.path.expected.box)
            elif target.rested_for > self._settings.longest_rest:
                looks[target] = target.look_at(evidence.conclusion.pose.box)
        for target, sightings in zip(looks, self._networks.follow(picture.image, list(looks.values())), strict=True):
            frame[target].sightings = sightings

    def _detect_motion(self, picture: Picture, frame: _Frame) -> None:
        looks = {t: look for t, evidence in frame.items() if (look := detect_motion(picture, t, evidence))}
        for target, sightings in zip(looks, self._networks.probe(picture.image, list(looks.values())), strict=True):
            frame[target].at_blob = sightings[0]

    def _weigh(self, picture: Picture, target: TargetModel, evidence: Evidence) -> list[Finding]:
        return self._recovery.less_distractors(picture, target, findings(picture, target, evidence))

    def _settle(self, picture: Picture, frame: _Frame, chosen: dict[TargetModel, Finding | None]) -> None:
        """Move each target to its finding or mark it lost, and teach the networks."""
        places = {
            target: (finding.pose if finding else target.path.predicted).box for target, finding in chosen.items()
        }
        crossing = {target for target, box in places.items() if is_crossing(target, box, self._targets)}
        strayed = {t: set(t.entangled) for t, box in places.items() if t.entangled and is_off_path(t, box)}
        samples = {}
        for target, finding in chosen.items():
            sightings = frame[target].sightings
            if finding:
                samples[target.slot] = target.accept(picture, finding, target in crossing)
            else:
                samples[target.slot] = target.miss(picture, sightings[0].score if sightings else 0, target in crossing)
            target.rested_for = 1 if sightings else target.rested_for + 1
        self._networks.learn(samples)
        entangle(list(frame))
        for target, others in strayed.items():
            self._recovery.check_identity(picture, target, others)
