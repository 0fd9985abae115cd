"""Files that stand beside an output until they take its name."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trackapp.errors import OutputError


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from error


def beside(path: Path, label: str) -> Path:
    return path.with_name(f"{path.stem}.{label}-{secrets.token_hex(3)}{path.suffix}")


def stand_in_for(path: Path, is_folder: bool = False) -> Path:
    """A new, empty file or folder. It has the mode of what it will replace before it has any contents."""
    partial = beside(path, "partial")
    partial.mkdir() if is_folder else partial.touch(exist_ok=False)
    if path.exists():
        shutil.copymode(path, partial)
    return partial


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Where to write a file that must appear whole or not at all."""
    with explained(path):
        written = stand_in_for(path.resolve())
        try:
            yield written
            written.replace(path.resolve())
        finally:
            written.unlink(missing_ok=True)
