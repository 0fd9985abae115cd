"""Exports a project in any format. An export appears whole or not at all."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from trackapp.choices import Effect, Format
from trackapp.errors import InputError
from trackapp.export.coco import write_coco
from trackapp.export.davis import write_masks
from trackapp.export.labels import frame_name, labels_at
from trackapp.export.tables import write_csv, write_mot
from trackapp.export.yolo import write_yolo
from trackapp.outputs import check_outputs, whole_file, whole_folder
from trackapp.project.document import Document
from trackapp.project.edits import bare_frames
from trackapp.project.project import Project
from trackapp.render.effects import render
from trackapp.render.scene import scene_at
from trackapp.values import Frame
from trackapp.video.clips.folder import write_image
from trackapp.video.source import Clip
from trackapp.video.writer import check_video_name, open_writer

from .reading import frames_of
from .threads import Consumer

_WRITERS = {
    Format.CSV: write_csv,
    Format.MOT: write_mot,
    Format.COCO: write_coco,
    Format.YOLO: write_yolo,
    Format.MASKS: write_masks,
}


def is_folder(format: Format, path: Path) -> bool:
    """COCO without .json comes with its images, and video without a suffix is a folder of PNG files."""
    folders = {Format.COCO: path.suffix.lower() != ".json", Format.VIDEO: not path.suffix}
    return folders.get(format, format in (Format.YOLO, Format.MASKS))


def _write_video(project: Project, document: Document, clip: Clip, span: range, path: Path) -> Iterator[int]:
    with open_writer(path, clip) as writer, closing(Consumer(writer.write, 4, "encoder")) as encoder:  # noqa: SIM117
        with closing(frames_of(clip, span)) as frames:
            for frame in frames:
                scene = scene_at(project, document, frame.index)
                encoder.put(replace(frame, canvas=render(frame.canvas, scene, document.style)))
                yield 1


def _write_images(project: Project, document: Document, clip: Clip, span: range, folder: Path) -> Iterator[int]:
    def write(frame: Frame) -> None:
        write_image(folder / f"{frame_name(frame.index)}.jpg", frame.image)

    folder.mkdir()
    with closing(Consumer(write, 4, "encoder")) as encoder, closing(frames_of(clip, span)) as frames:
        for frame in frames:
            if labels_at(project, document, frame.index, masks=False) is not None:
                encoder.put(frame)
            yield 1


def export(project: Project, format: Format, path: Path, device: str, overwrite: bool) -> Generator[float, None, None]:
    """Export from the in point to the out point, and yield the share that is done. Closing it cancels.

    Masks that the format needs, and the project lacks, are made first.
    """
    style, span, folder = project.document.style, project.span, is_folder(format, path)
    if not project.document.targets or not span:
        raise InputError("there is nothing to export: mark an object and track it first")
    if format is Format.VIDEO:
        check_video_name(path, style.effect is Effect.CUTOUT)
    inputs = [*([project.path] if project.path else []), *project.footage.candidates(project.path)]
    check_outputs([path], inputs, overwrite, folder)
    pictures = format is Format.VIDEO or (folder and format is not Format.MASKS)
    masks = format is Format.MASKS or (style.masks and format not in (Format.CSV, Format.MOT))

    with ExitStack() as opened:
        bare = bare_frames(project.document, span) if masks else range(0)
        clip = opened.enter_context(project.open_video()) if pictures or bare else None
        written = opened.enter_context(whole_folder(path) if folder else whole_file(path))

        def stages() -> Iterator[Iterator[int]]:
            if clip and bare:
                from .passes import outlining  # the engine is slow to load, and most exports need none

                yield outlining(project, clip, bare, device)
            document = project.document
            if format is not Format.VIDEO:
                name = written / "annotations.json" if folder and format is Format.COCO else written
                yield _WRITERS[format](project, document, span, name)
            if clip and format is Format.VIDEO:
                yield _write_video(project, document, clip, span, written)
            elif clip and pictures:
                yield _write_images(project, document, clip, span, written / "images")

        total, done = len(bare) + len(span) * (1 + (pictures and format is not Format.VIDEO)), 0
        for frames in chain.from_iterable(opened.enter_context(closing(stage)) for stage in stages()):  # type: ignore[type-var]
            done += frames
            yield done / total
