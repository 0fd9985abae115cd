"""Zoom and pan: the map between frame pixels and the widget's."""

from dataclasses import dataclass

from PyQt6.QtCore import QPointF, QRectF

from trackapp.values import Box, Point

_LARGEST_SCALE = 32


@dataclass
class Viewport:
    frame: tuple[int, int] = (1, 1)
    widget: tuple[int, int] = (1, 1)
    zoom: float = 1.0  # 1 fits the frame into the widget
    centre: Point = (0.5, 0.5)  # in shares of the frame

    @property
    def scale(self) -> float:
        return self.zoom * max(min(self.widget[0] / self.frame[0], self.widget[1] / self.frame[1]), 1e-6)

    @property
    def _origin(self) -> QPointF:
        return QPointF(
            *(
                side / 2 - share * length * self.scale
                for side, share, length in zip(self.widget, self.centre, self.frame, strict=True)
            )
        )

    def to_widget(self, point: Point) -> QPointF:
        return self._origin + QPointF(*point) * self.scale

    def to_frame(self, place: QPointF) -> Point:
        point = (place - self._origin) / self.scale
        return point.x(), point.y()

    def rectangle(self, box: Box) -> QRectF:
        return QRectF(self.to_widget((box.x, box.y)), self.to_widget((box.x + box.w, box.y + box.h)))

    def contains(self, point: Point) -> bool:
        return 0 <= point[0] < self.frame[0] and 0 <= point[1] < self.frame[1]

    def pan(self, by: QPointF) -> None:
        """The picture's edge never comes further in than the widget's."""
        centre = []
        for share, moved, length, side in zip(self.centre, (by.x(), by.y()), self.frame, self.widget, strict=True):
            least = min(side / 2 / (length * self.scale), 0.5)
            centre.append(min(max(share - moved / (length * self.scale), least), 1 - least))
        self.centre = centre[0], centre[1]

    def zoom_by(self, factor: float, about: QPointF) -> None:
        held = self.to_frame(about)
        self.zoom = max(self.zoom * min(factor, _LARGEST_SCALE / self.scale), 1)
        self.pan(about - self.to_widget(held))
