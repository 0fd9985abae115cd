"""Footage from a shaking camera, and an independent measure of how still a video is."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.turning import bounds
from trackapp.values import Box, Estimate, State

from .scenes import texture


def wall(size):
    """Detail at several scales, like a real scene's."""
    layers = [texture(seed, *size, cells=cells) for seed, cells in enumerate((9, 30, 90))]
    return np.mean(layers, 0).astype(np.uint8)


@dataclass
class Shaken:
    """A still picture, moved by up to `shift` pixels and turned by up to `turn` degrees anew in each frame."""

    picture: np.ndarray
    length: int = 40
    shift: float = 5.0
    turn: float = 1.0
    pan: float = 0.0  # pixels a frame, to the right
    margin: int = 24  # of the picture, on each side of the frame
    path: object = field(default=None, init=False)  # once it is filmed

    def __post_init__(self):
        self.size = self.picture.shape[1] - 2 * self.margin, self.picture.shape[0] - 2 * self.margin
        self._moves = np.random.default_rng(3).uniform(-1, 1, (self.length, 3)) * (self.shift, self.shift, self.turn)
        self._moves[0] = 0

    def matrix(self, index):
        """(2, 3): from the first frame's pixels to that frame's."""
        across, down, degrees = self._moves[index]
        matrix = cv2.getRotationMatrix2D((self.size[0] / 2, self.size[1] / 2), degrees, 1)
        matrix[:, 2] += across + self.pan * index, down
        return matrix

    def frame(self, index):
        matrix = self.matrix(index)
        matrix[:, 2] -= matrix[:, :2] @ (self.margin, self.margin)
        # Bicubic sampling would be up to 0.05 pixels off.
        return cv2.warpAffine(self.picture, matrix, self.size, flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)

    def steadied(self, image, index):
        """That frame, with the true shake taken out."""
        return cv2.warpAffine(image, self.matrix(index), self.size, flags=cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP)


def true_draft(shaken, box):
    """With one target, whose results are the truth."""
    draft = Draft(Document(), np.arange(shaken.length) / 30, Masks(shaken.size))
    for index in range(shaken.length):
        matrix = shaken.matrix(index)
        centre, angle = (
            matrix @ (*np.subtract(box.centre, 0.5), 1) + 0.5,
            np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0])),
        )
        estimate = Estimate(Box.around(*centre, *bounds(box[2:], angle)), 1, State.TRACKED, None, angle, box[2:])
        draft.record(index, {1: estimate}) if index else draft.mark(1, 0, estimate)
    return draft


def movements(images, box=None):
    """(N, 4, 2): how far the corners of that part of the first image have moved in each, by OpenCV's ECC alignment."""
    height, width = images[0].shape[:2]
    x, y, w, h = map(round, box or Box(0, 0, width, height).grown(0.9))
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images]
    corners, moved = np.array([[0, 0, 1], [w, 0, 1], [w, h, 1], [0, h, 1]]), []
    criteria, matrix = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 60, 1e-6), np.float32([[1, 0, x], [0, 1, y]])
    for grey in greys:
        matrix = cv2.findTransformECC(greys[0][y : y + h, x : x + w], grey, matrix, cv2.MOTION_EUCLIDEAN, criteria)[1]
        moved.append(corners @ matrix.T)
    return np.array(moved) - moved[0]


def largest(moved):
    return np.linalg.norm(moved, axis=-1).max()
