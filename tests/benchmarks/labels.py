"""Exports of labels, keyframes and measurements, in CPU time with start-up, beside FFmpeg's work on the same frames."""

import os
import shutil
from functools import partial
from statistics import median

import trackapp_assets

from tests.support.footage import ffmpeg

from .clips import BOAT
from .running import option, program
from .timing import against

FRAMES = {720: 270, 2160: 90}


def _cpu_seconds(work):
    before = sum(os.times()[2:4])
    work()
    return sum(os.times()[2:4]) - before


def _export(project, format, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    program("export", project, "--format", format, "--output", folder / "o")


def rows(scratch):
    for height, frames in FRAMES.items():
        source, project, folder = scratch / f"labels-{height}.mp4", scratch / f"labels-{height}.track", scratch / "out"
        if not project.exists():
            filters = f"scale=-2:{height},noise=alls=6:allf=t"
            encoding = "-frames:v", frames, "-preset", "veryfast", "-crf", 21
            ffmpeg("-stream_loop", -1, "-i", trackapp_assets.DEMO, "-vf", filters, *encoding, source)
            box = BOAT._make(value * height / 540 for value in BOAT)
            program("track", source, option(box), "--mask", "--scale=0,0,100,0,1", "--project", project)
        for formats, encoding in (
            (["yolo-seg", "coco"], ("-q:v", 2, folder / "%d.jpg")),
            (["csv", "mot-gt", "kdenlive", "shotcut", "blender", "after-effects"], ("-f", "null", "-")),
        ):
            works = [partial(_export, project, format, folder) for format in formats]
            turns = [list(map(_cpu_seconds, [*works, partial(ffmpeg, "-i", source, *encoding)])) for _ in range(3)]
            *times, floor = map(median, zip(*turns, strict=True))
            for format, time in zip(formats, times, strict=True):
                yield against(f"`export --format {format}`, {frames} frames of {height}p", time, "ffmpeg", floor, 2)
