"""Turns the mouse's work on the picture into marks, measurements, zoom and pan."""

import math
from dataclasses import dataclass, replace

from PyQt6.QtCore import QEvent, QLineF, QPointF, Qt
from PyQt6.QtGui import QMouseEvent, QWheelEvent

from trackapp.gui.model import BRUSH_WIDTHS, Model, Spot, Tool
from trackapp.values import Box, Frame, Mark, Point

from .drag import ALL_EDGES, Grip, box_between, grip_at
from .view import PictureView

_REACH, _DRAG = 7, 5  # in screen pixels: from an edge that can be grabbed, and before a click becomes a drag
_NOTCH = 120
_Button, _Key, _Cursor = Qt.MouseButton, Qt.KeyboardModifier, Qt.CursorShape


@dataclass
class Press:
    """What was under the pointer when a button went down."""

    button: Qt.MouseButton
    place: QPointF
    frame: Frame
    grip: Grip | None
    receiver: int | None
    dragged: bool = False


def _cursor(grip: Grip | None) -> Qt.CursorShape:
    if grip is None or grip.edges == ALL_EDGES:
        return _Cursor.SizeAllCursor if grip else _Cursor.CrossCursor
    left, top, right, bottom = grip.edges
    if (left or right) and (top or bottom):
        return _Cursor.SizeFDiagCursor if left == top else _Cursor.SizeBDiagCursor
    return _Cursor.SizeHorCursor if left or right else _Cursor.SizeVerCursor


