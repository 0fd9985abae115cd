"""What each kind of evidence says of a target in one frame, and what is made of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from trackapp.values import Doubt

from .difference import Blob, Difference
from .exclusion import Outline
from .localiser import Sighting
from .pose import Pose
from .registration import Fix

CERTAIN = 1.0  # a merit that no sighting has


@dataclass
class Evidence:
    camera: complex  # how far the camera moved the picture
    outline: Outline | None = None
    fix: Fix | None = None
    conclusion: "Finding | None" = None  # from those two alone
    sightings: list[Sighting] = field(default_factory=list)  # about the expected place, best first
    difference: Difference | None = None
    blob: Blob | None = None
    at_blob: Sighting | None = None  # what the networks see there


class Finding(NamedTuple):
    """One place where the target may be."""

    pose: Pose
    score: float
    merit: float  # ranks it among the findings of all targets
    doubt: Doubt
    sighting: Sighting | None = None  # the networks', if they see it there
    fix: Fix | None = None
    is_proof: bool = False  # whether it shows the target's identity without the networks
    is_outline: bool = False
    is_guess: bool = False  # a blob that only the next step of its path can confirm
