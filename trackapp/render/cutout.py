"""Keeps the targets, and makes the rest transparent or puts another background there."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from trackapp.canvas import Canvas
from trackapp.choices import Background
from trackapp.masks.edges import margin_for, signed_depth, soft_alpha
from trackapp.project.document import Style

from .matte import Matte, blend, filled, padded
from .pictures import read_picture
from .scene import Scene

_BLUR = 0.012  # of the frame's diagonal
_BLUR_SAMPLES = 4  # for each deviation of that blur, which is worked out on a small copy


def _adjusted(alpha: np.ndarray, style: Style) -> np.ndarray:
    if style.choke:
        alpha = np.clip(signed_depth(alpha > 0.5) - style.choke + 0.5, 0, 1)
    return cv2.GaussianBlur(alpha, (0, 0), style.feather / 2) if style.feather else alpha


def _mattes(canvas: Canvas, scene: Scene) -> Iterator[Matte]:
    """With masks on, a target that has none, as in a bridged occlusion, is out of sight."""
    style = scene.style
    spread = 1.5 * style.feather + max(-style.choke, 0) + 1
    for figure in scene.figures.values():
        if figure.target.hidden or not ((estimate := figure.estimate) and estimate.state.has_box):
            continue
        if (mask := estimate.mask) and mask.pixels.size:
            where = padded(mask.box, margin_for(mask) + spread).pixels(*canvas.size)
            alpha = soft_alpha(canvas.part(*where), where, mask, figure.adjacent_masks)
        elif not (mask or style.masks):
            where = padded(estimate.box, spread).pixels(*canvas.size)
            alpha = filled(estimate.box, where).astype(np.float32) / 255
        else:
            continue
        if alpha.size:
            yield Matte(where, cv2.convertScaleAbs(_adjusted(alpha, style), alpha=255))


@lru_cache(maxsize=2)
def _covering(path: str, changed_at: int, size: tuple[int, int]) -> np.ndarray:
    """A picture, scaled to cover the frame, centred, and over black where it is transparent."""
    opaque = cv2.cvtColor(read_picture(path), cv2.COLOR_RGBA2mRGBA)[..., :3]
    return np.asarray(ImageOps.fit(Image.fromarray(opaque), size))


def _blurred(canvas: Canvas, mattes: list[Matte]) -> np.ndarray:
    """Without the targets' own colours, which would make a halo around them."""
    rest = cv2.cvtColor(canvas.pixels(), cv2.COLOR_BGR2BGRA)
    for where, alpha in mattes:
        rest[where][alpha > 0] = 0
    shrink = min(_BLUR_SAMPLES / (_BLUR * np.hypot(*canvas.size)), 1)
    small = cv2.resize(rest, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA).astype(np.float32)
    soft = cv2.GaussianBlur(small, (0, 0), _BLUR_SAMPLES)
    return cv2.resize(cv2.convertScaleAbs(soft[..., :3] / (soft[..., 3:] + 1e-3), alpha=255), canvas.size)


def _background(canvas: Canvas, style: Style, mattes: list[Matte]) -> np.ndarray:
    if style.background is Background.BLUR:
        return _blurred(canvas, mattes)
    if style.background is Background.PICTURE:
        read_picture(path := style.background_picture)  # which says so if it has gone
        return _covering(path, Path(path).stat().st_mtime_ns, canvas.size).copy()
    colour = np.array([[ImageColor.getrgb(style.background_colour)[2::-1]]], np.uint8)
    return cv2.resize(colour, canvas.size, interpolation=cv2.INTER_NEAREST)


def cut_out(canvas: Canvas, scene: Scene) -> Canvas:
    """What is transparent is also black, so the background cannot be recovered from the file."""
    mattes = list(_mattes(canvas, scene))
    if not scene.style.is_transparent:
        picture = _background(canvas, scene.style, mattes)
        for where, alpha in mattes:
            blend(picture[where], canvas.part(*where), alpha)
        return Canvas(picture)
    cut = np.zeros((*canvas.shape[:2], 4), np.uint8)
    for where, alpha in mattes:
        joined = np.maximum(cut[where][..., 3], alpha)
        cv2.copyTo(cv2.merge([canvas.part(*where), joined]), joined, cut[where])
    return Canvas(cut)
