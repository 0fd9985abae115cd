"""Tracks on from what a project knows, through a range of its clip."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing

from trackapp.engine.engine import Engine
from trackapp.project.draft import Draft
from trackapp.video.source import Clip

from .estimators.back_check import BackCheck
from .estimators.fill import Fill
from .frames import clip_frames
from .run import Sink, Step, run
from .sinks import ResultSink


def fill_range(
    draft: Draft,
    clip: Clip,
    engine: Engine,
    frames: range,
    followed: Collection[int] | None = None,
    sinks: Sequence[Sink] = (),
) -> Generator[Step, None, None]:
    """Record the boxes and masks that those frames lack. `sinks` take the place of a plain `ResultSink`."""
    with (
        clip_frames(clip, frames) as feed,
        closing(checked_fill(draft, clip, engine, frames.step, followed)) as estimator,
    ):
        yield from run(feed, estimator, sinks or [ResultSink(draft)])


def checked_fill(
    draft: Draft, clip: Clip, engine: Engine, step: int, followed: Collection[int] | None = None
) -> BackCheck:
    return BackCheck(Fill(draft, clip, engine, followed), draft, clip, engine, step)
