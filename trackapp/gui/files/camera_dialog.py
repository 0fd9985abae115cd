"""Chooses a camera, its resolution and rate, and whether to mirror it."""

from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QWidget

from trackapp.gui.controls.widgets import button, column, row

if TYPE_CHECKING:
    from trackapp.video.live.camera import CameraChoice

_SIZES = [(640, 480), (1280, 720), (1920, 1080), (3840, 2160)]
_RATES = [15, 24, 25, 30, 50, 60, 120]


class CameraDialog(QDialog):
    def __init__(self, parent: QWidget, cameras: dict[int, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a camera")
        self.camera, self.resolution, self.rate, self.mirror = (
            QComboBox(),
            QComboBox(),
            QComboBox(),
            QCheckBox("Mirror the picture"),
        )
        self._numbers = list(cameras)
        self.camera.addItems(cameras.values())
        self.resolution.addItems(["The camera's choice", *(f"{width} x {height}" for width, height in _SIZES)])
        self.rate.addItems(["The camera's choice", *map(str, _RATES)])
        form = QFormLayout()
        for name, field in (
            ("Camera", self.camera),
            ("Resolution", self.resolution),
            ("Frames a second", self.rate),
            ("", self.mirror),
        ):
            form.addRow(name, field)
        self.confirm = button("Open", self.accept)
        self.confirm.setDefault(True)
        self.setLayout(column(form, row(None, button("Cancel", self.reject), self.confirm), margin=16, spacing=14))

    def choice(self) -> "CameraChoice":
        from trackapp.video.live.camera import CameraChoice  # loaded by now

        size, rate = (None, *_SIZES)[self.resolution.currentIndex()], (None, *_RATES)[self.rate.currentIndex()]
        return CameraChoice(self._numbers[self.camera.currentIndex()], size, rate, self.mirror.isChecked())
