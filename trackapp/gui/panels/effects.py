"""Chooses the effect and its options."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from trackapp.choices import Effect
from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.widgets import column, group, label, row, tool_button
from trackapp.gui.model import Model

_ASPECTS = {"9:16": 9 / 16, "4:5": 4 / 5, "1:1": 1.0, "4:3": 4 / 3, "16:9": 16 / 9}


class EffectPanel(QWidget):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__()
        self._model, self.effect, self.aspect, self.zoom = model, QComboBox(), QComboBox(), QDoubleSpinBox()
        self._shown: object = None
        self.effect.addItems(effect.label for effect in Effect)
        self.aspect.addItems(_ASPECTS)
        for name, box in (("Effect", self.effect), ("Aspect ratio", self.aspect)):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.zoom.setRange(1, 16)
        self.zoom.setSingleStep(0.25)
        self.zoom.setPrefix("Zoom ")
        self.zoom.setKeyboardTracking(False)
        self.effect.activated.connect(lambda at: model.change(style=model.document.style.with_effect(list(Effect)[at])))
        self.aspect.textActivated.connect(
            lambda text: model.change(style=replace(model.document.style, aspect=_ASPECTS[text]))
        )
        self.zoom.valueChanged.connect(lambda zoom: model.change(style=replace(model.document.style, zoom=zoom)))
        self._crop = group(row(self.aspect, self.zoom))
        switches = row(tool_button(commands.masks, with_text=True), tool_button(commands.preview, with_text=True), None)
        self.best = tool_button(commands.best, with_text=True)
        self.setLayout(column(label("Effect", "heading"), self.effect, self._crop, switches, row(self.best, None)))
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        style, session = self._model.document.style, self._model.session
        for widget in (self.effect, self._crop):  # a recording cannot change its shape
            widget.setEnabled(not (session and session.recording))
        if style != self._shown:
            self._shown = style
            self.effect.setCurrentText(style.effect.label)
            self.aspect.setCurrentIndex(
                next((at for at, ratio in enumerate(_ASPECTS.values()) if ratio == style.aspect), -1)
            )
            with QSignalBlocker(self.zoom):
                self.zoom.setValue(style.zoom)
            self._crop.setVisible(style.effect.crops)
