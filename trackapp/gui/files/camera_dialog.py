"""Chooses a camera, its resolution and rate, whether to mirror it, and a microphone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QWidget

from trackapp.gui.controls.widgets import button, column, row

if TYPE_CHECKING:
    from trackapp.video.live.camera import CameraChoice

_SIZES = [(640, 480), (1280, 720), (1920, 1080), (3840, 2160)]
_RATES = [15, 24, 25, 30, 50, 60, 120]


class CameraDialog(QDialog):
    def __init__(self, parent: QWidget, cameras: dict[int, str], microphones: Sequence[str] = ()) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a camera")
        self.camera, self.resolution, self.rate, self.microphone = (QComboBox() for _ in range(4))
        self.mirror = QCheckBox("Mirror the picture")
        self._numbers, self._microphones = list(cameras), [None, *microphones]
        self.camera.addItems(f"{name} (camera {number})" for number, name in cameras.items())
        self.microphone.addItems(["Off" if microphones else "None was found", *microphones])
        self.microphone.setEnabled(bool(microphones))
        self.resolution.addItems(["The best for that rate", *(f"{width} x {height}" for width, height in _SIZES)])
        self.rate.addItems(map(str, _RATES))
        self.rate.setCurrentText("30")
        form = QFormLayout()
        for name, field in (
            ("Camera", self.camera),
            ("Frames a second", self.rate),
            ("Resolution", self.resolution),
            ("Microphone", self.microphone),
            ("", self.mirror),
        ):
            form.addRow(name, field)
        self.confirm = button("Open", self.accept)
        self.confirm.setDefault(True)
        self.setLayout(column(form, row(None, button("Cancel", self.reject), self.confirm), margin=16, spacing=14))

    def choice(self) -> "CameraChoice":
        from trackapp.video.live.camera import CameraChoice  # loaded by now

        size, rate = (None, *_SIZES)[self.resolution.currentIndex()], _RATES[self.rate.currentIndex()]
        number, microphone = (
            self._numbers[self.camera.currentIndex()],
            self._microphones[self.microphone.currentIndex()],
        )
        return CameraChoice(number, size, rate, self.mirror.isChecked(), microphone)
