"""Opens and closes sources, off the GUI thread. The engine loads there too, so the window appears without it."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import trackapp_assets
from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QWidget

from trackapp.engine.engine import Engine
from trackapp.errors import MissingVideoError, SourceError
from trackapp.gui.controls.commands import make_action
from trackapp.gui.model import Model
from trackapp.gui.system import forget_opencvs_qt

from .background import BackgroundJobs
from .camera_dialog import CameraDialog
from .closing import ask_to_close
from .preferences import Preferences

if TYPE_CHECKING:
    from trackapp.editor.session import Session
    from trackapp.video.live.camera import CameraChoice
    from trackapp.video.live.devices import CameraDevice

_PATTERNS = "*.mp4 *.mov *.m4v *.mkv *.webm *.avi *.ts *.mts *.m2ts *.mpg *.mxf *.wmv *.gif *.tif *.tiff *.track"
_FILES = f"Videos and projects ({_PATTERNS});;All files (*)"


class Opener(QObject):
    failed = pyqtSignal(object)
    busy = pyqtSignal(str)  # what is being waited for, or nothing
    ready = pyqtSignal(str)  # the engine is, on this device

    def __init__(self, window: QWidget, model: Model, preferences: Preferences, device: str) -> None:
        super().__init__(window)
        self._window, self._model, self._preferences, self._engine = window, model, preferences, Engine(device)
        self.background, self.closing = BackgroundJobs(), list[Thread]()
        self._request: object = None
        self._source: str | CameraChoice | None = None
        self.file = make_action(window, "Open a video…", "Ctrl+O", "folder-open-outline", self._ask_file)
        self.folder = make_action(window, "Open a folder of images…", "Ctrl+Shift+O", "folder-image", self._ask_folder)
        self.camera = make_action(window, "Camera…", "Ctrl+K", "webcam", self._find_cameras)
        self.stream = make_action(window, "Stream…", "Ctrl+U", "access-point", self._ask_url)
        self.demo = make_action(window, "Try the demo", "", "play-circle-outline", self.open_demo)
        self.again = make_action(window, "Reconnect or reload", "F5", "refresh", self._reopen)

    def load_engine(self) -> None:
        def load() -> str:
            import_module("trackapp.editor.opening")
            forget_opencvs_qt()
            return self._engine.warm_up(masks=True)

        self.background.run(load, self.ready.emit, self.failed.emit)

    def open(
        self, source: "str | CameraChoice", video: Path | None = None, then: "Callable[[Session], None] | None" = None
    ) -> None:
        """Work on a source is kept, and the source remembered, unless `then` takes it over.

        The present session stays until the new one is open, unless that needs its project or its camera.
        """
        if (present := self._model.session) and present.holds(source):
            self.close(lambda: self.open(source, video, then))
            return
        request, earlier = object(), list(self.closing)
        self._request = request
        self.busy.emit("Opening…")

        def work() -> "Session":
            from trackapp.editor.opening import open_session

            for thread in earlier:  # it may hold this project or camera
                thread.join()
            return open_session(source, self._engine, None if then else self._preferences.projects, video)

        def opened(session: "Session") -> None:
            if request is not self._request:
                self._close_later(session)
                return
            self.busy.emit("")
            ask_to_close(self._window, self._model.session, lambda: show(session), lambda: self._close_later(session))

        def show(session: "Session") -> None:
            self.close_now()
            self._source = getattr(session.source, "choice", source)  # a camera, whatever its number becomes
            self._model.attach(session)
            if then:
                then(session)
            elif self._model.clip:
                self._preferences.remember(Path(str(source)).expanduser())

        def failed(error: Exception) -> None:
            if request is self._request:
                self._source = self._source if self._model.session else source  # for F5
                self.busy.emit("")
                self.failed.emit(error)
                if isinstance(error, MissingVideoError):
                    self._ask("Locate the project's video", lambda path: self.open(source, Path(path)))

        self.background.run(work, opened, failed)

    def _reopen(self) -> None:
        if self._source:
            self.open(self._source)

    def open_demo(self) -> None:
        def start(session: "Session") -> None:
            if clip := self._model.clip:
                clip.start_with(trackapp_assets.DEMO_CLICKS)

        self.open(str(trackapp_assets.DEMO), then=start)

    def close(self, then: Callable[[], object] = lambda: None) -> None:
        """It asks first if that would lose something."""

        def close() -> None:
            self.close_now()
            then()

        ask_to_close(self._window, self._model.session, close)

    def close_now(self) -> None:
        self.busy.emit("")
        self._request, session = None, self._model.session
        self._model.attach(None)
        if session:
            self._close_later(session)

    def _close_later(self, session: "Session") -> None:
        self.closing = [thread for thread in self.closing if thread.is_alive()]
        self.closing.append(self.background.run(session.close, lambda _: None, self.failed.emit))

    def _ask(
        self,
        title: str,
        chosen: Callable[[str], object],
        mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
    ) -> None:
        dialog = QFileDialog(self._window, title, self._preferences.folder(), _FILES)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.fileSelected.connect(chosen)
        dialog.open()

    def _ask_file(self) -> None:
        self._ask("Open a video or a project", self.open)

    def _ask_folder(self) -> None:
        self._ask("Open a folder of images", self.open, QFileDialog.FileMode.Directory)

    def _ask_url(self) -> None:
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Open a stream")
        dialog.setLabelText("The stream's address, such as rtsp://name:password@camera/stream")
        dialog.textValueSelected.connect(
            lambda text: self.open(text.strip() if "://" in text else f"rtsp://{text.strip()}")
        )
        dialog.open()

    def _find_cameras(self) -> None:
        def find() -> "tuple[dict[int, CameraDevice], list[str]]":
            from trackapp.video.live.devices import list_devices
            from trackapp.video.live.microphone import list_microphones

            return list_devices(), list_microphones()

        self.background.run(find, lambda found: self._ask_camera(*found), self.failed.emit)

    def _ask_camera(self, devices: "dict[int, CameraDevice]", microphones: list[str]) -> None:
        if not devices:
            self.failed.emit(SourceError("no camera was found: plug one in, or open a stream"))
            return

        def open_chosen() -> None:
            choice = dialog.choice()
            self.open(replace(choice, device=devices[choice.number]))  # so that F5 opens no other in its place

        dialog = CameraDialog(self._window, {number: device.name for number, device in devices.items()}, microphones)
        dialog.accepted.connect(open_chosen)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
