"""`trackapp export`, start-up included, beside FFmpeg's decoding and encoding of the same."""

import shutil

from tests.support.footage import ffmpeg
from trackapp.choices import Effect

from .clips import clip
from .running import option, program
from .timing import against, seconds
from .video_out import X264


def rows(scratch):
    (source, box), project, folder = clip(scratch, 720, 540), scratch / "ours.track", scratch / "exported"
    program("track", source, option(box), "--mask", "--project", project, "--overwrite")

    def timed(format, name, options, *encoding):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        floor = seconds(lambda: ffmpeg("-i", source, *encoding), 1)
        time = seconds(
            lambda: program("export", project, "--format", format, "--output", folder / name, *options.split()), 1
        )
        return against(f"`export --format {format} {options}`".replace(" `", "`"), time, "ffmpeg", floor, 2)

    encodings = {
        Effect.CUTOUT: ("-c:v", "prores_aw", "-pix_fmt", "yuva444p10le", "-c:a", "copy", folder / "f.mov"),
        Effect.FOLLOW: ("-vf", "crop=404:720", *X264, folder / "f.mp4"),
    }
    for effect in Effect:
        yield timed("video", "o.mov", f"--effect {effect} --mask", *encodings.get(effect, (*X264, folder / "f.mp4")))
    for format in ("coco", "yolo"):
        yield timed(format, "o", "", "-q:v", 2, folder / "%d.jpg")
    yield timed("masks", "o", "", "-vf", "format=gray,lut=c0=gt(val\\,200)", "-compression_level", 1, folder / "%d.png")
    for format in ("csv", "mot"):
        yield timed(format, "o.txt", "", "-an", "-f", "null", "-")
