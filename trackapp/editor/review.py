"""Leads the user through the spans in which a target could be anywhere, before an export hides or drops them."""

import numpy as np

from trackapp.project.document import Document
from trackapp.project.edits import Stretch, gaps
from trackapp.project.results import HAS_BOX, MISSING

from .clip_session import ClipSession


class Review:
    """A span can be uncovered only after all of it has been played."""

    def __init__(self, session: ClipSession) -> None:
        self._session = session
        self.left: list[Stretch] = []  # the first is the one in hand
        self._watched: set[Stretch] = set()
        self._skipped: set[tuple[int, int]] = set()  # targets, and the last frames of their spans
        self._seen: Document | None = None

    def advance(self) -> bool:
        """If the results have changed and settled, play the first span that is left, and return True."""
        session = self._session
        if session.tasks.waiting or session.document is self._seen:
            return False
        self._seen, before = session.document, self.left[:1]
        self.left = [gap for gap in gaps(self._seen, session.span) if (gap[0], gap[1][-1]) not in self._skipped]
        if self.left and self.left[:1] != before:
            self.watch()
        return True

    def watch(self) -> None:
        gap = self.left[0]
        self._session.watch(gap[1], lambda: self._watched.add(gap))

    @property
    def is_watched(self) -> bool:
        return bool(self.left) and self.left[0] in self._watched

    def _has(self, by_code: np.ndarray) -> bool:
        id, frames = self.left[0]
        return bool(self._seen and by_code[self._seen.targets[id].results.states(frames)].any())

    @property
    def is_untracked(self) -> bool:
        return self._has(MISSING)

    @property
    def has_boxes(self) -> bool:
        """Whether the tracker followed something there, which may be the target."""
        return self._has(HAS_BOX)

    @property
    def _may_uncover(self) -> bool:
        return self.is_watched and self.left[0] in gaps(self._session.document, self._session.span)

    def mark_absent(self) -> None:
        if self._may_uncover:
            self._session.mark_absent(*self.left[0])

    def confirm_boxes(self) -> None:
        if self._may_uncover:
            self._session.confirm_boxes(*self.left[0])

    def track(self) -> None:
        self._session.seek(self.left[0][1].start)
        self._session.track(1, -1)

    def skip(self) -> None:
        id, frames = self.left[0]
        self._skipped.add((id, frames[-1]))
        self._seen = None
        self._session.pause()
