"""An open project: its document, undo and redo, and saving as work goes on."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from threading import Event, RLock, Thread
from typing import Self

import numpy as np

from trackapp.errors import ProjectError
from trackapp.outputs import explained, whole_file
from trackapp.values import Patch
from trackapp.video.source import Clip

from . import codec
from .document import Document
from .draft import Draft
from .footage import Footage
from .masks import Masks
from .store import Contents, Store, make_way

_SAVE_EVERY = 0.3  # seconds
_UNDO_STEPS = 100


def _mask_ids(document: Document) -> np.ndarray:
    chunks = (chunk for target in document.targets.values() for chunk in target.results.chunks.values())
    return np.concatenate([np.zeros(1, np.uint32), *(chunk["mask"] for chunk in chunks)])


class Project(Draft):
    def __init__(self, store: Store, contents: Contents, writable: bool) -> None:
        self._store, self._writable, self.footage = store, writable, contents.footage
        self._opened_with, self._first_mask_id = contents.document, store.last_mask_id() + 1
        masks = Masks(self.footage.size, self._first_mask_id, self._saved_mask)
        super().__init__(contents.document, contents.times, masks)
        self.save_error: ProjectError | None = None  # of the last attempt; unsaved work waits for the next
        self._undone: list[Document] = []
        self._history: deque[Document] = deque(maxlen=_UNDO_STEPS)
        self._saving, self._closing = RLock(), Event()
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
        make_way(path)
        with whole_file(path) as written, closing(Store(written)) as store:
            store.create(contents)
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

    def open_video(self, moved_to: Path | None = None) -> Clip:
        clip = self.footage.opened_at(moved_to) if moved_to else self.footage.opened(self.path)
        self.locate(clip)
        return clip

    def locate(self, clip: Clip) -> None:
        """Remember where the project's video is."""
        with explained(clip.path):
            self.footage = Footage.at(clip.path, self.footage.size, self.path)
        for index in range(len(self.times), len(clip)):  # a recording that was cut off may be longer than its results
            self.add_frame(float(clip.time(index)))

    def edit(self, change: Callable[[Document], Document]) -> None:
        """One step that can be undone, together with all that is recorded before the next."""
        with self._editing:
            before = self.document
            super().edit(change)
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
                self._revise(self._history.pop())

    def redo(self) -> None:
        with self._editing:
            if self._undone:
                self._history.append(self.document)
                self._revise(self._undone.pop())

    def _saved_mask(self, id: int) -> Patch:
        with self._store.reading_mask(id) as packed:
            return codec.unpack_mask(packed, self.size)

    def save(self) -> None:
        with self._saving:
            with self._editing:
                contents = Contents(self.footage, self.document, self.times)
            masks = self.masks.in_memory()  # after the document, so that it holds all that the document names
            self._store.save(contents, masks)
            self.masks.release(masks)

    def try_to_save(self) -> ProjectError | None:
        with self._saving:
            try:
                self.save()
                self.save_error = None
            except ProjectError as error:
                self.save_error = error
            return self.save_error

    def _keep_saving(self) -> None:
        while not self._closing.wait(_SAVE_EVERY):
            self.try_to_save()

    def save_as(self, path: Path, video: Path) -> None:
        """Go on in a new file, with any work that the old one could not take. The old one stays."""
        with self._saving:
            make_way(path)
            with whole_file(path) as written:
                self._store.copy_to(written)
            store = Store(path)
            store.load(writable=True)
            self._store, old = store, self._store
            old.close()
            self.footage = Footage.at(video, self.footage.size, path)
            self.save()
            self.save_error = None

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
        made = np.arange(self._first_mask_id, self.masks.next_id)
        known = np.concatenate([_mask_ids(self._opened_with), made])
        if len(unused := known[~np.isin(known, _mask_ids(self.document))]):
            self._store.drop_masks(unused)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
