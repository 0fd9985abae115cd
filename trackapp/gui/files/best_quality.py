"""Starts a redo at the best quality. If the weights are missing, it first asks where to get them."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from trackapp.errors import WeightsError
from trackapp.masks.sam.weights import DESCRIPTION, FILE, PAGE, SIZE, find_weights

from .preferences import Preferences

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession


def redo_at_best_quality(window: QWidget, preferences: Preferences, clip: "ClipSession", ids: Collection[int]) -> None:
    def download() -> None:
        preferences.settings.remove("weights")
        clip.download_and_redo(ids)

    def use(folder: str) -> None:
        with clip.reporting():
            find_weights(folder)
            preferences.settings.setValue("weights", folder)
            clip.redo_at_best_quality(ids, folder)

    def choose_folder() -> None:
        dialog = QFileDialog(window, f"The folder that holds {FILE}")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(use)
        dialog.open()

    try:
        weights = find_weights(preferences.settings.value("weights", "", str))
    except WeightsError:
        text = f"The best quality needs {DESCRIPTION}, a model by Meta under the Apache 2.0 licence."
        question = QMessageBox(QMessageBox.Icon.Question, "Download the model?", text, parent=window)
        question.setInformativeText(f"It is downloaded once, from {PAGE}. Your video stays on this computer.")
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        accept = question.addButton(f"Download {SIZE / 1e6:.0f} MB", QMessageBox.ButtonRole.AcceptRole)
        browse = question.addButton("Choose a folder…", QMessageBox.ButtonRole.ActionRole)
        question.addButton(QMessageBox.StandardButton.Cancel)
        question.setDefaultButton(accept)
        answers = {accept: download, browse: choose_folder}
        question.finished.connect(lambda: answers.get(question.clickedButton(), lambda: None)())  # type: ignore[arg-type]
        question.open()
    else:
        clip.redo_at_best_quality(ids, weights.parent)
