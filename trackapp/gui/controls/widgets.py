"""Small builders that every part of the window uses."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from .theme import icon

Part = QWidget | QLayout | None  # None is a stretch


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text, so that a name such as <b> is shown as it is."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def button(text: str, pressed: Callable[[], object], glyph: str = "", primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("primary", primary)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still plays after a click
    if glyph:
        made.setIcon(icon(glyph, "white" if primary else None))
    made.clicked.connect(lambda: pressed())
    return made


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(made.iconSize() * 1.35)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*[margin] * 4)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def group(layout: QLayout) -> QWidget:
    """So that several widgets can be shown and hidden as one."""
    made = QWidget()
    made.setLayout(layout)
    return made


def clock(seconds: float, decimals: int = 0) -> str:
    minutes, rest = divmod(int(seconds * 10**decimals + 1e-6) / 10**decimals, 60)
    return f"{minutes:.0f}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"


def sentence(text: str) -> str:
    """The engine's messages start in lower case, and some with a file's name, which must stay as it is."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() else text
