"""Runs slow calls off the GUI thread."""

import logging
from collections.abc import Callable
from threading import Thread
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from trackapp.errors import TrackappError


class BackgroundJobs(QObject):
    _done = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.threads: list[Thread] = []
        self._done.connect(self._deliver)

    def _deliver(self, then: Callable[[Any], object], value: object) -> None:
        then(value)

    def run(
        self, work: Callable[[], Any], then: Callable[[Any], object], failed: Callable[[Exception], object]
    ) -> Thread:
        """`then` gets the result, or `failed` the error, on the GUI thread."""

        def attempt() -> None:
            try:
                self._done.emit(then, work())
            except Exception as error:
                if not isinstance(error, TrackappError):
                    logging.getLogger("trackapp").exception("unexpected failure")
                self._done.emit(failed, error)

        thread = Thread(target=attempt, daemon=True)
        self.threads = [*(running for running in self.threads if running.is_alive()), thread]
        thread.start()
        return thread
