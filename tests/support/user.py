"""A user at the window, with a mouse and a keyboard."""

from time import monotonic, sleep

from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QFileDialog, QLineEdit

from trackapp.gui.files.export_dialog import ExportDialog

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, window):
        self.window, self.model, self.space = window, window.model, window.workspace
        self.viewer = self.space.viewer

    def wait(self, condition, seconds=60):
        deadline = monotonic() + seconds
        while not condition():
            assert monotonic() < deadline, f"it never happened; the window says: {self.window.banner.text.text()}"
            QApplication.processEvents()
            sleep(0.002)

    def settle(self):
        """Until the work is done, and the picture shows it."""

        def shown():
            clip, preview = self.model.clip, self.model.preview
            if not (clip and preview) or clip.tasks.waiting or preview.frame.index != clip.index:
                return False
            return {id: figure.target for id, figure in preview.scene.figures.items()} == clip.document.targets

        self.wait(shown)
        self.model.refresh()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind, place in ((QDragEnterEvent, QPoint(99, 99)), (QDropEvent, QPointF(99, 99))):
            QApplication.sendEvent(self.window, kind(place, Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    def open(self, path):
        self.drop(path)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def type(self, text):
        QTest.keyClicks(field := QApplication.focusWidget(), text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        QApplication.processEvents()

    def push(self, button):
        assert button.isVisible() and button.isEnabled()
        QTest.mouseClick(button, LEFT)

    def choose(self, box, text):
        at = box.findText(text, Qt.MatchFlag.MatchContains)
        for _ in range(abs(box.currentIndex() - at)):
            QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < at else Qt.Key.Key_Up)
        assert box.currentIndex() == at

    def at(self, point):
        return self.viewer.viewport.to_widget(point).toPoint()

    def hover(self, point):
        QTest.mouseMove(self.viewer, self.at(point))

    def wheel(self, point, notches, keys=PLAIN):
        place, turn = QPointF(self.at(point)), QPoint(0, 120 * notches)
        event = QWheelEvent(
            place, place, QPoint(), turn, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(self.viewer, event)

    def click(self, point, keys=PLAIN, button=LEFT):
        before = self.model.document
        QTest.mouseClick(self.viewer, button, keys, self.at(point))
        self.wait(lambda: self.model.document is not before)

    def drag(self, start, end, meanwhile=lambda: None):
        before = self.model.document
        QTest.mousePress(self.viewer, LEFT, PLAIN, self.at(start))
        QTest.mouseMove(self.viewer, self.at(end))
        meanwhile()
        QTest.mouseRelease(self.viewer, LEFT, PLAIN, self.at(end))
        self.wait(lambda: self.model.document is not before)

    def draw(self, box, meanwhile=lambda: None):
        self.drag(box[:2], (box.x + box.w, box.y + box.h), meanwhile)

    def stroke(self, *points):
        before = self.model.document.targets
        QTest.mousePress(self.viewer, LEFT, PLAIN, self.at(points[0]))
        for point in points[1:]:
            QTest.mouseMove(self.viewer, self.at(point))
        QTest.mouseRelease(self.viewer, LEFT, PLAIN, self.at(points[-1]))
        self.wait(lambda: self.model.document.targets != before)

    def pick_from_menu(self, point, *texts):
        """Right-click there, and follow those entries."""
        QTest.mouseClick(self.viewer, Qt.MouseButton.RightButton, PLAIN, self.at(point))
        menu = popup = QApplication.activePopupWidget()
        for text in texts:
            action = next(action for action in menu.actions() if action.text().startswith(text))
            menu = action.menu()
        assert action.isEnabled()
        action.trigger()
        popup.close()

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit).setText(str(path))
        dialog.accept()

    def scrub(self, index):
        QTest.mouseClick(self.space.timeline, LEFT, PLAIN, QPoint(round(self.space.timeline.x_of(index)), 8))
        self.settle()

    def dialog(self, kind=ExportDialog):
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), kind))
        return QApplication.activeModalWidget()

    def export(self, format, path):
        if not QApplication.activeModalWidget():
            self.press("Ctrl+E")
        dialog = self.dialog()
        self.choose(dialog.format, format)
        dialog.path.setText(str(path))
        self.push(dialog.confirm)
        self.wait(lambda: self.window.banner.text.text() == f"Exported {path.name}")
        return path
