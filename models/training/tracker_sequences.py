"""Short sequences of views of one object, as a tracker would see it in a video."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from trackapp.tracking.layout import CROP_SIZE, TARGET_SIDE, THINNEST

from .augment import Backdrop, Random, Warp, bent_grid, cutout, degrade, grey, part_of, paste, pose, recolour, veiled
from .drift import Drift
from .marks import mark_on
from .photos import Library, Thing, bounds

VIEWS = 4  # in a sequence
View = tuple[np.ndarray, np.ndarray]  # the image, and the target's centre x, centre y, width and height


@dataclass
class _Rival:
    thing: Thing
    heading: float  # from the target, in radians
    is_twin: bool  # a copy of the target, which gets other colours
    seed: int  # of those colours


class Scene:
    """What stays the same through a sequence, and what drifts."""

    def __init__(self, library: Library, things: list[Thing], random: Random) -> None:
        self._library, self._things, self._random = library, things, random
        self._drifts: dict[object, Drift] = defaultdict(lambda: Drift(random))
        first, still = things[0], things[0] is things[1]
        has_part = still and first.is_whole and first.side > 80 and random.random() < 0.3
        self._part = part_of(first, random) if has_part else None
        self._is_whole = first.is_whole and not has_part
        # Some pass from snow to sky, or the networks would know a target by what lies around it.
        self._travels = self._is_whole and random.random() < 0.22
        self._backdrop = Backdrop(library.any(random), CROP_SIZE, random)
        # In its own picture a thing rarely moves against its background, which would then seem a part of it.
        pasting = [0.2, 0.15, 0.65] if still or self._travels else [0.7, 0.1, 0.2]
        self._pasted = random.choice([0.0, 0.6, 1.0], p=pasting)
        self._shows_edges = random.random() < 0.5  # else the photograph's edge repeats, as a frame's does
        self._plain = self._plain_colour(0.12)
        rivals = random.choice(4, p=[0.3, 0.3, 0.25, 0.15] if still else [0.5, 0.3, 0.15, 0.05])
        self._rivals = [self._rival(first) for _ in range(rivals)]
        self._flip = random.random() < 0.5
        self._angle = random.normal(0, 0.1) if random.random() < 0.94 else random.uniform(-np.pi, np.pi)
        self._stretch = random.normal(0, 0.15 if random.random() < 0.93 else 0.7)
        self._change = random.choice([0.35, 0.9, 1.6], p=[0.22, 0.48, 0.3] if still else [0.5, 0.35, 0.15])
        # Some whole objects tumble and bend past recognition, and can be known only by colour, texture and outline.
        tumbles = self._is_whole and random.random() < (0.24 if still else 0.1)
        self._tumbling = random.choice([0.3, 1.1]) if tumbles else 0.0
        squashes = self._is_whole and random.random() < 0.14  # as a car does that turns side-on
        self._squashing = 0.55 if squashes else 0.3 if tumbles else 0.11 * self._change
        self._coarseness = random.uniform(1.2, 3.2) if random.random() < 0.33 else 1.0
        self._grey, self._cloudy = random.random() < 0.1, random.random() < 0.12
        self._lighting = 0.5 * self._change if random.random() < 0.88 else 2.0  # as on a stage
        self._gamma = random.uniform(1.7, 3.5) if random.random() < 0.15 else 1.0  # a dark scene with bright lights
        self._colour_seed = int(random.integers(2**32))
        # People draw loose and tight boxes, and expect the tracker to keep their convention.
        self._slack = random.normal(0, [0.04, 0.04, 0.1, 0.1]) * (random.random() < 0.5)

    def _plain_colour(self, chance: float) -> np.ndarray | None:
        """Of a backdrop that is plain, as snow, water, sky and turf are."""
        random = self._random
        colour = np.clip(random.uniform(20, 255) + random.normal(0, 28, 3), 0, 255)
        return colour if random.random() < chance else None

    def _rival(self, thing: Thing) -> _Rival:
        random = self._random
        is_twin = random.random() < 0.15
        rival = thing if is_twin else self._library.like(thing, random)
        return _Rival(rival, random.uniform(0, 2 * np.pi), is_twin, int(random.integers(2**32)))

    def _drift(self, purpose: object) -> Drift:
        return self._drifts[purpose].next_frame()

    def views(self) -> list[View]:
        return [self._view(thing) for thing in self._things]

    def _warp(self, extent: np.ndarray) -> Warp:
        """Brings what has those bounds near the middle of the view, at about the size that a crop gives it."""
        random, drift, change, tumbling = self._random, self._drift("pose"), self._change, self._tumbling
        matrix = pose(
            1.0,
            drift.normal(self._angle, tumbling or 0.11 * change),
            drift.normal(self._stretch, self._squashing),
            drift.normal(0, 0.06 * change),
            self._flip ^ (drift.random() < self._is_whole * (0.5 if tumbling else 0.04 * change)),
        )
        turned = (np.abs(matrix) @ extent[2:] + np.hypot(*(matrix * extent[2:]).T)) / 2
        aspect = turned[0] / turned[1]
        squeeze = np.sqrt(aspect / np.clip(aspect, 1 / THINNEST, THINNEST))
        side = TARGET_SIDE * np.exp(random.normal(0, 0.11 if random.random() < 0.8 else 0.3))
        matrix *= np.array([[1 / squeeze], [squeeze]]) * side / np.sqrt(turned.prod())
        at = CROP_SIZE / 2 + random.uniform(-1, 1, 2) * (20 if random.random() < 0.88 else 34)
        return Warp(matrix, extent[:2], at, bent_grid(CROP_SIZE, 3.0 if tumbling else 1.1 * change, drift, knots=9))

    def _view(self, thing: Thing) -> View:
        random = self._random
        warp = self._warp(thing.box if self._part is None else bounds(self._part))
        own, body = warp.image(thing.pyramid), warp.mask(thing.mask)
        box = bounds(body if self._part is None else warp.mask(self._part))
        box = box if box[2:].min() >= 2 else np.array([*warp.at, 2, 2], np.float32)

        image = self._with_rivals(self._background(thing, own, warp), box, bounds(body))
        image = paste(image, recolour(own, 0.3 * self._change, random) if random.random() < 0.3 else own, body)
        if random.random() < 0.2:
            image = self._occluded(image, box)
        if self._cloudy and random.random() < 0.6:
            image = veiled(image, random)
        image = cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** self._gamma).round().astype(np.uint8))
        image = recolour(image, 0.7, np.random.default_rng(self._colour_seed))
        image = recolour(image, self._lighting, self._drift("light"))
        image = degrade(grey(image) if self._grey else image, self._coarseness ** random.uniform(0.7, 1.2), random)
        return image, np.concatenate([box[:2] + self._slack[:2] * box[2:], box[2:] * np.exp(self._slack[2:])])

    def _background(self, thing: Thing, own: np.ndarray, warp: Warp) -> np.ndarray:
        is_own = self._drift("pasting").random() >= self._pasted
        if is_own and not self._shows_edges:
            return own
        if self._travels and self._random.random() < 0.7:
            self._backdrop = Backdrop(self._library.any(self._random), CROP_SIZE, self._random)
            self._plain = self._plain_colour(0.4)
        image = self._backdrop.view(self._drift("backdrop"))
        if self._plain is not None:
            image = cv2.blur(cv2.addWeighted(image, 0.25, np.full_like(image, self._plain), 0.75, 0), (13, 13))
        return paste(image, own, warp.mask(np.full_like(thing.mask, 255))) if is_own else image

    def _with_rivals(self, image: np.ndarray, box: np.ndarray, body: np.ndarray) -> np.ndarray:
        """Look-alikes that wander beside and behind the target."""
        for number, rival in enumerate(self._rivals):
            if rival.is_twin and self._grey:
                continue
            drift = self._drift(number)
            heading, reach = drift.normal(rival.heading, 1.3), np.maximum(box[2:], 24) * (0.55 + 1.1 * drift.random())
            at = body[:2] + reach * (np.cos(heading), np.sin(heading))
            side = max(float(np.sqrt(body[2:].prod())), 8) * np.exp(drift.normal(0, 0.15))
            over, mask = cutout(rival.thing, side, at, CROP_SIZE, drift)
            if rival.is_twin:
                colours = np.random.default_rng(rival.seed)
                over = recolour(cv2.transform(over, np.roll(np.eye(3), colours.integers(1, 3), 0)), 2.0, colours)
            image = paste(image, over, mask)
        return image

    def _occluded(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        random = self._random
        at = box[:2] + box[2:] * random.uniform(0.25, 0.6, 2) * random.choice([-1, 0, 1], 2)
        over, mask = cutout(self._library.any(random), TARGET_SIDE * random.uniform(0.5, 1.3), at, CROP_SIZE, random)
        left, top = np.clip(box[:2] - box[2:] / 2, 0, CROP_SIZE - 1).astype(int)
        covered = mask[top : top + int(box[3]), left : left + int(box[2])].mean() / 255
        return paste(image, over, mask) if covered < 0.55 else image


def _subject(library: Library, previous: Thing | None, random: Random) -> list[Thing]:
    """An object in each view. It is often of the last sequence's kind, since that one is sought in it."""
    while True:
        is_alike = random.random() < 0.12
        things = (
            [library.like(previous, random)] * VIEWS
            if previous and is_alike
            else library.sequence(random, VIEWS, 0.1, 0.4)
        )
        # The model labelled many scraps of clothing and ground, which few people would track.
        if random.random() < (1 if things[0].is_chosen else 0.35 if things[0].is_whole else 0.15):
            break
    return [mark_on(things[0], random)] * VIEWS if things[0] is things[1] and random.random() < 0.1 else things


def tracker_batch(library: Library, size: int, random: Random) -> tuple[Tensor, Tensor]:
    """Images (size, H, W, 3) and boxes (size, 4), in sequences of `VIEWS`."""
    views, previous = list[View](), None
    for _ in range(size // VIEWS):
        things = _subject(library, previous, random)
        views, previous = views + Scene(library, things, random).views(), things[0]
    images, boxes = zip(*views, strict=True)
    return torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(boxes).astype(np.float32))
