"""Pairs of views of one object, as two frames of a video would show it."""

import cv2
import numpy as np

from trackapp.tracking.layout import TARGET_SIDE

from .augment import Backdrop, Random, Warp, bent_grid, cutout, degrade, grey, part_of, paste, pose, recolour
from .photos import Library, Thing, bounds

VIEW_SIZE = 128
View = tuple[np.ndarray, np.ndarray]  # the image, and the target's centre x, centre y, width and height


class Scene:
    """What stays the same between the views of a pair."""

    def __init__(self, library: Library, random: Random) -> None:
        self._library, self._random = library, random
        self._things = library.pair(random, from_clips=0.14)
        first = self._things[0]
        still = first is self._things[1]
        self._part = part_of(first, random) if still and first.side > 80 and random.random() < 0.3 else None
        self._backdrop = Backdrop(library.any(random), VIEW_SIZE, random)
        self._pasted = random.choice([0.0, 0.6, 1.0], p=[0.35, 0.25, 0.4] if still else [0.7, 0.3, 0])
        self._plain = random.random() < 0.12  # as snow, water, sky and turf are
        self._rivals = [self._rival(first) for _ in range(random.choice(4, p=[0.3, 0.3, 0.25, 0.15]))]
        self._flip = random.random() < 0.5
        self._angle = random.normal(0, 0.1) if random.random() < 0.94 else random.uniform(-np.pi, np.pi)
        self._stretch = random.normal(0, 0.15)
        self._change = random.choice([0.35, 0.9, 1.6], p=[0.27, 0.48, 0.25])
        # Some whole objects tumble and bend past recognition, and can be known only by colour, texture and outline.
        self._tumbles = self._part is None and random.random() < 0.2
        self._coarseness = random.uniform(1.2, 3.0) if random.random() < 0.33 else 1.0
        self._grey = random.random() < 0.1
        self._colour_seed = int(random.integers(2**32))
        # People draw loose and tight boxes, and expect the tracker to keep their convention.
        self._slack = random.normal(0, [0.04, 0.04, 0.1, 0.1]) * (random.random() < 0.5)

    def _rival(self, thing: Thing) -> Thing:
        return self._library.like(thing, self._random) if self._random.random() < 0.85 else thing

    def views(self) -> list[View]:
        return [self._view(thing) for thing in self._things]

    def _view(self, thing: Thing) -> View:
        random, change = self._random, self._change
        target = thing.mask if self._part is None else self._part
        extent = thing.box if self._part is None else bounds(target)
        matrix = pose(
            1.0,
            self._angle + random.normal(0, random.choice([0.25, 0.9]) if self._tumbles else 0.11 * change),
            self._stretch + random.normal(0, 0.3 if self._tumbles else 0.11 * change),
            random.normal(0, 0.06 * change),
            self._flip ^ (self._part is None and random.random() < (0.5 if self._tumbles else 0.04 * change)),
        )
        turned = (np.abs(matrix) @ extent[2:] + np.hypot(*(matrix * extent[2:]).T)) / 2
        side = TARGET_SIDE * np.exp(random.normal(0, 0.13 if random.random() < 0.8 else 0.3))
        matrix *= min(side / np.sqrt(turned.prod()), 100 / turned.max())
        at = VIEW_SIZE / 2 + random.uniform(-20, 20, 2)
        warp = Warp(
            matrix, extent[:2], at, bent_grid(VIEW_SIZE, 3.0 if self._tumbles else 1.1 * change, random, knots=9)
        )
        own, body = warp.image(thing.pyramid), warp.mask(thing.mask)
        box = bounds(body if self._part is None else warp.mask(target))
        box = box if box[2:].min() >= 2 else np.array([*at, 2, 2], np.float32)

        image = self._backdrop.view(random)
        if self._plain:
            image = cv2.blur(cv2.addWeighted(image, 0.4, image, 0, 0.6 * image.mean()), (25, 25))
        if random.random() >= self._pasted:
            inside = warp.mask(np.full_like(thing.mask, 255))
            image = own if random.random() < 0.5 else paste(image, own, inside)
        image = self._with_rivals(image, thing, box, bounds(body))
        image = paste(image, recolour(own, 0.3 * change, random) if random.random() < 0.3 else own, body)
        if random.random() < 0.2:
            image = self._occluded(image, box)
        image = recolour(recolour(image, 0.7, np.random.default_rng(self._colour_seed)), 0.5 * change, random)
        image = degrade(grey(image) if self._grey else image, self._coarseness ** random.uniform(0.7, 1.2), random)
        return image, np.concatenate([box[:2] + self._slack[:2] * box[2:], box[2:] * np.exp(self._slack[2:])])

    def _with_rivals(self, image: np.ndarray, thing: Thing, box: np.ndarray, body: np.ndarray) -> np.ndarray:
        """Look-alikes beside and behind the target; a copy of the target itself gets other colours."""
        random = self._random
        for rival in self._rivals:
            heading = random.uniform(0, 2 * np.pi)
            reach = np.maximum(box[2:], 24) * random.uniform(0.7, 1.7)
            at = body[:2] + reach * (np.cos(heading), np.sin(heading))
            side = max(float(np.sqrt(body[2:].prod())), 8) * np.exp(random.normal(0, 0.15))
            over, mask = cutout(rival, side, at, VIEW_SIZE, random)
            if rival.pyramid is thing.pyramid or rival is self._things[0]:
                if self._grey:
                    continue
                over = recolour(cv2.transform(over, np.roll(np.eye(3), random.integers(1, 3), 0)), 2.0, random)
            image = paste(image, over, mask)
        return image

    def _occluded(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        random = self._random
        at = box[:2] + box[2:] * random.uniform(0.25, 0.6, 2) * random.choice([-1, 0, 1], 2)
        over, mask = cutout(self._library.any(random), TARGET_SIDE * random.uniform(0.5, 1.3), at, VIEW_SIZE, random)
        left, top = np.maximum(box[:2] - box[2:] / 2, 0).astype(int)
        covered = mask[top : top + int(box[3]), left : left + int(box[2])].mean() / 255
        return paste(image, over, mask) if covered < 0.55 else image


def tracker_batch(library: Library, pairs: int, random: Random) -> tuple[np.ndarray, np.ndarray]:
    """Images (2 * pairs, H, W, 3) and boxes (2 * pairs, 4). Views 2i and 2i + 1 show the same object."""
    images, boxes = zip(*(view for _ in range(pairs) for view in Scene(library, random).views()), strict=True)
    return np.stack(images), np.stack(boxes).astype(np.float32)
