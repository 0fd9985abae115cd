"""The command line, start-up included."""

import re
import shutil
import subprocess
import sys

from tests.support.commands import PROGRAM
from tests.support.footage import ffmpeg
from trackapp.choices import Effect

from .clips import clip, option
from .timing import against, seconds, within

X264 = "-c:v libx264 -preset veryfast -crf 20 -c:a copy".split()  # noqa: SIM905
# The same work as `track --csv`, with no decoding.
TRACKING = """
import sys, av, trackapp
frames = [frame.to_ndarray(format="bgr24") for frame, _ in zip(av.open(sys.argv[1]).decode(video=0), range(10))]
tracker = trackapp.Tracker()
tracker.init(frames[0], eval(sys.argv[2]))
for index in range(int(sys.argv[3])):
    tracker.update(frames[abs(9 - (index + 9) % 18)])
"""


def program(*arguments, repeats=1):
    return seconds(lambda: subprocess.run([*PROGRAM, *map(str, arguments)], check=True, capture_output=True), repeats)


def psnr(video, source):
    """Of the upper half, where nothing is drawn."""
    graph = "[0:v]crop=iw:ih/2:0:0[a];[1:v]crop=iw:ih/2:0:0[b];[a][b]psnr"
    log = subprocess.run(
        ["ffmpeg", "-nostdin", "-i", video, "-i", source, "-lavfi", graph, "-f", "null", "-"],
        capture_output=True,
        text=True,
    )
    return float(re.search(r"average:([\d.]+)", log.stderr)[1])


def tracking_rows(scratch, height):
    (source, box), ours, theirs = clip(scratch, height), scratch / "ours.mp4", scratch / "theirs.mp4"
    track = "track", source, option(box), "--overwrite"
    time, floor = program(*track, "--output", ours), seconds(lambda: ffmpeg("-i", source, *X264, theirs), 1)
    quality = f"PSNR {psnr(ours, source):.1f} dB against {psnr(theirs, source):.1f}"
    yield against(f"`track --output`, {height}p; {quality}", time, "ffmpeg", floor, 1.5)
    floors = {
        "decoding": seconds(lambda: ffmpeg("-i", source, "-an", "-f", "null", "-")),
        "tracking": seconds(
            lambda: subprocess.run([sys.executable, "-c", TRACKING, source, str(tuple(box)), "812"], check=True)
        ),
    }
    slower = max(floors, key=floors.get)
    yield against(
        f"`track --csv`, {height}p",
        program(*track, "--csv", scratch / "ours.csv", repeats=3),
        slower,
        floors[slower],
        1.3,
    )


def export_rows(scratch):
    (source, box), project, folder = clip(scratch, 720, 540), scratch / "ours.track", scratch / "exported"
    program("track", source, option(box), "--mask", "--project", project, "--overwrite")

    def timed(format, name, options, *encoding):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        floor = seconds(lambda: ffmpeg("-i", source, *encoding), 1)
        time = program("export", project, "--format", format, "--output", folder / name, *options.split())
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


def rows(scratch):
    yield within("`--help`", program("--help", repeats=5), 0.3)
    source, box = clip(scratch, 240, 100)
    yield within(
        "`track --csv`, 100 frames at 240p",
        program("track", source, option(box), "--csv", scratch / "ours.csv", "--overwrite", repeats=3),
    )
    for height in (720, 1080):
        yield from tracking_rows(scratch, height)
    yield from export_rows(scratch)
