"""The size and the compression of an exported video."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QComboBox

from trackapp.choices import Compression, Effect
from trackapp.project.document import Style, parse_size

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession

_SHORTER_SIDES = 2160, 1080, 720, 480
_COMPRESSIONS = {
    "Light: the best picture": Compression.LIGHT,
    "Normal": Compression.NORMAL,
    "Strong: the smallest file": Compression.STRONG,
}


class VideoOptions:
    def __init__(self, session: "ClipSession") -> None:
        from trackapp.render.follow import follow_crop  # loaded by now
        from trackapp.render.scene import Scene

        style, (width, height) = session.document.style, session.clip.size
        aspect = style.aspect if style.effect is Effect.FOLLOW else width / height
        if style.effect is Effect.FOLLOW:
            width, height = map(int, follow_crop(Scene({}, style), (width, height))[2:])
        self._own, self.size, self.compression = f"{width}x{height}, as it is", QComboBox(), QComboBox()
        usual = ((side * max(aspect, 1), side / min(aspect, 1)) for side in _SHORTER_SIDES)
        self.size.addItems([self._own, *(f"{2 * round(w / 2)}x{2 * round(h / 2)}" for w, h in usual)])
        self.size.setEditable(True)
        self.size.setToolTip("Choose a size, or type one. One of another shape gets bars.")
        if style.size:
            self.size.setCurrentText("{}x{}".format(*style.size))
        self.compression.addItems(_COMPRESSIONS)
        self.compression.setCurrentIndex(list(_COMPRESSIONS.values()).index(style.compression))

    def applied(self, style: Style) -> Style:
        size = None if (text := self.size.currentText()).strip() in (self._own, "") else parse_size(text)
        return replace(style, size=size, compression=_COMPRESSIONS[self.compression.currentText()])
