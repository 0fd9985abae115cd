"""What is checked, and locked, before a run may write an output."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath, PureWindowsPath

from trackapp.errors import OutputError

from .names import explained


def _same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def check_allowed(path: PurePath) -> None:
    """Windows refuses some names, and takes others for a device, or for a hidden stream inside another file."""
    if not isinstance(path, PureWindowsPath):
        return
    for name in path.parts[bool(path.anchor) :]:
        if character := re.search(r'[<>:"|?*\x00-\x1f]', name):
            raise OutputError(f"cannot write {path}: Windows does not allow {character[0]!r} in a name")
    if re.fullmatch(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?|.*[^.][. ]", path.name, re.IGNORECASE):
        raise OutputError(f"cannot write {path}: Windows does not allow the name {path.name!r}")


def check_name(path: Path, is_folder: bool, taken: Iterable[Path]) -> None:
    """`taken` are the job's inputs and its other outputs."""
    check_allowed(path)
    with explained(path):
        if any(_same(path, other) or path.resolve() in other.resolve().parents for other in taken):
            raise OutputError(f"cannot write {path}: this job already reads or writes it, so choose another name")
        if path.exists() and path.is_dir() != is_folder:
            raise OutputError(f"cannot write {path}: it is {'a file' if is_folder else 'a folder'}")
        if not path.parent.is_dir():
            raise OutputError(f"cannot write {path}: the folder {path.parent} does not exist")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise OutputError(f"cannot write {path}: permission denied")


def check_not_locked(path: Path) -> None:
    """Such as a CSV that is open in a spreadsheet."""
    with explained(path):
        try:
            if sys.platform == "win32":
                path.rename(path)  # Windows refuses it for a file that is open, as it would refuse to replace it
            else:
                import fcntl

                with path.open("r+b") as file:
                    for lock in (fcntl.flock, fcntl.lockf):  # on Linux, neither sees the other's locks
                        lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        lock(file, fcntl.LOCK_UN)
        except (BlockingIOError, PermissionError) as error:
            raise OutputError(f"cannot write {path}: another program has locked it, so close it there") from error


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Keeps other runs off an output. The system frees the lock if the program dies."""
    from filelock import FileLock, Timeout  # slow to load, and the library needs none

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0, thread_local=False)
    with explained(path):
        try:
            lock.acquire()
        except Timeout:
            raise OutputError(f"cannot write {path}: another run is writing it") from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows, releasing it deletes it
            Path(lock.lock_file).unlink()
        lock.release()
