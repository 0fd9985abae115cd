"""A target's shape, with a soft edge."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.values import Box

from .scene import Scene


class Matte(NamedTuple):
    where: tuple[slice, slice]
    alpha: np.ndarray  # uint8, 255 on the target


def feathered(where: tuple[slice, slice], shape: np.ndarray, feather: int) -> Matte:
    """The edge of a shape of 0s and 255s fades over `feather` pixels on each side."""
    return Matte(
        where, cv2.blur(shape, (2 * feather + 1,) * 2, borderType=cv2.BORDER_REPLICATE) if shape.size else shape
    )


def padded(box: Box, margin: float) -> Box:
    return Box.around(*box.centre, box.w + 2 * margin, box.h + 2 * margin)


def filled(box: Box, where: tuple[slice, slice]) -> np.ndarray:
    rows, columns = where
    shape = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
    shape[box.shifted(-columns.start, -rows.start).pixels(*shape.shape[::-1])] = 255
    return shape


def mattes(scene: Scene, frame_size: tuple[int, int], softness: float) -> Iterator[Matte]:
    """Of the shown targets: their masks or, with masks off, their boxes. `softness` is the feather, in their sides.

    With masks on, a target that has none, as in a bridged occlusion, is out of sight.
    """
    for estimate in scene.seen:
        mask, feather = estimate.mask, max(round(softness * estimate.box.side), 1)
        if mask or not scene.style.masks:
            where = padded(mask.box if mask else estimate.box, feather + 1).pixels(*frame_size)
            shape = mask.seen_in(*where) * np.uint8(255) if mask else filled(estimate.box, where)
            if shape.size:
                yield feathered(where, shape, feather)


def blend(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> None:
    """Lay `over` on `under`, in place."""
    share = alpha.astype(np.float32) * np.float32(1 / 255)
    under[:] = cv2.blendLinear(over, under, share, 1 - share)
