"""Pins a text, a callout or a picture to the selected target."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLineEdit

from trackapp.choices import PinKind
from trackapp.gui.controls.form import Form
from trackapp.gui.controls.widgets import button, group, row
from trackapp.gui.model import Model, Tool
from trackapp.project.document import LONGEST_PIN, PIN_SIZES, Pin

_KINDS = {kind.capitalize(): kind for kind in PinKind}
_BLANK = Pin(content="?")


class PinPanel(Form):
    def __init__(self, model: Model) -> None:
        super().__init__(model, lambda: model.tool is Tool.PIN and model.target)
        self._awaited: dict[int | None, PinKind] = {}  # by target: a kind of text that is chosen, but not yet typed
        self.kind = self.choice(lambda: _KINDS, lambda: self._kind, self._choose_kind)
        self.text, self.picture = QLineEdit(), button("", self._ask_for_picture, "image-outline")
        self.text.setPlaceholderText("Type, and press Enter")
        self.text.setMaxLength(LONGEST_PIN)
        self.text.editingFinished.connect(self._typed)
        self._typed_for: int | None = None
        self.bind(self.text, lambda: (model.selected, self._content(is_picture=False)), self._show_text)
        self.bind(self.picture, self._picture_name, self.picture.setText)
        self.scale = self.number(PIN_SIZES, 0.1, "", lambda: (self._pin or _BLANK).size, lambda n: self._set(size=n))
        self.grows = self.switch(
            "Size", lambda: (self._pin or _BLANK).follows_size, lambda on: self._set(follows_size=on)
        )
        self.turns = self.switch(
            "Turn", lambda: (self._pin or _BLANK).follows_turn, lambda on: self._set(follows_turn=on)
        )
        self.remove = button("Remove", lambda: model.restyle_target(lambda style: style.with_pin(None)))
        self.reset = button("Usual place", lambda: self._set(offset=None))
        self.add("Pin", self.kind)
        self.add("Text", self.text, lambda: self._kind is not PinKind.PICTURE)
        self.add("File", self.picture, lambda: self._kind is PinKind.PICTURE)
        self.add("Size", self.scale, lambda: self._pin)
        self.add("Follows", group(row(self.grows, self.turns)), lambda: self._pin)
        self.add("", group(row(self.reset, self.remove)), lambda: self._pin)
        model.opened.connect(self._awaited.clear)

    @property
    def _pin(self) -> Pin | None:
        return target.style.pin if (target := self.model.target) else None

    @property
    def _kind(self) -> PinKind:
        return self._awaited.get(self.model.selected) or (self._pin or _BLANK).kind

    def _content(self, is_picture: bool) -> str:
        return pin.content if (pin := self._pin) and (pin.kind is PinKind.PICTURE) == is_picture else ""

    def _picture_name(self) -> str:
        name = Path(self._content(is_picture=True)).name
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 120).replace("&", "&&")

    def _show_text(self, state: tuple[int | None, str]) -> None:
        self._typed_for, text = state
        self.text.setText(text)

    def _set(self, **changes: Any) -> None:
        self.model.restyle_target(lambda style: style.with_pin(replace(style.pin or _BLANK, **changes)))

    def _choose_kind(self, kind: PinKind) -> None:
        self._awaited.clear()
        if kind is PinKind.PICTURE:
            if not self._content(is_picture=True):
                self._ask_for_picture()
        elif self._content(is_picture=False):
            self._set(kind=kind)
        else:
            self._awaited[self.model.selected] = kind

    def _ask_for_picture(self) -> None:
        self.ask_for_picture(self._content(is_picture=True), lambda path: self._set(kind=PinKind.PICTURE, content=path))

    def _typed(self) -> None:
        """It also comes when the field loses the focus, by when another target may be selected."""
        if self.text.isModified() and self._typed_for == self.model.selected:
            self.text.setModified(False)
            kind = self._kind
            if text := self.text.text().strip():
                self._awaited.clear()
                self._set(kind=kind, content=text)
            elif self._content(is_picture=False):
                self.remove.click()
        self.text.clearFocus()
