"""A lane for each target, coloured by state, with its keyframes, the cuts, the in and out points and the playhead."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PyQt6.QtWidgets import QWidget

from trackapp.gui.controls import theme
from trackapp.gui.controls.widgets import clock
from trackapp.gui.model import Model
from trackapp.gui.picture.view import as_qimage
from trackapp.project.results import ABSENT, HAS_BOX, INTERPOLATED, LOST, STALE, TRACKED, UNCERTAIN, UNTRACKED, Results

_GUTTER, _MARGIN, _RULER, _LANE, _ALL_LANES = 110, 14, 22, 22, 200
# Where a pixel stands for many frames, it shows the one that most needs the user.
_IN_DOUBT = STALE + 1
_BY_URGENCY = [ABSENT, TRACKED, INTERPOLATED, UNTRACKED, UNCERTAIN, STALE, _IN_DOUBT, LOST]
_URGENCY = np.argsort(_BY_URGENCY).astype(np.uint8)
_COLOURS = np.array([QColor((*theme.STATE_COLOURS, theme.IN_DOUBT)[code]).rgba() for code in _BY_URGENCY], np.uint32)
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21_600, 86_400)


def lane_colours(results: Results, view: range, width: int) -> np.ndarray:
    """(1, width) ARGB."""
    firsts, codes = np.arange(width) * len(view) // width, results.states(view)
    codes[HAS_BOX[codes] & ~results.placed(view)] = _IN_DOUBT
    return _COLOURS[np.maximum.reduceat(_URGENCY.take(codes), firsts)][None]  # type: ignore[no-any-return]


class Timeline(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.view = model, range(1)  # the frames in sight
        self._lanes: dict[int, tuple[object, np.ndarray]] = {}
        self._shown: object = None
        self.setAccessibleName("Timeline")
        self.setToolTip(
            "Green: tracked. Amber: uncertain. Pink: it may be something else. Red: lost.\n"
            "Blue: interpolated. Grey: absent. Purple: stale, so press T.\nA dashed line is a cut. The wheel zooms."
        )
        model.changed.connect(self._refresh)
        model.opened.connect(self._reset)

    def _reset(self) -> None:
        self.view, self._lanes = range(self._model.clip.length if self._model.clip else 1), {}

    def _refresh(self) -> None:
        if (clip := self._model.clip) and self._shown != (shown := (clip.document, clip.index, self._model.selected)):
            self._shown = shown
            self.setFixedHeight(_RULER + 6 + round(self._lane_height * max(len(clip.document.targets), 1)))
            if clip.index not in self.view:
                self._look_at(clip.index - len(self.view) // 2, len(self.view))
            self.update()

    def _look_at(self, first: int, count: int) -> None:
        length = self._model.clip.length if self._model.clip else 1
        count = min(max(count, 20), length)
        first = min(max(first, 0), length - count)
        self.view = range(first, first + count)

    @property
    def _lane_height(self) -> float:
        return min(_LANE, _ALL_LANES / max(len(self._model.document.targets), 1))

    @property
    def _width(self) -> int:
        return max(self.width() - _GUTTER - _MARGIN, 1)

    def x_of(self, frame: float) -> float:
        """The middle of a frame's cell."""
        return _GUTTER + (frame + 0.5 - self.view.start) * self._width / len(self.view)

    def _frame_at(self, x: float) -> int:
        return self.view[min(max(int((x - _GUTTER) * len(self.view) / self._width), 0), len(self.view) - 1)]

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not (clip := self._model.clip):
            return
        colours, document = theme.current(), clip.document
        with QPainter(self) as painter:
            self._paint_ruler(painter, clip.project.times, colours)
            for place, id in enumerate(document.targets):
                lane = QRectF(_GUTTER, _RULER + place * self._lane_height, self._width, self._lane_height)
                self._paint_name(painter, id, lane, colours)
                self._paint_lane(painter, id, document.targets[id].results, lane, colours)
            painter.setClipRect(_GUTTER - 6, 0, self.width(), self.height())
            self._paint_cuts(painter, np.array(document.cuts, int), colours)
            shade = QColor(colours.window)
            shade.setAlpha(200)
            for first, stop in ((0, clip.span.start), (clip.span.stop, clip.length)):
                painter.fillRect(
                    QRectF(QPointF(self.x_of(first - 0.5), 0), QPointF(self.x_of(stop - 0.5), self.height())), shade
                )
            x = self.x_of(clip.index)
            painter.fillRect(QRectF(x - 1, 0, 2, self.height()), QColor(colours.text))
            self._paint_diamond(painter, QPointF(x, 0), 7, colours.text)

    def _paint_ruler(self, painter: QPainter, times: np.ndarray, colours: theme.Theme) -> None:
        first, last = times[self.view[0]], times[self.view[-1]]
        step = next((step for step in _TICKS if step * self._width > 80 * (last - first)), _TICKS[-1])
        painter.fillRect(QRectF(_GUTTER, _RULER - 3, self._width, 1), QColor(colours.line))
        painter.setPen(QColor(colours.muted))
        for seconds in (np.arange(np.ceil(first / step), last / step + 1e-9)[:100] * step).tolist():
            x = self.x_of(int(np.searchsorted(times, seconds - 1e-6)))
            painter.drawLine(QPointF(x, _RULER - 9), QPointF(x, _RULER - 3))
            painter.drawText(QPointF(x + 4, _RULER - 7), clock(seconds, int(step < 1)))

    def _in_sight(self, frames: np.ndarray) -> list[int]:
        """Of frames that would be drawn on top of each other, only the first."""
        frames = frames[(frames >= self.view.start) & (frames < self.view.stop)]
        apart = np.unique((frames - self.view.start) * (self._width // 4) // len(self.view), return_index=True)[1]
        return frames[apart].tolist()  # type: ignore[no-any-return]

    def _paint_cuts(self, painter: QPainter, cuts: np.ndarray, colours: theme.Theme) -> None:
        painter.setPen(QPen(QColor(colours.text), 1, Qt.PenStyle.DashLine))
        for x in (round(self.x_of(frame - 0.5)) for frame in self._in_sight(cuts)):
            painter.drawLine(x, _RULER - 9, x, self.height())

    def _paint_name(self, painter: QPainter, id: int, lane: QRectF, colours: theme.Theme) -> None:
        if not (target := (document := self._model.document).targets.get(id)):
            return
        if id == self._model.selected:
            painter.fillRect(QRectF(0, lane.top(), self.width(), lane.height()), QColor(colours.field))
        painter.fillRect(QRectF(8, lane.top() + 0.2 * lane.height(), 4, 0.6 * lane.height()), QColor(target.colour))
        if lane.height() >= 12:
            painter.setPen(QColor(colours.muted if target.hidden else colours.text))
            name = self.fontMetrics().elidedText(document.names[id], Qt.TextElideMode.ElideMiddle, _GUTTER - 26)
            painter.drawText(QRectF(18, lane.top(), _GUTTER, lane.height()), Qt.AlignmentFlag.AlignVCenter, name)

    def _paint_lane(self, painter: QPainter, id: int, results: Results, lane: QRectF, colours: theme.Theme) -> None:
        key = results, self.view, self._width
        if self._lanes.get(id, (None,))[0] != key:
            self._lanes[id] = key, lane_colours(*key)
        bar = lane.adjusted(0, 0.22 * lane.height(), 0, -0.22 * lane.height())
        painter.fillRect(bar, QColor(colours.line))
        painter.drawImage(bar, as_qimage(self._lanes[id][1], QImage.Format.Format_ARGB32))
        for frame in self._in_sight(results.keyframes):
            self._paint_diamond(
                painter, QPointF(self.x_of(frame), lane.center().y()), 0.33 * lane.height(), colours.text
            )

    @staticmethod
    def _paint_diamond(painter: QPainter, at: QPointF, radius: float, colour: str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawPolygon(QPolygonF([at + QPointF(dx, dy) * radius for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1))]))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        ids, place = list(self._model.document.targets), (event.position().y() - _RULER) // self._lane_height
        if 0 <= place < len(ids):
            self._model.select(ids[int(place)])
            if event.button() is Qt.MouseButton.RightButton:
                self._model.menu_wanted.emit(event.globalPosition().toPoint(), None)
        if event.position().x() >= _GUTTER - _MARGIN and event.button() is Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and (clip := self._model.clip):
            clip.seek(self._frame_at(event.position().x()))
            self._model.refresh()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            held, count = (
                self._frame_at(event.position().x()),
                round(len(self.view) / 1.4 ** (event.angleDelta().y() / 120)),
            )
            slide = event.angleDelta().x() * count // 1200
            self._look_at(held - (held - self.view.start) * count // len(self.view) - slide, count)
            self.update()
