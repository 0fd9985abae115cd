"""Colours, in a light and a dark theme."""

from dataclasses import dataclass

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PyQt6.QtWidgets import QApplication

ACCENT, DANGER = "#0891b2", "#ef4444"
# By the codes in project.results: untracked, tracked, uncertain, lost, interpolated, absent, stale.
STATE_COLOURS = ("#00000000", "#22c55e", "#f59e0b", DANGER, "#60a5fa", "#71717a", "#a855f7")
IN_DOUBT = "#f9a8d4"  # a box that may be on something else


@dataclass(frozen=True)
class Theme:
    window: str
    field: str
    text: str
    muted: str
    line: str
    stage: str  # around the picture


THEMES = {
    "light": Theme("#f4f4f5", "#ffffff", "#18181b", "#62626b", "#d4d4d8", "#d9d9de"),
    "dark": Theme("#1f2023", "#2b2d31", "#ececee", "#9a9ca5", "#3d4046", "#121315"),
}
_SHEET = """
QPushButton {{ background: {t.field}; border: 1px solid {t.line}; border-radius: 6px; padding: 6px 12px; }}
QPushButton:hover, QPushButton:focus, QPushButton:checked {{ border-color: {accent}; }}
QPushButton:default, QPushButton[primary="true"] {{ background: {accent}; border-color: {accent}; color: white; }}
QPushButton:disabled {{ background: {t.window}; border-color: {t.line}; color: {t.muted}; }}
QToolButton {{ border: none; border-radius: 6px; padding: 5px; }}
QToolButton:hover, QToolButton:checked {{ background: {t.line}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolBar {{ border: none; spacing: 2px; padding: 3px 6px; }}
QListWidget {{ border: 1px solid {t.line}; border-radius: 6px; background: {t.field}; }}
QListWidget::item {{ padding: 4px; }}
QCheckBox::indicator:unchecked {{ width: 12px; height: 12px; border: 1px solid {t.muted}; border-radius: 2px; }}
QProgressBar {{ border: none; border-radius: 3px; background: {t.line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QStatusBar::item {{ border: none; }}
QLabel[role="title"] {{ font-size: 26px; font-weight: 600; }}
QLabel[role="heading"] {{ font-weight: 600; padding-top: 6px; }}
QLabel[role="muted"] {{ color: {t.muted}; }}
QFrame[role="banner"] {{ background: {t.field}; border-left: 4px solid {accent}; }}
QFrame[role="error"] {{ background: {t.field}; border-left: 4px solid {danger}; }}
"""


def current() -> Theme:
    return THEMES["dark" if QGuiApplication.palette().window().color().lightness() < 128 else "light"]


def icon(name: str, colour: str | None = None) -> QIcon:
    """The default colour reads well in both themes."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or "#7f828c", color_disabled=("#7f828c", 70))  # type: ignore[no-any-return]


def apply_theme(name: str) -> None:
    """ "light", "dark", or anything else for the system's."""
    app, hints = QApplication.instance(), QGuiApplication.styleHints()
    assert isinstance(app, QApplication) and hints
    theme = THEMES.get(name) or THEMES["light" if hints.colorScheme() is Qt.ColorScheme.Light else "dark"]
    palette, role = QPalette(QColor(theme.field), QColor(theme.window)), QPalette.ColorRole
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.field, (role.Base, role.ToolTipBase)),
        (theme.muted, (role.PlaceholderText,)),
        (ACCENT, (role.Highlight, role.Accent, role.Link)),
        ("white", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(_SHEET.format(t=theme, accent=ACCENT, danger=DANGER))
