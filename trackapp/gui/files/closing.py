"""Asks before closing a session that would lose something."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QMessageBox, QWidget

if TYPE_CHECKING:
    from trackapp.editor.session import Session


def ask_to_close(
    window: QWidget, session: "Session | None", close: Callable[[], object], keep: Callable[[], object] = lambda: None
) -> None:
    """Calls `close`, at once if nothing is at risk, or else `keep`."""
    if not (session and (risk := session.at_risk())):
        close()
        return
    question = QMessageBox(QMessageBox.Icon.Warning, "Close this video?", risk, parent=window)
    question.setTextFormat(Qt.TextFormat.PlainText)
    question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    anyway = question.addButton("Close anyway", QMessageBox.ButtonRole.DestructiveRole)
    question.setDefaultButton(question.addButton("Keep it open", QMessageBox.ButtonRole.RejectRole))
    question.finished.connect(lambda: close() if question.clickedButton() is anyway else keep())
    question.open()
