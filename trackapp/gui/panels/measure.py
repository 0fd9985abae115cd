"""Sets the scale, the origin and the filmed rate."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QScrollArea, QWidget

from trackapp.errors import InputError
from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.widgets import column, group, label, row, tool_button
from trackapp.gui.model import Model
from trackapp.project.document import UNITS, Calibration

_LAID_OUT = 100  # milliseconds


def _read_rate(text: str) -> float | None:
    frames, _, seconds = text.partition("/")
    try:
        return float(frames) / float(seconds or 1) if text.strip() else None
    except (ValueError, ArithmeticError):
        raise InputError(f"the filmed rate must be a number such as 240, 29.97 or 1/60, not {text!r}") from None


def _rate_box() -> QLineEdit:
    box = QLineEdit()
    box.setAccessibleName("Filmed rate")
    box.setToolTip("For slow motion, time lapse and image folders: the frames a second at which it was filmed")
    box.setPlaceholderText("the file's rate")
    box.setMaxLength(20)
    box.returnPressed.connect(box.clearFocus)
    return box


class MeasurePanel(QWidget):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__()
        self._model, self.length, self.unit, self._summary = model, QDoubleSpinBox(), QComboBox(), label(role="muted")
        self._pixels = 0.0  # of the line that was drawn last
        self.length.setAccessibleName("Known length")
        self.length.setDecimals(4)
        self.length.setRange(0.0001, 1e6)
        self.length.setValue(1)
        self.length.setKeyboardTracking(False)
        self.unit.addItems(UNITS)
        self.unit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.length.valueChanged.connect(self._apply)
        self.length.editingFinished.connect(self.length.clearFocus)
        self.unit.activated.connect(self._apply)
        self._entry = group(row(label("That line is"), self.length, self.unit))
        self._plot, self.filmed_rate = commands.plot, _rate_box()
        self.filmed_rate.editingFinished.connect(self._set_rate)
        self._timing = group(row(label("Filmed at"), self.filmed_rate, label("fps")))
        tools = row(
            *(tool_button(a, with_text=True) for a in (commands.scale, commands.origin, commands.plot)), None, spacing=0
        )
        heading, by_hand = label("Measure", "heading"), row(tool_button(commands.step, with_text=True), None)
        self.setLayout(column(heading, tools, by_hand, self._entry, self._timing, self._summary))
        model.measured.connect(self._drawn)
        for signal in (model.measured, commands.plot.toggled):
            signal.connect(lambda: QTimer.singleShot(_LAID_OUT, self._scroll_here))
        model.opened.connect(self._entry.hide)
        model.changed.connect(self._refresh)

    def _scroll_here(self) -> None:
        """The plot takes the room that this had in the side panel."""
        if window := self.window():
            for area in window.findChildren(QScrollArea):
                area.ensureWidgetVisible(self, 0, 0)

    def _drawn(self, pixels: float) -> None:
        self._pixels = pixels
        self._entry.show()
        self._apply()
        self.length.setFocus()
        self.length.selectAll()

    def _apply(self) -> None:
        scale, calibration = self.length.value() / self._pixels, self._model.document.calibration
        self._model.change(calibration=replace(calibration, scale=scale, unit=self.unit.currentText()))

    def _set_rate(self) -> None:
        if session := self._model.session:
            with session.reporting():
                rate = _read_rate(self.filmed_rate.text())
                self._model.change(calibration=replace(session.document.calibration, filmed_rate=rate))

    def _refresh(self) -> None:
        calibration = self._model.document.calibration
        self._timing.setVisible(self._plot.isChecked() or calibration != Calibration())
        if not self.filmed_rate.hasFocus():
            rate = calibration.filmed_rate
            self.filmed_rate.setText(np.format_float_positional(rate, 9, trim="-") if rate else "")
        scale = (
            f"1 {calibration.unit} is {1 / calibration.scale:.5g} pixels" if calibration.scale else "No scale is set"
        )
        self._summary.setText(scale)
