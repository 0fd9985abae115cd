"""The first screen."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QApplication, QLabel, QListWidget, QWidget

from trackapp.gui.controls.widgets import button, column, group, label, row


class Welcome(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self, ways_in: Sequence[tuple[QAction, str]]) -> None:
        """`ways_in` are actions and their icons. The first is the usual one."""
        super().__init__()
        logo, self.recent, self.busy = QLabel(), QListWidget(), label(role="muted")
        logo.setPixmap(QApplication.windowIcon().pixmap(72))
        title, advice = (
            label("Follow anything in a video", "title"),
            label("Open a video or drop one here. Then click an object.", "muted"),
        )
        for widget in (logo, title, advice, self.busy):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = [
            button(action.text(), action.trigger, glyph, not at) for at, (action, glyph) in enumerate(ways_in)
        ]
        self._paths: list[str] = []
        self.recent.setFixedHeight(150)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.clicked.connect(lambda index: self.chosen.emit(self._paths[index.row()]))
        self._history = group(column(label("Recent", "heading"), self.recent))
        self.setLayout(
            row(
                None,
                column(
                    None, logo, title, advice, row(*self.buttons, margin=12), self._history, self.busy, None, spacing=10
                ),
                None,
            )
        )

    def list_recent(self, paths: list[str]) -> None:
        self._paths = paths
        self.recent.clear()
        self.recent.addItems(f"{Path(path).name}    in {Path(path).parent}" for path in paths)
        self._history.setVisible(bool(paths))
