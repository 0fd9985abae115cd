"""Chooses labels to import, and what becomes of the frames that they leave out."""

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from trackapp.gui.controls.widgets import button, column, label, row
from trackapp.imports.gaps import Gaps

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession

_GAPS = {"Leave them for now": Gaps.LEAVE, "Track the target there": Gaps.TRACK, "The target is absent": Gaps.ABSENT}


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, session: "ClipSession") -> None:
        super().__init__(parent)
        self.setWindowTitle("Import labels")
        self.setMinimumWidth(560)
        self._session, self._folder = session, session.clip.path.resolve().parent
        self.path, self.gaps, self.confirm = QLineEdit(), QComboBox(), button("Import", self._import)
        self.gaps.addItems(_GAPS)
        self.confirm.setDefault(True)
        self.confirm.setEnabled(False)
        form = QFormLayout()
        form.addRow("COCO or MOT file", row(self.path, button("Browse…", self._browse)))
        form.addRow("Frames with no label", self.gaps)
        note = label("Each object becomes a target, and each of its labels a keyframe.", "muted")
        self.setLayout(
            column(form, note, row(None, button("Cancel", self.reject), self.confirm), margin=16, spacing=12)
        )
        self.path.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self.finished.connect(self.deleteLater)

    def _browse(self) -> None:
        kinds = "Labels (*.json *.txt *.csv);;All files (*)"
        if path := QFileDialog.getOpenFileName(self, "Import labels", str(self._folder), kinds)[0]:
            self.path.setText(path)

    def _import(self) -> None:
        from trackapp.editor.importing import import_labels  # slow to load

        path = self._folder / Path(self.path.text().strip()).expanduser()
        import_labels(self._session, path, _GAPS[self.gaps.currentText()])
        self.accept()
