"""What the widgets share: the session, the selected target and the tool in hand."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from PyQt6.QtCore import QObject, QPoint, Qt, QTimer, pyqtSignal

from trackapp.project.document import Document, Target, TargetStyle
from trackapp.values import Estimate, Frame, Point

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession
    from trackapp.editor.preview import Preview
    from trackapp.editor.session import Session

BRUSH_WIDTHS = 2, 200  # in screen pixels


class Tool(Enum):
    MARK = auto()
    ADD = auto()  # the next mark is a new target, whatever it lies on
    SCALE = auto()
    ORIGIN = auto()
    STEP = auto()  # a click places the selected target, and goes on a frame
    PIN = auto()
    BRUSH = auto()
    ERASER = auto()

    @property
    def paints(self) -> bool:
        return self in (Tool.BRUSH, Tool.ERASER)

    @property
    def needs_target(self) -> bool:
        return self.paints or self is Tool.PIN


class Spot(NamedTuple):
    frame: Frame
    point: Point


class Model(QObject):
    pictured = pyqtSignal()  # there is a new picture or hover
    changed = pyqtSignal()  # anything else may have changed
    opened = pyqtSignal()
    measured = pyqtSignal(float)  # the length, in pixels, of a line drawn with the scale tool
    menu_wanted = pyqtSignal(QPoint, object)  # the selected target's: on the screen, and any `Spot` in the picture
    _woken = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session: Session | None = None
        self.clip: ClipSession | None = None  # the session again, unless it is live
        self.selected: int | None = None
        self.tool = Tool.MARK
        self.brush_width = 24.0
        self._waking = False
        self._woken.connect(self._wake, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(66)

    def attach(self, session: "Session | None") -> None:
        if self.session:
            self.session.changed = lambda: None
        self.session, self.clip, self.selected, self.tool = session, None, None, Tool.MARK
        if session:
            from trackapp.editor.clip_session import ClipSession  # loaded by now

            self.clip = session if isinstance(session, ClipSession) else None
            self.selected = next(iter(session.document.targets), None)
            session.changed = self._signal
            session.redraw()
        self.opened.emit()
        self.refresh()

    def _signal(self) -> None:
        """Pictures that come faster than they are painted are dropped, not queued."""
        if not self._waking:
            self._waking = True
            self._woken.emit()

    def _wake(self) -> None:
        self._waking = False
        if self.session and self.session.marked:
            self.refresh()
        self.pictured.emit()

    def refresh(self) -> None:
        if self.session and (marked := self.session.marked):
            self.selected, self.session.marked = marked, None
        if self.selected not in self.document.targets:
            self.selected = None
            self.tool = Tool.MARK if self.tool.needs_target else self.tool
        if self.session and self.session.is_painting != self.tool.paints:
            self.session.is_painting = self.tool.paints
            self.session.redraw()
        self.changed.emit()

    @property
    def document(self) -> Document:
        return self.session.document if self.session else Document()

    @property
    def target(self) -> Target | None:
        """The selected one."""
        return self.document.targets.get(self.selected or 0)

    @property
    def preview(self) -> "Preview | None":
        return self.session.preview if self.session else None

    def boxes(self) -> dict[int, Estimate]:
        """Of the targets that can be seen, and so grabbed, in the picture."""
        figures = self.preview.scene.figures.items() if self.preview else ()
        return {id: f.estimate for id, f in figures if f.estimate and f.estimate.state.has_box and not f.target.hidden}

    @property
    def receiver(self) -> int | None:
        """Whom the next click or drag places: the selected target if it has no sure box here, or None for a new one."""
        figure = self.preview.scene.figures.get(self.selected or 0) if self.preview else None
        unplaced = figure is not None and not (figure.is_placed and figure.estimate and figure.estimate.state.has_box)
        return self.selected if unplaced and self.tool is Tool.MARK else None

    def select(self, id: int | None) -> None:
        if self.session:
            self.session.marked = None  # this choice is newer
        self.selected = id
        self.take(self.tool if id and (self.tool.needs_target or self.tool is Tool.STEP) else Tool.MARK)

    def take(self, tool: Tool) -> None:
        self.tool = tool
        self.refresh()
        self.pictured.emit()

    def change(self, **changes: Any) -> None:
        """Edit the document's own fields, as one step to undo."""
        if self.session and replace(self.document, **changes) != self.document:
            with self.session.reporting():
                self.session.edit(lambda document: replace(document, **changes))
            self.refresh()

    def restyle(self, **changes: Any) -> None:
        """Edit the document's style."""
        if self.session:
            with self.session.reporting():
                self.change(style=replace(self.document.style, **changes))

    def restyle_target(self, change: Callable[[TargetStyle], TargetStyle]) -> None:
        """Edit the selected target's style."""
        if self.session and self.selected:
            with self.session.reporting():
                self.session.restyle_target(self.selected, change)
            self.refresh()

    def amend(self, spot: Spot, add: bool) -> None:
        """Add what lies there to the selected target's mask, or take it away."""
        if self.session and self.selected:
            self.restyle(masks=True)
            self.session.amend(self.selected, spot.frame, spot.point, add)