class Viewer(PictureView):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._press: Press | None = None
        self._wheeled = 0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Picture")

    def _grip(self, event: QMouseEvent) -> Grip | None:
        model = self.model
        if model.tool is not Tool.MARK or model.receiver or event.modifiers() != _Key.NoModifier:
            return None
        return grip_at(
            self.viewport.to_frame(event.position()), model.boxes(), model.selected, _REACH / self.viewport.scale
        )

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        model = self.model
        if not (event and model.session and (preview := model.preview)) or self._press:
            return
        if preview.is_warped and model.clip:  # it cannot be marked, so the frame itself is shown first
            model.clip.set_pointed_at(True)
            model.clip.seek(preview.frame.index)
            return
        receiver = model.selected if event.modifiers() & _Key.ControlModifier else model.receiver
        self._press = Press(event.button(), event.position(), preview.frame, self._grip(event), receiver)
        if event.button() is not _Button.MiddleButton:
            model.session.hold()
        if model.tool.paints and event.button() is _Button.LeftButton:
            self.stroke, self.pointer = [event.position()], event.position()
            self.update()

    def _dragged_box(self, press: Press, place: QPointF) -> Box:
        start, end = self.viewport.to_frame(press.place), self.viewport.to_frame(place)
        return press.grip.moved(end[0] - start[0], end[1] - start[1]) if press.grip else box_between(start, end)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        self.pointer = event.position()
        if not (press := self._press):
            self._hover(event)
            return
        place = event.position()
        press.dragged = press.dragged or (place - press.place).manhattanLength() >= _DRAG
        if press.dragged and press.button is not _Button.LeftButton:
            if session := self.model.session:
                session.release()  # a pan marks nothing
            self.viewport.pan(place - press.place)
            press.place = place
        elif self.stroke:
            self.stroke.append(place)
        elif press.dragged and self.model.tool not in (Tool.PIN, Tool.ORIGIN):
            measuring = self.model.tool is Tool.SCALE
            self.sketch = (
                QLineF(press.place, place) if measuring else self.viewport.rectangle(self._dragged_box(press, place))
            )
        self.update()

    def _hover(self, event: QMouseEvent) -> None:
        model, grip, point = self.model, self._grip(event), self.viewport.to_frame(event.position())
        self.setCursor(_cursor(grip))
        amending = event.modifiers() & (_Key.ShiftModifier | _Key.AltModifier)
        selecting = model.tool in (Tool.MARK, Tool.ADD) and not grip and not amending and self.viewport.contains(point)
        if model.session:
            model.session.set_pointed_at(True)
            is_playing = model.clip and model.clip.playing
            model.session.point_at(point if selecting and not is_playing else None, model.receiver)
            self.update()

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointer = None
        if self.model.session:
            self.model.session.set_pointed_at(False)
            self.model.session.point_at(None)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if not (event and (press := self._press) and event.button() is press.button):
            return
        self._press = self.sketch = None
        if (session := self.model.session) and not self._finish(press, event):
            session.release()
        self.stroke = []
        self.update()

    def _finish(self, press: Press, event: QMouseEvent) -> bool:
        """Whether a mark is on its way."""
        model, point = self.model, self.viewport.to_frame(event.position())
        if press.button is _Button.RightButton and not press.dragged:
            self._ask_for_menu(Spot(press.frame, point), event)
        if press.button is not _Button.LeftButton:
            return False
        if model.tool in (Tool.MARK, Tool.ADD):
            return self._mark(press, event)
        if model.tool.paints:
            return self._paint(press, event)
        if model.tool is Tool.STEP:
            self._mark_by_hand(press, event)
        elif model.tool is not Tool.PIN:
            self._measure(press, point)
        elif model.session and model.selected:
            with model.session.reporting():
                model.session.place_pin(model.selected, point)
        return False

    def _mark(self, press: Press, event: QMouseEvent) -> bool:
        model, point = self.model, self.viewport.to_frame(event.position())
        assert model.session
        if press.dragged:
            box = self._dragged_box(press, event.position()).clipped(*self.viewport.frame)
            if min(box.w, box.h) < 1:
                return False
            model.session.point_at(None)
            model.session.mark_later(press.grip.id if press.grip else press.receiver, press.frame, lambda: Mark(box))
        elif not self.viewport.contains(point):
            return False
        elif event.modifiers() & (_Key.ShiftModifier | _Key.AltModifier):
            if model.selected not in model.boxes():
                return False
            model.amend(Spot(press.frame, point), add=not event.modifiers() & _Key.AltModifier)
        elif press.grip:
            model.select(press.grip.id)
            return False
        else:
            model.session.click(press.receiver, press.frame, point)
        model.take(Tool.MARK)
        return True

    def _ask_for_menu(self, spot: Spot, event: QMouseEvent) -> None:
        """For the target under the pointer, or else for the selected one, whose mask may lack the part there."""
        model = self.model
        if grip := grip_at(spot.point, model.boxes(), model.selected, 0):
            model.select(grip.id)
        can_amend = model.selected in model.boxes() and self.viewport.contains(spot.point)
        model.menu_wanted.emit(event.globalPosition().toPoint(), spot if can_amend else None)

    def _paint(self, press: Press, event: QMouseEvent) -> bool:
        from trackapp.editor.brush import Stroke  # loaded by now

        model, points = self.model, [self.viewport.to_frame(place) for place in (*self.stroke, event.position())]
        if not (model.session and model.selected):
            return False
        model.restyle(masks=True)
        stroke = Stroke(points, model.brush_width / self.viewport.scale, model.tool is Tool.ERASER)
        model.session.paint(model.selected, press.frame, stroke)
        return True

    def _mark_by_hand(self, press: Press, event: QMouseEvent) -> None:
        """A drag also gives the box a size."""
        box = self._dragged_box(press, event.position())
        is_sized = press.dragged and min(box.w, box.h) >= 1
        centre = box.centre if is_sized else self.viewport.to_frame(press.place)
        if (clip := self.model.clip) and self.viewport.contains(centre):
            with clip.reporting():
                clip.mark_and_advance(self.model.selected, press.frame, centre, box[2:] if is_sized else None)
            self.model.refresh()

    def _measure(self, press: Press, point: Point) -> None:
        model = self.model
        if model.tool is Tool.ORIGIN:
            model.change(calibration=replace(model.document.calibration, origin=point))
        elif press.dragged and (length := math.dist(self.viewport.to_frame(press.place), point)):
            model.measured.emit(length)
        else:
            return
        model.take(Tool.MARK)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if not (event and (session := self.model.session)):
            return
        if self.model.tool.paints and not event.modifiers() & _Key.ControlModifier:
            self.model.brush_width = min(
                max(self.model.brush_width * 1.2 ** (event.angleDelta().y() / _NOTCH), BRUSH_WIDTHS[0]), BRUSH_WIDTHS[1]
            )
            self.update()
            return
        if event.modifiers() & _Key.ControlModifier or not (hover := session.hover):
            self.zoom_by(1.25 ** (event.angleDelta().y() / _NOTCH), event.position())
            return
        self._wheeled += event.angleDelta().y()  # a touchpad sends a notch in many pieces
        if steps := int(self._wheeled / _NOTCH):
            self._wheeled = 0
            session.point_at(hover.point, hover.target, deeper=-steps)
