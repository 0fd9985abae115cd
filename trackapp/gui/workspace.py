"""The layout of an open source: the picture, the panels, the transport and the timeline."""

from PyQt6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from .controls.commands import Commands
from .controls.widgets import button, clock, column, group, label, row, tool_button
from .model import Model
from .panels.effects import EffectPanel
from .panels.measure import MeasurePanel
from .panels.review import ReviewBar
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
        self.record = tool_button(commands.record, with_text=True)

        side = group(column(self.targets, self.effects, self.measure, self.export, margin=10))
        side.setFixedWidth(262)
        self.targets.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.viewer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._transport = group(self._transport_row())
        bar = row(self._transport, self.elapsed, self.record, margin=4)
        bar.insertStretch(1)
        bar.setStretch(0, 100)
        self._layout = column(
            row(column(self.review, self.hint, self.viewer, spacing=0), side, spacing=0), bar, self.timeline, spacing=0
        )
        self.setLayout(self._layout)
        commands.plot.toggled.connect(self._show_plot)
        model.opened.connect(self._opened)
        model.changed.connect(self._refresh)

    def _transport_row(self) -> QBoxLayout:
        c = self._commands
        moving = (tool_button(action) for action in (c.start, c.back, c.play, c.forward, c.end))
        named = (tool_button(action, with_text=True) for action in (c.track, c.doubt, c.absent))
        others = (tool_button(action) for action in (c.set_in, c.set_out, c.undo, c.redo))
        self.position.setContentsMargins(10, 0, 10, 0)
        return row(*moving, self.position, None, tool_button(c.track_back), *named, *others, spacing=2)

    def _opened(self) -> None:
        for widget in (self._transport, self.timeline, self.measure, self.export):
            widget.setVisible(self._model.clip is not None)
        self._commands.plot.setChecked(False)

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
