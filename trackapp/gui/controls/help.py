"""The manual and the list of keys, each in a window of its own."""

from pathlib import Path

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QColor, QImage, QKeySequence, QTextCursor, QTextTable, QTextTableFormat
from PyQt6.QtWidgets import QDialog, QListWidget, QMenuBar, QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from .theme import current
from .widgets import column, row

_FIRST_PAGES = "window.md", "jobs", "command-line.md", "formats.md", "exports.md"
_PICTURE_WIDTH = 760
_MOUSE = {
    "Add a target, or select one": "Click",
    "Draw a box, or move or resize one": "Drag",
    "Move the selected target to another object": "Ctrl-click",
    "Add a part to its mask": "Shift-click",
    "Remove a part from its mask": "Alt-click",
    "Open a target's menu": "Right-click",
    "Step between a part and the whole, or size the brush": "Wheel",
    "Zoom": "Ctrl-wheel",
    "Pan": "Drag with the middle or right button",
}


class _HelpDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(width, 720)


class _Page(QTextBrowser):
    folder = Path()

    def loadResource(self, type: int, name: QUrl) -> QImage:
        """Qt would show a picture at its full size."""
        picture = QImage(str(self.folder / name.path()))
        return picture.scaledToWidth(_PICTURE_WIDTH, Qt.TransformationMode.SmoothTransformation)


class ManualDialog(_HelpDialog):
    def __init__(self, parent: QWidget) -> None:
        from trackapp_docs import FOLDER

        super().__init__(parent, "trackapp manual", 1100)

        def order(page: Path) -> tuple[int, Path]:
            top = page.relative_to(FOLDER).parts[0]
            return _FIRST_PAGES.index(top) if top in _FIRST_PAGES else len(_FIRST_PAGES), page

        self._pages = sorted(FOLDER.rglob("*.md"), key=order)
        self.contents, self.page = QListWidget(), _Page()
        self.contents.addItems(page.read_text("utf-8").partition("\n")[0].lstrip("# ") for page in self._pages)
        self.contents.setFixedWidth(250)
        self.contents.setWordWrap(True)
        self.page.setOpenLinks(False)
        self.setLayout(row(self.contents, self.page, margin=10))
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)

    def _show(self, at: int) -> None:
        self.page.folder = self._pages[at].parent
        self.page.setMarkdown(self._pages[at].read_text("utf-8"))
        document = self.page.document()
        root = document and document.rootFrame()
        assert document and root
        document.setDocumentMargin(14)
        for table in (frame for frame in root.childFrames() if isinstance(frame, QTextTable)):
            format: QTextTableFormat = table.format()
            format.setCellPadding(4)
            format.setBorderBrush(QColor(current().line))
            format.setBottomMargin(10)
            table.setFormat(format)

    def _follow(self, link: QUrl) -> None:
        page = self._pages[self.contents.currentRow()]
        if (wanted := (page.parent / link.path()).resolve() if link.path() else page.resolve()) in (
            pages := [each.resolve() for each in self._pages]
        ):
            self.contents.setCurrentRow(pages.index(wanted))
            self._scroll_to(link.fragment())

    def _scroll_to(self, anchor: str) -> None:
        document = self.page.document()
        assert document
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            if block.blockFormat().headingLevel() and block.text().lower().replace(" ", "-") == anchor:
                self.page.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading ends up at the top
                self.page.setTextCursor(QTextCursor(block))


class KeysDialog(_HelpDialog):
    """It reads the menus, so it cannot fall behind them."""

    def __init__(self, parent: QWidget, menus: QMenuBar) -> None:
        super().__init__(parent, "Keys and mouse", 680)
        self.table = QTreeWidget()
        self.table.setHeaderLabels(["To", "Press"])
        self._add("In the picture", _MOUSE)
        for heading in menus.actions():
            actions = (action for action in menu.actions() if action.shortcuts()) if (menu := heading.menu()) else ()
            native = QKeySequence.SequenceFormat.NativeText
            keys = {each.text(): "  or  ".join(key.toString(native) for key in each.shortcuts()) for each in actions}
            self._add(heading.text().replace("&", ""), keys)
        self.table.expandAll()
        self.table.resizeColumnToContents(0)
        self.setLayout(column(self.table, margin=10))

    def _add(self, heading: str, keys: dict[str, str]) -> None:
        group, font = QTreeWidgetItem(self.table, [heading]), self.font()
        font.setBold(True)
        group.setFont(0, font)
        for name, key in keys.items():
            QTreeWidgetItem(group, [name.rstrip("…"), key])
