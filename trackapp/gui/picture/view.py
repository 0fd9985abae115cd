"""Paints the picture, and over it what is for the editor's eyes only: handles, the hover and the axes."""

from typing import TYPE_CHECKING

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
)
from PyQt6.QtWidgets import QWidget

from trackapp.gui.controls import theme
from trackapp.gui.model import Model, Tool
from trackapp.project.document import colour_for
from trackapp.values import Box, Patch

from .viewport import Viewport

if TYPE_CHECKING:
    from trackapp.editor.preview import Preview


def as_qimage(pixels: np.ndarray, format: QImage.Format) -> QImage:
    """It shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], format)  # type: ignore[call-overload,no-any-return]


def _chequers() -> QBrush:
    greys = np.kron([[150, 110], [110, 150]], np.ones((8, 8))).astype(np.uint8)
    return QBrush(QPixmap.fromImage(as_qimage(greys, QImage.Format.Format_Grayscale8)))


class PictureView(QWidget):
    resized = pyqtSignal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self.viewport = model, Viewport()
        self.sketch: QRectF | QLineF | None = None  # of the drag in progress
        self.stroke: list[QPointF] = []  # of the brush, while its button is down
        self.pointer: QPointF | None = None
        self.setMinimumSize(320, 200)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        model.pictured.connect(self.update)
        model.opened.connect(self.fit)

    def fit(self) -> None:
        self.viewport = Viewport(self.model.session.source.size if self.model.session else (1, 1))
        self.zoom_by(1)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        self.viewport.widget = self.width(), self.height()
        self.viewport.zoom_by(factor, QRectF(self.rect()).center() if about is None else about)
        if session := self.model.session:
            session.scale = self.viewport.scale * self.devicePixelRatioF()
            session.redraw()
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.zoom_by(1)
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().stage))
            if not (session := self.model.session) or not (preview := session.preview):
                return
            self._paint_picture(painter, preview)
            if preview.is_warped:
                return
            if (
                (hover := session.hover)
                and self.sketch is None
                and (hover.frame.index == preview.frame.index or not self.model.clip)
            ):
                self._paint_hover(painter, hover.mask)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_boxes(painter, preview.outlined)
            self._paint_axes(painter)
            self._paint_brush(painter)
            if self.sketch is not None:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                for pen in (QPen(QColor("black"), 3), QPen(QColor("white"), 1.5)):
                    painter.setPen(pen)
                    painter.drawRect(self.sketch) if isinstance(self.sketch, QRectF) else painter.drawLine(self.sketch)

    def _paint_picture(self, painter: QPainter, preview: "Preview") -> None:
        whole = self.viewport.rectangle(Box(0, 0, *self.viewport.frame))
        if preview.transparent:
            painter.fillRect(whole.intersected(QRectF(self.rect())), _chequers())
        image = as_qimage(
            preview.pixels, QImage.Format.Format_ARGB32 if preview.transparent else QImage.Format.Format_RGB32
        )
        resampled = abs(whole.width() * self.devicePixelRatioF() - image.width()) > 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, resampled and self.viewport.scale < 6)
        painter.drawImage(whole, image)
        if preview.crop:
            outside = QPainterPath()
            outside.addRect(whole)
            outside.addPolygon(QPolygonF([self.viewport.to_widget((at.real, at.imag)) for at in preview.crop.corners]))
            painter.fillPath(outside, QColor(0, 0, 0, 170))

    def _paint_hover(self, painter: QPainter, mask: Patch) -> None:
        document, receiver = self.model.document, self.model.receiver or 0
        tint = QColor(
            document.targets[receiver].colour if receiver in document.targets else colour_for(document.next_id)
        )
        tint.setAlpha(125)
        skip = max(int(1 / self.viewport.scale), 1)
        pixels = np.ascontiguousarray(mask.pixels[::skip, ::skip]) * np.uint32(tint.rgba())
        if pixels.size:
            painter.drawImage(self.viewport.rectangle(mask.box), as_qimage(pixels, QImage.Format.Format_ARGB32))

    def _paint_boxes(self, painter: QPainter, outlined: set[int]) -> None:
        for id, estimate in self.model.boxes().items():
            if not (target := self.model.document.targets.get(id)):
                continue
            box = self.viewport.rectangle(estimate.box)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if id not in outlined:
                painter.setPen(QPen(QColor(target.colour), 1, Qt.PenStyle.DashLine))
                painter.drawPolygon(QPolygonF([self.viewport.to_widget((x, y)) for x, y in estimate.corners.tolist()]))
            if id == self.model.selected:
                painter.setPen(QPen(QColor("black"), 1))
                painter.setBrush(QColor("white"))
                for corner in (box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()):
                    painter.drawEllipse(corner, 3.5, 3.5)

    def _paint_brush(self, painter: QPainter) -> None:
        model = self.model
        if not (model.tool.paints and model.target and self.pointer):
            return
        if self.stroke:
            tint = QColor(model.target.colour if model.tool is Tool.BRUSH else "black")
            tint.setAlpha(140)
            painter.setPen(QPen(tint, model.brush_width, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline(QPolygonF([self.stroke[0] + QPointF(0.01, 0), *self.stroke]))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(QColor("black"), 2.5), QPen(QColor("white"), 1)):
            painter.setPen(pen)
            painter.drawEllipse(self.pointer, model.brush_width / 2, model.brush_width / 2)

    def _paint_axes(self, painter: QPainter) -> None:
        if origin := self.model.document.calibration.origin:
            at = self.viewport.to_widget(origin)
            for pen in (QPen(QColor("black"), 3.5), QPen(QColor("white"), 1.5)):
                painter.setPen(pen)
                for name, end in (("x", at + QPointF(40, 0)), ("y", at - QPointF(0, 40))):
                    painter.drawLine(at, end)
                    painter.drawText(end + QPointF(4, 0), name)
