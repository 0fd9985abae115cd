"""The largest inputs that trackapp accepts. Each is well above real use, and is checked before memory is taken."""

from .errors import InputError

LONGEST_SIDE = 16_384
MOST_PIXELS = 16_384 * 9_216
MOST_TARGETS = 256
MOST_FRAMES = 20_000_000  # more than a week at 30 frames a second
LONGEST_NAME = 100
MOST_CRF_VALUES = 2**28  # pixels times (labels + 30); the lattice takes as much memory as 30 labels


def check_frame_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise InputError(f"a {width}x{height} frame is past the limit of {LONGEST_SIDE}x{MOST_PIXELS // LONGEST_SIDE}")


def check_frame_count(count: int) -> None:
    if count > MOST_FRAMES:
        raise InputError(f"this video is past the limit of {MOST_FRAMES:,} frames")


def check_target_count(count: int) -> None:
    if count > MOST_TARGETS:
        raise InputError(f"{count} targets are past the limit of {MOST_TARGETS}")
