"""A panel of controls that show values of the document, and edit them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFileDialog, QFormLayout, QLayout, QWidget

from trackapp.gui.model import Model

T = TypeVar("T")
Test = Callable[[], object]


class Form(QWidget):
    """It is there only while `is_wanted`, and so is each row. Values are read only then."""

    def __init__(self, model: Model, is_wanted: Test) -> None:
        super().__init__()
        self.model, self._is_wanted, self._rows = model, is_wanted, QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._conditions: dict[int, Test] = {}  # by row
        self._bound: dict[QWidget, tuple[Callable[[], Any], Callable[[Any], object]]] = {}
        self._shown: dict[QWidget, object] = {}
        self.hide()
        model.changed.connect(self._refresh)

    def add(self, name: str, field: QWidget | QLayout, when: Test | None = None) -> None:
        """A field with no name takes the whole row."""
        self._rows.addRow(name, field) if name else self._rows.addRow(field)
        if isinstance(field, QWidget) and name:
            field.setAccessibleName(name)
        if when:
            self._conditions[self._rows.rowCount() - 1] = when

    def bind(self, widget: QWidget, read: Callable[[], T], show: Callable[[T], object]) -> None:
        """`show` is called only when the value has changed, so it never disturbs typing."""
        self._bound[widget] = read, show

    def _edit(self, widget: QWidget, write: Callable[[T], object], value: T) -> None:
        write(value)
        self._shown.pop(widget, None)  # if the edit was refused, the old value comes back

    def choice(
        self, options: Callable[[], Mapping[str, T]], read: Callable[[], T], write: Callable[[T], object]
    ) -> QComboBox:
        box = QComboBox()
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that keys go on steering the video
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMaxVisibleItems(20)

        def show(state: tuple[Mapping[str, T], T]) -> None:
            listed, value = state
            if list(listed) != [box.itemText(at) for at in range(box.count())]:
                box.clear()
                box.addItems(listed)
            box.setCurrentIndex(next((at for at, each in enumerate(listed.values()) if each == value), -1))

        box.textActivated.connect(lambda text: self._edit(box, write, options()[text]))
        self.bind(box, lambda: (options(), read()), show)
        return box

    def number(
        self,
        limits: tuple[float, float],
        step: float,
        unit: str,
        read: Callable[[], float],
        write: Callable[[float], object],
    ) -> QDoubleSpinBox:
        box = QDoubleSpinBox()
        box.setDecimals(0 if step >= 1 else 2)
        box.setRange(*limits)
        box.setSingleStep(step)
        box.setSuffix(unit)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda value: self._edit(box, write, value))
        box.editingFinished.connect(box.clearFocus)
        self.bind(box, read, box.setValue)
        return box

    def switch(self, text: str, read: Callable[[], bool], write: Callable[[bool], object]) -> QCheckBox:
        box = QCheckBox(text)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(lambda is_on: self._edit(box, write, is_on))
        self.bind(box, read, box.setChecked)
        return box

    def ask_for_picture(self, last: str, then: Callable[[str], object]) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.webp *.gif *.bmp *.tif *.tiff);;All files (*)"
        dialog = QFileDialog(self, "Choose a picture", str(Path(last).parent if last else Path.home()), kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(then)
        dialog.open()

    def _refresh(self) -> None:
        self.setVisible(is_wanted := bool(self.model.session and self._is_wanted()))
        if not is_wanted:
            return
        for row, when in self._conditions.items():
            if self._rows.isRowVisible(row) != bool(when()):
                self._rows.setRowVisible(row, bool(when()))
        for widget, (read, show) in self._bound.items():
            if (value := read()) != self._shown.get(widget, self):
                self._shown[widget] = value
                with QSignalBlocker(widget):
                    show(value)
