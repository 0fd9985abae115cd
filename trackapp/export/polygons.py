"""A mask as one polygon, which is all that YOLO allows an object."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from trackapp.values import Patch


def _spliced(outline: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """Out to the ring where it is nearest, round it, and back the same way, so that the bridge has no area."""
    distances, nearest = KDTree(outline).query(ring)
    there = int(distances.argmin())
    here = int(nearest[there])
    return np.concatenate([outline[: here + 1], ring[there:], ring[: there + 1], outline[here:]])


def polygon(mask: Patch) -> np.ndarray:
    """(N, 2) columns and rows of the frame, at least three. It takes in every part, and goes round every hole."""
    contours, _ = cv2.findContours(mask.pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outline, *rings = sorted((contour[:, 0] for contour in contours), key=len, reverse=True)
    for ring in rings:
        outline = _spliced(outline, ring)
    is_corner = (outline - np.roll(outline, 1, 0) != np.roll(outline, -1, 0) - outline).any(1)
    corners = outline[is_corner] if is_corner.any() else outline[:1]
    return np.pad(corners, ((0, max(3 - len(corners), 0)), (0, 0)), "edge") + np.array([mask.x, mask.y])  # type: ignore[no-any-return]
