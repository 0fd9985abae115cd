"""`trackapp track --csv`, beside the slower of FFmpeg's decoding and the library's tracking."""

import subprocess
import sys

import numpy as np

from tests.support.commands import PROGRAM
from tests.support.footage import ffmpeg
from trackapp.video.opening import open_clip

from .clips import KINDS, clip, saved_as
from .running import option
from .timing import duration, in_turn

HEADER = "Clip", "Measured", "Beside", "Ratio, with start-up", "Ratio, without"
# The same work as `track --csv`, with no decoding.
TRACKING = """
import pathlib, sys, trackapp
from trackapp.video.opening import open_clip
frames = [frame.image for frame in open_clip(pathlib.Path(sys.argv[1])).frames(0, 10)]
tracker = trackapp.Tracker()
tracker.init(frames[0], eval(sys.argv[2]))
for index in range(int(sys.argv[3])):
    tracker.update(frames[abs(9 - (index + 9) % 18)])
"""


def programs(scratch, source, video, box, frames):
    """Ours, decoding and tracking, each for that many frames. `video` holds only those."""
    commands = (
        [*PROGRAM, "track", video, option(box), "--overwrite", "--csv", scratch / "ours.csv"],
        ["ffmpeg", "-nostdin", "-noautorotate", "-i", video, "-an", "-f", "null", "-"],
        [sys.executable, "-c", TRACKING, source, str(tuple(box)), str(frames - 1)],
    )
    return [lambda c=command: subprocess.run(c, check=True, capture_output=True) for command in commands]


def row(scratch, name, source, box):
    """A program's start-up is its time for two frames."""
    with open_clip(source) as video:
        frames, opening = len(video), scratch / f"opening{source.suffix}"
    ffmpeg("-i", source, "-an", "-frames:v", 2, "-c", "copy", opening)
    runs = *programs(scratch, source, source, box, frames), *programs(scratch, source, opening, box, 2)
    whole, start_up = np.reshape(in_turn(*runs, repeats=5 if frames < 1000 else 3), (2, 3))
    net, slower = whole - start_up, ("decoding", "tracking")[whole[1:].argmax()]
    ratios = (f"{times[0] / times[1:].max():.2f}" for times in (whole, net))
    return name, duration(whole[0]), f"{slower}, {duration(whole[1:].max())}", *ratios


def rows(scratch):
    for height, lengths in {240: (100, 810), 480: (810,), 720: (810, 5400), 1080: (810, 5400), 2160: (810,)}.items():
        for frames in lengths:
            yield row(scratch, f"{frames:,} frames at {height}p", *clip(scratch, height, frames))
    for kind in KINDS:
        yield row(scratch, f"810 frames at 1080p, {kind}", *saved_as(scratch, kind))
