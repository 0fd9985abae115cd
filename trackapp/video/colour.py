"""A decoded frame's colour tags, its planes, and its conversion from any format to 8-bit BGR."""

from dataclasses import dataclass, replace

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from .hdr import HDR_TRANSFERS, to_sdr
from .planes import BT709, MATRICES, UNSPECIFIED, Planes, matrix_for, matrix_name

LIMITED_RANGE, FULL_RANGE = 1, 2

# swscale's default path darkens by one to two levels, and this one does not.
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@dataclass(frozen=True)
class ColourTags:
    """How a video says that its colours are to be shown."""

    matrix: int = BT709
    primaries: int = BT709
    transfer: int = BT709

    @classmethod
    def to_keep(cls, frame: av.VideoFrame) -> "ColourTags":
        """The tags under which a copy of this frame looks the same, in any player."""
        if frame.color_trc in HDR_TRANSFERS or not frame.format.name.startswith(("yuv", "nv")):
            return cls()
        known = frame.colorspace in MATRICES
        return cls(
            frame.colorspace if known else UNSPECIFIED,
            frame.color_primaries or UNSPECIFIED,
            frame.color_trc or UNSPECIFIED,
        )

    def resized(self, old: tuple[int, int], new: tuple[int, int]) -> "ColourTags":
        """Untagged video stays so only while players would guess the same matrix for it."""
        matrix = matrix_for(self.matrix, *old)
        return self if matrix == matrix_for(self.matrix, *new) else replace(self, matrix=matrix)


def padded_planes_of(frame: av.VideoFrame) -> Planes:
    return [np.frombuffer(plane, np.uint8).reshape(plane.height, -1) for plane in frame.planes]  # type: ignore[call-overload]


def planes_of(frame: av.VideoFrame) -> Planes:
    return [rows[:, : plane.width] for rows, plane in zip(padded_planes_of(frame), frame.planes, strict=True)]


def is_plain_yuv(frame: av.VideoFrame) -> bool:
    """Whether `planes_to_bgr` applies. It is as exact as swscale, and several times as fast."""
    sdr = frame.color_trc not in HDR_TRANSFERS
    return frame.format.name in ("yuv420p", "yuvj420p") and sdr and frame.planes[0].line_size > 0


def to_bgr(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    """From any pixel format."""
    hdr = frame.color_trc in HDR_TRANSFERS
    converted = reformatter.reformat(
        frame,
        format="bgr48le" if hdr else "bgr24",
        src_colorspace=matrix_name(matrix_for(frame.colorspace, frame.width, frame.height)),
        src_color_range=frame.color_range,
        interpolation=EXACT,
    ).to_ndarray()
    return (
        to_sdr(converted, frame.color_trc, frame.color_primaries != BT709) if hdr else np.ascontiguousarray(converted)
    )
