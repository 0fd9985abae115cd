"""The status bar: work in progress, the picture's size, the frame rate and the device."""

from PyQt6.QtWidgets import QProgressBar, QStatusBar

from trackapp.editor.tasks import Kind
from trackapp.gui.controls.widgets import button, group, label, row, sentence
from trackapp.gui.model import Model


class Status(QStatusBar):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._task, self._bar = model, label(), QProgressBar()
        self.saving, self.rate, self.device = (
            label(role="muted"),
            label(role="muted"),
            label("Loading the engine…", "muted"),
        )
        self._bar.setFixedWidth(180)
        self._bar.setTextVisible(False)
        self.cancel = button("Cancel", lambda: model.clip.cancel() if model.clip else None)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self._progress = group(row(self._task, self._bar, self.cancel))
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel.sizeHint().height() + 10)
        self.setContentsMargins(6, 0, 8, 0)
        self.addWidget(self._progress)
        self.addPermanentWidget(group(row(self.saving, self.rate, self.device, spacing=18)))
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, clip = self._model.session, self._model.clip
        task = (
            next((t for t in clip.tasks.waiting if t.kind not in (Kind.PLAYING, Kind.WATCHING, Kind.OTHER)), None)
            if clip
            else None
        )
        self._progress.setVisible(task is not None)
        if task:
            self._task.setText(task.kind)
            self._bar.setValue(round(100 * task.share))
        error = clip.project.save_error if clip else None
        self.saving.setText(
            sentence(f"{error}: save it elsewhere")
            if error
            else "Saved as you work"
            if clip and clip.project.path
            else ""
        )
        rate = f"    {speed:.0f} frames/s" if session and (speed := session.frame_rate) else ""
        self.rate.setText("{} x {}{}".format(*session.source.size, rate) if session else "")
