"""The selected target's own effect, and the options of that."""

from dataclasses import replace
from typing import Any

from PyQt6.QtWidgets import QCheckBox

from trackapp.choices import Effect, Shape
from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.form import Form
from trackapp.gui.controls.widgets import column, group, row
from trackapp.gui.model import Model
from trackapp.project.document import OUTLINE_PARTS, STRENGTHS, TargetStyle

OWN_EFFECTS = {"As the video": None} | {effect.label: effect for effect in Effect if effect.is_local}
_SHAPES = {shape.capitalize(): shape for shape in Shape}


class TargetStylePanel(Form):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__(model, lambda: commands.style.isChecked() and model.target)
        self.effect = self.choice(
            lambda: OWN_EFFECTS, lambda: self._own.effect, lambda effect: self._set(effect=effect)
        )
        self.parts = {part: self._part(part) for part in OUTLINE_PARTS}
        self.shape = self.choice(
            lambda: _SHAPES, lambda: model.document.style.shape_for(self._own), lambda shape: self._set(shape=shape)
        )
        self.strength = self.number(STRENGTHS, 0.5, "", lambda: self._own.strength, lambda n: self._set(strength=n))
        self.strength.setToolTip("1 is the least that is safe, and 4 leaves one flat colour")
        self.add("Its effect", self.effect)
        switches = list(self.parts.values())
        self.add(
            "Shows", group(column(row(*switches[:3]), row(*switches[3:], None))), lambda: self._effect is Effect.OUTLINE
        )
        self.add("Shape", self.shape, lambda: self._effect.hides)
        self.add("Strength", self.strength, lambda: self._effect.hides and self._effect is not Effect.FILL)

    @property
    def _own(self) -> TargetStyle:
        return target.style if (target := self.model.target) else TargetStyle()

    @property
    def _effect(self) -> Effect:
        return self._own.effect or self.model.document.style.effect

    def _set(self, **changes: Any) -> None:
        self.model.restyle_target(lambda style: replace(style, **changes))

    def _part(self, part: str) -> QCheckBox:
        return self.switch(part.capitalize(), lambda: getattr(self._own, part), lambda on: self._set(**{part: on}))
