"""The command line lists these choices, so this file imports nothing slow."""

from enum import StrEnum


class Gaps(StrEnum):
    """What becomes of the frames in which an imported target has no label."""

    LEAVE = "leave"  # they have no result until the user tracks them
    TRACK = "track"
    ABSENT = "absent"  # never a guess, since hiding leaves such frames uncovered
