"""Crops for the mask networks: pairs around a box, as in tracking, and single ones around a click."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackapp.masks.hints import CROP_MARGIN, CROP_SIZE

from .augment import Backdrop, Random, Warp, bent_grid, cutout, degrade, grey, part_of, paste, pose, recolour
from .photos import Library, Thing, bounds

_CENTRE = np.full(2, CROP_SIZE / 2)


@dataclass
class MaskView:
    image: np.ndarray
    mask: np.ndarray  # from 0 to 1
    strangers: np.ndarray  # likewise: what was pasted beside the object, or in front of it
    unseen: float = 0.0  # how many crop pixels of the object lie outside the crop
    click: np.ndarray | None = None


def deep_point(region: np.ndarray, random: Random) -> np.ndarray | None:
    """A point of a boolean map, more often a deep one, as people click."""
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    if not depth.any():
        return None
    rows, columns = np.nonzero(depth >= depth.max() * random.uniform(0.15, 1))
    chosen = random.integers(len(rows))
    return np.array([columns[chosen], rows[chosen]]) + 0.5


def _render(library: Library, thing: Thing, target: np.ndarray, warp: Warp, random: Random) -> MaskView:
    image, mask = warp.image(thing.pyramid), warp.mask(target)
    body = mask if target is thing.mask else warp.mask(thing.mask)
    box = bounds(body)
    side = max(float(np.sqrt(box[2:].prod())), 10)
    own, strangers = image, np.zeros_like(mask)
    if random.random() < 0.15:
        image = Backdrop(library.any(random), CROP_SIZE, random).view(random)
    if random.random() < 0.26:
        at = box[:2] + box[2:] * random.uniform(0.4, 0.8, 2) * (random.choice([-1, 1]), random.uniform(-0.5, 0.5))
        other, size = (library.like(thing, random), 1) if random.random() < 0.6 else (library.any(random), 0.5)
        beside, strangers = cutout(other, size * side, at, CROP_SIZE, random)
        image = paste(image, beside, strangers)
    if image is not own:
        image = paste(image, own, body)
    if random.random() < 0.17:
        over, cover = _occluder(library, box, side, random)
        visible = cv2.subtract(mask, cover)
        if visible.sum() > 0.6 * mask.sum():
            image, mask, strangers = paste(image, over, cover), visible, strangers | cover
    image = recolour(grey(image) if random.random() < 0.03 else image, 0.7, random)
    if random.random() < 0.5:
        image = degrade(image, random.uniform(1, 2.5) if random.random() < 0.15 else 1, random)
    return MaskView(image, mask.astype(np.float32) / 255, strangers.astype(np.float32) / 255)


def _occluder(library: Library, box: np.ndarray, side: float, random: Random) -> tuple[np.ndarray, np.ndarray]:
    """Another object, or some posts and rails, in front of the box."""
    if random.random() < 0.5:
        at = box[:2] + box[2:] * random.uniform(-0.6, 0.6, 2)
        return cutout(library.any(random), side * random.uniform(0.4, 0.9), at, CROP_SIZE, random)
    cover = np.zeros((CROP_SIZE, CROP_SIZE), np.uint8)
    for _ in range(random.integers(1, 4)):
        through = box[:2] + box[2:] * random.uniform(-0.5, 0.5, 2)
        heading = random.normal(np.pi / 2 if random.random() < 0.7 else 0, 0.2)
        along = 2 * CROP_SIZE * np.array([np.cos(heading), np.sin(heading)])
        ends = np.array([through - along, through + along]).astype(int).tolist()
        cv2.line(cover, ends[0], ends[1], 255, int(random.integers(2, 14)), cv2.LINE_AA)
    texture = Backdrop(library.any(random), CROP_SIZE, random).view(random)
    return cv2.blur(texture, (9, 25)), cover


def _fit(matrix: np.ndarray, extent: np.ndarray, noise: float, random: Random) -> np.ndarray:
    """`matrix`, then the stretch that makes the object about fill a crop's box."""
    turned = (np.abs(matrix) @ extent + np.hypot(*(matrix * extent).T)) / 2
    turned = np.maximum(turned * np.exp(random.normal(0, noise, 2)), turned.max() / 2.5)
    return (CROP_SIZE / CROP_MARGIN / turned)[:, None] * matrix


def boxed_pair(library: Library, random: Random) -> list[MaskView]:
    """One object in two frames, each cropped around a tracker's imperfect box."""
    things = library.sequence(random, 2, from_clips=0.12, from_shots=0.36)
    still = things[0] is things[1]
    part = part_of(things[0], random) if still and things[0].side > 100 and random.random() < 0.04 else None
    flip = random.random() < 0.5
    views = []
    for thing in things:
        target = thing.mask if part is None else part
        box = bounds(target)
        matrix = pose(1, random.normal(0, 0.15), 0, random.normal(0, 0.08), flip ^ (random.random() < 0.2))
        if random.random() < 0.12:  # it tumbles
            matrix = matrix @ pose(1, random.normal(0, 0.7), random.normal(0, 0.2))
        at = _CENTRE + random.normal(0, 7 if random.random() < 0.75 else 15, 2)
        grid = bent_grid(CROP_SIZE, random.uniform(0, 3), random, knots=5)
        views.append(
            _render(library, thing, target, Warp(_fit(matrix, box[2:], 0.12, random), box[:2], at, grid), random)
        )
    return views


def clicked_view(library: Library, random: Random) -> MaskView:
    """One object at an unknown scale around a click, or zoomed in on after a first answer."""
    thing = library.whole(random, from_clips=0.06, from_shots=0.16)
    point = deep_point(thing.mask > 0, random)
    assert point is not None
    matrix = pose(1, random.normal(0, 0.1), random.normal(0, 0.12), flip=random.random() < 0.5)
    if random.random() < 0.25:
        matrix, origin, at = _fit(matrix, thing.box[2:], 0.2, random), thing.box[:2], _CENTRE + random.normal(0, 8, 2)
    else:
        # A small thing is also seen from afar, where whatever holds it is the more striking.
        widest = np.clip(1.5 * max(thing.mask.shape) / thing.box[2:].max(), 4, 11)
        matrix *= CROP_SIZE / (thing.box[2:].max() * np.exp(random.uniform(np.log(0.45), np.log(widest))))
        origin, at = point, _CENTRE + random.normal(0, 12, 2)
    view = _render(library, thing, thing.mask, Warp(matrix, origin, at, bent_grid(CROP_SIZE, 1, random, 4)), random)
    reach = CROP_SIZE / 2
    rows, columns = np.nonzero(thing.mask[::2, ::2])
    landed = (2 * np.column_stack([columns, rows]) - origin) @ matrix.T + at
    view.unseen = 4 * abs(np.linalg.det(matrix)) * np.count_nonzero(np.abs(landed - reach).max(1) > reach)
    click = np.clip(matrix @ (point - origin) + at, 0, CROP_SIZE - 1)
    view.click = click if view.mask[int(click[1]), int(click[0])] > 0.5 else deep_point(view.mask > 0.5, random)
    return view
