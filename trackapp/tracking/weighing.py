"""Weighs the evidence about one target into the places where it may be."""

import math

from trackapp.values import Box, Doubt, State

from .binning import Picture
from .finding import Evidence, Finding
from .localiser import Sighting
from .pose import box_at, centre_of
from .registration import Fix
from .target import Target

_CERTAIN = 1.0  # a merit that no sighting has
_SAME_PLACE = 0.35  # of a box's width and height
_STRONG_BLOB, WEAK_BLOB = 0.5, 0.3
_RIVAL = 0.6  # of the best sighting's score
_BOUNCE = 1.1  # how much better a blob must score than a sighting that lies nearer the path
_HALF, _MOST = 0.4, 0.75  # of a view
_GLIMPSE = 0.3  # a score that is enough for a ball where its flight leads
_LONGEST_DOUBT = 6  # frames
_CLEAR, _BUSY = 0.7, 0.25  # a blob's rival, and the share of its surroundings that changed


def is_at(centre: complex, box: Box, within: float = _SAME_PLACE) -> bool:
    offset = centre - centre_of(box)
    return math.hypot(offset.real / box.w, offset.imag / box.h) < within


def conclusion(target: Target, evidence: Evidence) -> Finding | None:
    """The place, if the pixels alone settle it, so that the networks may rest."""
    fix, outline = evidence.fix, evidence.outline
    outline = outline if outline and outline.is_clean else None
    if fix and target.is_ball_like and not target.path.steps and fix.match.correlation < target.settings.resting_above:
        return None  # it may be the background of a ball that has flown
    if fix and fix.is_firm and (fix.from_first or target.is_pattern or (target.state is State.TRACKED and not target.is_resizing)):
        found = Finding(fix.match.pose, fix.match.correlation, _CERTAIN, Doubt.NONE, None, fix, True, bool(outline))
        if target.registration.knows_bounds(found.pose) or not (outline or fix.from_first):
            return found
        if outline:
            return found._replace(pose=found.pose._replace(box=outline.pose.box))
    return _outlined(target, evidence, [])[0] if outline else None


def findings(picture: Picture, target: Target, evidence: Evidence) -> list[Finding]:
    """Best first."""
    if settled := evidence.conclusion:
        return [_checked(picture, target, settled, evidence.sightings[0]) if evidence.sightings else settled]
    seen = _sighted(picture, target, evidence)
    flying = _flying(picture, target, evidence, seen)
    if seen and seen[0].is_proof:
        return flying if flying and evidence.at_blob else seen
    registered = _registered(target, evidence, seen)
    if flying and registered and registered[0].doubt is not Doubt.NONE:
        return flying
    found = registered or _outlined(target, evidence, seen) or flying or seen
    if evidence.outline and evidence.outline.is_contested:
        return [finding if finding.is_proof else finding._replace(doubt=Doubt.IDENTITY) for finding in found]
    return found


def _checked(picture: Picture, target: Target, finding: Finding, sighting: Sighting) -> Finding:
    """The networks learn from a look that they took after a rest, and undo what the recent view has drifted."""
    if not is_at(centre_of(sighting.box), finding.pose.box):
        return finding
    fix, pose = finding.fix, finding.pose
    if fix and not fix.from_first and target.recognition.is_sure(picture.image, sighting) and target.has_changed(fix):
        return finding._replace(pose=target.drawn_to(pose, sighting, target.settings.least_pull, 2), sighting=sighting, fix=fix._replace(is_firm=False))
    return finding._replace(sighting=sighting)


def _outlined(target: Target, evidence: Evidence, seen: list[Finding]) -> list[Finding]:
    """A rough outline takes over where the networks fail, and leads until they agree with it."""
    if not (outline := evidence.outline):
        return []
    if seen:
        is_sure, overlap = seen[0].doubt is Doubt.NONE, seen[0].pose.box.overlap(outline.pose.box)
        if (is_sure and overlap > 0.65) if target.is_led_by_outline and outline.is_alone else (is_sure or overlap > 0.65):
            return []
    doubt = Doubt.IDENTITY if outline.is_contested else Doubt.NONE if outline.is_clean or outline.is_alone else Doubt.PLACE
    return [Finding(outline.pose, 0.5 if outline.is_contested else 0.9, _CERTAIN, doubt, is_proof=outline.is_clean, is_outline=True)]


def _sighted(picture: Picture, target: Target, evidence: Evidence) -> list[Finding]:
    """The networks' sightings that are believed, less those of things that were there before the target came."""
    path, difference = target.path, evidence.difference
    places = target.box, path.expected.box
    believed: list[Finding] = []
    for sighting in evidence.sightings:
        if difference and difference.is_background(sighting.box) and not is_at(target.path.predicted.centre, sighting.box):
            continue
        is_in_flight = path.is_fast and target.is_ball_like and sighting.score > _GLIMPSE and is_at(path.predicted.centre, sighting.box, 0.6)
        if not (is_in_flight or target.recognition.believes(picture.image, sighting, places)):
            break
        fix = evidence.fix if evidence.fix and is_at(evidence.fix.match.pose.centre, sighting.box) else None
        if not (fix or believed) and target.registration.is_due:
            fix = target.registration.align(picture, target.drawn_to(target.pose, sighting))
            fix = fix if fix and is_at(fix.match.pose.centre, sighting.box) else None
        if fix or not target.is_pattern:
            believed.append(_blended(picture, target, sighting, fix))
    best, second, *_ = evidence.sightings
    if believed and believed[0].doubt is not Doubt.NONE and second.score > _RIVAL * best.score:
        believed[0] = believed[0]._replace(doubt=Doubt.IDENTITY) if second.box.overlap(best.box) < 0.5 else believed[0]
    return believed


