"""The `.track` file: an SQLite database that one process holds at a time."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from threading import RLock
from typing import NamedTuple

import numpy as np

from trackapp.errors import ProjectError
from trackapp.limits import MOST_FRAMES
from trackapp.outputs import explained

from . import codec, version_1
from .document import Document
from .footage import Footage
from .results import CHUNK

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"TRAK")
_TABLES = {
    "project": "(id INTEGER PRIMARY KEY, description TEXT NOT NULL)",
    "times": "(chunk INTEGER PRIMARY KEY, seconds BLOB NOT NULL)",
    "results": "(target INTEGER, chunk INTEGER, rows BLOB NOT NULL, PRIMARY KEY (target, chunk))",
    "masks": "(id INTEGER PRIMARY KEY, x INTEGER, y INTEGER, w INTEGER, h INTEGER, bits BLOB NOT NULL)",
}
_SCHEMA = {f"CREATE TABLE {name} {columns}" for name, columns in _TABLES.items()}
_SECONDS = np.dtype("<f8")
_CHECK_MASKS_BELOW = 2**26  # bytes; in a larger file each mask is checked when it is read


class Contents(NamedTuple):
    footage: Footage
    document: Document
    times: np.ndarray  # of each frame, in seconds


def _chunks(document: Document) -> dict[tuple[int, int], np.ndarray]:
    return {(id, n): chunk for id, target in document.targets.items() for n, chunk in target.results.chunks.items()}


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows share goes into the path: file:////host/share."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


class Store:
    """Any thread may call it."""

    def __init__(self, path: Path | None) -> None:
        """Connect to a file that exists, or with None to a temporary one."""
        self.path, self._lock = path, RLock()
        self._saved_chunks: dict[tuple[int, int], np.ndarray] = {}
        self._saved_times, self._saved_description = 0, ""
        self._outdated = False  # whether the file's rows have other columns than ours
        with self._using("open"):
            address = f"{sqlite_uri(path.resolve())}?mode=rw" if path else ""
            self._db = sqlite3.connect(address, 0.2, isolation_level=None, check_same_thread=False, uri=True)
            self._db.executescript("PRAGMA trusted_schema = OFF; PRAGMA locking_mode = EXCLUSIVE")

    @contextmanager
    def _using(self, verb: str) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except codec.UnknownFeatureError as error:
            message = f"cannot {verb} {self.path}: it uses {str(error)!r}, which is newer, so upgrade trackapp"
            raise ProjectError(message) from error
        except (sqlite3.Error, *codec.DAMAGE) as error:
            reason = {
                sqlite3.SQLITE_BUSY: "it is open in another window or program",
                sqlite3.SQLITE_NOTADB: "it is not a trackapp project",
                sqlite3.SQLITE_CANTOPEN: "there is no such file, or it may not be read",
                sqlite3.SQLITE_READONLY: "it is read-only",
                sqlite3.SQLITE_FULL: "the disk is full",
                sqlite3.SQLITE_IOERR: "the disk failed, or is full",
            }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "it is damaged")
            raise ProjectError(f"cannot {verb} {self.path or 'the project'}: {reason}") from error

    def create(self, contents: Contents) -> None:
        """Fill an empty file, in one transaction."""
        with self._using("write"):
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}"
            self._db.executescript(f"BEGIN EXCLUSIVE; {marks}; {'; '.join(sorted(_SCHEMA))}")
            self.save(contents, {})

    def load(self, writable: bool) -> Contents:
        """It writes nothing, so a file that is refused stays as it was."""
        with self._using("open"):
            version = self._check()
            if writable:
                self._db.executescript("BEGIN EXCLUSIVE; COMMIT")
            blocks = self._db.execute("SELECT seconds FROM times ORDER BY chunk LIMIT ?", [MOST_FRAMES // CHUNK + 1])
            times = np.concatenate([[], *(codec.unpack(blob, _SECONDS, CHUNK) for (blob,) in blocks)])
            description = json.loads(self._db.execute("SELECT description FROM project").fetchone()[0])
            columns = version_1.COLUMNS if version == 1 else description["columns"]
            chunks: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
            for id, number, blob in self._db.execute("SELECT target, chunk, rows FROM results"):
                if not 0 <= number * CHUNK < len(times):
                    raise ValueError("results lie past the last frame")
                chunks[id][number] = codec.unpack_rows(blob, columns)
            footage, document = codec.read_description(description, chunks)
            if version == 1:
                document = version_1.with_doubts(document, len(times))
            self._saved_description, self._outdated = codec.describe(footage, document), columns != codec.COLUMNS
            self._saved_chunks, self._saved_times = _chunks(document), len(times)
            return Contents(footage, document, times)

    def check_free(self) -> None:
        """Raise only if another connection holds the file."""
        with self._using("replace"):
            try:
                self._db.executescript("BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                    raise

    def _number(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0] or 0)

    def _check(self) -> int:
        """Returns the format's version."""
        if self._number("PRAGMA application_id") != _APPLICATION_ID:
            raise ProjectError(f"cannot open {self.path}: it is not a trackapp project")
        if (version := self._number("PRAGMA user_version")) > FORMAT_VERSION:
            raise ProjectError(f"cannot open {self.path}: its format, {version}, is newer, so upgrade trackapp")
        # An exact schema also rules out triggers and views, through which a file could run SQL of its own.
        if {sql for (sql,) in self._db.execute("SELECT sql FROM sqlite_schema") if sql} != _SCHEMA:
            raise ValueError("the tables are not ours")
        small = self._number("PRAGMA page_count") * self._number("PRAGMA page_size") < _CHECK_MASKS_BELOW
        for table in ["9"] if small else _TABLES.keys() - {"masks"}:  # a number checks every table
            if self._db.execute(f"PRAGMA quick_check({table})").fetchall() != [("ok",)]:
                raise ValueError("the database is malformed")
        return version

    def save(self, contents: Contents, masks: Mapping[int, codec.PackedMask]) -> None:
        """Write what has changed, in one transaction. The first change to an older file migrates all of it."""
        footage, document, times = contents
        description, chunks = codec.describe(footage, document), _chunks(document)
        with self._using("save"):
            changed = [key for key, rows in chunks.items() if self._saved_chunks.get(key) is not rows]
            gone = self._saved_chunks.keys() - chunks.keys()
            if not (
                changed or gone or masks or len(times) > self._saved_times or description != self._saved_description
            ):
                return
            numbers = range(self._saved_times // CHUNK, -(-len(times) // CHUNK))
            blocks = ((n, codec.pack(times[n * CHUNK : (n + 1) * CHUNK].astype(_SECONDS))) for n in numbers)
            with self._db as db:
                if not db.in_transaction:
                    db.execute("BEGIN")
                db.execute("REPLACE INTO project VALUES (1, ?)", [description])
                db.executemany("REPLACE INTO times VALUES (?, ?)", blocks)
                rewritten = ((*key, codec.pack(chunks[key])) for key in (chunks if self._outdated else changed))
                db.executemany("REPLACE INTO results VALUES (?, ?, ?)", rewritten)
                if self._outdated:
                    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                db.executemany("DELETE FROM results WHERE target = ? AND chunk = ?", gone)
                db.executemany(
                    "INSERT INTO masks VALUES (?, ?, ?, ?, ?, ?)", ((id, *mask) for id, mask in masks.items())
                )
            self._saved_chunks, self._saved_times, self._saved_description = chunks, len(times), description
            self._outdated = False

    def last_mask_id(self) -> int:
        with self._using("read"):
            return self._number("SELECT max(id) FROM masks")

    @contextmanager
    def reading_mask(self, id: int) -> Iterator[codec.PackedMask]:
        """Unpack it inside the block, so that damage is reported as such."""
        with self._using("read"):
            yield self._db.execute("SELECT x, y, w, h, bits FROM masks WHERE id = ?", [id]).fetchone()

    def drop_masks(self, ids: np.ndarray) -> None:
        with self._using("save"), self._db as db:
            db.execute("BEGIN")
            db.executemany("DELETE FROM masks WHERE id = ?", ids[:, None].tolist())

    def copy_to(self, path: Path) -> None:
        with self._using("copy"):
            self._db.execute("VACUUM INTO ?", [sqlite_uri(path.resolve())])

    def close(self) -> None:
        with self._lock:
            self._db.close()


def check_not_in_use(path: Path) -> None:
    """Raise if replacing `path` would pull a project from under another window or program."""
    if path.is_file():
        with closing(Store(path)) as store:
            store.check_free()


def make_way(path: Path) -> None:
    """Call it before a new project takes this name, since SQLite would replay an old journal into the new file."""
    check_not_in_use(path)  # which also rolls that journal back into its own project, if that is still there
    with explained(path):
        Path(f"{path.resolve()}-journal").unlink(missing_ok=True)
