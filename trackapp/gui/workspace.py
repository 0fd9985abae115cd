"""The layout of an open source: the picture, the panels, the transport and the timeline."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QSizePolicy, QWidget

from .controls.commands import Commands
from .controls.target_menu import show_target_menu
from .controls.widgets import button, clock, column, group, label, row, tool_button
from .model import Model
from .panels.brush import BrushPanel
from .panels.effects import EffectPanel
from .panels.level import LevelMeter
from .panels.measure import MeasurePanel
from .panels.pin import PinPanel
from .panels.review import ReviewBar
from .panels.target_style import TargetStylePanel
from .panels.targets import TargetsPanel
from .panels.timeline import Timeline
from .picture.hints import hint
from .picture.viewer import Viewer


class Workspace(QWidget):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__()
        self._model, self._commands = model, commands
        self.viewer, self.timeline, self.review = Viewer(model), Timeline(model), ReviewBar(model)
        self.targets, self.effects = TargetsPanel(model, commands), EffectPanel(model, commands)
        self.measure = MeasurePanel(model, commands)
        self.export = button("Export…", commands.export.trigger, "export-variant", True)
        self.plot: QWidget | None = None
        self.hint, self.position, self.elapsed = label(role="muted"), label(), label()
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hint.setContentsMargins(10, 5, 10, 5)
        self.level = LevelMeter(model)
        self.record = tool_button(commands.record, with_text=True)

        self.own_style, self.pin, self.brush = (
            TargetStylePanel(model, commands),
            PinPanel(model),
            BrushPanel(model, commands),
        )
        side = self._side()
        self.targets.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.viewer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._transport = group(self._transport_row())
        bar = row(self._transport, self.level, self.elapsed, self.record, margin=4)
        bar.insertStretch(1)
        bar.setStretch(0, 100)
        self._layout = column(
            row(column(self.review, self.hint, self.viewer, spacing=0), side, spacing=0), bar, self.timeline, spacing=0
        )
        self.setLayout(self._layout)
        commands.plot.toggled.connect(self._show_plot)
        commands.pin.triggered.connect(
            lambda: self.pin.text.setFocus() if self.pin.text.isVisible() and not self.pin.text.text() else None
        )
        model.menu_wanted.connect(lambda place, spot: show_target_menu(self, model, commands, place, spot))
        model.opened.connect(self._opened)
        model.changed.connect(self._refresh)

    def _side(self) -> QWidget:
        """It scrolls if a tool's controls do not fit, so that they never make the window larger than the screen."""
        panels = column(self.targets, self.own_style, self.pin, self.brush, self.effects, self.measure, margin=10)
        scrolling, foot = QScrollArea(), column(self.export, margin=10)
        scrolling.setWidget(group(panels))
        scrolling.setWidgetResizable(True)
        scrolling.setFrameShape(QFrame.Shape.NoFrame)
        scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scrolling.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side = group(column(scrolling, foot, spacing=0))
        side.setFixedWidth(290)
        return side

    def _transport_row(self) -> QBoxLayout:
        c = self._commands
        moving = (tool_button(action) for action in (c.start, c.back, c.play, c.forward, c.end))
        named = (tool_button(action, with_text=True) for action in (c.track, c.doubt, c.absent, c.set_in, c.set_out))
        others = (tool_button(action) for action in (c.undo, c.redo))
        self.position.setContentsMargins(10, 0, 10, 0)
        return row(*moving, self.position, None, tool_button(c.track_back), *named, *others, spacing=2)

    def _opened(self) -> None:
        for widget in (self._transport, self.timeline, self.measure, self.export):
            widget.setVisible(self._model.clip is not None)
        self._commands.plot.setChecked(False)
        self._commands.style.setChecked(False)

    def _show_plot(self, shown: bool) -> None:
        if shown and self.plot is None:
            from .panels.plot import MotionPlot  # pyqtgraph is slow to load

            self.plot = MotionPlot(self._model)
            self._layout.addWidget(self.plot)
        if self.plot:
            self.plot.setVisible(shown)

    def _refresh(self) -> None:
        if not (session := self._model.session):
            return
        self.hint.setText(hint(self._model))
        self.export.setEnabled(self._commands.export.isEnabled())
        recording = session.recording
        self.elapsed.setText(clock(recording.seconds) if recording else "")
        self._commands.record.setText("Stop recording" if recording else "Record")
        if clip := self._model.clip:
            self.position.setText(
                f"{clock(clip.project.times[clip.index], 2)}    frame {clip.index} / {clip.length - 1}"
            )
