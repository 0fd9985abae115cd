"""What is left of a shake of 5 pixels and 1 degree after stabilising, and how far a pinned picture slides in it."""

import cv2
import numpy as np

from tests.support.commands import succeed
from tests.support.footage import SHARED, decoded, ffmpeg, film
from tests.support.scenes import texture
from tests.support.shaking import Shaken, largest, movements
from trackapp.values import Box

HEADER = "Picture", "Box", "Left on the target", "Left at the frame's corners", "A pin slides"
PATCHES = {
    "dog.mp4": [Box(780, 30, 260, 200), Box(450, 350, 230, 160), Box(80, 330, 100, 100)],
    "default_juggle.mp4": [Box(200, 60, 300, 200), Box(590, 260, 80, 80)],
    "cups.mp4": [Box(540, 260, 200, 270)],
}


def summary(moved):
    return f"{np.sqrt((moved**2).sum(-1).mean()):.2f} px, at most {largest(moved):.2f}"


def rows(scratch):
    for name, boxes in PATCHES.items():
        ffmpeg("-i", SHARED / "video" / name, "-frames:v", 1, scratch / "still.png")
        shaken = film(Shaken(cv2.imread(scratch / "still.png"), 60), scratch / "shaken.mp4")
        for box in boxes:
            text = ",".join(map(str, box))
            cv2.imwrite(picture := scratch / "pin.png", texture(7, box.w, box.h, cells=20))

            def pictures(*options, shaken=shaken, text=text):
                succeed("track", shaken.path, "--box", text, *options, "--output", scratch / "o.mp4", "--overwrite")
                return [image for _, image in decoded(scratch / "o.mp4")]

            steady = pictures("--effect", "stabilise")
            pinned = pictures("--pin-picture", picture, "--pin-follows", "size,turn")
            pinned = [shaken.steadied(image, index) for index, image in enumerate(pinned)]
            slid = movements(pinned, box.grown(0.9))
            yield name, text, summary(movements(steady, box)), summary(movements(steady)), summary(slid)
