"""The window, on a real or virtual display if QT_QPA_PLATFORM or DISPLAY names one, and else off screen."""

import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QApplication

from tests.support.footage import frame_times
from tests.support.scenes import Actor, Play
from tests.support.streaming import Broadcast
from tests.support.user import User
from trackapp.choices import Format
from trackapp.engine.engine import Engine
from trackapp.gui.controls.theme import apply_theme
from trackapp.gui.files.preferences import Preferences
from trackapp.gui.window import Window
from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.project.results import ROW, TRACKED, UNCERTAIN, Results
from trackapp.values import Box
from trackapp.video.opening import open_clip

from .clips import clip
from .engine import update_time
from .timing import against, duration, megabytes, seconds, within


@contextmanager
def user_at_window(home):
    user_at_window.app = QApplication.instance() or QApplication([])
    sys.setswitchinterval(0.001)
    apply_theme("dark")
    Engine().warm_up(masks=True)
    window = Window(Preferences(home))
    window.show()
    yield User(window)
    window.close()
    for thread in window.opener.closing:
        thread.join()


@contextmanager
def longest_stall(found):
    ticks, timer = [time.perf_counter()], QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(2)
    yield
    timer.stop()
    found.append(np.diff(ticks).max())


def watch_latency(user, server, delays):
    """Collects the time from a frame's leaving the server to its being painted."""
    paint, seen = user.viewer.paintEvent, set()

    def painted(event):
        preview = user.model.preview
        paint(event)
        if preview and not user.model.clip and preview.frame.index not in seen:
            seen.clear()
            seen.add(preview.frame.index)
            delays.append(time.perf_counter() - server.sent[preview.frame.index])

    user.viewer.paintEvent = painted


def follow_live(user, server):
    user.window.opener.open(server.url)
    user.wait(lambda: user.model.preview and user.model.preview.frame.index > 30)
    user.click(server.play.box(server.moment(user.model.preview.frame.index)).centre)
    user.press("R")


def clip_rows(user, scratch):
    (path, box), stalls = clip(scratch, 1080), []
    user.open(path)
    user.draw(box)
    user.settle()
    with longest_stall(stalls):
        time_taken = seconds(lambda: (user.press("R"), user.settle()), 1)
    kept = len(frame_times(max(user.window.preferences.recordings.glob("*.mp4"))))
    yield against(
        f"Playing 1080p, masked and recording; {kept} of {user.model.clip.length} frames kept",
        time_taken,
        "the clip",
        user.model.clip.length / 30,
        1.02,
    )
    with longest_stall(stalls):
        user.press("Ctrl+Z", "Home", "T")
        user.settle()
        user.model.clip.export(Format.VIDEO, scratch / "ours.mp4", overwrite=True)
        user.settle()
    yield within("The GUI thread's longest stall while playing, tracking and exporting", max(stalls), 0.05)


def live_rows(user):
    play, delays = Play([Actor(lambda i: Box(500 + 6 * i, 400, 240, 280))], (1920, 1080), 40), []
    tracking = update_time(play.size, 260, mask=True)
    with Broadcast(play) as server:
        follow_live(user, server)
        watch_latency(user, server, delays)
        start = len(server.sent)
        user.wait(lambda: len(server.sent) > start + 450)
        user.press("Ctrl+W")
    user.wait(lambda: not any(thread.is_alive() for thread in user.window.opener.closing))
    gaps = np.diff(frame_times(max(user.window.preferences.recordings.glob("*.mp4"))))
    what = "A 1080p stream to the screen, masked and recording"
    what += f"; {len(delays) / 15:.1f} frames/s shown, {(gaps > 0.04).sum()} gaps in the recording"
    yield against(
        f"{what}; 95% within {duration(np.percentile(delays, 95))}",
        np.median(delays),
        "a frame and tracking",
        1 / 30 + tracking,
        1,
    )


def large_project_rows(user, scratch):
    path, document, random = scratch / "large.track", Document(), np.random.default_rng(0)
    for id in range(1, 11):
        rows = np.zeros(100_000, ROW)
        rows["box"], rows["score"] = random.uniform(20, 150, (100_000, 4)), random.random(100_000)
        rows["state"], rows["key"][::500] = np.where(rows["score"] > 0.001, TRACKED, UNCERTAIN), True
        document = document.with_target(id, results=Results().with_rows(0, rows))
    with open_clip(clip(scratch, 240, 100_000)[0]) as video:
        Project.of_clip(path, video, document).close()
    yield within("Opening 10 targets in 100,000 frames", seconds(lambda: user.open(path), 1), 1)
    with longest_stall(stalls := []):
        for index in random.integers(100_000, size=50).tolist():
            user.scrub(index)
    yield within("The longest stall while scrubbing them", stalls[0], 0.05)
    yield within("Memory, after all of the above", psutil.Process().memory_info().rss, 1e9, megabytes)


def rows(scratch):
    with TemporaryDirectory() as home, user_at_window(Path(home)) as user:
        yield from clip_rows(user, scratch)
        yield from live_rows(user)
        yield from large_project_rows(user, scratch)
