"""What a project knows of its video: enough to find it after a move, and to notice another in its place."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from trackapp.errors import MissingVideoError, SourceError
from trackapp.video.clips.folder import list_images
from trackapp.video.opening import open_clip
from trackapp.video.source import Clip

_SAMPLE = 2**18


def fingerprint(path: Path) -> str:
    """A hash of the sizes, and of samples from the start, middle and end, of a file or of a folder's images."""
    files = list_images(path) if path.is_dir() else [path]
    digest = hashlib.sha256(repr([file.stat().st_size for file in files]).encode())
    for file in files[:: max(len(files) // 2, 1)]:
        with file.open("rb") as opened:
            for share in (0, 0.5, 1):
                opened.seek(int(share * max(file.stat().st_size - _SAMPLE, 0)))
                digest.update(opened.read(_SAMPLE))
    return digest.hexdigest()


@dataclass(frozen=True)
class Footage:
    name: str
    size: tuple[int, int]
    places: tuple[str, ...] = ()  # relative to the project's folder, and absolute; none for an unrecorded live source
    fingerprint: str | None = None  # None for a recording that was never finished

    @classmethod
    def at(cls, video: Path, size: tuple[int, int], project: Path | None, finished: bool = True) -> "Footage":
        video = video.resolve()
        places = [video.as_posix()]
        if project:
            with suppress(ValueError):  # another drive
                places.insert(0, Path(os.path.relpath(video, project.resolve().parent)).as_posix())
        return cls(video.name, size, tuple(places), fingerprint(video) if finished else None)

    def opened_at(self, path: Path) -> Clip:
        """The video at `path`, if it is this one."""
        different = MissingVideoError(f"{path} is not the video that this project was made from")
        with suppress(OSError):  # opening it says why
            if self.fingerprint and fingerprint(path) != self.fingerprint:
                raise different
        clip = open_clip(path)
        # The encoder pads an odd side, so a recording may be a pixel larger than its source.
        if any(new not in (old, old + old % 2) for new, old in zip(clip.size, self.size, strict=True)):
            clip.close()
            raise different
        return clip

    def candidates(self, project: Path | None) -> list[Path]:
        """Where the video may be: where it was, or beside the project."""
        folder = project.resolve().parent if project else Path()
        paths = (folder / place for place in (*self.places, Path(self.name).name) if self.places)
        # On Windows, merely looking at another machine's share would connect to it.
        return [path for path in paths if not path.drive.startswith("\\\\") or path.drive == folder.drive]

    def opened(self, project: Path | None) -> Clip:
        if not self.places:
            raise MissingVideoError(f"this project was made from {self.name}, and holds results but no pictures")
        failure: Exception | None = None
        for path in filter(os.path.exists, self.candidates(project)):
            try:
                return self.opened_at(path.resolve())
            except (MissingVideoError, SourceError) as error:
                failure = failure or error
        raise MissingVideoError(str(failure or f"the project's video, {self.name}, is no longer at {self.places[-1]}"))
