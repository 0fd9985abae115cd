"""Sets the scale and the origin."""

from dataclasses import replace

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.widgets import column, group, label, row, tool_button
from trackapp.gui.model import Model
from trackapp.project.document import UNITS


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
        tools = (tool_button(action, with_text=True) for action in (commands.scale, commands.origin, commands.plot))
        self.setLayout(column(label("Measure", "heading"), row(*tools, None, spacing=0), self._entry, self._summary))
        model.measured.connect(self._drawn)
        model.opened.connect(self._entry.hide)
        model.changed.connect(self._refresh)

    def _drawn(self, pixels: float) -> None:
        self._pixels = pixels
        self._entry.show()
        self._apply()
        self.length.setFocus()
        self.length.selectAll()

    def _apply(self) -> None:
        scale, calibration = self.length.value() / self._pixels, self._model.document.calibration
        self._model.change(calibration=replace(calibration, scale=scale, unit=self.unit.currentText()))

    def _refresh(self) -> None:
        calibration = self._model.document.calibration
        scale = (
            f"1 {calibration.unit} is {1 / calibration.scale:.5g} pixels" if calibration.scale else "No scale is set"
        )
        self._summary.setText(scale)
