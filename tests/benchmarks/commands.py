"""`trackapp track`, start-up included."""

import re
import subprocess
import sys

from tests.support.commands import PROGRAM
from tests.support.footage import ffmpeg
from trackapp.video.opening import open_clip

from .clips import KINDS, clip, option, saved_as
from .timing import against, in_turn

X264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -c:a copy".split()  # noqa: SIM905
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


def program(*arguments):
    subprocess.run([*PROGRAM, *map(str, arguments)], check=True, capture_output=True)


def psnr(video, source):
    """Of the upper half, where nothing is drawn."""
    graph = "[0:v]crop=iw:ih/2:0:0[a];[1:v]crop=iw:ih/2:0:0[b];[a][b]psnr"
    log = subprocess.run(
        ["ffmpeg", "-nostdin", "-i", video, "-i", source, "-lavfi", graph, "-f", "null", "-"],
        capture_output=True,
        text=True,
    )
    return float(re.search(r"average:([\d.]+)", log.stderr)[1])


def video_row(scratch, name, source, box, most=None):
    ours, theirs = scratch / "ours.mp4", scratch / "theirs.mp4"
    time, floor = in_turn(
        lambda: program("track", source, option(box), "--overwrite", "--output", ours),
        lambda: ffmpeg("-i", source, *X264, theirs),
        repeats=3 if most else 1,
    )
    quality = f"; PSNR {psnr(ours, source):.1f} dB against {psnr(theirs, source):.1f}" if most else ""
    return against(f"`track --output`, {name}{quality}", time, "FFmpeg", floor, most)


def csv_row(scratch, name, source, box):
    with open_clip(source) as video:
        tracking = [sys.executable, "-c", TRACKING, source, str(tuple(box)), str(len(video) - 1)]
    time, *floors = in_turn(
        lambda: program("track", source, option(box), "--overwrite", "--csv", scratch / "ours.csv"),
        lambda: ffmpeg("-noautorotate", "-i", source, "-an", "-f", "null", "-"),
        lambda: subprocess.run(tracking, check=True),
    )
    floor, slower = max(zip(floors, ("decoding", "tracking"), strict=True))
    return against(f"`track --csv`, {name}", time, slower, floor, 1.3)


def rows(scratch):
    for height, frames in ((240, 100), (480, 810), (720, 810), (720, 5400), (1080, 810), (1080, 5400), (2160, 810)):
        yield csv_row(scratch, f"{frames:,} frames at {height}p", *clip(scratch, height, frames))
    for kind in KINDS:
        yield csv_row(scratch, f"1080p {kind}", *saved_as(scratch, kind))
    for height in (720, 1080):
        yield video_row(scratch, f"{height}p", *clip(scratch, height), most=1.5)
    for kind in KINDS:
        yield video_row(scratch, f"1080p {kind}", *saved_as(scratch, kind))
