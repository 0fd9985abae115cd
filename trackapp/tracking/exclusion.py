"""Shares out the pixels of silhouettes that touch, since each belongs to one target."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from .binning import Picture
from .pose import Pose
from .silhouette import Body, Clump, Silhouette

_Key = TypeVar("_Key")
_ROUNDS = 6
_EDGE, _SOFT = 3.5, 0.7  # of a body, in its squared standard deviations
_OVER = 0.6  # how much a body counts pixels inside it that are another's, since one may lie over the other
_PULL = 0.1  # of a whole body's weight, towards the predicted place and heading
_STRAY = math.exp(-9 / 2)  # the density of pixels that belong to no body
_MINGLED = 0.4  # of its pixels; a target that shares more is contested
_LONGEST_SHARE = 20  # frames with something that is not a target, after which the networks must tell them apart


class Outline(NamedTuple):
    pose: Pose
    is_alone: bool
    is_contested: bool
    is_clean: bool  # so that it needs no other evidence


def _touches(body: Body, clump: Clump) -> bool:
    return bool(
        np.count_nonzero(body.distances(clump.points) < 3) * clump.step**2 > math.sqrt(body.along * body.across)
    )


def _shares(points: np.ndarray, own: Body, others: list[Body]) -> tuple[np.ndarray, np.ndarray]:
    """The body's share of each point, and the others'."""
    mine = np.exp(-0.5 * own.distances(points))
    theirs = sum((np.exp(-0.5 * other.distances(points)) for other in others), np.zeros(len(points)))
    total = mine + theirs + _STRAY
    return mine / total, theirs / total


def _refit(clump: Clump, area: float, predicted: Body, own: Body, others: list[Body]) -> Body:
    """One step of expectation and maximisation, for a body of fixed shape."""
    share = _shares(clump.points, own, others)[0]
    inside = 1 / (1 + np.exp(np.minimum((own.distances(clump.points) - _EDGE) / _SOFT, 30)))
    weights = (share + _OVER * (1 - share) * inside) * clump.areas
    seen, trust = Body.of(clump.points, weights, own.heading), weights.sum() / (weights.sum() + _PULL * area)
    centre = predicted.centre + trust * (seen.centre - predicted.centre)
    return own._replace(
        centre=complex(centre), heading=float(predicted.heading + trust * (seen.heading - predicted.heading))
    )


def _stranger(clump: Clump, known: list[Body]) -> Body:
    """A body for the part of a clump that the known ones leave over."""
    apart = np.min([body.distances(clump.points) for body in known], 0)
    return Body.of(clump.points, clump.areas * np.clip(apart / 4 - 1, 1e-6, 1), 0)


def share_floor(picture: Picture, expected: Mapping[_Key, tuple[Silhouette, complex]]) -> dict[_Key, Outline]:
    """The outlines of those targets that can be told from the floor, and from each other, in this picture."""
    predicted = {key: silhouette.expect(jolt) for key, (silhouette, jolt) in expected.items()}
    outlines, crowded = {}, {}
    for key, (silhouette, _) in expected.items():
        if not (clump := silhouette.clump(picture, predicted[key])):
            continue
        own = predicted[key]
        reach, area = 8 * math.sqrt(own.along), float(clump.areas.sum())
        near = (other for other, body in predicted.items() if other != key and abs(body.centre - own.centre) < reach)
        neighbours = [other for other in near if _touches(predicted[other], clump)]
        unexplained = area - silhouette.area - sum(expected[other][0].area for other in neighbours)
        if not neighbours and silhouette.fits(clump):
            outlines[key] = Outline(silhouette.alone(clump, own), True, False, clump.is_crisp)
        elif neighbours and unexplained < 2.5 * silhouette.area:
            crowded[key] = clump, neighbours, unexplained > 0.4 * silhouette.area
        elif clump.is_crisp and 0 < unexplained < 1.6 * silhouette.area and silhouette.shared_for < _LONGEST_SHARE:
            crowded[key] = clump, neighbours, True

    bodies = dict(predicted)
    for _ in range(_ROUNDS):
        before, rivals = dict(bodies), {}
        for key, (clump, neighbours, has_stranger) in crowded.items():
            rivals[key] = [before[other] for other in neighbours]
            rivals[key] += [_stranger(clump, [before[key], *rivals[key]])] if has_stranger else []
            bodies[key] = _refit(clump, expected[key][0].area, predicted[key], before[key], rivals[key])
    for key, (clump, _, has_stranger) in crowded.items():
        mine, theirs = _shares(clump.points, bodies[key], rivals[key])
        mingled = min(2 * float(mine @ theirs) / (float(mine.sum()) + 1e-6), 1)
        outlines[key] = Outline(
            expected[key][0].among(clump, mine, bodies[key], mingled),
            False,
            mingled > _MINGLED or (has_stranger and clump.is_crisp),
            clump.is_crisp and not has_stranger,
        )
    return outlines
