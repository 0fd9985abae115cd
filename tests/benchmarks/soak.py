"""Thirty minutes of a live stream in the window, masked and recording."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from tests.support.scenes import two_objects
from tests.support.streaming import Broadcast

from .timing import duration, megabytes
from .window import follow_live, user_at_window, watch_latency


def rows(scratch):
    with TemporaryDirectory() as home, user_at_window(Path(home)) as user, Broadcast(two_objects()) as server:
        follow_live(user, server)
        watch_latency(user, server, delays := [])
        for minutes in range(5, 31, 5):
            user.wait(lambda m=minutes: len(server.sent) > m * 60 * 30, 400)
            assert user.model.session.recording and user.model.boxes()
            memory = megabytes(psutil.Process().memory_info().rss)
            yield f"After {minutes} minutes", f"{memory}; median latency {duration(np.median(delays))}", "", "", ""
            delays.clear()
