"""`trackapp import`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from trackapp.choices import Device
from trackapp.imports.gaps import Gaps


def import_command(
    labels: Annotated[Path, typer.Argument(help="A COCO .json file, a MOT .txt file, or a data set's folder.")],
    project: Annotated[
        Path, typer.Option(metavar="FILE.track", help="The project to add to or, with --video, to make.")
    ],
    video: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The labelled video or folder of images, for a new project.")
    ] = None,
    gaps: Annotated[Gaps, typer.Option(help="What to do where a target has no label.")] = Gaps.LEAVE,
    device: Annotated[Device, typer.Option(help="Where to compute.")] = Device.AUTO,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="With --video, replace a project that exists.")
    ] = False,
) -> None:
    """Import COCO or MOT labels as targets, with a keyframe for each label."""
    from trackapp.engine.engine import Engine
    from trackapp.errors import InputError
    from trackapp.imports.targets import add_targets
    from trackapp.imports.tracks import read_tracks
    from trackapp.pipeline.correct import correct
    from trackapp.pipeline.destinations import Destinations
    from trackapp.project.document import Document
    from trackapp.project.project import Project
    from trackapp.video.opening import open_clip

    from .console import console, progress_bar

    if not (video or project.exists()):
        raise InputError(f"there is no {project}: to make it, say with --video what the labels are of")
    engine, to = Engine(device) if gaps is Gaps.TRACK else None, Destinations(project=project)
    with ExitStack() as claimed:
        with ExitStack() as opened:
            if video:
                tracks = read_tracks(labels, clip := opened.enter_context(open_clip(video)))
                outputs = claimed.enter_context(to.claim(Document(), [video, labels], overwrite))
                draft = opened.enter_context(Project.of_clip(outputs.begin(project), clip, Document()))
            else:
                draft = opened.enter_context(Project.open(project))
                tracks = read_tracks(labels, clip := opened.enter_context(draft.open_video()))
            console.print(add_targets(draft, tracks, gaps))
            if engine:
                progress = opened.enter_context(progress_bar())
                task = progress.add_task("Tracking between the labels", total=1)
                for share in opened.enter_context(closing(correct(draft, clip, engine))):
                    progress.update(task, completed=share)
        if video:
            to.commit(outputs)
    console.print(f"Wrote {project}")
