"""Plots a quantity of the selected target, with its values, a table and a fit."""

import time
from collections.abc import Iterable

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QComboBox, QLabel, QSizePolicy, QWidget

from trackapp.errors import InputError
from trackapp.gui.controls.widgets import column, label, row, sentence
from trackapp.gui.model import Model
from trackapp.measure.fits import Fit, fit
from trackapp.measure.meter import Meter
from trackapp.measure.quantities import Curve, Quantity
from trackapp.measure.series import Series, series_of

from .chart import COLOURS, Chart
from .values_table import ValuesTable

_REDRAW_EVERY = 0.5  # seconds, while tracking changes the results
_QUANTITIES = {
    "Position": Quantity.POSITION,
    "Position: x": Quantity.X,
    "Position: y": Quantity.Y,
    "Velocity": Quantity.VELOCITY,
    "Speed": Quantity.SPEED,
    "Acceleration": Quantity.ACCELERATION,
    "Turn": Quantity.TURN,
    "Distance to": Quantity.DISTANCE,
    "Direction to": Quantity.DIRECTION,
    "Angle between": Quantity.JOINT_ANGLE,
}
_CURVES = {"No fit": None, **{f"Fit a {curve}": curve for curve in Curve}}


def _choice(name: str, items: Iterable[str] = ()) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(180)
    box.addItems(items)
    return box