def _blended(picture: Picture, target: Target, sighting: Sighting, fix: Fix | None) -> Finding:
    """The better the pixels fit there too, the less the networks move the box, so neither takes over with a jump."""
    settings, pose = target.settings, target.drawn_to(target.pose, sighting)
    is_proof = bool(fix and (fix.from_first or target.is_pattern))
    if fix:
        misfit = (1 - fix.match.correlation) / (1 - settings.rigid_above)
        pull = min(settings.least_pull + misfit, 1)
        if is_proof:
            loosening = (settings.firm_above - fix.match.fit) / settings.hand_over
            pull = 0 if fix.is_covered or target.is_pattern else min(max(loosening, 0), 1)
        aligned = fix.match.pose
        if not target.registration.knows_bounds(aligned):
            aligned = aligned._replace(box=box_at(aligned.centre, pose.box.w, pose.box.h))
        if is_proof:
            pose = aligned.towards(pose.turned_to(aligned.angle, target.registration.outline), pull)
        else:
            pose = target.drawn_to(aligned, sighting, pull, min(target.rested_for, 2))
        fix = fix._replace(is_firm=False)
    doubt = Doubt.NONE if is_proof or target.recognition.is_sure(picture.image, sighting) else Doubt.PLACE
    return Finding(pose, sighting.score, sighting.merit, doubt, sighting, fix, is_proof)


def _registered(target: Target, evidence: Evidence, seen: list[Finding]) -> list[Finding]:
    """A fix that the networks do not share. Only a rigid target's stands against a place of which they are sure."""
    if not (fix := evidence.fix):
        return []
    is_proof = target.is_pattern or (fix.from_first and (fix.is_covered or fix.match.fit >= target.settings.anchored_above))
    # What fits of a box that the target has left is its background.
    if fix.is_covered and fix.match.agreement < (_HALF if target.is_pattern else _MOST):
        return []
    if not (is_proof or target.registration.recent is target.registration.trusted):
        return []
    if seen and not (is_proof and (target.registration.is_rigid or seen[0].doubt is not Doubt.NONE)):
        return []
    score, doubt = max(fix.match.correlation, fix.match.agreement), Doubt.NONE if is_proof else Doubt.PLACE
    # Without proof the view is not renewed, or it could creep on to whatever covers the target.
    return [Finding(fix.match.pose, score, _CERTAIN, doubt, None, fix._replace(is_firm=not is_proof), is_proof), *seen]


def _flying(picture: Picture, target: Target, evidence: Evidence, seen: list[Finding]) -> list[Finding]:
    """A blob is the target if the networks see it there, or if it is a plain thing in a quiet scene, on its path."""
    blob, path, recognition, sighting = evidence.blob, target.path, target.recognition, evidence.at_blob
    if not blob or blob.strength < WEAK_BLOB or target.is_pattern:
        return []
    pose, is_plain = target.pose.at(blob.centre), target.is_ball_like and blob.clutter < _BUSY
    is_strong = is_plain and blob.strength >= min(_STRONG_BLOB, WEAK_BLOB + blob.rival)
    if seen and is_at(blob.centre, seen[0].pose.box, 0.6):
        is_blurred = is_strong and path.is_fast and seen[0].doubt is not Doubt.NONE
        return [seen[0]._replace(pose=pose, doubt=Doubt.NONE, fix=None), *seen[1:]] if is_blurred else []
    is_nearer = not seen or abs(blob.centre - path.predicted.centre) < abs(seen[0].pose.centre - path.predicted.centre)
    needed = seen[0].score * (1 if is_nearer else _BOUNCE if is_strong else math.inf) if seen else 0
    if sighting and is_at(blob.centre, sighting.box) and sighting.score >= needed:
        is_flying = is_strong and (not path.steps or (path.is_fast and is_nearer) or not recognition.has_dipped(sighting))
        if recognition.believes(picture.image, sighting, (pose.box if is_flying else target.box,)):
            found = _blended(picture, target, sighting, None)._replace(merit=_CERTAIN, sighting=None)
            return [found._replace(pose=pose, doubt=Doubt.NONE) if is_strong else found, *seen]
    if seen and seen[0].sighting:
        stays = (seen[0].doubt is Doubt.NONE or not path.is_fast) if path.steps else not recognition.has_dipped(seen[0].sighting)
    if not is_plain or blob.may_be_ghost or (seen and stays):
        return []
    on_path = path.is_fast and abs(blob.centre - path.predicted.centre) < 0.6 * target.box.side + 0.15 * abs(path.velocity)
    has_flown = target.doubted_for <= _LONGEST_DOUBT if path.is_fast else target.doubted_for <= 1 and not is_at(blob.centre, target.box, 0.7)
    if on_path or (is_strong and blob.rival < _CLEAR and has_flown):
        is_confirmed = on_path or (path.is_fast and not path.missed and blob.rival < _CLEAR / 2)
        doubt = Doubt.IDENTITY if not is_confirmed else Doubt.NONE if is_strong else Doubt.PLACE
        return [Finding(pose, min(blob.strength, 1), _CERTAIN, doubt), *seen]
    return []
