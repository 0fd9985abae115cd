"""Starts the window, and makes sure that the program ends with it."""

import os
import signal
import sys
import time
from typing import NoReturn

from trackapp.errors import TrackappError

from .system import forget_opencvs_qt, window_obstacle

_FINISHING = 30  # seconds that a recording or a project may take to close


def launch(source: str | None, device: str, demo: bool = False) -> NoReturn:
    if obstacle := window_obstacle():
        raise TrackappError(f"cannot open the window: {obstacle}")
    forget_opencvs_qt()  # the script that started us may have imported it
    import trackapp_assets
    from PyQt6.QtCore import QTimer
    from PyQt6.QtGui import QIcon
    from PyQt6.QtWidgets import QApplication

    from .controls.theme import apply_theme
    from .files.preferences import Preferences
    from .window import Window

    sys.setswitchinterval(0.001)  # Qt takes Python's lock many times for each paint
    sys.excepthook = lambda *failure: sys.__excepthook__(*failure)  # with the default hook, PyQt aborts
    app, preferences = QApplication(["trackapp"]), Preferences()
    app.setWindowIcon(QIcon(str(trackapp_assets.ICON)))
    apply_theme(preferences.settings.value("theme", "system"))
    window = Window(preferences, device)
    window.show()

    def end() -> None:
        """Whoever sent a signal may not be there to answer a question, so they are only told."""
        if window.model.session and (risk := window.model.session.at_risk()):
            print(f"trackapp: {risk}", file=sys.stderr, flush=True)
        window.opener.close_now()
        app.closeAllWindows()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, end))
    app.processEvents()
    window.opener.load_engine()
    if demo:
        window.opener.open_demo()
    elif source:
        window.opener.open(source)
    code = app.exec()

    deadline = time.monotonic() + _FINISHING
    for thread in window.opener.closing:
        thread.join(max(deadline - time.monotonic(), 0))
    # Everything is saved. A thread that waits on a dead camera or stream must not keep the program alive.
    os._exit(code)