class MotionPlot(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._due, self._followed = model, 0.0, -1
        self._drawn: object = None
        self._meter: Meter | None = None
        self._fitted_frames: tuple[int, int] | None = None  # the first and the last, once the user has chosen them
        self.series: list[Series] = []
        self.fits: list[Fit] = []
        self.quantity, self.curve = _choice("Quantity", _QUANTITIES), _choice("Fit", _CURVES)
        self.others = [_choice("Second target"), _choice("Third target")]
        self.chart, self.table, self.with_table = Chart(), ValuesTable(), QCheckBox("Table")
        self.legend, self.readout, self.result = QLabel(), label(), label(wrap=True)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.with_table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.hide()
        header = row(self.quantity, *self.others, self.legend, self.readout, self.curve, self.with_table, spacing=10)
        header.setStretchFactor(self.readout, 1)
        self.setLayout(column(header, row(self.chart, self.table), self.result, margin=6, spacing=4))
        self.setFixedHeight(270)

        for box in (self.quantity, *self.others):
            box.activated.connect(self._ask_again)
        self.curve.activated.connect(self._place_range)
        self.chart.chosen.sigRegionChanged.connect(self._fit)
        self.chart.chosen.sigRegionChangeFinished.connect(self._range_chosen)
        self.chart.sought.connect(lambda seconds: self._seek(self._frame_at(seconds)))
        self.chart.pointed.connect(self._read_out)
        self.with_table.toggled.connect(self.table.setVisible)
        self.table.clicked.connect(lambda cell: self._seek(int(self.table.values.frames[cell.row()])))
        model.opened.connect(self._start_afresh)
        model.changed.connect(self._refresh)

    def _start_afresh(self) -> None:
        self._drawn = self._meter = self._fitted_frames = None
        self.chart.enableAutoRange()

    def _ask_again(self) -> None:
        self._due = 0
        self.chart.enableAutoRange()
        self._refresh()

    def _frame_at(self, seconds: float) -> int | None:
        meter = self._meter
        if not (meter and meter.frames and np.isfinite(seconds)):
            return None
        return meter.frames[int(np.abs(meter.times - seconds).argmin())]

    def _seek(self, index: int | None) -> None:
        if (clip := self._model.clip) and index is not None:
            clip.seek(index)

    def _read_out(self, seconds: float) -> None:
        index, meter = self._frame_at(seconds), self._meter
        self.chart.pointer.setVisible(index is not None)
        if index is None or not meter:
            self.readout.clear()
            return
        at = index - meter.frames.start
        known = [series for series in self.series if np.isfinite(series.values[at])]
        values = [f"{series.name} {series.values[at]:z.5g} {series.unit()}" for series in known]
        note = [] if known and known[0].measured[at] else ["not measured"]
        self.readout.setText(",  ".join([f"Frame {index}", f"{meter.times[at]:.5g} s", *values, *note]))
        self.chart.pointer.setValue(meter.times[at])

    def _list_others(self, id: int | None, count: int) -> list[int]:
        """The targets that are chosen beside that one."""
        names = {other: name for other, name in self._model.document.names.items() if other != id}
        for place, box in enumerate(self.others):
            box.setVisible(place < count and bool(names))
            if [(box.itemData(at), box.itemText(at)) for at in range(box.count())] != list(names.items()):
                chosen = box.currentData()
                box.clear()
                for other, name in names.items():
                    box.addItem(name, other)
                box.setCurrentIndex(box.findData(chosen) if chosen in names else min(place, len(names) - 1))
        return [box.currentData() for box in self.others[:count] if names]

    def _refresh(self) -> None:
        if not ((clip := self._model.clip) and self.isVisible()):
            return
        document, quantity = clip.document, _QUANTITIES[self.quantity.currentText()]
        id = self._model.selected or next(iter(document.targets), None)
        wanted = document, quantity, id, (others := self._list_others(id, quantity.others))
        if wanted != self._drawn and not (clip.tasks.waiting and time.monotonic() < self._due):
            began, self._drawn = time.monotonic(), wanted
            self._draw(Meter.of(clip.project), quantity, id, others)
            self._due = (now := time.monotonic()) + max(_REDRAW_EVERY, 10 * (now - began))  # a long track takes a while
        if (meter := self._meter) and clip.index in meter.frames:
            self.chart.playhead.setValue(meter.times[clip.index - meter.frames.start])
        if clip.index != self._followed:
            self._followed = clip.index
            self.table.go_to(clip.index)

    def _draw(self, meter: Meter, quantity: Quantity, id: int | None, others: list[int]) -> None:
        self._meter, self.series, self._followed = meter, [], -1
        try:
            self.series = series_of(meter, quantity, id, others) if id else []
        except InputError as error:
            self.legend.setText(sentence(f"{error}."))
        else:
            keys = [f'<font color="{c}">●</font> {s.name}' for s, c in zip(self.series, COLOURS, strict=False)]
            has_rings = any((np.isfinite(series.values) & ~series.measured).any() for series in self.series)
            self.legend.setText(" &nbsp; ".join([*keys, *["○ not measured"] * has_rings]))
        title = f"{quantity.replace('-', ' ')} ({self.series[0].unit()})" if self.series else ""
        self.chart.show_series(meter.times, self.series, title if len(quantity) == 1 else sentence(title))
        self.table.values.fill(meter.frames, meter.times, self.series)
        self._read_out(self.chart.pointer.value() if self.chart.pointer.isVisible() else np.nan)
        self._place_range()

    def _range_chosen(self) -> None:
        first, last = map(self._frame_at, self.chart.chosen.getRegion())
        if first is not None and last is not None:
            self._fitted_frames = first, last
            self._place_range()

    def _place_range(self) -> None:
        """It is kept in frames, so that it stays on the same points when the filmed rate changes."""
        meter, chosen = self._meter, self.chart.chosen
        at = np.flatnonzero(self.series[0].measured if self.series else [])
        if meter and len(at):
            ends = np.subtract(self._fitted_frames, meter.frames.start) if self._fitted_frames else (at[0], at[-1])
            chosen.blockSignals(True)
            chosen.setRegion(meter.times.take(ends, mode="clip").tolist())
            chosen.blockSignals(False)
        self._fit()

    def _fit(self) -> None:
        curve, meter, text, self.fits = _CURVES[self.curve.currentText()], self._meter, "", []
        if curve and meter and meter.frames and self.series:
            first, last = (np.abs(meter.times - seconds).argmin() for seconds in self.chart.chosen.getRegion())
            try:
                self.fits = [fit(series, meter.times, curve, slice(first, last + 1)) for series in self.series]
                text = "\n".join(map(str, self.fits)) + f"    ({self.fits[0].extent})"
            except InputError as error:
                text = sentence(f"{error}. Drag its green edges.")
        self.chart.chosen.setVisible(bool(text))
        self.chart.show_fits(self.fits)
        self.result.setText(text)
        self.result.setVisible(bool(text))
