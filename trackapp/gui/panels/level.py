"""The microphone's level, shown only while one is on."""

import math

from PyQt6.QtWidgets import QProgressBar, QWidget

from trackapp.gui.controls.widgets import label, row
from trackapp.gui.model import Model

_RANGE = 60  # decibels below full scale


class LevelMeter(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.bar = model, QProgressBar()
        self.bar.setRange(-_RANGE, 0)
        self.bar.setFixedWidth(120)
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Microphone level")
        self.setLayout(row(None, label("Microphone", "muted"), self.bar))
        self.hide()
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        level = self._model.session.source.level if self._model.session else None
        self.setVisible(level is not None)
        self.bar.setValue(min(round(20 * math.log10(max(level or 0, 10 ** (-_RANGE / 20)))), 0))
