"""Rules for everything that trackapp writes: never over an input, and never at the cost of an earlier output."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OutputError


def _same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool, folders: bool = False) -> None:
    """Raise unless every output may be written. Call it before the work starts."""
    taken = list(inputs)
    for path in outputs:
        with explained(path):
            if any(_same(path, other) or path.resolve() in other.resolve().parents for other in taken):
                raise OutputError(f"cannot write {path}: this job already reads or writes it, so choose another name")
            if path.exists() and path.is_dir() != folders:
                raise OutputError(f"cannot write {path}: it is {'a file' if folders else 'a folder'}")
            if path.exists() and not overwrite and not (folders and not any(path.iterdir())):
                raise OutputError(f"{path} already exists: choose another name, or pass --overwrite")
            if not path.parent.is_dir():
                raise OutputError(f"cannot write {path}: the folder {path.parent} does not exist")
            if not os.access(path if path.exists() else path.parent, os.W_OK):
                raise OutputError(f"cannot write {path}: permission denied")
        taken.append(path)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from error


def _beside(path: Path, label: str) -> Path:
    return path.with_name(f"{path.stem}.{label}-{secrets.token_hex(3)}{path.suffix}")


@contextmanager
def growing_file(path: Path) -> Iterator[Path]:
    """Where to write a file that is useful even if cut short.

    A new file is written in place. An earlier one stays until its successor is whole, and a successor that is
    cut short stays beside it.
    """
    replacing = path.is_file()
    written = _beside(path.resolve(), "partial") if replacing else path
    yield written
    if replacing:
        with explained(path):
            written.replace(path.resolve())


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Where to write a file that must appear whole or not at all."""
    written = _beside(path.resolve(), "partial")
    try:
        with explained(path):
            yield written
            written.replace(path.resolve())
    finally:
        written.unlink(missing_ok=True)


_MANIFEST = ".trackapp-export"


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Where to write a folder that must appear whole or not at all. It replaces only a folder that was made here."""
    path = path.resolve()
    written, earlier = _beside(path, "partial"), _beside(path, "earlier")
    try:
        with explained(path):
            ours = (path / _MANIFEST).read_text("utf-8").splitlines() if (path / _MANIFEST).is_file() else []
            if foreign := sorted(set(_listing(path)) - set(ours)):
                raise OutputError(f"{path} holds {foreign[0]}, which trackapp did not write: choose an empty folder")
            written.mkdir()
            yield written
            (written / _MANIFEST).write_text("\n".join(_listing(written)), "utf-8")
            if path.exists():
                path.rename(earlier)
            written.rename(path)
            shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(written, ignore_errors=True)


def _listing(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.relative_to(folder).as_posix() for path in files if path.name not in (_MANIFEST, ".DS_Store")]
