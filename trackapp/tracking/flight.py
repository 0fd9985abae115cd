"""When to seek a target by its motion, and when a blob that moved is the target."""

import math

from trackapp.values import Doubt

from .binning import Picture
from .difference import Blob, Difference
from .finding import CERTAIN, Evidence, Finding
from .localiser import Look, Sighting
from .pose import is_at
from .target_model import TargetModel

_WEAK, _STRONG = 0.3, 0.5  # a blob's strength
_CLEAR, _MUDDLED = 0.7, 0.9  # its rival
_BUSY = 0.25  # its clutter
_NEAR = 0.6  # of a box's size
_BOUNCE = 1.1  # how much better a blob must score than a sighting that lies nearer the path
_KICK = 2  # box sides that a bounce may add to a step
_GLIMPSE = 0.3  # a score that is enough for a ball where its flight leads


def detect_motion(picture: Picture, target: TargetModel, evidence: Evidence) -> Look | None:
    """Add the best blob to the evidence, if the target is fast, has only begun, or is not clearly where expected.

    Returns a look for the networks to take at it, if they saw the target elsewhere.
    """
    path, recognition = target.path, target.recognition
    if evidence.conclusion or target.is_pattern or path.missed > target.settings.longest_flight:
        return None
    best = evidence.sightings[0]
    may_have_bounced = target.is_ball_like and recognition.has_dipped(best)
    is_steady = path.steps and not path.is_fast and not may_have_bounced
    if is_steady and best.box.overlap(target.box) > 0.3 and recognition.is_sure(picture.image, best):
        return None
    evidence.difference = Difference(target.surroundings, picture, evidence.camera)
    blob, second = evidence.difference.blobs(path.predicted.centre, path.scatter)
    if may_have_bounced and is_at(blob.centre, best.box, _NEAR) and second.rival < 2:
        blob = second  # the first may be what it bounced off
    evidence.blob = blob
    is_worth_a_look = blob.strength > _WEAK and (blob.rival < _MUDDLED or may_have_bounced)
    if is_worth_a_look and not is_at(blob.centre, best.box, _NEAR):
        return target.look_at(target.pose.at(blob.centre).box, nearness=1)
    return None


def is_glimpse(target: TargetModel, sighting: Sighting) -> bool:
    """Whether a weak sighting is of a blurred ball, just where it should be."""
    is_flying = target.path.is_fast and target.is_ball_like
    return is_flying and sighting.score > _GLIMPSE and is_at(target.path.predicted.centre, sighting.box, _NEAR)


def flying(picture: Picture, target: TargetModel, evidence: Evidence, seen: Finding | None) -> Finding | None:
    """The blob as a finding, if it is a better one than what the networks have `seen`."""
    if not (blob := evidence.blob) or blob.strength < _WEAK:
        return None
    if seen and is_at(blob.centre, seen.pose.box, _NEAR):
        is_blurred = target.path.is_fast and seen.doubt is not Doubt.NONE and _is_strong(target, blob)
        return seen._replace(pose=target.pose.at(blob.centre), doubt=Doubt.NONE, fix=None) if is_blurred else None
    recognised = _recognised(picture, target, blob, evidence.at_blob, seen) if evidence.at_blob else None
    return recognised or (None if seen and _holds(target, seen) else _alone(target, blob))


def _is_strong(target: TargetModel, blob: Blob) -> bool:
    return target.is_ball_like and blob.clutter < _BUSY and blob.strength >= min(_STRONG, _WEAK + blob.rival)


def _recognised(
    picture: Picture, target: TargetModel, blob: Blob, sighting: Sighting, seen: Finding | None
) -> Finding | None:
    """The blob, if the networks see the target there, and better than where they first looked."""
    path, recognition, is_strong = target.path, target.recognition, _is_strong(target, blob)
    is_nearer = not seen or abs(blob.centre - path.predicted.centre) < abs(seen.pose.centre - path.predicted.centre)
    may_have_bounced = is_strong and abs(blob.centre - path.place) < _KICK * target.box.side + 2 * abs(path.velocity)
    needed = seen.score * (1 if is_nearer else _BOUNCE if may_have_bounced else math.inf) if seen else 0
    if sighting.score < needed or not is_at(blob.centre, sighting.box):
        return None
    pose = target.pose.at(blob.centre)
    is_no_leap = is_strong and (not path.steps or (path.is_fast and is_nearer) or not recognition.has_dipped(sighting))
    if not recognition.believes(picture.image, sighting, (pose.box if is_no_leap else target.box,)):
        return None
    if is_strong:
        return Finding(pose, sighting.score, CERTAIN, Doubt.NONE)
    doubt = Doubt.NONE if recognition.is_sure(picture.image, sighting) else Doubt.PLACE
    return Finding(target.calibration.drawn_to(target.pose, sighting), sighting.score, CERTAIN, doubt)


def _holds(target: TargetModel, seen: Finding) -> bool:
    """Whether the networks' finding stands against a blob that they do not recognise."""
    if target.path.steps:
        return seen.doubt is Doubt.NONE or not target.path.is_fast
    return not (seen.sighting and target.recognition.has_dipped(seen.sighting))


def _alone(target: TargetModel, blob: Blob) -> Finding | None:
    """A small plain thing in a quiet scene needs no networks. Off its path, it is in doubt until the next step."""
    path, is_strong = target.path, _is_strong(target, blob)
    if not target.is_ball_like or blob.clutter >= _BUSY or blob.may_be_ghost:
        return None
    pose, score = target.pose.at(blob.centre), min(blob.strength, 1)
    if path.is_fast and abs(blob.centre - path.predicted.centre) < _NEAR * target.box.side + 0.15 * abs(path.velocity):
        return Finding(pose, score, CERTAIN, Doubt.NONE if is_strong else Doubt.PLACE)
    if path.is_fast:
        has_flown = target.doubted_for <= target.settings.longest_flight
    else:
        has_flown = target.doubted_for <= 1 and not is_at(blob.centre, target.box, 0.7)
    if not (has_flown and is_strong and blob.rival < _CLEAR):
        return None
    is_bounce = path.is_fast and not path.missed and blob.rival < _CLEAR / 2
    return Finding(pose, score, CERTAIN, Doubt.NONE if is_bounce else Doubt.IDENTITY, is_guess=not is_bounce)
