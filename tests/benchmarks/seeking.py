"""Reaching a frame of a 1080p file, in which keyframes are 90 frames apart."""

import av
import numpy as np

from trackapp.video.clips.scrubber import Scrubber
from trackapp.video.opening import open_clip

from .clips import clip
from .timing import against, seconds, within


def rows(scratch):
    path, places = clip(scratch, 1080)[0], np.random.default_rng(0).integers(0, 810, 15).tolist()
    with open_clip(path) as ours, av.open(path) as container:
        track = container.streams.video[0]
        track.codec_context.thread_type = "AUTO"

        def plain(index):
            container.seek(stamp := int(ours.stamps[index]) + track.start_time, stream=track)
            return next(frame for frame in container.decode(track) if frame.pts >= stamp).to_ndarray(format="bgr24")

        time, floor = (
            seconds(lambda r=reach: [r(i) for i in places]) / len(places)
            for reach in (lambda i: ours.frame(i).image, plain)
        )
        yield against("A seek", time, "PyAV from the keyframe", floor, 1.2)
        scrubber, steps = Scrubber(ours.reopened()), []
        scrubber.frame(261)
        for index in range(260, 160, -1):
            scrubber.read_behind(index + 1)  # the window does this between key presses
            steps.append(seconds(lambda i=index: scrubber.frame(i).image, 1))
        scrubber.close()
        yield within("A step backwards, the slowest of 100", max(steps), 0.05)
