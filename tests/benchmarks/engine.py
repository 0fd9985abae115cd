"""The library, on one thread unless it says otherwise."""

import itertools

import cv2

import trackapp
from tests.support.scenes import Actor, Play
from trackapp import Box

from .timing import against, seconds, within


def update_time(size, side, targets=1, threads=1, mask=False, lost=False, rigid=False):
    def place(number):
        x, y = (
            (size[0] * (number % 8 + 0.5) / 8, size[1] * (number // 8 + 0.5) / 4)
            if targets > 1
            else (size[0] / 2, size[1] / 2)
        )
        stretch = 1 if rigid else 1.12  # a target that changes shape keeps the networks from resting
        return lambda i: None if lost and i else Box.around(x + i * side / 50, y, side * stretch**i, side / stretch**i)

    play = Play([Actor(place(number), seed=number) for number in range(targets)], size)
    frames, tracker = [play.frame(index) for index in range(6)], trackapp.MultiTracker(mask, "cpu", threads)
    for actor in range(targets):
        tracker.add(frames[0], play.box(0, actor))
    to_and_fro = itertools.cycle(frames[1:] + frames[-2:1:-1])
    return seconds(lambda: tracker.update(next(to_and_fro)), 41 if lost else 201)


def rows(scratch):
    cv2.setNumThreads(1)
    small, full, huge = (854, 480), (1920, 1080), (3840, 2160)
    for size, side in (((426, 240), 10), (full, 100), (huge, 60), (huge, 1000)):
        what = f"`update` at {size[1]}p, a box of {side} px"
        yield against(what, update_time(size, side), "480p, 60 px", update_time(small, 60), 1.5)
    yield within("`update` at 1080p, a rigid target", update_time(full, 60, rigid=True))
    for targets, threads, most in ((4, 1, None), (16, 2, 9), (32, 2, None)):
        what = f"{targets} targets, {threads} thread{'s' * (threads > 1)}"
        yield against(what, update_time(full, 60, targets, threads), "one on one", update_time(full, 60), most)
    yield within("`update` at 1080p, lost and searching", update_time(full, 60, lost=True), 1 / 30)
    for size, side in ((small, 60), (full, 400), (huge, 1000)):
        yield within(f"`update` with a mask at {size[1]}p, a box of {side} px", update_time(size, side, mask=True))
        frame = Play([Actor(lambda i, side=side: Box(100, 100, side, side))], size).frame(0)
        click = [(100 + side / 2, 100 + side / 2)]
        yield within(
            f"`select` at {size[1]}p",
            seconds(lambda f=frame, c=click: trackapp.select(f, c, device="cpu", threads=1)),
            0.114 if size == small else None,
        )
