"""Chooses what to export and where, and says beforehand what would be missing."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import QSettings, pyqtSignal
from PyQt6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from trackapp.choices import Effect, Format
from trackapp.errors import InputError
from trackapp.gui.controls.widgets import button, column, label, row, sentence
from trackapp.project.edits import all_placed

from .video_options import VideoOptions

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession

# Each choice's format, and the end of its file's name. A name with no suffix is a folder.
_OPAQUE = {"Video: MP4": (Format.VIDEO, ".mp4"), "Video: WebM": (Format.VIDEO, ".webm")}
_TRANSPARENT = {
    "Video with alpha: ProRes 4444": (Format.VIDEO, ".mov"),
    "Video with alpha: WebM": (Format.VIDEO, ".webm"),
}
_OTHERS = {text: (format, ending) for format in Format for text, ending in format.endings.items()}


class ExportDialog(QDialog):
    reviewing = pyqtSignal()

    def __init__(
        self, parent: QWidget, session: "ClipSession", folder: Path, reviewed: bool, settings: QSettings
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setMinimumWidth(560)
        document, source = session.document, session.clip.path.resolve()
        self._session, self._reviewed, self._folder = session, reviewed, folder
        kind = "tracked" if document.style.effect is Effect.OUTLINE else document.style.effect
        self._stem = f"{source.stem}-{kind}".replace(".", "-")
        self._choices = (_TRANSPARENT if document.style.is_transparent else _OPAQUE) | _OTHERS
        self._ending, self._replaces, self._settings = "", False, settings
        self.video = VideoOptions(session)
        self.format, self.path, self.note = QComboBox(), QLineEdit(), label(wrap=True)
        self.format.addItems(self._choices)
        self.format.setMaxVisibleItems(len(self._choices))
        self.review, self.confirm = button("Review those frames", self._review), button("Export", self._export)
        self._form = form = QFormLayout()
        form.addRow("Format", self.format)
        form.addRow("Size", self.video.size)
        form.addRow("Compression", self.video.compression)
        form.addRow("Save as", row(self.path, button("Browse…", self._browse)))
        self.note.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        buttons = row(None, button("Cancel", self.reject), self.confirm, self.review)
        self.setLayout(column(form, self.note, buttons, margin=16, spacing=12))
        self.format.currentTextChanged.connect(self._chosen)
        self.path.textChanged.connect(self._name_button)
        if (last := settings.value("format", "", str)) in self._choices:
            self.format.setCurrentText(last)
        elif document.calibration.scale and document.style.effect is Effect.OUTLINE:
            self.format.setCurrentText("Spreadsheet: CSV")
        self._chosen()

    def _chosen(self) -> None:
        from trackapp.pipeline.export import left_out  # loaded by now
        from trackapp.render.steadying import describe_steadying

        format, ending = self._choices[self.format.currentText()]
        self._ending, stem = ending, self.path.text().removesuffix(self._ending) or str(self._folder / self._stem)
        self.path.setText(stem + ending)
        document, span = self._session.document, self._session.span
        count, fate = int((~all_placed(document, span)).sum()), left_out(document, span, format)
        doubt = f"In {count} of them a target is lost, in doubt or not tracked." if count else ""
        is_video = format is Format.VIDEO
        cost = (
            describe_steadying(self._session.project) if is_video and document.style.effect is Effect.STABILISE else ""
        )
        self.note.setText(" ".join(filter(None, (f"Frames {span.start} to {span.stop - 1}.", fate or doubt, cost))))
        self._form.setRowVisible(self.video.size, is_video)
        self._form.setRowVisible(self.video.compression, is_video and ending in (".mp4", ".webm"))
        hiding = fate and is_video
        self.review.setVisible(count > 0)
        (self.review if hiding and not self._reviewed else self.confirm).setDefault(True)

    def _destination(self) -> Path:
        path = self._folder / Path(self.path.text().strip()).expanduser()
        has_suffix = not self._ending.startswith(".") or path.suffix or not path.name
        return path if has_suffix else path.with_name(path.name + self._ending)

    def _name_button(self) -> None:
        self.confirm.setEnabled(bool(self.path.text().strip()))
        self._replaces = os.path.exists(self._destination()) or self._destination() in self._session.awaited  # noqa: PTH110
        self.confirm.setText("Replace it" if self._replaces else "Export")

    def _browse(self) -> None:
        options = QFileDialog.Option.DontConfirmOverwrite
        if path := QFileDialog.getSaveFileName(self, "Export as", self.path.text(), options=options)[0]:
            self.path.setText(path)

    def _review(self) -> None:
        self.reject()
        self.reviewing.emit()

    def _export(self) -> None:
        format = self._choices[self.format.currentText()][0]
        try:
            style = self.video.applied(self._session.document.style) if format is Format.VIDEO else None
        except InputError as error:
            self.note.setText(f"{sentence(str(error))}.")
            return
        self._settings.setValue("format", self.format.currentText())
        self._session.export(format, self._destination(), self._replaces, style)
        self.accept()
