"""The main window: the first screen or the workspace, with the menus, the messages and the status bar."""

from pathlib import Path

from PyQt6.QtCore import QByteArray, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PyQt6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget

from trackapp.outputs import explained

from .controls.commands import Commands
from .controls.menus import menu_bar
from .files.best_quality import redo_at_best_quality
from .files.export_dialog import ExportDialog
from .files.opener import Opener
from .files.preferences import Preferences
from .files.welcome import Welcome
from .model import Model
from .panels.banner import Banner
from .panels.status import Status
from .workspace import Workspace


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, device: str = "auto") -> None:
        super().__init__()
        self.preferences = preferences
        self.model = model = Model(self)
        self.commands, self.opener = commands, opener = Commands(model, self), Opener(self, model, preferences, device)
        self.workspace, self.status, self._pages = Workspace(model, commands), Status(model), QStackedWidget()
        ways_in = (
            (opener.file, "folder-open-outline"),
            (opener.camera, "webcam"),
            (opener.stream, "access-point"),
            (opener.demo, "play-circle-outline"),
        )
        self.welcome, self.banner = Welcome(ways_in), Banner()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workspace)
        self.banner.setParent(self._pages)  # it floats, so that the picture does not move under the pointer
        self.setCentralWidget(self._pages)
        self.setMenuBar(menu_bar(self))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(1200, 780)
        self.restoreGeometry(preferences.settings.value("geometry", QByteArray(), QByteArray))

        self.welcome.chosen.connect(opener.open)
        opener.busy.connect(self.welcome.busy.setText)
        opener.busy.connect(lambda text: self.status.showMessage(text if model.session else ""))
        opener.ready.connect(lambda name: self.status.device.setText(name.upper()))
        opener.failed.connect(lambda error: self._tell(str(error), True, None))
        commands.record.triggered.connect(self._switch_recording)
        commands.export.triggered.connect(lambda: self._ask_export(reviewed=False))
        commands.best.triggered.connect(lambda: self._redo([model.selected or 0]))
        commands.best_for_all.triggered.connect(lambda: self._redo(list(model.document.targets)))
        commands.save_as.triggered.connect(self._ask_project_name)
        self.workspace.review.finished.connect(lambda: self._ask_export(reviewed=True))
        self.workspace.viewer.resized.connect(self._place_banner)
        model.opened.connect(self._opened)
        model.changed.connect(self._show_notices)
        model.attach(None)

    def _opened(self) -> None:
        session = self.model.session
        self._pages.setCurrentWidget(self.workspace if session else self.welcome)
        self.setWindowTitle(f"{session.source.name} - trackapp" if session else "trackapp")
        self.welcome.list_recent(self.preferences.recent())
        self.banner.hide()
        if session:
            self.workspace.viewer.setFocus()

    def _show_notices(self) -> None:
        while (session := self.model.session) and session.notices:
            notice = session.notices.popleft()
            self._tell(notice.text, notice.is_error, notice.path)
            if notice.path and notice.path.suffix == ".track":
                self.preferences.remember(notice.path)

    def _tell(self, text: str, is_error: bool, path: Path | None) -> None:
        self.banner.tell(text, is_error, path)
        self._place_banner()

    def _place_banner(self) -> None:
        over = self.workspace.viewer if self.model.session else self.welcome
        width = min(over.width() - 24, 760)
        height = max(self.banner.heightForWidth(width), self.banner.minimumSizeHint().height())
        corner = over.mapTo(self._pages, over.rect().bottomLeft())
        self.banner.setGeometry(corner.x() + (over.width() - width) // 2, corner.y() - height - 12, width, height)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._place_banner()

    def _switch_recording(self) -> None:
        if not (session := self.model.session):
            return
        if session.recording:
            session.stop_recording()
            return
        with session.reporting(), explained(self.preferences.recordings):
            session.record(self.preferences.new_recording(".mov" if session.document.style.is_transparent else ".mp4"))

    def _redo(self, ids: list[int]) -> None:
        if clip := self.model.clip:
            redo_at_best_quality(self, self.preferences, clip, ids)

    def _output_folder(self) -> Path:
        clip = self.model.clip
        return clip.clip.path.resolve().parent if clip and clip.project.path else Path.home()

    def _ask_export(self, reviewed: bool) -> None:
        if clip := self.model.clip:
            dialog = ExportDialog(self, clip, self._output_folder(), reviewed, self.preferences.settings)
            dialog.reviewing.connect(self.workspace.review.start)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _ask_project_name(self) -> None:
        if clip := self.model.clip:
            suggestion = self._output_folder() / f"{clip.clip.path.resolve().stem}.track"
            dialog = QFileDialog(self, "Save the project as", str(suggestion), "Projects (*.track)")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix("track")
            dialog.fileSelected.connect(lambda path: clip.save_as(Path(path)))
            dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and (data := event.mimeData()) and any(url.isLocalFile() for url in data.urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (data := event.mimeData()):
            self.opener.open(next(url.toLocalFile() for url in data.urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.preferences.settings.setValue("geometry", self.saveGeometry())
        self.preferences.settings.sync()
        if event and self.model.session and self.model.session.at_risk():
            event.ignore()
            self.opener.close(lambda: QTimer.singleShot(0, self.close))
        else:
            self.opener.close_now()
