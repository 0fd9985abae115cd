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
from .view import View, affine

_TEXT_SIZE = 1 / 20  # of the view's shorter side
_LARGEST_FONT = 256  # pixels; larger text is enlarged from this
_UPRIGHT_GAP, _CALLOUT_GAP = 0.1, 1.2  # above the target, in sizes of the font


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


def _frame_of(pin: Pin, pose: PinPose, view: View) -> complex:
    """How the pin has grown and turned, in the view's axes."""
    return cmath.rect(pose.growth if pin.follows_size else 1, pose.turn - view.turn if pin.follows_turn else 0)


def offset_at(point: Point, pin: Pin, pose: PinPose, view: View) -> Point:
    """The offset that puts the pin's centre on that point of the frame."""
    offset = (view.from_frame(complex(*point)) - view.from_frame(pose.centre)) / _frame_of(pin, pose, view)
    return offset.real / pose.size[0], offset.imag / pose.size[1]


def _kept_inside(place: complex, size: complex, target: complex, view: View) -> complex:
    """It leaves the view only as its target does."""
    across = max(max(view.box.w, 2 * abs(target.real)) - size.real, 0) / 2
    down = max(max(view.box.h, 2 * abs(target.imag)) - size.imag, 0) / 2
    return complex(min(max(place.real, -across), across), min(max(place.imag, -down), down))


def _draw_pin(canvas: Canvas, pin: Pin, pose: PinPose, colour: Colour, view: View, to: ToCanvas) -> None:
    frame, target = _frame_of(pin, pose, view), view.from_frame(pose.centre)
    place = target + frame * complex(*np.multiply(pin.offset or (0, 0), pose.size))
    if pin.kind is PinKind.PICTURE:
        width = pin.size * pose.size[0]
        sprite = picture_sprite(pin.content, width * abs(frame * to.factor))
        _lay(canvas, sprite, to.factor * frame * width / sprite.shape[1], to.factor * place + to.shift, pose.opacity)
        return
    is_callout, em = pin.kind is PinKind.CALLOUT, pin.size * _TEXT_SIZE * min(view.box[2:])
    font = min(level(em * abs(frame * to.factor)), _LARGEST_FONT)
    sprite = callout_sprite(pin.content, font, colour) if is_callout else text_sprite(pin.content, font)
    scale = min(em / font, view.box.w / sprite.shape[1]) if pin.size <= 1 else em / font
    size, half = scale * complex(*sprite.shape[1::-1]), pose.growth * complex(*pose.size) / 2
    if pin.offset is None:
        above = half.imag + abs(frame) * (size.imag / 2 + em * (_CALLOUT_GAP if is_callout else _UPRIGHT_GAP))
        beside = abs(frame) * em * _CALLOUT_GAP * is_callout
        place = _kept_inside(target + frame / abs(frame) * complex(beside, -above), abs(frame) * size, target, view)
    if is_callout and (reach := abs(complex((place - target).real / half.real, (place - target).imag / half.imag))) > 1:
        tip = target + (place - target) / reach  # on the ellipse in the target's box
        ends = to.factor * tip + to.shift, to.factor * place + to.shift
        _lay_line(canvas, *ends, em * abs(frame * to.factor) / 9, colour, pose.opacity)
    _lay(canvas, sprite, to.factor * frame * scale, to.factor * place + to.shift, pose.opacity)


def draw_pins(canvas: Canvas, scene: Scene, view: View, to: ToCanvas) -> None:
    for figure in scene.figures.values():
        if (pin := figure.target.style.pin) and figure.pin_pose:
            _draw_pin(canvas, pin, figure.pin_pose, bgr(figure.target.colour), view, to)
