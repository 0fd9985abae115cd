"""`trackapp export`."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from trackapp.choices import Format
from trackapp.errors import MissingVideoError
from trackapp.pipeline.exporting import export
from trackapp.project.document import Style
from trackapp.project.edits import frames_in_gaps
from trackapp.project.project import Project

from .console import console, progress_bar
from .process import favour_throughput


def run_export(
    path: Path,
    format: Format,
    output: Path,
    restyle: Callable[[Style], Style],
    video: Path | None,
    device: str,
    overwrite: bool,
) -> None:
    favour_throughput()
    with Project.open(path, writable=False) as project, progress_bar() as progress:
        project.edit(lambda document: replace(document, style=restyle(document.style)))
        if video:
            project.open_video(video).close()
        task = progress.add_task(f"Writing {output.name}", total=1)
        try:
            with closing(export(project, format, output, device, overwrite)) as shares:
                for share in shares:
                    progress.update(task, completed=share)
        except MissingVideoError as error:
            raise MissingVideoError(f"{error}: say where the video is with --video") from error
        console.print(f"Wrote {output}")
        hiding = format is Format.VIDEO and project.document.style.effect.hides
        if hiding and (count := frames_in_gaps(project.document, project.span)):
            console.print(
                f"{count} frames are hidden whole, since a target is lost or untracked: correct them in the window"
            )
