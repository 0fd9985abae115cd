"""Refuses a style that cannot be drawn, before any work is done."""

from pathlib import Path

from trackapp.choices import Background, Effect, PinKind
from trackapp.errors import InputError
from trackapp.project.document import Document, Pin, Style
from trackapp.video.writer import check_video_name

from .pictures import read_picture
from .text import check_fonts


def check_pin(pin: Pin) -> None:
    if pin.kind is PinKind.PICTURE:
        read_picture(pin.content)
    else:
        check_fonts(pin.content)


def check_drawable(document: Document) -> None:
    if document.style.effect.is_transparent and document.style.background is Background.PICTURE:
        read_picture(document.style.background_picture)
    for pin in document.pins.values():
        check_pin(pin)


def check_live(style: Style) -> None:
    if style.effect is Effect.STABILISE:
        raise InputError(
            "stabilising needs the whole clip, so it cannot be done live: record first, and stabilise that"
        )


def check_video(document: Document, path: Path) -> None:
    """That its video can be drawn, and written under that name."""
    check_video_name(path, document.style.is_transparent)
    check_drawable(document)
