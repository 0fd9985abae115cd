"""Finds the parts of an object that hold a point, such as a face or a shirt, by their colour."""

import cv2
import numpy as np

from trackapp.values import Box, Patch, Point

_SIDE = 160
_TOLERANCES = (26, 16, 9)  # in levels of 8-bit Lab chroma; lightness may differ three times as much


def part_boxes(image: np.ndarray, point: Point, whole: Patch) -> list[Box]:
    """The bounds of ever smaller regions of `whole`, each of about the point's colour."""
    if min(whole.pixels.shape) < 8:
        return []
    scale = min(_SIDE / max(whole.pixels.shape), 1)
    size = max(round(whole.box.w * scale), 1), max(round(whole.box.h * scale), 1)
    lab = cv2.cvtColor(cv2.medianBlur(cv2.resize(image[whole.where], size), 5), cv2.COLOR_BGR2Lab).astype(np.float32)
    x, y = np.clip(np.subtract(point, whole.box[:2]) * scale, 0, np.subtract(size, 1)).astype(int)
    distance = np.linalg.norm((lab - lab[y, x]) * (1 / 3, 1, 1), axis=2)
    distance[cv2.resize(whole.pixels.view(np.uint8), size) == 0] = np.inf
    boxes = []
    for tolerance in _TOLERANCES:
        alike = cv2.morphologyEx((distance < tolerance).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        alike = cv2.morphologyEx(alike, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))  # across eyes, glasses and seams
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(alike, connectivity=4)
        if pieces[y, x] and stats[pieces[y, x], cv2.CC_STAT_AREA] >= 30:
            boxes.append(Box(*(stats[pieces[y, x], :4] / scale).tolist()).shifted(whole.x, whole.y))
    return boxes
