"""Selects an object by clicks: tries crops of every size around them, then zooms in on the best answer."""

import math
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from trackapp.compute.backend import Backend
from trackapp.values import Box, Patch, Point

from .correction import cautious, changed_at, holds
from .memory import MaskMemory
from .networks import Answer, Logits, MaskNetworks, region_around
from .parts import part_boxes
from .refine import Claim, Refiner
from .settings import MaskSettings

_SMALLEST_CROP, _CROP_STEP, _MOST_CROPS = 40, 1.4, 11
_ZOOMS, _EXTRA_ZOOMS = 2, 3  # the extra ones are for an answer that its crop cuts off
_GENEROSITY = 1.0  # log-odds
_CLOSER = 2  # crops
_DISTINCT, _COMPLETE = 0.92, 0.85  # predicted IoUs: to be a thing of its own, and to lack no part
_SCENERY = 0.75  # the share of the frame from which a mask is taken for the background
_GROWTHS = (0.8, 1.2, 1.8)  # of a known target's size: the crops in which it is sought
_SAME_SIZE = 0.3  # of predicted IoU, for an area that is e times larger or smaller than a known target's
_CLICK_RADIUS = 0.02  # in sides of the region; within it a click overrules the decoder


@dataclass(frozen=True)
class Clicks:
    inside: tuple[Point, ...] = ()
    outside: tuple[Point, ...] = ()


def _area(mask: Logits) -> float:
    return float((mask.values > 0).mean() * mask.region.w * mask.region.h)


