"""The commands and their options. Each imports its work only when it runs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from trackapp.choices import Crf, Device, Format
from trackapp.errors import InputError, TrackappError
from trackapp.system_libraries import opencv_advice

from .camera import CameraRate, CameraSize, MicrophoneName, Mirror, with_camera_options
from .fit import fit_command
from .import_labels import import_command
from .options import Options, with_options
from .process import tune_process

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DeviceOption = Annotated[Device, typer.Option(help="Where to compute.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]
CrfOption = Annotated[Crf, typer.Option(help="What refines masks.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"trackapp {version('trackapp')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def main(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Follow, outline and record objects in video. With no command, open the window."""
    if context.invoked_subcommand is None:
        gui()


@app.command()
def gui(
    source: Annotated[str | None, typer.Argument(help="A source, or a .track project.")] = None,
    device: DeviceOption = Device.AUTO,
) -> None:
    """Open the window."""
    from trackapp.gui.app import launch

    launch(source, device)


@app.command()
def demo(device: DeviceOption = Device.AUTO) -> None:
    """Open the window, and track in the bundled clip."""
    from trackapp.gui.app import launch

    launch(None, device, demo=True)


@app.command()
@with_options
def track(
    options: Options,
    source: Annotated[str, typer.Argument(help="A video file, a folder of images, a camera number or a stream URL.")],
    box: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,W,H", help="An object's box, in pixels. Repeat it for more.")
    ] = None,
    click: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="A point on an object. Repeat it for more.")
    ] = None,
    start: Annotated[
        int, typer.Option(min=0, metavar="FRAME", help="The frame that the boxes and clicks are in, from 0.")
    ] = 0,
    both_ways: Annotated[
        bool, typer.Option("--both-ways", help="Track backwards from --start too, so that outputs begin at frame 0.")
    ] = False,
    output: Annotated[Path | None, typer.Option(metavar="VIDEO", help="Write the video, with its effect.")] = None,
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a row for each target and frame; - is standard output.")
    ] = None,
    project: Annotated[
        Path | None, typer.Option(metavar="FILE.track", help="Write a project, to correct or export later.")
    ] = None,
    camera_size: CameraSize = None,
    camera_rate: CameraRate = None,
    mirror: Mirror = False,
    microphone: MicrophoneName = None,
    device: DeviceOption = Device.AUTO,
    overwrite: Overwrite = False,
) -> None:
    """Track objects, with no window. Ctrl-C stops, and keeps what is done; on a clip it replaces no file."""
    from .arguments import parse_numbers

    boxes = [parse_numbers(text, "--box", "X,Y,W,H") for text in box or []]
    clicks = [(x, y) for x, y in (parse_numbers(text, "--click", "X,Y") for text in click or [])]
    if not boxes and not clicks:
        raise InputError("say what to track, with --box X,Y,W,H or --click X,Y")
    if not (output or csv or project):
        raise InputError("say what to write, with --output, --csv or --project")

    from trackapp.pipeline.destinations import Destinations
    from trackapp.pipeline.track import TrackRequest
    from trackapp.project.document import Document

    from .settings import applied
    from .track import run_track

    document = applied(options, Document.with_targets(len(boxes) + len(clicks)))
    to = Destinations(output, Path(csv) if csv and csv != "-" else None, project)
    chosen = with_camera_options(source, camera_size, camera_rate, mirror, microphone, bool(output and output.suffix))
    request = TrackRequest(chosen, boxes, clicks, to, document, start, both_ways, overwrite)
    run_track(request, device, options.quality, options.weights, streams=csv == "-")


@app.command()
@with_options
def export(
    options: Options,
    project: Annotated[Path, typer.Argument(metavar="FILE.track")],
    format: Annotated[Format, typer.Option(help="What to write.")],
    output: Annotated[Path, typer.Option(metavar="PATH", help="A file or, for yolo and masks, a folder.")],
    video: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where the project's video is, if it has moved.")
    ] = None,
    device: DeviceOption = Device.AUTO,
    overwrite: Overwrite = False,
) -> None:
    """Export a project. Its settings are the project's own, unless given. The project is only read."""
    from trackapp.engine.engine import Engine

    from .export import run_export
    from .settings import applied

    engine = Engine(device).at(options.quality, options.weights)
    run_export(project, format, output, lambda document: applied(options, document), video, engine, overwrite)


app.command("import")(import_command)
app.command("fit")(fit_command)


@app.command("eval")
def evaluate(
    folder: Annotated[Path, typer.Argument(help="Sequences laid out as in OTB, GOT-10k, VOT or DAVIS.")],
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the table and the plots go.")] = Path(
        "trackapp-eval"
    ),
    crf: CrfOption = Crf.DENSE,
    device: DeviceOption = Device.AUTO,
    overwrite: Overwrite = False,
) -> None:
    """Score the tracker on labelled sequences, and draw success and precision plots."""
    from .evaluate import run_evaluation

    run_evaluation(folder, output, crf, device, overwrite)


@app.command()
def download() -> None:
    """Download the model of --quality best: SAM 2.1 tiny, 156 MB."""
    from .download import run_download

    run_download()


@app.command()
def doctor() -> None:
    """Report what runs where, and what to install."""
    from .doctor import report

    report()


def run() -> None:
    tune_process()
    try:
        app(prog_name="trackapp")
    except TrackappError as error:
        sys.exit(f"trackapp: {error}")
    except ImportError as error:
        if cure := opencv_advice(error):
            sys.exit(f"trackapp: {cure}")
        raise
    except MemoryError:
        sys.exit("trackapp: there is not enough memory for this job")
