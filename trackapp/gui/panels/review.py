"""Before a hiding effect is exported, leads the user through the spans in which a target could be anywhere."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFrame

from trackapp.gui.controls.widgets import button, label, row
from trackapp.gui.model import Model
from trackapp.project.edits import gaps
from trackapp.project.results import UNTRACKED


class Review(QFrame):
    finished = pyqtSignal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.text = model, label(wrap=True)
        self._seen: object = None
        self._gap: tuple[int, range] | None = None
        self._skipped: set[tuple[int, int]] = set()  # targets, and the last frames of their spans
        self.track = button("Track them", self._track, "fast-forward")
        self.absent = button("It is not there", self._absent, "eye-off-outline")
        self.skip = button("Hide them whole", self._skip)
        self.setProperty("role", "banner")
        layout = row(self.text, self.track, self.absent, self.skip, button("Stop", self.stop), margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        model.changed.connect(self._advance)
        model.opened.connect(self.hide)

    def start(self) -> None:
        self._skipped, self._seen, self._gap = set(), None, None
        self._show_effect(False)  # the user must see the frames in order to mark them
        self.show()

    def stop(self) -> None:
        self._show_effect(True)
        self.hide()

    def _show_effect(self, shown: bool) -> None:
        if clip := self._model.clip:
            clip.show_effect = shown
            clip.redraw()

    def _advance(self) -> None:
        """To the first span that is left, whenever the results have changed and settled."""
        clip = self._model.clip
        if self.isHidden() or not clip or clip.tasks.waiting or clip.document is self._seen:
            return
        document = self._seen = clip.document
        left = [gap for gap in gaps(document, clip.span) if (gap[0], gap[1][-1]) not in self._skipped]
        if not left:
            self.stop()
            self.finished.emit()
        elif left[0] != self._gap:
            id, frames = self._gap = left[0]
            target = document.targets[id]
            untracked = bool((target.results.states(frames) == UNTRACKED).any())
            self.track.setVisible(untracked)
            what = f"“{target.name}” is {'not tracked' if untracked else 'lost'} in frames {frames[0]} to {frames[-1]}"
            self.text.setText(
                f"{len(left)} left to review. {what}. If you see it in them, click it or drag a box around it."
            )
            clip.seek(frames[len(frames) // 2])
            self._model.select(id)

    def _track(self) -> None:
        if clip := self._model.clip:
            clip.track(1, -1)

    def _absent(self) -> None:
        if (clip := self._model.clip) and self._gap and self._gap[0] in clip.document.targets:
            clip.mark_absent(*self._gap)

    def _skip(self) -> None:
        if self._gap:
            self._skipped.add((self._gap[0], self._gap[1][-1]))
            self._seen = None
