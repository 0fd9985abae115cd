"""Holds background work back, so that a test can act in the middle of it."""

import time
from contextlib import contextmanager
from threading import Event
from unittest import mock

from trackapp import MultiTracker


@contextmanager
def busy(session):
    """Tasks that are added meanwhile wait their turn."""
    free = Event()
    session.tasks.call(free.wait)
    try:
        yield
    finally:
        free.set()


def slowed_tracker(seconds=0.05):
    update = MultiTracker.update
    return mock.patch.object(
        MultiTracker, "update", lambda *arguments, **options: time.sleep(seconds) or update(*arguments, **options)
    )
