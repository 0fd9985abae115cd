"""Pins, stabilising, styles and sizes in `trackapp export`, start-up included, beside FFmpeg's decoding and encoding.

It compares processor time, which other work on the machine disturbs less than it does the clock.
"""

import resource

import cv2
import numpy as np

from tests.support.footage import ffmpeg
from tests.support.scenes import texture

from .clips import clip
from .running import option, program
from .timing import against
from .video_out import X264

FRAMES = {720: 540, 2160: 60}


def processor_seconds(work, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def rows(scratch):
    project, picture, output = scratch / "ours.track", scratch / "pin.png", scratch / "ours.mp4"
    cv2.imwrite(picture, np.dstack([texture(1, 900, 600), texture(2, 900, 600)[..., 0]]))
    for height, frames in FRAMES.items():
        source, box = clip(scratch, height, frames)
        balloon = [side * height / 540 for side in (108, 205, 84, 112)]
        program("track", source, option(box), option(balloon), "--project", project, "--overwrite")
        # Our options, and FFmpeg's for a video of the same size and compression.
        cases = {
            "--effect stabilise --smooth 1": (),
            "--pin-picture 1=PICTURE --pin-callout 2=Balloon --pin-follows size,turn": (),
            "--target-effect 1=blur --shape ellipse": (),
            "--effect follow --size 1080x1920": ("-vf", "crop=ih*9/16:ih,scale=1080:1920"),
            f"--size {height * 8 // 9}x{height // 2} --compression strong": ("-crf", 27, "-vf", "scale=iw/2:ih/2"),
        }
        floors = {each: processor_seconds(ffmpeg, "-i", source, *X264, *each, output) for each in set(cases.values())}
        for ours, theirs in cases.items():
            options = [word.replace("PICTURE", str(picture)) for word in ours.split()]
            command = "export", project, "--format", "video", "--output", output, "--overwrite", *options
            yield against(f"{height}p, `{ours}`", processor_seconds(program, *command), "FFmpeg", floors[theirs], 2)
