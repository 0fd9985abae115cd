"""Time and memory as clips grow longer."""

import numpy as np

from tests.support.commands import PROGRAM

from .clips import clip
from .running import option, watched
from .timing import against, megabytes, within


def run(scratch, height, frames, *options):
    source, box = clip(scratch, height, frames)
    outputs = "--csv", scratch / "ours.csv", "--project", scratch / "ours.track", "--overwrite"
    return watched([*PROGRAM, "track", source, option(box), *outputs, *options])


def rows(scratch):
    (short, little), (long, much) = (run(scratch, 240, frames) for frames in (10_000, 100_000))
    yield against(
        f"100,000 frames at 240p, in {megabytes(max(much))}", long, f"10,000 in {megabytes(max(little))}", short, 11
    )
    _, memory = run(scratch, 1080, 20_000, "--output", scratch / "ours.mp4")
    tenths = [megabytes(np.median(part)) for part in np.array_split(memory, 10)]
    what = f"Peak memory, 20,000 frames at 1080p to video; {tenths[1]} in the second tenth and {tenths[-1]} in the last"
    yield within(what, max(memory), 600e6, megabytes)
