"""A target's pixels in one frame, kept so that they can be aligned with later ones."""

import cmath
import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.values import Box

from .alignment import LEVEL, NOISE, align, describe, sample, shows_turn
from .binning import Binned, Picture, mixed
from .pose import Footprint, Pose, box_at

_ACROSS = 30  # samples along the side of a square box
_FINEST, _FEWEST = 0.8, 5  # pixels between samples, and samples along a side
_BLUR, _MARGIN = 0.8, 7  # in samples
_BLANK, _GROWTH = 6.0, (1.0, 1.4, 2.2)  # a box whose levels spread less than this takes in its surroundings
_ROUND = 0.04  # a view with less of its edges along radii than this cannot show a turn
_LARGEST_ZOOM = 1.3  # from the first guess


class Match(NamedTuple):
    pose: Pose
    correlation: float  # over the whole view
    agreement: float  # the share of the view that fits, which stays high while something covers the rest
    binned: Binned  # the pixels that it was found in

    @property
    def fit(self) -> float:
        """The correlation, less if it comes from broad shapes alone, which tell size and turn only roughly."""
        return 1 - (1 - self.correlation) * (1 + 6 * max(0.5 - self.agreement, 0))


def _spacing(box: Box) -> float:
    return max(box.side / _ACROSS, _FINEST)


def _around(picture: Picture, box: Box, spacing: float) -> Binned:
    """In cells finer than the samples, since cells as coarse would alias by a third of a pixel on a large box."""
    margin = 2 * _MARGIN * spacing
    return picture.binned(Box.around(*box.centre, box.w + margin, box.h + margin), max(int(spacing / 3), 1), 4)


def _grey(binned: Binned, colour: np.ndarray, spacing: float) -> np.ndarray:
    """Along one axis of colour, and blurred to the samples' spacing."""
    sigma = math.sqrt(max((_BLUR * spacing / binned.step) ** 2 - 1 / 12, 0.4))
    grey, side = mixed(binned.cells, colour), 2 * int(2.5 * sigma + 0.5) + 1
    return cv2.GaussianBlur(grey, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)


def contrast_axis(binned: Binned, box: Box) -> np.ndarray:
    """The mix of blue, green and red in which a box varies most, so that a marker as bright as its ground shows."""
    colours = binned.cells[:, *binned.where(box)].reshape(3, -1)
    spread = np.cov(colours) if colours.shape[1] > 1 else 0
    axis = np.linalg.eigh(spread + np.ones((3, 3)))[1][:, -1]
    return np.asarray(axis / np.abs(axis).sum(), np.float32)


class View:
    def __init__(self, picture: Picture, pose: Pose, colour: np.ndarray | None = None, at_hand: Binned | None = None):
        """`at_hand` is a part of the picture that may save binning it again."""
        self.pose = pose
        for growth in _GROWTH:
            self.box = pose.box.grown(growth)
            self._spacing = _spacing(self.box)
            fits = at_hand and growth == 1 and _holds(at_hand, self.box, self._spacing)
            self.binned: Binned = at_hand if at_hand and fits else _around(picture, self.box, self._spacing)
            inside = self.binned.cells[:, *self.binned.where(self.box)]
            if any(plane.size and cv2.meanStdDev(plane)[1][0, 0] > _BLANK for plane in inside):
                break
        self.colour = contrast_axis(self.binned, self.box) if colour is None else colour
        self._light: np.ndarray | None = None  # as in the last good match

    @cached_property
    def _model(self) -> tuple[np.ndarray, np.ndarray, bool, float, bool]:
        """Its samples' points and terms; whether they can show a turn; their mean level; and whether they are blank."""
        binned, spacing = self.binned, self._spacing
        rows, columns = (max(round(side / spacing), _FEWEST) for side in (self.box.h, self.box.w))
        grey, centre = _grey(binned, self.colour, spacing), binned.to_cells(self.pose.centre)
        points, terms, mean = describe(grey, centre, spacing / binned.step, rows, columns)
        return points, terms, shows_turn(points, terms) > _ROUND, mean, bool(terms[LEVEL].std() < NOISE)

    def align(self, picture: Picture, guess: Pose, shape: Footprint, zooms: bool = True) -> Match:
        points, terms, turns, mean, is_blank = self._model
        if is_blank:  # so nothing can move it
            guess = self.pose
        similarity = guess.similarity_from(self.pose)
        zoom, turn = abs(similarity), guess.angle - self.pose.angle
        w, h = Footprint.RECTANGLE.extent((self.box.w * zoom, self.box.h * zoom), turn)
        binned = _around(picture, box_at(guess.centre, w, h), self._spacing * zoom)
        grey, start = _grey(binned, self.colour, self._spacing * zoom), similarity * self._spacing / binned.step
        light = np.array([1, mean, 0, 0, 0, 0, 0, 0, 0], float) if self._light is None else self._light.copy()
        centre, axis, *fit = align(grey, points, terms, binned.to_cells(guess.centre), start, light, zooms, turns)
        if not 1 / _LARGEST_ZOOM < abs(axis / start) < _LARGEST_ZOOM:
            return Match(guess, 0, 0, binned)
        if is_blank:
            return Match(guess, float(abs(light[1] - mean) < 8 * NOISE and grey.std() < 2 * NOISE), 1, binned)
        if fit[0] > 0.9:
            self._light = light
        angle = guess.angle + math.degrees(cmath.phase(axis / start)) if turns else guess.angle
        pose = self.pose.moved(binned.to_frame(centre), zoom * abs(axis / start), angle, shape)
        return Match(pose, fit[0], fit[1], binned)

    def corners_follow(self, picture: Picture, pose: Pose) -> bool:
        """Whether the corners of the box have turned with its middle, as a card's do and a ball's do not."""
        similarity = pose.similarity_from(self.pose)
        now = _around(
            picture, box_at(pose.centre, *[abs(similarity) * 1.2 * math.hypot(*self.box[2:])] * 2), self._spacing
        )
        first, last = (_grey(binned, self.colour, self._spacing) for binned in (self.binned, now))
        for reach in (0.47, 0.58):  # blank corners may still have an edge beyond them
            steps = np.linspace(-reach, reach, 25)
            points = (steps[:, None] + 1j * steps).ravel()
            points = points[np.abs(points) > 0.56]
            points = (points.real * self.box.w + 1j * points.imag * self.box.h).astype(np.complex64)
            before = sample(first, self.binned.to_cells(self.pose.centre), complex(1 / self.binned.step), points)[0]
            turned, upright = (
                sample(last, now.to_cells(pose.centre), axis / now.step, points)[0] for axis in (similarity, 1 + 0j)
            )
            if before.var() > 0.03 * self._model[1][LEVEL].var():
                return bool((turned - before).var() < min(0.2 * before.var(), (upright - before).var()))
        return False


def _holds(binned: Binned, box: Box, spacing: float) -> bool:
    region, margin = binned.region, 3 * spacing
    across, down = box.x - region.x, box.y - region.y
    inside = min(across, down, region.w - across - box.w, region.h - down - box.h) > margin
    return inside and binned.step <= max(spacing, 1)
