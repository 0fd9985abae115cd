"""`trackapp track`."""

import signal
import time
from collections import Counter

import typer

from trackapp.pipeline.job import Job, Run
from trackapp.values import State
from trackapp.video.opening import is_live
from trackapp.video.source import Clip

from .console import console, progress_bar
from .process import favour_throughput


def run_job(job: Job) -> None:
    if not is_live(job.source):
        favour_throughput()
    began, run = time.perf_counter(), Run(job, console.print)
    frames, lost_frames, stopped = 0, 0, False
    lost: Counter[int] = Counter()

    def stop(number: int, _: object) -> None:
        nonlocal stopped
        stopped = True
        signal.signal(number, signal.SIG_DFL)  # a second one ends the program at once
        run.stop()

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with progress_bar(endless=run.length is None) as progress:
            task = progress.add_task(f"Tracking in {run.source.name}", total=run.length)
            writing = progress.add_task("Writing the video", total=1, visible=False)
            run.exporting = lambda share: progress.update(writing, completed=share, visible=True)
            for _, estimates in run:
                missing = [id for id, estimate in estimates.items() if estimate.state is State.LOST]
                lost.update(missing)
                frames, lost_frames = frames + 1, lost_frames + bool(missing)
                progress.update(task, completed=frames)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    written = ", ".join(str(path) for path in (job.to.video, job.to.csv, job.to.project) if path)
    console.print(f"Tracked {frames} frames in {time.perf_counter() - began:.1f} s, and wrote {written}")
    for id, count in sorted(lost.items()):
        console.print(f"Target {id} was lost in {count} frames")
    if lost and job.to.video and job.style.effect.hides:
        console.print(f"{lost_frames} frames are hidden whole for that reason: correct them in the window")
    if isinstance(run.source, Clip):
        if damage := run.source.damage():
            console.print(damage)
        if stopped:
            raise typer.Exit(130)
