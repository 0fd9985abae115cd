"""Draws pins, to a fraction of a pixel. They come last, so that they stay sharp and upright in any view."""

import cmath
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.choices import PinKind
from trackapp.project.document import Pin
from trackapp.values import Box, Point

from .pin_pose import PinPose
from .scene import Scene
from .sprites import callout_sprite, level, picture_sprite, text_sprite
from .text import Colour, bgr
from .view import Framing, affine

_TEXT_SIZE = 1 / 20  # of the view's shorter side
_LARGEST_FONT = 256  # pixels; larger text is enlarged from this
_TEXT_GAP, _CALLOUT_GAP = 0.1, 1.2  # above the target, in sizes of the font


class ToCanvas(NamedTuple):
    """From a view's own centre and axes to a canvas: p -> factor p + shift."""

    factor: complex
    shift: complex


def _lay(canvas: Canvas, sprite: np.ndarray, factor: complex, centre: complex, opacity: float) -> None:
    """`factor` turns and scales the sprite about its centre."""
    middle = complex(*sprite.shape[1::-1]) / 2
    diagonals = factor * (middle + 1 + 1j), factor * (middle + 1 + 1j).conjugate()
    width, height = (2 * max(abs(getattr(half, axis)) for half in diagonals) for axis in ("real", "imag"))
    rows, columns = Box.around(centre.real, centre.imag, width, height).pixels(*canvas.size)
    if not (part := canvas.edit(rows, columns)).size:
        return
    matrix = affine(factor, centre - complex(columns.start, rows.start) - factor * middle)
    over = cv2.warpAffine(sprite, matrix, part.shape[1::-1])
    if opacity < 1:
        over = cv2.convertScaleAbs(over, alpha=opacity)
    clear = cv2.bitwise_not(cv2.extractChannel(over, 3))
    if part.shape[2] == 3:
        under = cv2.multiply(part, cv2.merge([clear] * 3), scale=1 / 255)
        part[:] = cv2.add(under, cv2.cvtColor(over, cv2.COLOR_BGRA2BGR))
    else:
        under = cv2.multiply(cv2.cvtColor(part, cv2.COLOR_RGBA2mRGBA), cv2.merge([clear] * 4), scale=1 / 255)
        part[:] = cv2.cvtColor(cv2.add(under, over), cv2.COLOR_mRGBA2RGBA)


def _lay_line(canvas: Canvas, start: complex, end: complex, width: float, colour: Colour, opacity: float) -> None:
    if (length := abs(end - start)) > width:
        thickness = max(round(width), 1)
        bar = np.full((thickness, min(round(length * thickness / width), 2**14), 4), (*colour, 255), np.uint8)
        _lay(canvas, bar, (end - start) / bar.shape[1], (start + end) / 2, opacity)


def _frame_of(pin: Pin, pose: PinPose, view: Framing) -> complex:
    """How the pin has grown and turned, in the view's axes."""
    return cmath.rect(pose.growth if pin.follows_size else 1, pose.turn - view.turn if pin.follows_turn else 0)


def offset_at(point: Point, pin: Pin, pose: PinPose, view: Framing) -> Point:
    """The offset that puts the pin's centre on that point of the frame."""
    offset = (view.from_frame(complex(*point)) - view.from_frame(pose.centre)) / _frame_of(pin, pose, view)
    return offset.real / pose.size[0], offset.imag / pose.size[1]


def _kept_inside(place: complex, size: complex, target: complex, view: Framing) -> complex:
    """It leaves the view only as its target does."""
    across = max(max(view.box.w, 2 * abs(target.real)) - size.real, 0) / 2
    down = max(max(view.box.h, 2 * abs(target.imag)) - size.imag, 0) / 2
    return complex(min(max(place.real, -across), across), min(max(place.imag, -down), down))


def _leader(target: complex, place: complex, bubble: complex) -> tuple[complex, complex] | None:
    """From the ellipse in the target's box to the bubble at `place`, unless they touch. Sizes are halves."""
    start = abs(complex(place.real / target.real, place.imag / target.imag))
    end = max(abs(place.real) / bubble.real, abs(place.imag) / bubble.imag)
    return (place / start, place - place / end) if start * end > start + end else None


def _draw_text(canvas: Canvas, pin: Pin, pose: PinPose, colour: Colour, view: Framing, to: ToCanvas) -> None:
    """Worked out in the pin's own axes and units, from the target's centre."""
    frame, target = _frame_of(pin, pose, view), view.from_frame(pose.centre)
    factor, origin = to.factor * frame, to.factor * target + to.shift
    is_callout, em = pin.kind is PinKind.CALLOUT, pin.size * _TEXT_SIZE * min(view.box[2:])
    font = min(level(em * abs(factor)), _LARGEST_FONT)
    sprite = callout_sprite(pin.content, font, colour) if is_callout else text_sprite(pin.content, font)
    scale = min(em / font, max(pin.size, 1) * view.box.w / sprite.shape[1])
    size, half = scale * complex(*sprite.shape[1::-1]), pose.growth * complex(*pose.size) / 2 / abs(frame)
    if pin.offset is None:
        gap = em * (_CALLOUT_GAP * (1 - 1j) if is_callout else -1j * _TEXT_GAP)
        above = target + frame * (gap - 1j * (half + size / 2).imag)
        place = (_kept_inside(above, abs(frame) * size, target, view) - target) / frame
    else:
        place = complex(*np.multiply(pin.offset, pose.size))
    if is_callout and (ends := _leader(half, place, size / 2 - 0.12 * scale * font * (1 + 1j))):
        _lay_line(
            canvas, origin + factor * ends[0], origin + factor * ends[1], em * abs(factor) / 9, colour, pose.opacity
        )
    _lay(canvas, sprite, factor * scale, origin + factor * place, pose.opacity)


def _draw_picture(canvas: Canvas, pin: Pin, pose: PinPose, view: Framing, to: ToCanvas) -> None:
    factor, width = to.factor * _frame_of(pin, pose, view), pin.size * pose.size[0]
    sprite = picture_sprite(pin.content, width * abs(factor))
    place = to.factor * view.from_frame(pose.centre) + factor * complex(*np.multiply(pin.offset or (0, 0), pose.size))
    _lay(canvas, sprite, factor * width / sprite.shape[1], place + to.shift, pose.opacity)


def draw_pins(canvas: Canvas, scene: Scene, view: Framing, to: ToCanvas) -> None:
    for figure in scene.figures.values():
        if not ((pin := figure.target.style.pin) and figure.pin_pose):
            continue
        if pin.kind is PinKind.PICTURE:
            _draw_picture(canvas, pin, figure.pin_pose, view, to)
        else:
            _draw_text(canvas, pin, figure.pin_pose, bgr(figure.target.colour), view, to)
