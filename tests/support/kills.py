"""Ends a live recording by a signal, and measures what is left."""

import subprocess
import time
from contextlib import suppress

from trackapp.errors import MissingVideoError
from trackapp.project.project import Project

from .commands import PROGRAM, read_rows, wait_until
from .footage import decoded
from .streaming import Broadcast


def seconds_lost(play, folder, signal, after):
    """From the video, the CSV and the project, against what the stream had sent."""
    video, csv, project = (folder / name for name in ("o.mp4", "o.csv", "o.track"))
    with Broadcast(play) as server:
        outputs = "--output", video, "--csv", csv, "--project", project
        process = subprocess.Popen(
            [*PROGRAM, "track", server.url, play.option(), "--mask", *outputs], stderr=subprocess.DEVNULL
        )
        try:
            wait_until(video.exists, 120)
            time.sleep(after)
            sent = len(server.sent)
            process.send_signal(signal)
            process.wait(20)
        finally:
            process.kill()
    with Project.open(project) as opened:
        pictures = 0
        with suppress(MissingVideoError), opened.open_video():  # a recording's first moments may be all that it had
            pictures = len(decoded(video))
        results = opened.document.targets[1].results
        kept = pictures, len(read_rows(csv)), results.states(range(sent + 99)).astype(bool).sum()
        assert all(opened.estimate(results[index]) for index in range(kept[2]))
    return [(sent - count) / server.rate for count in kept]
