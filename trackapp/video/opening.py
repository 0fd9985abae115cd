"""Opens whatever a user names."""

from pathlib import Path

from trackapp.errors import SourceError

from .clips.file import VideoFile
from .clips.folder import TIFF_SUFFIXES, ImageSequence
from .live.camera import Camera, CameraChoice
from .live.source import LiveSource
from .live.stream import Stream, is_url, without_secrets
from .source import Clip


def open_clip(path: Path) -> Clip:
    if path.is_dir():
        return ImageSequence(path)
    if not path.is_file():
        raise SourceError(f"cannot read {path}: there is no such file or folder")
    return ImageSequence(path) if path.suffix.lower() in TIFF_SUFFIXES else VideoFile(path)


def is_live(source: str | CameraChoice) -> bool:
    if isinstance(source, CameraChoice):
        return True
    return is_url(source) or (source.isdecimal() and len(source) < 5 and not Path(source).exists())


def name_of(source: str | CameraChoice) -> str | None:
    """What a live source would be called once it was open."""
    if isinstance(source, CameraChoice):
        return source.name
    return (
        None if not is_live(source) else without_secrets(source) if is_url(source) else CameraChoice(int(source)).name
    )


def open_source(source: str | CameraChoice) -> Clip | LiveSource:
    """A video file, a folder of images, a camera's number or a stream's URL."""
    if isinstance(source, CameraChoice):
        return Camera(source)
    if is_live(source):
        return Stream(source) if is_url(source) else Camera(CameraChoice(int(source)))
    return open_clip(Path(source).expanduser())
