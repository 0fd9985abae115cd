"""`trackapp track`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

import typer

from trackapp.choices import Quality
from trackapp.engine.engine import Engine
from trackapp.errors import InputError
from trackapp.pipeline.tally import Tally
from trackapp.pipeline.track import Tracking, TrackRequest
from trackapp.video.opening import is_live

from .console import console, progress_bar
from .stream import RowStream


@contextmanager
def _stopped_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the program at once
        stop()

    handlers = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _report(job: Tracking, tally: Tally, seconds: float, hides: bool) -> None:
    written = ", ".join(map(str, job.outputs.finished))
    console.print(f"Tracked {tally.frames} frames in {seconds:.1f} s" + f", and wrote {written}" * bool(written))
    if job.outputs.partial:
        console.print(f"It was stopped, so {job.outputs.describe_partial()}")
    for id, count in sorted(tally.lost.items()):
        console.print(f"Target {id} was lost in {count} frames")
    if tally.unplaced and job.to.video and hides:
        console.print(
            f"{tally.unplaced} frames are hidden whole, since a target is lost or in doubt: correct them in the window"
        )
    if job.steadying:
        console.print(job.steadying)
    if job.source.can_rewind and (damage := job.source.damage()):
        console.print(damage)


def run_track(request: TrackRequest, device: str, quality: Quality, weights: Path | None, streams: bool) -> None:
    """If it `streams`, rows go to standard output."""
    if quality is Quality.BEST and is_live(request.source):
        raise InputError("--quality best is too slow for a live source: record it with --project, and export that")
    began = time.perf_counter()
    with (
        Tracking(request, Engine(device).at(quality, weights), console.print) as job,
        _stopped_by_signals(job.stop),
        progress_bar(endless=job.length is None, hidden=streams and sys.stdout.isatty()) as progress,
    ):
        rows = RowStream(gone=lambda: None if job.to.paths else job.stop()) if streams else None
        tracking = progress.add_task(f"Tracking in {job.source.name}", total=job.length)
        writing = progress.add_task("Writing the video", total=job.length, visible=False)
        tally = job.run(
            lambda step: progress.update(tracking, advance=1),
            lambda step: progress.update(writing, advance=1, visible=True),
            cast(TextIO | None, rows),
        )
    _report(job, tally, time.perf_counter() - began, request.document.hides)
    if not (job.is_finished or (rows and rows.is_unread and not job.to.paths)):
        raise typer.Exit(130)
