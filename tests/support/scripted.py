"""An engine that follows a script, on frames that show their own numbers, so that a test decides what is found."""

from dataclasses import replace

import cv2
import numpy as np

from trackapp.values import Box, Doubt, Estimate, Patch, State

SIZE = 160, 120
_DARKEST = 40


def numbered_frames(folder, count):
    folder.mkdir()
    for index in range(count):
        cv2.imwrite(folder / f"{index}.png", np.full((*SIZE[::-1], 3), _DARKEST + index, np.uint8))
    return folder


def sure(box, **others):
    return Estimate(box, 0.9, State.TRACKED, **others)


def unconfirmed(box):
    return Estimate(box, 0.5, State.UNCERTAIN, doubt=Doubt.IDENTITY)


def lost(**others):
    return Estimate(Box(1, 1, 9, 9), 0.1, State.LOST, doubt=Doubt.IDENTITY, **others)


class ScriptedEngine:
    """`script(seed, last, index)` gives the estimate in a frame. `seed` is what `learn(id, index, box)` returned."""

    def __init__(self, script, learn=lambda id, index, box: (index, box)):
        self.script, self.learn, self.crfs = script, learn, set()

    def at(self, quality, weights=None):
        return self

    def tracker(self, masks=False, crf="dense"):
        self.crfs.add(crf)
        return _Tracker(self, masks)


class _Tracker:
    def __init__(self, engine, mask):
        self._engine, self.mask, self._seeds, self._last = engine, mask, {}, {}

    def add(self, frame, box, mask, id):
        self._last[id] = _number(frame)
        self._seeds[id] = self._engine.learn(id, self._last[id], box)

    def remove(self, id):
        del self._seeds[id]

    def teach(self, id, frame, mask):
        assert id in self._seeds

    def resume(self, id, frame, estimate):
        self._last[id] = _number(frame)

    def update(self, frame, known):
        index, found = _number(frame), {}
        for id, seed in self._seeds.items():
            found[id] = estimate = known.get(id) or self._engine.script(seed, self._last[id], index)
            self._last[id] = index
            if self.mask and estimate.state.has_box:
                whole = Patch(0, 0, np.ones(SIZE[::-1], bool))
                found[id] = replace(estimate, mask=whole.within(estimate.box))
        return found


def _number(canvas):
    return int(canvas.pixels()[0, 0, 0]) - _DARKEST
