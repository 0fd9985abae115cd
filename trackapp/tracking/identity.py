"""Gives each object to at most one target, by one assignment of all findings to all targets."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from trackapp.values import Box, Doubt, State

from .finding import Finding
from .localiser import Sighting
from .pose import centre_of
from .target_model import TargetModel

_SAME_OBJECT = 0.5  # an overlap
_NESTED = 0.6  # of the smaller box, inside the larger
_SCATTER = 0.25  # of a box's side: how far from its path a target tends to be
_UNSEEN = 6.0  # the cost of giving a target nothing, against 1 for a step of that much
_LINGER = 10  # frames for which a lost target is taken to be where it vanished


def nest(target: TargetModel, targets: Sequence[TargetModel]) -> None:
    """Note which targets it was marked inside or around. Those never dispute an object with it."""
    for other in targets:
        overlap, areas = target.box.overlap(other.box), (target.box.side**2, other.box.side**2)
        shared = overlap * sum(areas) / (1 + overlap)
        if other is not target and other.state is State.TRACKED and shared > _NESTED * min(areas):
            target.nested.add(other)
            other.nested.add(target)


def is_crossing(target: TargetModel, box: Box, targets: Sequence[TargetModel]) -> bool:
    """Whether a box meets another target's."""
    met = (other for other in targets if box.overlap(other.box) > 0.05)
    return any(target.is_rival_of(other) and other.path.missed < _LINGER for other in met)


def is_free(target: TargetModel, targets: Sequence[TargetModel], box: Box) -> bool:
    """Whether no other target is on the object in a box."""
    on_it = (other for other in targets if box.overlap(other.box) > _SAME_OBJECT)
    return not any(target.is_rival_of(other) and other.state.has_box for other in on_it)


def is_off_path(target: TargetModel, box: Box) -> bool:
    """Whether a target would not have come to this box by its own motion."""
    return abs(centre_of(box) - target.path.predicted.centre) > 2 * _SCATTER * box.side


def is_emerging(target: TargetModel, sighting: Sighting) -> bool:
    """Whether a fair sighting lies just where a target should come out from behind another, however it has changed."""
    is_on_path = target.path.was_hidden and target.path.velocity and not is_off_path(target, sighting.box)
    return bool(is_on_path) and sighting.score > target.settings.lost_below


def entangle(targets: list[TargetModel]) -> None:
    """Note which targets could change places unseen: a lost one could with any that is in doubt near it."""
    for target in (target for target in targets if not target.state.has_box):
        place = target.pose.at(target.path.place).box.grown(2)
        for other in targets:
            if target.is_rival_of(other) and place.overlap(other.box):
                other.entangled.add(target)
                target.entangled |= {other} if other.doubt is not Doubt.NONE else set()


def _cost(target: TargetModel, finding: Finding) -> float:
    """About the negative log of how likely the finding is, by its step from the target's path and by its looks."""
    path = target.path
    step = abs(finding.pose.centre - path.place - (path.drift + path.velocity) / 2) / target.box.side
    looks = -4 * math.log(max(finding.merit, 0.01)) - 2 * bool(finding.fix)
    return 2 * math.log1p((step / _SCATTER) ** 2 / (1 + path.missed / 4)) + looks + 2 * bool(path.missed)


def _clash(a: tuple[TargetModel, Finding], b: tuple[TargetModel, Finding]) -> bool:
    """Whether two rivals' findings are of one object. Outlines have already shared out their pixels."""
    is_same = a[1].pose.box.overlap(b[1].pose.box) > _SAME_OBJECT
    return is_same and a[0].is_rival_of(b[0]) and not (a[1].is_outline and b[1].is_outline)


def _objects(findings: Mapping[TargetModel, list[Finding]]) -> list[dict[TargetModel, Finding]]:
    """Findings that lie on one another, each by a different target."""
    objects: list[dict[TargetModel, Finding]] = []
    for claim in ((target, finding) for target, own in findings.items() for finding in own):
        clashes = (claims for claims in objects if any(_clash(claim, other) for other in claims.items()))
        if claims := next((claims for claims in clashes if all(map(claim[0].is_rival_of, claims))), None):
            claims.update([claim])
        else:
            objects.append(dict([claim]))
    return objects


def _usurps(target: TargetModel, finding: Finding, findings: Mapping[TargetModel, list[Finding]]) -> bool:
    """Whether a lost target would take the place in which another stood a frame ago, before that could move off."""
    if target.state.has_box:
        return False
    rivals = (other for other in findings if other.state.has_box and target.is_rival_of(other))
    return any(finding.pose.box.overlap(other.path.predicted.box) > 0.7 for other in rivals)


def _preferred(target: TargetModel, own: list[Finding]) -> Finding | None:
    """Its best finding. While another target is hidden near it, that may be the other, so its path counts too."""
    if own and target.entangled and not own[0].is_proof:
        return min(own, key=lambda finding: _cost(target, finding))
    return next(iter(own), None)


def assign(findings: Mapping[TargetModel, list[Finding]]) -> dict[TargetModel, Finding | None]:
    """Each target's finding, if it gets one. A target's own findings come best first."""
    findings = {target: [f for f in own if not _usurps(target, f, findings)] for target, own in findings.items()}
    chosen = {target: _preferred(target, own) for target, own in findings.items()}
    disputed = [claims for claims in _objects(findings) if len(claims) > 1]
    if not (rivals := list(dict.fromkeys(target for claims in disputed for target in claims))):
        return chosen
    from scipy.optimize import linear_sum_assignment  # slow to import, and most runs never need it

    objects = _objects({target: findings[target] for target in rivals})
    costs = np.full((len(rivals), len(objects) + len(rivals)), 1e3)
    for row, target in enumerate(rivals):
        for column, claims in enumerate(objects):
            if target in claims:
                costs[row, column] = _cost(target, claims[target])
        costs[row, len(objects) + row] = max(_UNSEEN, costs[row].min() + 0.1) if len(findings[target]) else 0
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        target = rivals[row]
        chosen[target] = finding = objects[column][target] if column < len(objects) else None
        if finding and not finding.is_proof and _is_contested(target, finding, objects):
            chosen[target] = finding._replace(doubt=Doubt.IDENTITY)
    # A finding that lies between two objects was counted as only one of them.
    for pair in combinations([(target, finding) for target, finding in chosen.items() if finding], 2):
        if _clash(*pair):
            chosen[max(pair, key=lambda claim: _cost(*claim))[0]] = None
    return chosen


def _is_contested(target: TargetModel, finding: Finding, objects: list[dict[TargetModel, Finding]]) -> bool:
    """Whether another target wanted this object about as much, and nearly had it."""
    (claims,) = (claims for claims in objects if claims.get(target) is finding)
    return any(_cost(*claim) < _cost(target, finding) + 1 for claim in claims.items() if claim[0] is not target)
