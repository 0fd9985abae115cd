"""Between a codec's planes and 8-bit BGR."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from trackapp.canvas import Planes, Steps, Tone, cut_planes

from .hdr import to_sdr

BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9  # code points of ITU-T H.273
_STRIP = 2**16  # pixels

# FFmpeg's name for each matrix, and the shares of red and blue in its luma.
MATRICES = {
    BT709: ("itu709", 0.2126, 0.0722),
    4: ("fcc", 0.30, 0.11),
    5: ("itu601", 0.299, 0.114),
    BT601: ("itu601", 0.299, 0.114),
    7: ("smpte240m", 0.212, 0.087),
    BT2020: ("bt2020", 0.2627, 0.0593),
}


def matrix_for(tag: int, width: int, height: int) -> int:
    """Players take untagged video for BT.709 if it is HD, and BT.601 if not."""
    return tag if tag in MATRICES else BT709 if width >= 1280 or height > 576 else BT601


def matrix_name(matrix: int) -> str:
    return MATRICES[matrix][0]


@dataclass(frozen=True, eq=False)
class Coding:
    """What the numbers in a frame's planes mean. The defaults are those of the video that trackapp writes."""

    matrix: int
    full_range: bool = False
    bits: int = 8
    steps: Steps = (2, 2)
    tone: Tone | None = None

    @property
    def from_bgr(self) -> np.ndarray:
        return _affine_maps(self.matrix, self.full_range, self.bits)[0]

    @property
    def to_bgr(self) -> np.ndarray:
        return _affine_maps(self.matrix, self.full_range, self.bits)[1]


def _levels(full_range: bool, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """For each plane: how many levels it spans, and the level of black."""
    if full_range:
        return np.full(3, 2**bits - 1), np.array([0, 1, 1]) * 2 ** (bits - 1)
    return np.array([219, 224, 224]) * 2 ** (bits - 8), np.array([16, 128, 128]) * 2 ** (bits - 8)


@cache
def _affine_maps(matrix: int, full_range: bool, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """From 8-bit BGR to YUV, and back: both (3, 4)."""
    (_, red, blue), (spans, blacks) = MATRICES[matrix], _levels(full_range, bits)
    luma = np.array([blue, 1 - red - blue, red])
    rows = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    affine = np.eye(4)
    affine[:3] = np.column_stack([rows * spans[:, None] / 255, blacks])
    return affine[:3].astype(np.float32), np.linalg.inv(affine)[:3].astype(np.float32)


def _strips(planes: Planes, steps: Steps, image: np.ndarray) -> Iterator[tuple[Planes, np.ndarray]]:
    """The same few rows of both. What is made on the way from one to the other then stays in the CPU's cache."""
    height, width = image.shape[:2]
    count = 2 * max(_STRIP // width // 2, 1)
    for rows in (slice(top, top + count) for top in range(0, height, count)):
        yield cut_planes(planes, steps, rows, slice(0, width)), image[rows]


def planes_to_bgr(planes: Planes, coding: Coding, image: np.ndarray) -> None:
    """The only conversion from YUV outside the kernels. As they do, it repeats each sample of colour, unblended."""
    for strip, pixels in _strips(planes, coding.steps, image):
        _strip_to_bgr(strip, coding, pixels)


def _strip_to_bgr(planes: Planes, coding: Coding, image: np.ndarray) -> None:
    (luma, *chroma), (down, across) = planes, coding.steps
    if coding.steps != (1, 1):
        chroma = [
            cv2.resize(plane, None, fx=across, fy=down, interpolation=cv2.INTER_NEAREST_EXACT) for plane in chroma
        ]
    merged = cv2.merge([luma, *(plane[: luma.shape[0], : luma.shape[1]] for plane in chroma)])
    if coding.bits == 8 and not coding.tone:
        cv2.transform(merged, coding.to_bgr, image)
        return
    deep = cv2.transform(merged.astype(np.uint16, copy=False), coding.to_bgr * 257)
    if coding.tone:
        to_sdr(deep, coding.tone, image)
    else:
        cv2.convertScaleAbs(deep, image, 1 / 257)


@cache
def _to_default_levels(full_range: bool, bits: int) -> tuple[list[float], list[float]]:
    """A gain and a lift for each plane."""
    (spans, blacks), (new_spans, new_blacks) = _levels(full_range, bits), _levels(False, 8)
    return (new_spans / spans).tolist(), (new_blacks - new_spans / spans * blacks).tolist()


def recode_planes(given: Planes, coding: Coding, planes: Planes) -> None:
    """From SDR planes to the default coding, with the same matrix."""
    for plane, old, gain, lift in zip(planes, given, *_to_default_levels(coding.full_range, coding.bits), strict=True):
        if old.shape != plane.shape:
            old = cv2.resize(old, plane.shape[::-1])
        if gain == 1:
            plane[:] = old
        else:
            cv2.convertScaleAbs(old, plane, gain, lift)


def fill_planes(image: np.ndarray, matrix: int, planes: Planes) -> None:
    """From BGR with even sides to the default coding."""
    for strip, pixels in _strips(planes, (2, 2), image):
        luma, *chroma = cv2.split(cv2.transform(pixels, _affine_maps(matrix, False, 8)[0]))
        strip[0][:] = luma
        for plane, fine in zip(strip[1:], chroma, strict=True):
            cv2.resize(fine, plane.shape[::-1], plane, interpolation=cv2.INTER_AREA)
