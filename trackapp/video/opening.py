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
    try:
        is_folder, is_file = path.is_dir(), path.is_file()
    except OSError as error:  # a name that is too long, or a folder that may not be entered
        raise SourceError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    if not (is_folder or is_file):
        raise SourceError(f"cannot read {path}: there is no such file or folder")
    return ImageSequence(path) if is_folder or path.suffix.lower() in TIFF_SUFFIXES else VideoFile(path)


def is_camera(source: str) -> bool:
    return source.isdecimal() and len(source) < 5 and not Path(source).exists()


def is_live(source: str | CameraChoice) -> bool:
    return isinstance(source, CameraChoice) or is_url(source) or is_camera(source)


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
