"""Between 8-bit 4:2:0 planes and BGR."""

from functools import cache

import cv2
import numpy as np

Planes = list[np.ndarray]  # luma, blue difference, red difference

BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9  # code points of ITU-T H.273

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


@cache
def _bgr_to_yuv(matrix: int, full_range: bool) -> np.ndarray:
    """A 4 x 4 affine map."""
    _, red, blue = MATRICES[matrix]
    luma = np.array([blue, 1 - red - blue, red])
    rows = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    affine = np.eye(4)
    affine[:3, :3] = rows * (1 if full_range else np.array([[219], [224], [224]]) / 255)
    affine[:3, 3] = 0 if full_range else 16, 128, 128
    return affine


@cache
def yuv_to_bgr(matrix: int, full_range: bool) -> np.ndarray:
    """A 3 x 4 affine map."""
    return np.linalg.inv(_bgr_to_yuv(matrix, full_range))[:3].astype(np.float32)


def planes_to_bgr(planes: Planes, affine: np.ndarray, image: np.ndarray | None = None) -> np.ndarray:
    luma, *chroma = planes
    doubled = [cv2.resize(plane, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST_EXACT) for plane in chroma]
    merged = cv2.merge([luma, *(plane[: luma.shape[0], : luma.shape[1]] for plane in doubled)])
    return cv2.transform(merged, affine, image)


def fill_planes(image: np.ndarray, matrix: int, planes: Planes) -> None:
    """From BGR with even sides to limited-range 4:2:0."""
    luma, *chroma = cv2.split(cv2.transform(image, _bgr_to_yuv(matrix, False)[:3]))
    planes[0][:] = luma
    for plane, fine in zip(planes[1:], chroma, strict=True):
        plane[:] = cv2.resize(fine, plane.shape[::-1], interpolation=cv2.INTER_AREA)
