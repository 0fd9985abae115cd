"""Exports a project in any format. An export appears whole or not at all."""

import mimetypes
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

from trackapp.choices import Format, Holds
from trackapp.engine.engine import Engine
from trackapp.errors import InputError
from trackapp.export.keyframes import are_shown
from trackapp.export.subject import Subject
from trackapp.outputs import Outputs, Wanted, explained
from trackapp.project.document import Document
from trackapp.project.draft import Draft, Revisions
from trackapp.project.edits import all_placed, bare_frames
from trackapp.project.project import Project
from trackapp.render.checks import check_video
from trackapp.values import Frame
from trackapp.video.clips.folder import write_image
from trackapp.video.source import Clip

from .estimators import as_stored
from .filling import fill_range
from .frames import clip_frames
from .run import Sink, run
from .sinks import PictureSink, VideoSink

Stage = Generator[int, None, None]  # yields how many more frames are done


@dataclass(frozen=True)
class ExportRequest:
    """What the user confirmed. Tracking that was under way still adds to it, but no later edit changes it."""

    format: Format
    path: Path
    overwrite: bool
    document: Document
    revisions: Revisions

    @classmethod
    def of(cls, project: Project, format: Format, path: Path, overwrite: bool) -> Self:
        return cls(format, path, overwrite, *project.snapshot())


def left_out(document: Document, span: range, format: Format) -> str | None:
    """What an export does with the frames in which a target could be anywhere, if that is not plain to see."""
    hides = format.holds is Holds.VIDEO and document.hides
    count = int((~all_placed(document, span, document.hiding if hides else None)).sum())
    if not count or not (hides or format.holds.is_for_training):
        return None
    fate = "hidden whole" if hides else "left out"
    return f"{count} of {len(span)} frames are {fate}, since a target is lost, in doubt or not tracked."


def _check(draft: Draft, request: ExportRequest) -> None:
    document, holds = draft.document, request.format.holds
    if not document.targets or not draft.span:
        raise InputError("there is nothing to export: mark an object and track it first")
    if holds.is_for_training and not all_placed(document, draft.span).any():
        raise InputError("no frame has a result for every target: track them all, or mark where they are absent")
    if holds is Holds.KEYFRAMES and not any(are_shown(t, draft.span).any() for t in document.targets.values()):
        raise InputError("no target has a box between the in and out points: track one there first")
    if holds is Holds.VIDEO:
        check_video(document, request.path)


def _make_masks(project: Project, draft: Draft, clip: Clip, engine: Engine, frames: range) -> Stage:
    """The project keeps them too, so that they are made only once."""
    before = draft.document
    try:
        with closing(fill_range(draft, clip, engine, frames, followed=())) as steps:
            yield from (1 for _ in steps)
    finally:
        project.adopt(before, draft.document)


def _write_pictures(draft: Draft, clip: Clip, open_sink: Callable[[], Sink]) -> Stage:
    with clip_frames(clip, draft.span) as feed, closing(run(feed, as_stored, [open_sink()])) as steps:
        yield from (1 for _ in steps)


def _training_images(subject: Subject, folder: Path) -> Sink:
    labelled, first = all_placed(subject.document, subject.span), subject.span.start

    def write(frame: Frame) -> None:
        if labelled[frame.index - first]:
            write_image(folder / subject.image_name(frame.index), frame.image)

    folder.mkdir()
    return PictureSink(write)


def _write_format(function: str, draft: Draft, clip: Clip | None, path: Path) -> Stage:
    yield from resolve_name(function)(Subject(draft, clip), path)  # only now, with the masks that have been made


def _stages(draft: Draft, clip: Clip | None, format: Format, path: Path) -> Iterator[Stage]:
    if format.function:
        yield _write_format(format.function, draft, clip, path)
    if clip and format.holds is Holds.VIDEO:
        yield _write_pictures(draft, clip, lambda: VideoSink.of_clip(path, clip, draft))
    elif clip and format.holds.is_for_training and path.is_dir():
        yield _write_pictures(draft, clip, lambda: _training_images(Subject(draft, clip), path / "images"))


def _needs_clip(project: Project, holds: Holds, is_folder: bool) -> bool:
    """Labels with no pictures need it only for the names of its images, which a video file cannot have."""
    if holds in (Holds.VIDEO, Holds.KEYFRAMES) or (holds.is_for_training and is_folder):
        return True
    is_video = (mimetypes.guess_type(project.footage.name)[0] or "").startswith("video/")
    return holds is not Holds.BOXES and bool(project.footage.places) and not is_video


def export(project: Project, request: ExportRequest, engine: Engine) -> Generator[float, None, None]:
    """Export from the in point to the out point, and yield the share that is done. Closing it cancels.

    Masks that the format needs, and the project lacks, are made first.
    """
    format, path, is_folder = request.format, request.path, request.format.is_folder(request.path)
    document = project.brought_up_to_date(request.document, request.revisions)
    masks = format.holds.needs_masks(document.style.masks)
    draft = project.branch(replace(document, style=replace(document.style, masks=masks)))
    _check(draft, request)
    bare = bare_frames(document, draft.span) if masks else range(0)
    inputs = [*([project.path] if project.path else []), *project.footage.candidates(project.path)]

    with Outputs([Wanted(path, is_folder)], inputs, request.overwrite) as outputs:
        with ExitStack() as opened:
            clip = (
                opened.enter_context(project.open_video())
                if bare or _needs_clip(project, format.holds, is_folder)
                else None
            )
            opened.enter_context(explained(path))
            stages = [_make_masks(project, draft, clip, engine, bare)] if clip and bare else []
            stages += _stages(draft, clip, format, outputs.begin(path))
            total, done = len(bare) + len(draft.span) * (len(stages) - bool(bare)), 0
            for stage in stages:
                for frames in opened.enter_context(closing(stage)):
                    done += frames
                    yield done / total
        outputs.commit()
