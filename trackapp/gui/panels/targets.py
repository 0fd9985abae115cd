"""The list of targets: select, name, colour, hide and delete."""

from PyQt6.QtCore import QAbstractItemModel, QModelIndex, QPoint, QSignalBlocker, Qt
from PyQt6.QtWidgets import QColorDialog, QLineEdit, QListWidget, QListWidgetItem, QStyledItemDelegate, QWidget

from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.theme import icon
from trackapp.gui.controls.widgets import column, group, label, row, tool_button
from trackapp.gui.model import Model

_ID, _NAME = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class _NameEditor(QStyledItemDelegate):
    """Edits a target's own name, without the number that it is listed with."""

    def setEditorData(self, editor: QWidget | None, index: QModelIndex) -> None:
        if isinstance(editor, QLineEdit):
            editor.setText(index.data(_NAME))

    def setModelData(self, editor: QWidget | None, model: QAbstractItemModel | None, index: QModelIndex) -> None:
        if isinstance(editor, QLineEdit) and model:
            model.setData(index, editor.text(), _NAME)


class TargetsPanel(QWidget):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__()
        self._model, self.list = model, QListWidget()
        self._listed: list[tuple[int, str, str, bool]] = []
        self.list.setAccessibleName("Targets")
        self.list.setMinimumHeight(104)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # keys go on steering the video
        self.list.setToolTip("Double-click to rename. Untick to hide.")
        self.list.currentItemChanged.connect(lambda item: model.select(item.data(_ID) if item else None))
        self.list.setItemDelegate(_NameEditor(self.list))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._ask_for_menu)
        self.list.itemChanged.connect(self._edited)
        commands.rename.triggered.connect(self._rename)
        commands.recolour.triggered.connect(self._recolour)
        tools = (tool_button(action) for action in (commands.rename, commands.recolour, commands.delete))
        buttons = row(tool_button(commands.add, with_text=True), None, *tools, spacing=0)
        more = (tool_button(action, with_text=True) for action in (commands.style, commands.pin, commands.brush))
        self.tools = group(row(*more, None, spacing=0))
        self.setLayout(column(label("Targets", "heading"), self.list, buttons, self.tools))
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._model.document
        targets = [(id, t.name, t.colour, t.hidden) for id, t in document.targets.items()]
        self.tools.setVisible(bool(targets))
        with QSignalBlocker(self.list):
            if targets != self._listed:
                self._listed = targets
                self.list.clear()
                for id, name, colour, hidden in targets:
                    item = QListWidgetItem(icon("circle", colour), document.names[id], self.list)
                    item.setData(_NAME, name)
                    item.setData(_ID, id)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable)
                    item.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
            self.list.setCurrentRow(
                next((at for at, target in enumerate(targets) if target[0] == self._model.selected), -1)
            )

    def _edited(self, item: QListWidgetItem) -> None:
        if session := self._model.session:
            session.change_target(
                item.data(_ID), name=item.data(_NAME), hidden=item.checkState() is Qt.CheckState.Unchecked
            )
            self._listed = []  # the name may have been tidied

    def _ask_for_menu(self, place: QPoint) -> None:
        if item := self.list.itemAt(place):
            self._model.select(item.data(_ID))
            self._model.menu_wanted.emit(self.list.mapToGlobal(place), None)

    def _rename(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item)

    def _recolour(self) -> None:
        if (session := self._model.session) and (id := self._model.selected):
            dialog = QColorDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(lambda colour: session.change_target(id, colour=colour.name()))
            dialog.open()
