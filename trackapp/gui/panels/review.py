"""Shows a review of the spans in which a target could be anywhere."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFrame, QPushButton

from trackapp.gui.controls.widgets import button, column, label, row
from trackapp.gui.model import Model

if TYPE_CHECKING:
    from trackapp.editor.review import Review


class ReviewBar(QFrame):
    finished = pyqtSignal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.text = model, label(wrap=True)
        self._review: Review | None = None
        self.again = self._button("Play them", lambda review: review.watch(), "play")
        self.track = self._button("Track them", lambda review: review.track(), "fast-forward")
        self.absent = self._button("It is not there", lambda review: review.mark_absent(), "eye-off-outline")
        self.right = self._button("The box is right", lambda review: review.confirm_boxes(), "check")
        self.skip = self._button("Skip", lambda review: review.skip())
        self.skip.setToolTip("Blur, pixelate and fill hide those frames whole, and COCO and YOLO leave them out")
        self.setProperty("role", "banner")
        buttons = row(self.again, self.track, self.absent, self.right, self.skip, None, button("Stop", self.stop))
        self.setLayout(column(self.text, buttons, margin=8))
        self.hide()
        model.changed.connect(self._refresh)
        model.opened.connect(self.stop)

    def _button(self, text: str, press: "Callable[[Review], None]", glyph: str = "") -> QPushButton:
        return button(text, lambda: press(self._review) if self._review and self._review.left else None, glyph)

    def start(self) -> None:
        from trackapp.editor.review import Review  # loaded by now

        if clip := self._model.clip:
            self._review = Review(clip)
            self._show_effect(False)  # the user must see the frames in order to mark them
            self.show()
            self._refresh()

    def stop(self) -> None:
        self._review = None
        self._show_effect(True)
        self.hide()

    def _show_effect(self, shown: bool) -> None:
        if clip := self._model.clip:
            clip.show_effect = shown
            clip.redraw()

    def _refresh(self) -> None:
        if not (review := self._review):
            return
        before = review.left[:1]
        if review.advance():
            if not review.left:
                self.stop()
                self.finished.emit()
                return
            self._describe(review)
            if review.left[:1] != before:
                self._model.select(review.left[0][0])
        for each in (self.absent, self.right):
            each.setEnabled(review.is_watched)
            each.setToolTip("" if review.is_watched else "Play those frames to their end first")

    def _describe(self, review: "Review") -> None:
        id, frames = review.left[0]
        state = "not tracked" if review.is_untracked else "in doubt" if review.has_boxes else "lost"
        what = f"“{self._model.document.names[id]}” is {state} in frames {frames[0]} to {frames[-1]}"
        self.text.setText(
            f"{len(review.left)} left to review. {what}. If you see it in them, click it or drag a box around it."
        )
        self.track.setVisible(review.is_untracked)
        self.right.setVisible(review.has_boxes)
