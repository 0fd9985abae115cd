"""A mask as one polygon, which is all that YOLO allows an object."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from trackapp.values import Patch


def _joined(outline: np.ndarray, rings: list[np.ndarray]) -> np.ndarray:
    """Out to each ring where it is nearest, round it, and back the same way, so that the bridge has no area."""
    tree, detours = KDTree(outline), []
    for ring in rings:
        distances, nearest = tree.query(ring)
        there = int(distances.argmin())
        here = int(nearest[there])
        detours.append((here, np.concatenate([outline[here : here + 1], ring[there:], ring[: there + 1]])))
    places = np.concatenate([np.full(len(points), here) for here, points in detours])
    return np.insert(outline, places, np.concatenate([points for _, points in detours]), 0)


def polygon(mask: Patch) -> np.ndarray:
    """(N, 2) columns and rows of the frame, at least three. It takes in every part, and goes round every hole."""
    contours, _ = cv2.findContours(mask.pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outline, *rings = sorted((contour[:, 0] for contour in contours), key=len, reverse=True)
    outline = _joined(outline, rings) if rings else outline
    is_corner = (outline - np.roll(outline, 1, 0) != np.roll(outline, -1, 0) - outline).any(1)
    corners = outline[is_corner] if is_corner.any() else outline[:1]
    return np.pad(corners, ((0, max(3 - len(corners), 0)), (0, 0)), "edge") + np.array([mask.x, mask.y])  # type: ignore[no-any-return]
