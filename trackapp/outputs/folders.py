"""An output that is a folder lists its own files, so that replacing it never deletes anyone else's."""

import shutil
from pathlib import Path

from trackapp.errors import OutputError

from .names import beside

_MANIFEST = ".trackapp-export"
Listing = dict[str, int]  # when each file was last changed, by its path within the folder


def listing(folder: Path) -> Listing:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {
        path.relative_to(folder).as_posix(): path.lstat().st_mtime_ns
        for path in files
        if path.name not in (_MANIFEST, ".DS_Store")
    }


def our_files(folder: Path) -> Listing:
    """All that the folder holds. It raises if trackapp did not write some of it."""
    manifest, found = folder / _MANIFEST, listing(folder)
    ours = manifest.read_text("utf-8").splitlines() if manifest.is_file() else []
    if foreign := sorted(found.keys() - ours):
        raise OutputError(f"{folder} holds {foreign[0]}, which trackapp did not write: choose an empty folder")
    return found


def write_manifest(folder: Path) -> None:
    (folder / _MANIFEST).write_text("\n".join(listing(folder)), "utf-8")


def retire(earlier: Path, ours: Listing, successor: Path) -> None:
    """Delete a folder that has been replaced. Files that were saved in it since `ours` was listed move on."""
    for name, changed in listing(earlier).items():
        old, new = earlier / name, successor / name
        if ours.get(name) != changed:
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(beside(new, "kept") if new.exists() else new)
        elif new.exists():
            shutil.copymode(old, new)
    shutil.rmtree(earlier, ignore_errors=True)
