"""Refuses a style that cannot be drawn, before any work is done."""

from pathlib import Path

from trackapp.project.document import Document
from trackapp.video.writer import check_video_name

from .pictures import pictures_of, read_picture


def check_drawable(document: Document) -> None:
    for path in pictures_of(document):
        read_picture(path)


def check_video(document: Document, path: Path) -> None:
    """That its video can be drawn, and written under that name."""
    check_video_name(path, document.style.is_transparent)
    check_drawable(document)
