"""Position and speed against time, for the selected target. Its cursor is the playhead."""

import time

import numpy as np
import pyqtgraph
from PyQt6.QtCore import Qt

from trackapp.gui.controls import theme
from trackapp.gui.model import Model
from trackapp.project.measure import motion, unit_of

_REDRAW_EVERY = 0.5  # seconds, while tracking changes the results


class MotionPlot(pyqtgraph.GraphicsLayoutWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._drawn_at = model, 0.0
        self._drawn: object = None
        self.setFixedHeight(190)
        self.setBackground(None)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plots = position, speed = self.addPlot(), self.addPlot()
        position.addLegend(offset=(4, 1), colCount=2, labelTextColor="#7f828c")
        pens = (position, "x", theme.ACCENT), (position, "y", "#f97316"), (speed, None, "#22c55e")
        self.curves = [plot.plot(name=name, pen=colour, connect="finite") for plot, name, colour in pens]
        self.cursors = [plot.addLine(x=0, movable=True, pen="#7f828c") for plot in self._plots]
        for plot, cursor in zip(self._plots, self.cursors, strict=True):
            plot.setDownsampling(auto=True, mode="peak")
            plot.setMenuEnabled(False)
            plot.setLabel("bottom", "Time (s)")
            plot.getAxis("left").enableAutoSIPrefix(False)
            cursor.sigDragged.connect(lambda line: self._seek(line.value()))
        self.scene().sigMouseClicked.connect(self._clicked)
        model.changed.connect(self._refresh)

    def _clicked(self, event: pyqtgraph.GraphicsScene) -> None:
        for view in (plot.getViewBox() for plot in self._plots):
            if view.sceneBoundingRect().contains(event.scenePos()):
                self._seek(view.mapSceneToView(event.scenePos()).x())

    def _seek(self, seconds: float) -> None:
        if clip := self._model.clip:
            clip.seek(int(np.abs(clip.project.times - seconds).argmin()))

    def _refresh(self) -> None:
        if not ((clip := self._model.clip) and self.isVisible()):
            return
        times, document = clip.project.times, clip.document
        for cursor in self.cursors:
            cursor.setValue(times[clip.index])
        target = document.targets.get(self._model.selected or next(iter(document.targets), 0))
        wanted = target, document.calibration, (span := clip.span)
        if wanted == self._drawn or (clip.tasks.waiting and time.monotonic() < self._drawn_at + _REDRAW_EVERY):
            return
        self._drawn, self._drawn_at = wanted, time.monotonic()
        table, seconds = np.zeros((0, 5)), times[span.start : span.stop if target else 0]
        if target:
            table = motion(
                target.results.rows(span.start, span.stop), seconds, document.calibration, clip.source.size[1]
            )
        for curve, values in zip(self.curves, table.T[[0, 1, 4]], strict=True):
            curve.setData(*((seconds, values) if np.isfinite(values).any() else ([], [])))
        unit = unit_of(document.calibration)
        for plot, name in zip(self._plots, (f"Position ({unit})", f"Speed ({unit}/s)"), strict=True):
            plot.setLabel("left", name)
