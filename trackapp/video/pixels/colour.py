"""A decoded frame's colour tags, and its pixels as planar YUV or as BGR."""

import re
from dataclasses import dataclass, replace

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from trackapp.canvas import Planes, Tone

from .hdr import HDR_TRANSFERS, to_sdr, tone_for
from .planes import BT709, MATRICES, UNSPECIFIED, Coding, matrix_for

LIMITED_RANGE, FULL_RANGE = 1, 2

# swscale's default path darkens by one to two levels, and this one does not.
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_STEPS = {"420": (2, 2), "422": (1, 2), "440": (2, 1), "444": (1, 1)}
_PLANAR = re.compile(rf"yuv(?P<kind>[aj]?)(?P<chroma>{'|'.join(_STEPS)})p((?P<bits>\d+)le)?")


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


def _tone_of(frame: av.VideoFrame) -> Tone | None:
    return tone_for(frame.color_trc, frame.color_primaries != BT709) if frame.color_trc in HDR_TRANSFERS else None


def coding_of(frame: av.VideoFrame) -> Coding | None:
    """None unless it is planar YUV, as nearly all video is."""
    if not (found := _PLANAR.fullmatch(frame.format.name)) or frame.planes[0].line_size <= 0:
        return None
    full_range = frame.color_range == FULL_RANGE or found["kind"] == "j"
    matrix = matrix_for(frame.colorspace, frame.width, frame.height)
    return Coding(matrix, full_range, int(found["bits"] or 8), _STEPS[found["chroma"]], _tone_of(frame))


def padded_planes_of(frame: av.VideoFrame, bits: int = 8) -> Planes:
    dtype = np.uint8 if bits == 8 else np.uint16
    return [np.frombuffer(plane, dtype).reshape(plane.height, -1) for plane in frame.planes[:3]]  # type: ignore[call-overload]


def planes_of(frame: av.VideoFrame, bits: int = 8) -> Planes:
    return [rows[:, : plane.width] for rows, plane in zip(padded_planes_of(frame, bits), frame.planes, strict=False)]


def repacked(frame: av.VideoFrame, reformatter: VideoReformatter) -> av.VideoFrame:
    """Any other YUV as planar YUV with the same values, so that all of it is converted by `planes_to_bgr`."""
    layout = frame.format
    if coding_of(frame) or layout.is_rgb or layout.has_palette or len(layout.components) < 3 or "xyz" in layout.name:
        return frame
    steps = 4 // layout.chroma_height(4), 4 // layout.chroma_width(4)
    chroma = next((name for name, each in _STEPS.items() if each == steps and name != "440"), "444")
    depth = "16le" if layout.components[0].bits > 8 else ""
    colour_range = FULL_RANGE if frame.color_range == FULL_RANGE or layout.name.startswith("yuvj") else LIMITED_RANGE
    return reformatter.reformat(
        frame,
        format=f"yuv{chroma}p{depth}",
        src_color_range=colour_range,
        dst_color_range=colour_range,
        interpolation=Interpolation.POINT | Interpolation.ACCURATE_RND,
    )


def rgb_to_bgr(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    """From any format that has no colour differences, grey and paletted ones too."""
    tone = _tone_of(frame)
    converted = reformatter.reformat(
        frame, format="bgr48le" if tone else "bgr24", src_color_range=frame.color_range, interpolation=EXACT
    ).to_ndarray()
    return to_sdr(converted, tone) if tone else np.ascontiguousarray(converted)
