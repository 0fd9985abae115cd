"""The plotted values as a table, which copies into a spreadsheet."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QHeaderView, QTableView

from trackapp.gui.controls import theme
from trackapp.measure.series import Series

_ROOT = QModelIndex()


class Values(QAbstractTableModel):
    """A row for each frame that has a value. Those that were not measured are empty, and so are their copies."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: list[str] = []
        self.frames, self._cells = np.zeros(0, int), np.zeros((0, 0))

    def fill(self, frames: range, times: np.ndarray, shown: Sequence[Series]) -> None:
        self.beginResetModel()
        at = np.flatnonzero(np.isfinite(shown[0].source)) if shown else np.zeros(0, int)
        self.headings = ["frame", "time (s)", *(f"{series.name} ({series.unit()})" for series in shown)]
        self.frames = frames.start + at
        self._cells = np.column_stack([times, *(np.where(s.measured, s.values, np.nan) for s in shown)])[at]
        self.endResetModel()

    def texts(self, row: int) -> list[str]:
        return [str(self.frames[row]), *("" if np.isnan(value) else f"{value:z.6g}" for value in self._cells[row])]

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.frames)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        return self.headings[section] if is_heading else None

    def data(self, index: QModelIndex, role: int = 0) -> object:
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self.texts(index.row())[index.column()]
            case Qt.ItemDataRole.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            case Qt.ItemDataRole.ForegroundRole if np.isnan(self._cells[index.row()]).any():
                return QColor(theme.current().muted)
        return None


class ValuesTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.values = Values()
        self.setModel(self.values)
        self.setAccessibleName("Plotted values")
        self.setToolTip("Click a row to go to its frame. Ctrl+C copies the selected rows, and Ctrl+A selects all.")
        self.setFixedWidth(400)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        assert columns is not None and rows is not None
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 4)
        rows.hide()

    def go_to(self, frame: int) -> None:
        if len(rows := np.flatnonzero(self.values.frames == frame)) and self.currentIndex().row() != rows[0]:
            self.selectRow(int(rows[0]))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.matches(QKeySequence.StandardKey.Copy) and (clipboard := QGuiApplication.clipboard()):
            rows = sorted({index.row() for index in self.selectedIndexes()})
            lines = (self.values.headings, *map(self.values.texts, rows))
            clipboard.setText("".join("\t".join(line) + "\n" for line in lines))
        else:
            super().keyPressEvent(event)
