"""Follows the boxes of any number of targets, by one step that weighs each kind of evidence in turn."""

from collections.abc import Sequence
from functools import partial
from itertools import count, islice

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box, Doubt, Estimate, State

from .binning import Picture
from .camera import Thumbnail
from .difference import Difference
from .distractors import Distractors
from .exclusion import share_floor
from .finding import Evidence, Finding
from .identity import are_nested, assign, entangle, is_crossing, is_off_path, is_taken
from .localiser import Sighting
from .networks import Networks
from .pose import centre_of
from .search import Search
from .settings import Settings
from .target import Target
from .view import Match
from .weighing import WEAK_BLOB, conclusion, findings, is_at

_FULL_SEARCHES = 2  # more lost targets than this share their effort, so that a cut does not stall the video
_Frame = dict[Target, Evidence]


class BoxTracker:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._settings, self._networks = settings, Networks(backend, settings)
        self._distractors = Distractors(self._networks)
        self._searches: dict[Target, Search] = {}
        self._targets: list[Target] = []

    def add(self, image: Image, box: Box) -> Target:
        taken = {target.slot for target in self._targets}
        target = Target(next(slot for slot in count() if slot not in taken), Picture(image), box, self._settings)
        self._networks.initialise(image, target.slot, box)
        target.calibrate(self._networks.follow(image, [target.look_at(box, self._settings.nearness)])[0][0])
        self._nest(target)
        self._targets.append(target)
        return target

    def remove(self, target: Target) -> None:
        self._targets.remove(target)
        self._distractors.forget(target)
        self._searches.pop(target, None)
        for other in target.nested:
            other.nested.discard(target)

    def resume(self, image: Image, target: Target, estimate: Estimate) -> None:
        self._searches.pop(target, None)
        target.resume(Picture(image), estimate)
        if estimate.state is State.TRACKED:
            self._networks.revisit(image, target.slot, estimate.box)
            self._nest(target)

    def update(self, image: Image, targets: Sequence[Target]) -> None:
        picture = Picture(image)
        frame = self._predict(picture, targets)
        self._outline(picture, frame)
        self._register(picture, frame)
        self._localise(picture, frame)
        self._detect_motion(picture, frame)
        chosen = assign({target: findings(picture, target, evidence) for target, evidence in frame.items()})
        self._settle(picture, frame, chosen)
        self._distractors.watch(picture, targets)
        self._search(picture, targets)

    def _nest(self, target: Target) -> None:
        for other in self._targets:
            if other is not target and other.state is State.TRACKED and are_nested(target.box, other.box):
                target.nested.add(other)
                other.nested.add(target)

    def _predict(self, picture: Picture, targets: Sequence[Target]) -> _Frame:
        """The targets that may have moved: not those cut off, nor those around which no pixel has changed."""
        thumbnail, frame = Thumbnail(picture), {}
        moves = {earlier: thumbnail.move_from(earlier) for earlier in {target.thumbnail for target in targets}}
        for target in targets:
            move, target.thumbnail = moves[target.thumbnail], thumbnail
            target.after_cut = move.is_cut
            if move.is_cut:
                target.cut_off()
                self._searches.pop(target, None)
            elif not target.recognition.has_place:
                target.recognition.miss()
            elif target.is_sought or not (move.is_still and target.surroundings.are_unchanged(picture)):
                target.path.begin(move.shift)
                frame[target] = Evidence(move.shift)
        return frame

    def _outline(self, picture: Picture, frame: _Frame) -> None:
        expected = {t: (t.silhouette, t.path.jolt) for t in frame if t.silhouette and not t.is_sought}
        for target, outline in share_floor(picture, expected).items():
            frame[target].outline = outline

    def _register(self, picture: Picture, frame: _Frame) -> None:
        for target, evidence in frame.items():
            registration, outline, predicted = target.registration, evidence.outline, target.path.predicted
            if outline and outline.is_clean:
                if outline.is_alone and registration.is_due:
                    evidence.fix = registration.align(picture, outline.pose)
            elif registration.is_holding:
                evidence.fix = registration.align(picture, predicted)
                if registration.is_jolted(fix := evidence.fix) and (registration.is_rigid or target.path.steps < 3):
                    least = fix.match.correlation if fix else 0
                    evidence.fix = registration.search(picture, predicted, least, partial(self._may_be, target)) or fix

    def _localise(self, picture: Picture, frame: _Frame) -> None:
        """The networks rest while the pixels are conclusive, but look now and then, to keep learning."""
        looks = {}
        for target, evidence in frame.items():
            evidence.conclusion = conclusion(target, evidence)
            if not evidence.conclusion:
                looks[target] = target.look_at(target.path.expected.box, self._settings.nearness)
            elif target.rested_for > self._settings.longest_rest:
                looks[target] = target.look_at(evidence.conclusion.pose.box, self._settings.nearness)
        for target, sightings in zip(looks, self._networks.follow(picture.image, list(looks.values())), strict=True):
            frame[target].sightings = sightings

    def _detect_motion(self, picture: Picture, frame: _Frame) -> None:
        """For a target that is fast, has only begun, or is not clearly where it was expected."""
        looks = {}
        for target, evidence in frame.items():
            path = target.path
            if evidence.conclusion or target.is_pattern or path.missed > self._settings.longest_flight:
                continue
            best, recognition = evidence.sightings[0], target.recognition
            may_have_bounced = target.is_ball_like and recognition.has_dipped(best)
            is_plain = recognition.is_sure(picture.image, best) and best.box.overlap(target.box) > 0.3
            if path.steps and not path.is_fast and is_plain and not may_have_bounced:
                continue
            evidence.difference = Difference(target.surroundings, picture, evidence.camera)
            blob, second = evidence.difference.blobs(path.predicted.centre, path.scatter)
            if may_have_bounced and is_at(blob.centre, best.box, 0.6) and second.rival < 2:
                blob = second
            evidence.blob = blob
            if blob.strength > WEAK_BLOB and (blob.rival < 0.9 or may_have_bounced) and not is_at(blob.centre, best.box, 0.6):
                looks[target] = target.look_at(target.pose.at(blob.centre).box, nearness=1)
        for target, sightings in zip(looks, self._networks.probe(picture.image, list(looks.values())), strict=True):
            frame[target].at_blob = sightings[0]

    def _settle(self, picture: Picture, frame: _Frame, chosen: dict[Target, Finding | None]) -> None:
        crossing = {t: is_crossing(t, (f.pose if f else t.path.predicted).box, self._targets) for t, f in chosen.items()}
        samples, returned = {}, []
        for target, finding in chosen.items():
            target.rested_for = 1 if frame[target].sightings else target.rested_for + 1
            if finding:
                if target.entangled and is_off_path(target, finding.pose.box):
                    returned.append((target, set(target.entangled)))
                samples[target.slot] = target.accept(picture, finding, crossing[target])
            else:
                score = max((sighting.score for sighting in frame[target].sightings), default=0)
                samples[target.slot] = target.miss(picture, score, crossing[target])
        self._networks.learn(samples)
        entangle(list(frame))
        for target, entangled in returned:
            self._check_confusion(picture, target, entangled)

    def _check_confusion(self, picture: Picture, target: Target, entangled: set[Target]) -> None:
        """It has come back away from its path. If another could as well have come out there, neither is known."""
        for other, _ in self._look_alikes(picture, target.box, [other for other in self._targets if other in entangled]):
            target.is_confused = other.is_confused = True

    def _resembles(self, picture: Picture, target: Target, match: Match) -> bool:
        """A speck's pixels match many specks, so the networks must not deny a match, where they know the target."""
        return target.is_pattern or bool(self._look_alikes(picture, match.pose.box, [target], self._settings.resembles_above))

    def _may_be(self, target: Target, match: Match) -> bool:
        return self._is_free(target, match.pose.box) and not self._distractors.include_match(target, match)

    def _search(self, picture: Picture, targets: Sequence[Target]) -> None:
        sought = [target for target in targets if target.is_sought]
        for target in targets:
            if not target.is_sought:
                self._searches.pop(target, None)
        plans = {}
        for target in sought:
            search = self._searches[target] = self._searches.get(target) or Search(target)
            matches = search.scan(picture, partial(self._is_free, target))
            if match := next((m for m in matches if self._may_be(target, m) and self._resembles(picture, target, m)), None):
                target.recognition.confirm()
                self._restart(picture, target, Finding(match.pose, match.correlation, 1, Doubt.NONE, is_proof=True))
                target.registration.wake()
            elif not target.is_pattern:
                plans[target] = search.next_looks(min(_FULL_SEARCHES / len(sought), 1))
        every = [look for looks in plans.values() for look in looks]
        sightings = iter(self._networks.probe(picture.image, every))
        for target, looks in plans.items():
            is_free = partial(self._is_free, target)
            best = [next((s for s in peaks if is_free(s.box)), peaks[0]) for peaks in islice(sightings, len(looks))]
            found = self._searches[target].observe(picture, best, is_free) if target in self._searches else None
            if found and not self._distractors.include_sighting(target, picture, found):
                owner, found = self._nearest_claimant(picture, target, found)
                owner.recognition.adopt(picture.image, found)
                self._restart(picture, owner, Finding(owner.drawn_to(owner.pose, found, frames=99), found.score, 1, Doubt.IDENTITY))

    def _nearest_claimant(self, picture: Picture, finder: Target, found: Sighting) -> tuple[Target, Sighting]:
        """Of the lost targets that look like a find, the one whose path leads nearest to it."""
        claims = [(finder, found), *self._look_alikes(picture, found.box, [t for t in self._searches if t in finder.entangled and not t.state.has_box])]
        return min(claims, key=lambda claim: abs(claim[0].path.predicted.centre - centre_of(found.box)))

    def _look_alikes(self, picture: Picture, box: Box, targets: list[Target], least: float | None = None) -> list[tuple[Target, Sighting]]:
        """Those that would take what lies in a box for themselves."""
        seen = self._networks.probe(picture.image, [target.look_at(box, nearness=1) for target in targets])
        near = [(t, s) for t, peaks in zip(targets, seen, strict=True) for s in peaks if s.box.overlap(box) > 0.5]
        return [(t, s) for t, s in near if t.recognition.likeness(picture.image, s) >= (least or self._settings.adopt_above)]

    def _restart(self, picture: Picture, target: Target, finding: Finding) -> None:
        has_strayed = is_off_path(target, finding.pose.box)
        target.restart(picture, finding)
        del self._searches[target]
        if has_strayed:
            self._check_confusion(picture, target, target.entangled)

    def _is_free(self, target: Target, box: Box) -> bool:
        return not is_taken(target, box, self._targets)