def _overlap(a: Logits, b: Logits) -> float:
    small, large = (a, b) if a.region.side < b.region.side else (b, a)
    shared = ((small.values[::2, ::2] > 0) & (large.over(small.region, len(small.values) // 2) > 0)).mean()
    shared *= small.region.w * small.region.h
    return float(shared / (_area(a) + _area(b) - shared + 1e-6))


def _is_cut_off(mask: Logits, image: np.ndarray) -> bool:
    """Whether it runs into an edge of its crop that lies within the frame."""
    (x, y, w, h), inside = mask.region, mask.values > 0
    edges = (
        (inside[:, 0], x > 0),
        (inside[0], y > 0),
        (inside[:, -1], x + w < image.shape[1]),
        (inside[-1], y + h < image.shape[0]),
    )
    return any(within and edge.mean() > 0.03 for edge, within in edges)


def obeying(mask: Logits, clicks: Clicks) -> Logits:
    """Every click holds, and specks that no click touches go."""
    size, values = len(mask.values), mask.values.copy()
    inside, outside = (
        ((np.reshape(points, (-1, 2)) + 0.5 - mask.region[:2]) * size / mask.region[2:]).astype(int).tolist()
        for points in (clicks.inside, clicks.outside)
    )
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((values > 0).view(np.uint8))
    specks = stats[:, cv2.CC_STAT_AREA] < 0.1 * stats[1:, cv2.CC_STAT_AREA].max(initial=0)
    specks[[0, *(pieces[y, x] for x, y in inside if 0 <= x < size and 0 <= y < size)]] = False
    values[specks[pieces]] = -3
    for points, sign in ((outside, -1), (inside, 1)):
        for x, y in points:
            if 0 <= x < size and 0 <= y < size and sign * values[y, x] < 3:
                cv2.circle(values, (x, y), math.ceil(_CLICK_RADIUS * size), 12.0 * sign, cv2.FILLED)
    return Logits(mask.region, values)


class Selector:
    def __init__(self, backend: Backend, settings: MaskSettings) -> None:
        self._networks, self._settings = MaskNetworks(backend, settings.crop_size), settings
        self._refine = Refiner(backend, settings, self._networks.learned)

    def select(self, image: np.ndarray, clicks: Clicks) -> Patch:
        """The whole object. The first click finds it, and the others correct that answer."""
        first = Clicks(clicks.inside[:1])
        answers = self._survey(image, first)
        place = self._best(answers)
        # From afar, a thing merges with the hand that holds it. Grown from a closer crop, it stops at its own edge.
        chosen = self._grown(image, answers[max(place - _CLOSER, 0)], first, 0)
        generosity = _GENEROSITY * (answers[place].quality < _COMPLETE)
        if chosen.quality < _DISTINCT and (place or generosity):
            chosen = self._grown(image, answers[place], first, generosity)
        return self.amend(image, self._finished(image, chosen.mask, first), clicks)

    def _grown(self, image: np.ndarray, answer: Answer, clicks: Clicks, generosity: float) -> Answer:
        """The decoder trims a generous mask better than it completes one that lacks a part."""
        for _ in range(_ZOOMS):
            answer = self._zoomed(image, answer._replace(mask=answer.mask.raised(generosity)), clicks, 1)
        return self._zoomed(image, answer, clicks)

    def find_again(self, image: np.ndarray, point: Point, seen_in: np.ndarray, seen_as: Patch) -> Patch:
        """The thing at the point that has about the size and the looks that a target had in another picture."""
        networks, clicks, known = self._networks, Clicks((point,)), Logits.of(seen_as, self._networks.size)
        networks.see(seen_in, known.region)
        recall, answers = MaskMemory(networks.impression(known), networks.ridge, self._settings).recall(), []
        for growth in _GROWTHS:
            networks.see(image, region_around(Box.around(*point, *seen_as.box[2:]).grown(growth)))
            answers.append(networks.answer(recall=recall, inside=clicks.inside))
        size = seen_as.pixels.sum()
        best = max(answers, key=lambda a: a.quality - _SAME_SIZE * abs(math.log((_area(a.mask) + 1) / size)))
        networks.see(image, region_around(bounds := obeying(best.mask, clicks).bounds() or best.mask.region))
        return self._finished(image, networks.answer(bounds, best.mask, recall).mask, clicks)

    def amend(self, image: np.ndarray, mask: Patch, clicks: Clicks) -> Patch:
        """Obey each click in turn, by a change to its own neighbourhood, so that a new click undoes no earlier one."""
        inside, outside, obeyed = list(clicks.inside), list(clicks.outside), Clicks()
        while inside or outside:
            # The two lists do not say which click came first. The next was most likely made on a mistake.
            add = not outside or bool(
                inside and (not obeyed.inside or not holds(mask, inside[0]) or not holds(mask, outside[0]))
            )
            point = (inside if add else outside).pop(0)
            obeyed = Clicks(obeyed.inside + (point,) * add, obeyed.outside + (point,) * (not add))
            mask = self._obeyed(image, mask, point, add, obeyed)
        return mask

    def _obeyed(self, image: np.ndarray, mask: Patch, point: Point, add: bool, clicks: Clicks) -> Patch:
        """The decoder proposes a whole new mask, of which only the change under the point is kept."""
        if holds(mask, point) == add:
            return mask
        seed = mask.joined(Patch(int(point[0]), int(point[1]), np.ones((1, 1), bool)))
        answer = self._zoomed(image, Answer(Logits.of(seed, self._networks.size), 1), clicks)
        soft = cautious(answer.mask, mask, point, add)
        return changed_at(mask, self._finished(image, soft, clicks), point, add)

    def levels(self, image: np.ndarray, point: Point, whole: Patch) -> list[Patch]:
        """Smallest first: parts of `whole` around the point, `whole` itself, and what it may be a part of."""
        networks, levels, clicks = self._networks, [whole], Clicks((point,))
        if larger := [answer for answer in self._survey(image, clicks) if _area(answer.mask) > 2 * whole.pixels.sum()]:
            greater = self._finished(image, self._zoomed(image, larger[self._best(larger)], clicks).mask, clicks)
            levels += [greater] * bool(greater.pixels.sum() > 1.5 * whole.pixels.sum())
        for box in part_boxes(image, point, whole):
            networks.see(image, region_around(box))
            soft = networks.answer(box, networks.answer(box).mask, inside=[point]).mask
            part = self._finished(image, soft, clicks).within(box.grown(1.1))
            if 0 < part.pixels.sum() < 0.65 * levels[0].pixels.sum():
                levels.insert(0, part)
        return levels

    def _survey(self, image: np.ndarray, clicks: Clicks) -> list[Answer]:
        """Answers from square crops around the click, from a few dozen pixels to more than the frame."""
        largest = max(1.5 * max(image.shape[:2]), _SMALLEST_CROP * _CROP_STEP)
        count = min(math.ceil(math.log(largest / _SMALLEST_CROP, _CROP_STEP)) + 1, _MOST_CROPS)
        answers = []
        for side in np.geomspace(_SMALLEST_CROP, largest, count):
            self._networks.see(image, region_around(Box.around(*clicks.inside[0], side, side), margin=1))
            answers.append(self._networks.answer(inside=clicks.inside))
        # In a crop that is larger than the frame, the whole picture looks like one object.
        most = _SCENERY * image.shape[0] * image.shape[1]
        return [answer for answer in answers if _area(answer.mask) < most] or answers

    @staticmethod
    def _best(answers: list[Answer]) -> int:
        """The place of one that is sure of itself, and like the other answers that are."""
        weights = np.array([answer.quality for answer in answers]) ** 3 + 1e-9

        def merit(answer: Answer) -> float:
            agreement = np.average([_overlap(answer.mask, other.mask) for other in answers], weights=weights)
            return answer.quality + 0.5 * float(agreement)

        return int(np.argmax([merit(answer) for answer in answers]))

    def _zoomed(self, image: np.ndarray, answer: Answer, clicks: Clicks, zooms: int = _ZOOMS) -> Answer:
        """The decoder refines its own answer, each time in a crop that fits that answer."""
        for zoom in range(zooms + _EXTRA_ZOOMS):
            if zoom >= zooms and not _is_cut_off(answer.mask, image):
                break
            last = obeying(answer.mask, clicks)
            boxes = [Box.around(x, y, 4, 4) for x, y in clicks.inside]
            extent = reduce(Box.joined, boxes, last.bounds() or last.region)
            self._networks.see(image, region_around(extent))
            answer = self._networks.answer(None, last, None, clicks.inside, clicks.outside)
        return answer

    def _finished(self, image: np.ndarray, mask: Logits, clicks: Clicks) -> Patch:
        return self._refine(image, [Claim(obeying(mask, clicks), mask.region, 0)])[0]
