"""Reads a range of a clip's frames."""

from collections.abc import Generator

from trackapp.values import Frame
from trackapp.video.source import Clip

from .threads import prefetched


def frames_of(clip: Clip, frames: range) -> Generator[Frame, None, None]:
    """Decoded ahead, in the range's direction."""
    if frames.step > 0:
        return prefetched(clip.frames(frames.start, frames.stop))
    return prefetched(clip.frames_backwards(frames.stop + 1, frames.start))
