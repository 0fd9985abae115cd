"""`trackapp export`."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from trackapp.choices import Effect, Format, Quality
from trackapp.engine.engine import Engine
from trackapp.errors import MissingVideoError
from trackapp.pipeline.export import ExportRequest, export, left_out
from trackapp.project.document import Document
from trackapp.project.edits import without_tracked_masks
from trackapp.project.project import Project
from trackapp.render.steadying import describe_steadying

from .console import console, progress_bar


def _without_outdated_masks(before: Document, after: Document, quality: Quality, length: int) -> Document:
    keeps_masks = after.style.crf is before.style.crf and quality is Quality.LIVE
    return after if keeps_masks else without_tracked_masks(after, length)


def run_export(
    path: Path,
    format: Format,
    output: Path,
    change: Callable[[Document], Document],
    video: Path | None,
    engine: Engine,
    overwrite: bool,
) -> None:
    with Project.open(path, writable=False) as project, progress_bar() as progress:
        project.edit(lambda before: _without_outdated_masks(before, change(before), engine.quality, len(project.times)))
        if video:
            project.open_video(video).close()
        task = progress.add_task(f"Writing {output.name}", total=1)
        try:
            with closing(export(project, ExportRequest.of(project, format, output, overwrite), engine)) as shares:
                for share in shares:
                    progress.update(task, completed=share)
        except MissingVideoError as error:
            raise MissingVideoError(f"{error}: say where the video is with --video") from error
        console.print(f"Wrote {output}")
        if format is Format.VIDEO and project.document.style.effect is Effect.STABILISE:
            console.print(describe_steadying(project))
        if note := left_out(project.document, project.span, format):
            console.print(f"{note} Correct them in the window.")
