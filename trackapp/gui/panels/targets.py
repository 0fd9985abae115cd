"""The list of targets: select, name, colour, hide and delete."""

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QColorDialog, QListWidget, QListWidgetItem, QWidget

from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.theme import icon
from trackapp.gui.controls.widgets import column, label, row, tool_button
from trackapp.gui.model import Model

_ID = Qt.ItemDataRole.UserRole


class TargetsPanel(QWidget):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__()
        self._model, self.list = model, QListWidget()
        self._listed: list[tuple[int, str, str, bool]] = []
        self.list.setAccessibleName("Targets")
        self.list.setMinimumHeight(70)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # keys go on steering the video
        self.list.setToolTip("Double-click to rename. Untick to hide.")
        self.list.currentItemChanged.connect(lambda item: model.select(item.data(_ID) if item else None))
        self.list.itemChanged.connect(self._edited)
        commands.rename.triggered.connect(self._rename)
        commands.recolour.triggered.connect(self._recolour)
        tools = (tool_button(action) for action in (commands.rename, commands.recolour, commands.delete))
        buttons = row(tool_button(commands.add, with_text=True), None, *tools, spacing=0)
        self.setLayout(column(label("Targets", "heading"), self.list, buttons))
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        targets = [(id, t.name, t.colour, t.hidden) for id, t in self._model.document.targets.items()]
        with QSignalBlocker(self.list):
            if targets != self._listed:
                self._listed = targets
                self.list.clear()
                for id, name, colour, hidden in targets:
                    item = QListWidgetItem(icon("circle", colour), name, self.list)
                    item.setData(_ID, id)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable)
                    item.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
            self.list.setCurrentRow(
                next((at for at, target in enumerate(targets) if target[0] == self._model.selected), -1)
            )

    def _edited(self, item: QListWidgetItem) -> None:
        if session := self._model.session:
            session.change_target(item.data(_ID), name=item.text(), hidden=item.checkState() is Qt.CheckState.Unchecked)
            self._listed = []  # the name may have been tidied

    def _rename(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item)

    def _recolour(self) -> None:
        if (session := self._model.session) and (id := self._model.selected):
            dialog = QColorDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(lambda colour: session.change_target(id, colour=colour.name()))
            dialog.open()
