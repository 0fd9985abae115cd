"""Counts the frames of a forward run, and those in which its targets were lost."""

from collections import Counter

import numpy as np

from trackapp.project.draft import Draft
from trackapp.project.results import CHUNK, LOST, placed

from .run import Sink, Step


class Tally(Sink):
    def __init__(self, draft: Draft) -> None:
        self.frames = 0
        self.unplaced = 0  # frames in which any target could be anywhere
        self.lost: Counter[int] = Counter()  # frames, by target
        self._draft = draft
        self._waiting: list[int] = []

    def put(self, step: Step) -> None:
        self.frames += 1
        self._waiting.append(step.frame.index)
        # In blocks, before a live source's results are forgotten.
        if len(self._waiting) >= step.unsettled + CHUNK // 2 and not step.is_passed_over:
            self._count(len(self._waiting) - step.unsettled)

    def _count(self, count: int) -> None:
        frames, self._waiting = np.array(self._waiting[:count]), self._waiting[count:]
        first, all_placed = int(frames[0]) - 1, np.ones(count, bool)
        for id, target in self._draft.document.targets.items():
            rows = target.results.rows(first, int(frames[-1]) + 1)
            self.lost += Counter({id: int((rows["state"][frames - first] == LOST).sum())})
            all_placed &= placed(rows["state"], rows["doubt"])[frames - first]
        self.unplaced += int((~all_placed).sum())

    def commit(self) -> None:
        if self._waiting:
            self._count(len(self._waiting))
