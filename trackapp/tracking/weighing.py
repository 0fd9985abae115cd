"""Weighs the evidence about one target into the places where it may be."""

from trackapp.values import Doubt, State

from .binning import Picture
from .exclusion import Outline
from .finding import CERTAIN, Evidence, Finding
from .flight import flying, is_glimpse
from .identity import is_emerging
from .localiser import Sighting
from .pose import box_at, centre_of, is_at
from .registration import Fix
from .target_model import TargetModel

_RIVAL = 0.6  # of the best sighting's score
_AGREED = 0.65  # an overlap
_HALF, _MOST = 0.4, 0.75  # of a view
_CATCH_UP = 3  # frames' worth of a change of size that the networks may make at once, after a rest


def conclusion(target: TargetModel, evidence: Evidence) -> Finding | None:
    """The place, if the pixels alone settle it, so that the networks may rest."""
    fix, outline = evidence.fix, evidence.outline if evidence.outline and evidence.outline.is_clean else None
    if fix and target.is_ball_like and not target.path.steps and fix.match.correlation < target.settings.resting_above:
        return None  # it may be the background of a ball that has flown
    is_settled = target.is_pattern or (target.state is State.TRACKED and not target.is_resizing)
    if fix and fix.is_firm and (fix.from_first or is_settled):
        pose = fix.match.pose
        if not target.registration.knows_bounds(pose):
            if fix.from_first and not outline:
                return None
            pose = pose._replace(box=outline.pose.box) if outline else pose
        return Finding(pose, fix.match.correlation, CERTAIN, Doubt.NONE, None, fix, True, is_outline=bool(outline))
    return _outlined(outline) if outline else None


def findings(picture: Picture, target: TargetModel, evidence: Evidence) -> list[Finding]:
    """Best first."""
    if settled := evidence.conclusion:
        return [_checked(picture, target, settled, evidence.sightings[0]) if evidence.sightings else settled]
    seen = _sighted(picture, target, evidence)
    best, outline = next(iter(seen), None), evidence.outline
    in_flight = flying(picture, target, evidence, best)
    if best and best.is_proof:
        return [in_flight, *seen] if in_flight and evidence.at_blob else seen
    lead = _registered(target, evidence.fix, best) if evidence.fix else None
    if in_flight and lead and lead.doubt is not Doubt.NONE:
        lead = in_flight
    if not lead and outline and _outline_leads(target, outline, best):
        lead = _outlined(outline)
    found = [first, *seen] if (first := lead or in_flight) else seen
    if outline and outline.is_contested:
        return [finding if finding.is_proof else finding._replace(doubt=Doubt.IDENTITY) for finding in found]
    return found


def _checked(picture: Picture, target: TargetModel, finding: Finding, sighting: Sighting) -> Finding:
    """The networks, back from a rest, undo what the recent view has drifted."""
    if not is_at(centre_of(sighting.box), finding.pose.box):
        return finding
    fix, finding = finding.fix, finding._replace(sighting=sighting)
    if fix and target.registration.may_have_drifted(fix) and target.recognition.is_sure(picture.image, sighting):
        pose = target.calibration.drawn_to(finding.pose, sighting, target.settings.least_pull, _CATCH_UP)
        return finding._replace(pose=pose, fix=fix._replace(is_firm=False))
    return finding


def _outlined(outline: Outline) -> Finding:
    if outline.is_contested:
        score, doubt = 0.5, Doubt.IDENTITY
    else:
        score, doubt = 0.9, Doubt.NONE if outline.is_clean or outline.is_alone else Doubt.PLACE
    return Finding(outline.pose, score, CERTAIN, doubt, is_proof=outline.is_clean, is_outline=True)


def _outline_leads(target: TargetModel, outline: Outline, seen: Finding | None) -> bool:
    """A rough outline takes over where the networks fail, and leads until they are sure and agree with it."""
    if not seen:
        return True
    signs = seen.doubt is Doubt.NONE, seen.pose.box.overlap(outline.pose.box) > _AGREED
    return not all(signs) if target.is_led_by_outline and outline.is_alone else not any(signs)


