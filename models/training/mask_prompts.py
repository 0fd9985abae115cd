"""The boxes, clicks and earlier masks that the decoder is given in training, with a user's and a tracker's faults."""

import cv2
import numpy as np

from trackapp.masks.hints import BOX, CROP_SIZE, draw_hints

from .augment import Random, bent_grid
from .mask_views import MaskView, deep_point
from .photos import bounds


def _corners(view: MaskView, noise: float, random: Random) -> np.ndarray:
    box = bounds((view.mask * 255).astype(np.uint8))
    sides = np.array([-1, -1, 1, 1]) * np.tile(box[2:], 2)
    return np.tile(box[:2], 2) + sides * (0.5 + random.normal(0, noise, 4))


def first_hints(view: MaskView, random: Random) -> np.ndarray:
    if view.click is not None:
        return draw_hints(CROP_SIZE, inside=[view.click])
    loose = random.uniform(0, 10, 4) * (-1, -1, 1, 1) * (random.random() < 0.25)
    return draw_hints(CROP_SIZE, _corners(view, 0.02, random) + loose)


def _corrections(view: MaskView, answer: np.ndarray, random: Random) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Clicks that add what the answer missed, and that remove what it wrongly took."""
    truth, chosen = view.mask > 0.5, answer > 0.5
    mistakes = truth & ~chosen, chosen & ~truth
    clicks: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    for _ in range(random.integers(1, 3)):
        kind = int(random.random() * (truth ^ chosen).sum() > mistakes[0].sum())
        if (point := deep_point(mistakes[kind], random)) is not None:
            clicks[kind].append(point)
    return clicks


def _earlier(view: MaskView, answer: np.ndarray, random: Random) -> np.ndarray:
    """A mask as it might have been a frame ago: moved, and now and then short of a limb or spread beyond the object."""
    mask = (view.mask if random.random() < 0.3 else answer).copy()
    if random.random() < 0.4:
        mask = np.maximum(mask, view.strangers)
    if (
        random.random() < 0.3
        and (edge := deep_point((mask > 0.2) ^ (cv2.blur(mask, (9, 9)) > 0.8), random)) is not None
    ):
        axes = random.integers(8, 36, 2).tolist()
        cv2.ellipse(mask, edge.astype(int).tolist(), axes, random.uniform(0, 180), 0, 360, random.random() < 0.4, -1)
    motion = random.choice([1.5, 4, 8])
    moved = bent_grid(CROP_SIZE, motion, random, knots=6) + random.normal(-0.5, 0.6 * motion, 2).astype(np.float32)
    return cv2.remap(mask, moved, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


def _outgrown(corners: np.ndarray, random: Random) -> np.ndarray:
    """A box that has not kept up with a limb that swings out, or with a car that turns side-on."""
    inwards, sides = np.zeros(4), random.choice(4, random.integers(1, 3), replace=False)
    inwards[sides] = random.uniform(0.12, 0.5 / len(sides) ** 0.7, len(sides))
    return corners + inwards * (1, 1, -1, -1) * np.tile(corners[2:] - corners[:2], 2)  # type: ignore[no-any-return]


def second_hints(view: MaskView, answer: np.ndarray, random: Random) -> np.ndarray:
    """After a click: the answer, and more clicks. After a box: a tracker's box, and the mask of a frame ago."""
    if view.click is not None:
        inside, outside = _corrections(view, answer, random) if random.random() < 0.65 else ([], [])
        return draw_hints(CROP_SIZE, None, answer, [view.click, *inside], outside)
    if random.random() < 0.06 and (click := deep_point(view.mask > 0.5, random)) is not None:
        return draw_hints(CROP_SIZE, inside=[click])  # a correction to a target that is known
    corners = _corners(view, random.choice([0.05, 0.11, 0.18]), random)
    earlier = _earlier(view, answer, random) if random.random() < 0.8 else None
    if random.random() < 0.33:
        corners = _outgrown(corners, random)
        if earlier is not None and random.random() < 0.7:  # the last mask missed that part too
            earlier *= cv2.resize(draw_hints(CROP_SIZE, corners + np.array([-4, -4, 4, 4]))[BOX], earlier.shape)
    return draw_hints(CROP_SIZE, corners, earlier)
