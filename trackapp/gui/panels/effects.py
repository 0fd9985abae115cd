"""Chooses the effect, and shows the options of the one that is chosen."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QColorDialog

from trackapp.choices import Background, Effect
from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.form import Form, Test
from trackapp.gui.controls.widgets import button, group, label, row, tool_button
from trackapp.gui.model import Model
from trackapp.project.document import LONGEST_SMOOTHING, WIDEST_EDGE, Style

_ASPECTS = {"9:16": 9 / 16, "4:5": 4 / 5, "1:1": 1.0, "4:3": 4 / 3, "16:9": 16 / 9}
_BACKGROUNDS = {
    "Transparent": Background.TRANSPARENT,
    "Blurred": Background.BLUR,
    "A colour": Background.COLOUR,
    "A picture": Background.PICTURE,
}
_MOTIONS = {"Held still": False, "Smoothed": True}
_USUAL_SMOOTHING = 0.5  # seconds


class EffectPanel(Form):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__(model, lambda: True)
        self.add("", label("Effect", "heading"))
        self.effect = self.choice(
            lambda: {effect.label: effect for effect in Effect if model.clip or effect is not Effect.STABILISE},
            lambda: self._style.effect,
            lambda effect: model.change(style=self._style.with_effect(effect)),
        )
        self.effect.setAccessibleName("Effect")
        self.add("", self.effect)
        self._add_follow_crop(lambda: self._style.effect is Effect.FOLLOW)
        self._add_stabilising(lambda: self._style.effect is Effect.STABILISE)
        self._add_cut_out(lambda: self._style.effect is Effect.CUTOUT)
        self.best = tool_button(commands.best, with_text=True)
        self.add("", row(*(tool_button(each, with_text=True) for each in (commands.masks, commands.preview)), None))
        self.add("", row(self.best, None))

    @property
    def _style(self) -> Style:
        return self.model.document.style

    def _add_follow_crop(self, when: Test) -> None:
        restyle = self.model.restyle
        self.aspect = self.choice(
            lambda: _ASPECTS, lambda: self._style.aspect, lambda aspect: restyle(aspect=aspect, size=None)
        )
        self.zoom = self.number((1, 16), 0.25, "", lambda: self._style.zoom, lambda zoom: restyle(zoom=zoom))
        self.add("Shape", self.aspect, when)
        self.add("Zoom", self.zoom, when)

    def _add_stabilising(self, when: Test) -> None:
        model, restyle = self.model, self.model.restyle
        self.anchor = self.choice(
            lambda: {name: id for id, name in model.document.names.items()},
            lambda: model.document.anchor,
            lambda id: restyle(anchor=id),
        )
        self.motion = self.choice(
            lambda: _MOTIONS,
            lambda: self._style.smoothing > 0,
            lambda smooths: restyle(smoothing=(self._style.smoothing or _USUAL_SMOOTHING) * smooths),
        )
        self.smoothing = self.number(
            (0.05, LONGEST_SMOOTHING), 0.25, " s", lambda: self._style.smoothing, lambda time: restyle(smoothing=time)
        )
        self.turn = self.switch(
            "Take out its turn too", lambda: self._style.holds_turn, lambda on: restyle(holds_turn=on)
        )
        self.cost = label(role="muted")
        self.bind(self.cost, self._cost, self.cost.setText)
        self.add("On", self.anchor, lambda: when() and len(model.document.targets) > 1)
        self.add("Motion", self.motion, when)
        self.add("Over", self.smoothing, lambda: when() and self._style.smoothing)
        self.add("", self.turn, when)
        self.add("", self.cost, when)

    def _cost(self) -> str:
        view = preview.scene.steady_view if (preview := self.model.preview) else None
        return f"Zoomed in {preview.frame.canvas.size[0] / view.box.w:.2f} times" if preview and view else ""

    def _add_cut_out(self, when: Test) -> None:
        restyle = self.model.restyle
        self.feather = self.number(
            (0, WIDEST_EDGE), 1, " px", lambda: self._style.feather, lambda px: restyle(feather=px)
        )
        self.choke = self.number(
            (-WIDEST_EDGE, WIDEST_EDGE), 1, " px", lambda: self._style.choke, lambda px: restyle(choke=px)
        )
        self.feather.setToolTip("Softens the edge")
        self.choke.setToolTip("Moves the edge inwards or, below zero, outwards")
        self.background = self.choice(lambda: _BACKGROUNDS, lambda: self._style.background, self._choose_background)
        self.change = button("Change…", self._ask_for_background)
        chosen = label(role="muted", wrap=True)
        self.bind(chosen, self._chosen_background, chosen.setText)
        self.add("Feather", self.feather, when)
        self.add("Choke", self.choke, when)
        self.add("Background", self.background, when)
        self.add("", group(row(chosen, None, self.change)), lambda: when() and self._chosen_background())

    def _chosen_background(self) -> str:
        style = self._style
        names = {Background.COLOUR: style.background_colour, Background.PICTURE: Path(style.background_picture).name}
        return self.fontMetrics().elidedText(names.get(style.background, ""), Qt.TextElideMode.ElideMiddle, 140)

    def _choose_background(self, background: Background) -> None:
        if background is Background.PICTURE and not self._style.background_picture:
            self._ask_for_picture()
        else:
            self.model.restyle(background=background)

    def _ask_for_picture(self) -> None:
        self.ask_for_picture(
            self._style.background_picture,
            lambda path: self.model.restyle(background=Background.PICTURE, background_picture=path),
        )

    def _ask_for_background(self) -> None:
        if self._style.background is Background.PICTURE:
            self._ask_for_picture()
            return
        dialog = QColorDialog(QColor(self._style.background_colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self.model.restyle(background_colour=colour.name()))
        dialog.open()
