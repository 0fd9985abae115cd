"""Between a codec's YUV and 8-bit BGR."""

from dataclasses import dataclass, replace
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from .hdr import HDR_TRANSFERS, to_sdr

Planes = list[np.ndarray]  # luma, blue difference, red difference

# Code points of ITU-T H.273.
BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9
LIMITED_RANGE, FULL_RANGE = 1, 2

# FFmpeg's name for each matrix, and the shares of red and blue in its luma.
_MATRICES = {
    BT709: ("itu709", 0.2126, 0.0722),
    4: ("fcc", 0.30, 0.11),
    5: ("itu601", 0.299, 0.114),
    BT601: ("itu601", 0.299, 0.114),
    7: ("smpte240m", 0.212, 0.087),
    BT2020: ("bt2020", 0.2627, 0.0593),
}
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
        known = frame.colorspace in _MATRICES
        return cls(
            frame.colorspace if known else UNSPECIFIED,
            frame.color_primaries or UNSPECIFIED,
            frame.color_trc or UNSPECIFIED,
        )

    def resized(self, old: tuple[int, int], new: tuple[int, int]) -> "ColourTags":
        """Untagged video stays so only while players would guess the same matrix for it."""
        matrix = matrix_for(self.matrix, *old)
        return self if matrix == matrix_for(self.matrix, *new) else replace(self, matrix=matrix)


def matrix_for(tag: int, width: int, height: int) -> int:
    """Players take untagged video for BT.709 if it is HD, and BT.601 if not."""
    return tag if tag in _MATRICES else BT709 if width >= 1280 or height > 576 else BT601


def matrix_name(matrix: int) -> str:
    return _MATRICES[matrix][0]


@cache
def _bgr_to_yuv(matrix: int, full_range: bool) -> np.ndarray:
    """A 4 x 4 affine map."""
    _, red, blue = _MATRICES[matrix]
    luma = np.array([blue, 1 - red - blue, red])
    rows = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    affine = np.eye(4)
    affine[:3, :3] = rows * (1 if full_range else np.array([[219], [224], [224]]) / 255)
    affine[:3, 3] = 0 if full_range else 16, 128, 128
    return affine


@cache
def _yuv_to_bgr(matrix: int, full_range: bool) -> np.ndarray:
    return np.linalg.inv(_bgr_to_yuv(matrix, full_range))[:3]


def planes_of(frame: av.VideoFrame) -> Planes:
    rows = [np.frombuffer(plane, np.uint8).reshape(plane.height, -1) for plane in frame.planes]  # type: ignore[call-overload]
    return [row[:, : plane.width] for row, plane in zip(rows, frame.planes, strict=True)]


def is_plain_yuv(frame: av.VideoFrame) -> bool:
    """Whether `planes_to_bgr` applies. It is as exact as swscale, and several times as fast."""
    sdr = frame.color_trc not in HDR_TRANSFERS
    return frame.format.name in ("yuv420p", "yuvj420p") and sdr and frame.planes[0].line_size > 0


def planes_to_bgr(planes: Planes, matrix: int, full_range: bool, image: np.ndarray) -> None:
    luma, *chroma = planes
    doubled = [cv2.resize(plane, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST_EXACT) for plane in chroma]
    merged = cv2.merge([luma, *(plane[: luma.shape[0], : luma.shape[1]] for plane in doubled)])
    cv2.transform(merged, _yuv_to_bgr(matrix, full_range), image)


def fill_planes(image: np.ndarray, matrix: int, planes: Planes) -> None:
    """From BGR with even sides to limited-range 4:2:0."""
    luma, *chroma = cv2.split(cv2.transform(image, _bgr_to_yuv(matrix, False)[:3]))
    planes[0][:] = luma
    for plane, fine in zip(planes[1:], chroma, strict=True):
        plane[:] = cv2.resize(fine, plane.shape[::-1], interpolation=cv2.INTER_AREA)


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
