"""Series against time, with their fits, the range that is fitted, and a cursor for the playhead."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PyQt6.QtCore import QEvent, QPointF, Qt, pyqtSignal

from trackapp.gui.controls import theme
from trackapp.measure.fits import Fit
from trackapp.measure.series import Series

COLOURS = theme.ACCENT, "#f97316"
_GREY, _FITTED = "#7f828c", "#22c55e"
_MOST_DOTS = 2000  # more are slow to draw, and merge into a line


def _thinned(at: np.ndarray) -> np.ndarray:
    return at[:: len(at) // _MOST_DOTS + 1]


class Chart(pyqtgraph.PlotWidget):
    sought = pyqtSignal(float)  # a time that was clicked, or that the cursor was dragged to
    pointed = pyqtSignal(float)  # the time under the pointer, or NaN

    def __init__(self) -> None:
        super().__init__(background=None, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot = self.getPlotItem()
        plot.setLabel("bottom", "Time (s)")
        plot.showGrid(y=True, alpha=0.15)
        plot.getViewBox().setMouseEnabled(y=False)
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.getAxis(side).setTextPen(_GREY)
        self.lines = [plot.plot(pen=c, connect="finite", autoDownsample=True, downsampleMethod="peak") for c in COLOURS]
        self.fits = [plot.plot(pen=pyqtgraph.mkPen(_FITTED, width=2), antialias=True) for _ in COLOURS]
        self.dots = [plot.plot(pen=None, symbolSize=7, symbolPen=None, symbolBrush=c) for c in COLOURS]
        self.rings = [plot.plot(pen=None, symbolSize=6, symbolPen=_GREY, symbolBrush=None) for _ in COLOURS]
        self.chosen = pyqtgraph.LinearRegionItem(brush=f"{_FITTED}14", hoverBrush=f"{_FITTED}14", swapMode="sort")
        for edge in self.chosen.lines:
            edge.setPen(_FITTED, width=2)
            edge.addMarker("<|>", 0.94, 7)
            edge.setZValue(2)
        self.playhead = pyqtgraph.InfiniteLine(0, pen=_GREY, movable=True)
        self.pointer = pyqtgraph.InfiniteLine(0, pen=pyqtgraph.mkPen(_GREY, style=Qt.PenStyle.DotLine))
        for item in (self.playhead, self.pointer, self.chosen):
            plot.addItem(item, ignoreBounds=True)
        self.pointer.hide()
        self.playhead.sigDragged.connect(lambda line: self.sought.emit(line.value()))
        self.scene().sigMouseClicked.connect(lambda event: self._clicked(event.scenePos()))
        self.scene().sigMouseMoved.connect(lambda place: self.pointed.emit(self._time_at(place)))

    def _time_at(self, place: QPointF) -> float:
        view = self.getViewBox()
        return float(view.mapSceneToView(place).x()) if view.sceneBoundingRect().contains(place) else np.nan

    def _clicked(self, place: QPointF) -> None:
        if np.isfinite(seconds := self._time_at(place)):
            self.sought.emit(seconds)

    def leaveEvent(self, event: QEvent | None) -> None:
        super().leaveEvent(event)
        self.pointed.emit(np.nan)

    def show_series(self, times: np.ndarray, shown: Sequence[Series], title: str) -> None:
        """Only measured points are filled and joined. The others are grey rings."""
        self.getPlotItem().setLabel("left", title)
        for item in (*self.lines, *self.dots, *self.rings):
            item.setData([], [])
        for series, line, dots, rings in zip(shown, self.lines, self.dots, self.rings, strict=False):
            known = np.isfinite(series.values)
            for item, flags in ((dots, known & series.measured), (rings, known & ~series.measured)):
                at = _thinned(np.flatnonzero(flags))
                item.setData(times[at], series.values[at])
            if len(at := np.flatnonzero(known & series.measured)):
                extent = slice(at[0], at[-1] + 1)
                line.setData(times[extent], np.where(series.measured, series.values, np.nan)[extent])

    def show_fits(self, fits: Sequence[Fit]) -> None:
        for item in self.fits:
            item.setData([], [])
        for fit, item in zip(fits, self.fits, strict=False):
            times = np.linspace(fit.times[0], fit.times[-1], 100)
            item.setData(times, fit.at(times))
