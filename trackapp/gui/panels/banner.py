"""A strip that tells the user something without stopping them."""

from pathlib import Path

from PyQt6.QtCore import QTimer, QUrl
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QFrame

from trackapp.gui.controls.widgets import button, label, row, sentence

_LINGER = 8000  # milliseconds; errors stay until they are dismissed


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.text, self._path, self._timer = label(wrap=True), Path(), QTimer(self)
        self._reveal = button("Open its folder", self._open_folder, "folder-outline")
        layout = row(self.text, self._reveal, button("Dismiss", self.hide), margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, is_error: bool = False, path: Path | None = None) -> None:
        if self.isVisible() and self.property("role") == "error" and not is_error:
            text, is_error = f"{self.text.text().splitlines()[0]}\n{sentence(text)}", True
        self.text.setText(sentence(text))
        self._path = path or Path()
        self._reveal.setVisible(path is not None)
        self.setProperty("role", "error" if is_error else "banner")
        if style := self.style():  # a style sheet looks at a property only when the widget is polished
            style.unpolish(self)
            style.polish(self)
        self._timer.stop() if is_error else self._timer.start(_LINGER)
        self.show()
        self.raise_()

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._path.resolve().parent)))
