"""`trackapp track --output`, start-up included."""

import re
import subprocess

from tests.support.footage import SHARED, ffmpeg
from trackapp.values import Box

from .clips import KINDS, clip, saved_as
from .running import option, program
from .timing import against, in_turn

DOG = Box(448, 381, 253, 167)  # in the first frame
X264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -c:a copy".split()  # noqa: SIM905


def psnr(video, source):
    """Of the upper half, where nothing is drawn."""
    graph = "[0:v]crop=iw:ih/2:0:0[a];[1:v]crop=iw:ih/2:0:0[b];[a][b]psnr"
    log = subprocess.run(
        ["ffmpeg", "-nostdin", "-i", video, "-i", source, "-lavfi", graph, "-f", "null", "-"],
        capture_output=True,
        text=True,
    )
    return float(re.search(r"average:([\d.]+)", log.stderr)[1])


def video_row(scratch, name, source, box, plain):
    """Quality is compared only for a `plain` clip, which both programs leave in its own format."""
    ours, theirs = scratch / "ours.mp4", scratch / "theirs.mp4"
    time, floor = in_turn(
        lambda: program("track", source, option(box), "--overwrite", "--output", ours),
        lambda: ffmpeg("-i", source, *X264, theirs),
        repeats=3 if plain else 1,
    )
    quality = f"; PSNR {psnr(ours, source):.1f} dB against {psnr(theirs, source):.1f}" if plain else ""
    return against(f"`track --output`, {name}{quality}", time, "FFmpeg", floor, 1.5)


def rows(scratch):
    if (dog := SHARED / "video/dog.mp4").exists():
        ffmpeg("-stream_loop", 3, "-i", dog, "-c", "copy", looped := scratch / "dog.mp4")
        yield video_row(scratch, "a real clip of a dog, played four times", looped, DOG, plain=True)
    for height in (720, 1080):
        yield video_row(scratch, f"{height}p", *clip(scratch, height), plain=True)
    for kind in KINDS:
        yield video_row(scratch, f"1080p {kind}", *saved_as(scratch, kind), plain=False)