def _sighted(picture: Picture, target: TargetModel, evidence: Evidence) -> list[Finding]:
    """The networks' sightings that are believed, less those of things that were there before the target came."""
    path, difference, registration = target.path, evidence.difference, target.registration
    places = (target.trusted_box,) if target.is_guessed else (target.box, path.expected.box)
    believed: list[Finding] = []
    for sighting in evidence.sightings:
        if difference and difference.is_background(sighting.box) and not is_at(path.predicted.centre, sighting.box):
            continue
        is_expected = is_glimpse(target, sighting) or is_emerging(target, sighting)
        if not (is_expected or target.recognition.believes(picture.image, sighting, places)):
            break
        fix = _if_at(evidence.fix, sighting)
        was_tried = registration.is_holding and is_at(path.predicted.centre, sighting.box, 0.06)
        if not (fix or believed or was_tried) and registration.is_due:
            fix = _if_at(registration.align(picture, target.calibration.drawn_to(target.pose, sighting)), sighting)
        if fix or not target.is_pattern:
            believed.append(_blended(picture, target, sighting, fix))
    best, second, *_ = evidence.sightings
    is_ambiguous = second.score > _RIVAL * best.score and second.box.overlap(best.box) < 0.5
    if believed and believed[0].doubt is Doubt.PLACE and is_ambiguous:
        believed[0] = believed[0]._replace(doubt=Doubt.IDENTITY)
    return believed


def _if_at(fix: Fix | None, sighting: Sighting) -> Fix | None:
    return fix if fix and is_at(fix.match.pose.centre, sighting.box) else None


def _blended(picture: Picture, target: TargetModel, sighting: Sighting, fix: Fix | None) -> Finding:
    """The better the pixels fit there too, the less the networks move the box, so neither takes over with a jump."""
    settings, pose = target.settings, target.calibration.drawn_to(target.pose, sighting)
    is_proof = bool(fix and (fix.from_first or target.is_pattern))
    if fix:
        aligned = fix.match.pose
        if not target.registration.knows_bounds(aligned):
            aligned = aligned._replace(box=box_at(aligned.centre, pose.box.w, pose.box.h))
        if not is_proof:
            pull = min(settings.least_pull + (1 - fix.match.correlation) / (1 - settings.rigid_above), 1)
            pose = target.calibration.drawn_to(aligned, sighting, pull, min(target.rested_for, _CATCH_UP))
        elif fix.is_covered or target.is_pattern:
            pose = aligned
        else:
            pull = min(max((settings.firm_above - fix.match.fit) / settings.hand_over, 0), 1)
            pose = aligned.towards(pose.turned_to(aligned.angle, target.registration.shape), pull)
        fix = fix._replace(is_firm=False)
    doubt = Doubt.NONE if is_proof or target.recognition.is_sure(picture.image, sighting) else Doubt.PLACE
    return Finding(pose, sighting.score, sighting.merit, doubt, sighting, fix, is_proof)


def _registered(target: TargetModel, fix: Fix, seen: Finding | None) -> Finding | None:
    """A fix that the networks do not share. Only a rigid target's stands against a place of which they are sure."""
    match, registration = fix.match, target.registration
    if fix.is_covered and match.agreement < (_HALF if target.is_pattern else _MOST):
        return None  # what still fits of a box that the target has left is its background
    score = max(match.correlation, match.agreement)
    if target.is_pattern or fix.is_covered or (fix.from_first and match.fit >= target.settings.anchored_above):
        stands = not seen or seen.doubt is not Doubt.NONE or registration.is_rigid
        return (
            Finding(match.pose, score, CERTAIN, Doubt.NONE, None, fix._replace(is_firm=False), True) if stands else None
        )
    if seen or registration.recent is not registration.trusted:
        return None
    # Called firm, it keeps its view, which if renewed could creep on to whatever covers the target.
    return Finding(match.pose, score, CERTAIN, Doubt.PLACE, None, fix._replace(is_firm=True))
