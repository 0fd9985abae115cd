"""An open project: its document, undo and redo, and saving as work goes on."""

from collections import deque
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from threading import Event, RLock, Thread
from typing import Self

import numpy as np

from trackapp.errors import ProjectError
from trackapp.outputs import explained, whole_file
from trackapp.values import Estimate, Estimates, Patch
from trackapp.video.source import Clip

from . import codec
from .document import Document
from .edits import with_keyframe
from .footage import Footage
from .results import estimate_of, row_of
from .store import Contents, Store

_SAVE_EVERY = 0.3  # seconds
_UNDO_STEPS = 100


def _mask_ids(document: Document) -> np.ndarray:
    chunks = (chunk for target in document.targets.values() for chunk in target.results.chunks.values())
    return np.concatenate([np.zeros(1, np.uint32), *(chunk["mask"] for chunk in chunks)])


class Project:
    """Any thread may call it. `document` is immutable, so a reader that holds it sees one consistent state."""

    def __init__(self, store: Store, contents: Contents, writable: bool) -> None:
        self._store, self._writable = store, writable
        self.footage, self.document, self._times = contents
        self._length = len(self._times)
        self.save_error: ProjectError | None = None  # of the last attempt; unsaved work waits for the next
        self._undone: list[Document] = []
        self._history: deque[Document] = deque(maxlen=_UNDO_STEPS)
        self._unsaved_masks: dict[int, codec.PackedMask] = {}
        self._opened_with, self._first_mask_id = self.document, store.last_mask_id() + 1
        self._mask_ids = count(self._first_mask_id)
        self._editing, self._saving, self._closing = RLock(), RLock(), Event()
        self._saver = Thread(target=self._keep_saving, name="autosave", daemon=True)
        if writable:
            self._saver.start()

    @classmethod
    def create(cls, path: Path | None, footage: Footage, times: np.ndarray, document: Document) -> Self:
        """A project at `path`, which appears whole or not at all. With None it lasts only while it is open."""
        contents = Contents(footage, document, times)
        if path is None:
            store = Store(None)
            store.create(contents)
            return cls(store, contents, True)
        with whole_file(path) as written:
            written.touch()
            store = Store(written)
            try:
                store.create(contents)
            finally:
                store.close()
        return cls.open(path)

    @classmethod
    def of_clip(cls, path: Path | None, clip: Clip, document: Document) -> Self:
        return cls.create(path, Footage.at(clip.path, clip.size, path), clip.stamps * float(clip.tick), document)

    @classmethod
    def open(cls, path: Path, writable: bool = True) -> Self:
        """Changes to a project that is not writable stay in memory."""
        if not path.is_file():
            raise ProjectError(f"cannot open {path}: there is no such file")
        store = Store(path)
        try:
            return cls(store, store.load(writable), writable)
        except BaseException:
            store.close()
            raise

    @property
    def path(self) -> Path | None:
        return self._store.path

    @property
    def times(self) -> np.ndarray:
        """Of each frame, in seconds."""
        return self._times[: self._length]

    @property
    def span(self) -> range:
        return self.document.span(self._length)

    def open_video(self, moved_to: Path | None = None) -> Clip:
        clip = self.footage.opened_at(moved_to) if moved_to else self.footage.opened(self.path)
        self.locate(clip)
        return clip

    def locate(self, clip: Clip) -> None:
        """Remember where the project's video is."""
        with explained(clip.path):
            self.footage = Footage.at(clip.path, self.footage.size, self.path)
        for index in range(self._length, len(clip)):  # a recording that was cut off may be longer than its results
            self.add_frame(float(clip.time(index)))

    def add_frame(self, seconds: float) -> None:
        """A live source's frames are not known in advance."""
        with self._editing:
            if self._length == len(self._times):
                self._times = np.concatenate([self._times, np.zeros(self._length + 1024)])
            self._times[self._length] = seconds
            self._length += 1

    def edit(self, change: Callable[[Document], Document]) -> None:
        """One step that can be undone, together with all that is recorded before the next."""
        with self._editing:
            before, self.document = self.document, change(self.document)
            self._history.append(before)
            self._undone.clear()

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        with self._editing:
            if self._history:
                self._undone.append(self.document)
                self.document = self._history.pop()

    def redo(self) -> None:
        with self._editing:
            if self._undone:
                self._history.append(self.document)
                self.document = self._undone.pop()

    def stored(self, estimate: Estimate, key: bool = False) -> np.ndarray:
        """An estimate as a row, with its mask put away."""
        if estimate.mask is None:
            return row_of(estimate, 0, key)
        packed = codec.pack_mask(estimate.mask)
        with self._editing:
            self._unsaved_masks[id := next(self._mask_ids)] = packed
        return row_of(estimate, id, key)

    def mark(self, id: int, index: int, estimate: Estimate) -> None:
        """Set a keyframe, and add the target if it is new."""
        row = self.stored(estimate, key=True)
        self.edit(lambda document: with_keyframe(document, id, index, row, self._length))

    def record(self, index: int, estimates: Estimates) -> None:
        self.record_rows(index, {id: self.stored(estimate) for id, estimate in estimates.items()})

    def record_rows(self, start: int, rows: Mapping[int, np.ndarray]) -> None:
        """Keep what the tracker found, unless the target has been deleted meanwhile."""
        with self._editing:
            targets = self.document.targets
            found = {id: targets[id].results.with_tracked(start, rows[id]) for id in rows if id in targets}
            self.document = self.document.with_results(found)

    def mask(self, id: int) -> Patch | None:
        if not id:
            return None
        if packed := self._unsaved_masks.get(id):
            return codec.unpack_mask(packed, self.footage.size)
        with self._store.reading_mask(id) as packed:
            return codec.unpack_mask(packed, self.footage.size)

    def estimate(self, row: np.void, masks: bool = True) -> Estimate | None:
        return estimate_of(row, self.mask(int(row["mask"])) if masks else None)

    def save(self) -> None:
        with self._saving:
            with self._editing:
                contents, masks = Contents(self.footage, self.document, self.times), dict(self._unsaved_masks)
            self._store.save(contents, masks)
            with self._editing:
                for id in masks:
                    del self._unsaved_masks[id]

    def _keep_saving(self) -> None:
        while not self._closing.wait(_SAVE_EVERY):
            try:
                self.save()
                self.save_error = None
            except ProjectError as error:
                self.save_error = error

    def save_as(self, path: Path, video: Path) -> None:
        """Go on in a new file, with any work that the old one could not take. The old one stays."""
        with self._saving:
            if path.exists() and self.path and path.samefile(self.path):
                return
            check_not_in_use(path)
            with whole_file(path) as written:
                self._store.copy_to(written)
            store = Store(path)
            store.load(writable=True)
            self._store, old = store, self._store
            old.close()
            self.footage = Footage.at(video, self.footage.size, path)
            self.save()

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        try:
            if self._writable:
                self._saver.join()
                self.save()
                self._drop_unused_masks()
        finally:
            self._store.close()

    def _drop_unused_masks(self) -> None:
        """Only undo could have brought them back."""
        made = np.arange(self._first_mask_id, next(self._mask_ids))
        known = np.concatenate([_mask_ids(self._opened_with), made])
        if len(unused := known[~np.isin(known, _mask_ids(self.document))]):
            self._store.drop_masks(unused)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def check_not_in_use(path: Path) -> None:
    """Raise if replacing `path` would pull a project from under another window or program."""
    if path.is_file():
        store = Store(path)
        try:
            store.check_free()
        finally:
            store.close()
