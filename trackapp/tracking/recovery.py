"""Runs the searches for lost targets, and decides whose a find is."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import islice

from trackapp.values import Box, Doubt

from .binning import Picture
from .distractors import Distractors
from .finding import CERTAIN, Finding
from .identity import is_emerging, is_free, is_off_path
from .localiser import Sighting
from .networks import Networks
from .pose import centre_of
from .search import Search
from .target_model import TargetModel
from .view import Match

_SPECK = 20  # pixels
_FULL_SEARCHES = 2  # more lost targets than this share their effort, so that a cut does not stall the video


class Recovery:
    def __init__(self, networks: Networks, targets: Sequence[TargetModel]) -> None:
        """`targets` is the tracker's own list, as it changes."""
        self._networks, self._targets, self._distractors = networks, targets, Distractors(networks)
        self._searches: dict[TargetModel, Search] = {}

    def stop(self, target: TargetModel) -> None:
        self._searches.pop(target, None)

    def forget(self, target: TargetModel) -> None:
        self.stop(target)
        self._distractors.forget(target)

    def may_be(self, target: TargetModel, match: Match) -> bool:
        """Whether a match of the target's pixels is neither another target nor a known look-alike."""
        return is_free(target, self._targets, match.pose.box) and not self._distractors.include_match(target, match)

    def less_distractors(self, picture: Picture, target: TargetModel, findings: list[Finding]) -> list[Finding]:
        """What turns up near where a target vanished may be a look-alike that was there all along."""
        if target.state.has_box or target.path.is_fast:
            return findings

        def is_distractor(sighting: Sighting) -> bool:
            return not is_emerging(target, sighting) and self._distractors.include_sighting(target, picture, sighting)

        return [each for each in findings if each.is_proof or not (each.sighting and is_distractor(each.sighting))]

    def check_identity(self, picture: Picture, target: TargetModel, others: Collection[TargetModel]) -> None:
        """It has turned up away from its path. If one of the others could as well be there, neither is known."""
        for other, _ in self._claimants(picture, target.box, others, target.settings.adopt_above):
            target.is_confused = other.is_confused = True

    def search(self, picture: Picture, targets: Sequence[TargetModel]) -> None:
        self._distractors.watch(picture, targets)
        for target in targets:
            if not target.is_sought:
                self.stop(target)
            elif target not in self._searches:
                self._searches[target] = Search(target, partial(is_free, target, self._targets))
        sought = [
            t for t in targets if t in self._searches and not self._find_by_pixels(picture, t) and not t.is_pattern
        ]
        plans = {target: self._searches[target].next_looks(min(_FULL_SEARCHES / len(sought), 1)) for target in sought}
        seen = iter(self._networks.probe(picture.image, [look for looks in plans.values() for look in looks]))
        for target, looks in plans.items():
            sightings = list(islice(seen, len(looks)))
            found = self._searches[target].observe(picture, sightings) if target in self._searches else None
            if found and not self._distractors.include_sighting(target, picture, found):
                self._adopt(picture, target, found)

    def _find_by_pixels(self, picture: Picture, target: TargetModel) -> bool:
        """A speck's pixels match many specks, so the networks must not deny a match, where they know the target."""
        is_unknown = target.is_pattern or (target.is_led_by_outline and target.box.side > _SPECK)
        for match in filter(partial(self.may_be, target), self._searches[target].scan(picture)):
            if is_unknown or self._claimants(picture, match.pose.box, [target], target.settings.resembles_above):
                target.recognition.confirm()
                self._restart(
                    picture, target, Finding(match.pose, match.correlation, CERTAIN, Doubt.NONE, is_proof=True)
                )
                target.registration.wake()
                return True
        return False

    def _adopt(self, picture: Picture, finder: TargetModel, found: Sighting) -> None:
        """Of the targets that were lost together and look like a find, it goes to the one whose path leads nearest."""
        others = [other for other in finder.entangled if other in self._searches and not other.state.has_box]
        claims = [(finder, found), *self._claimants(picture, found.box, others, finder.settings.adopt_above)]
        owner, sighting = min(claims, key=lambda claim: abs(claim[0].path.predicted.centre - centre_of(found.box)))
        owner.recognition.adopt(picture.image, sighting)
        pose = owner.pose.bounded_by(owner.calibration.corrected(sighting.box))
        self._restart(picture, owner, Finding(pose, sighting.score, CERTAIN, Doubt.IDENTITY))

    def _restart(self, picture: Picture, target: TargetModel, finding: Finding) -> None:
        has_strayed = is_off_path(target, finding.pose.box)
        target.restart(picture, finding)
        self.stop(target)
        if has_strayed:
            self.check_identity(picture, target, target.entangled)

    def _claimants(
        self, picture: Picture, box: Box, among: Collection[TargetModel], least: float
    ) -> list[tuple[TargetModel, Sighting]]:
        """Those to which what lies in a box has at least that likeness."""
        targets = [target for target in self._targets if target in among]
        seen = self._networks.probe(picture.image, [target.look_at(box, nearness=1) for target in targets])
        return [
            (target, sighting)
            for target, sightings in zip(targets, seen, strict=True)
            for sighting in sightings
            if sighting.box.overlap(box) > 0.5 and target.recognition.likeness(picture.image, sighting) >= least
        ]
