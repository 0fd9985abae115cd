"""The options that `track` and `export` share. This file imports nothing slow."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from trackapp.choices import Compression, Crf, Effect, Quality

Texts = list[str] | None  # of an option that can be repeated


@dataclass(frozen=True)
class Options:
    """None leaves a setting as it is."""

    mask: Annotated[
        bool | None, Option("--mask/--no-mask", help="Outline each object; effects then follow the outline.")
    ] = None
    crf: Annotated[Crf | None, Option(help="What refines masks: by default, dense. A change makes them again.")] = None
    quality: Annotated[
        Quality, Option(help="What makes masks. `best` is far slower, and needs `trackapp download` once.")
    ] = Quality.LIVE
    weights: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the best quality's model.safetensors is, if not downloaded.")
    ] = None
    effect: Annotated[Effect | None, Option(help="What to draw in the video.")] = None
    name: Annotated[Texts, Option(metavar="[N=]TEXT", help="A name. N= picks target N; without it, all.")] = None
    target_effect: Annotated[
        Texts, Option(metavar="[N=]NAME", help="A target's own effect: outline, blur, pixelate, fill or none.")
    ] = None
    show: Annotated[
        Texts, Option(metavar="[N=]PARTS", help="An outline's parts: any of box,name,score,trail,mask, or none.")
    ] = None
    shape: Annotated[Texts, Option(metavar="[N=]NAME", help="What hides a target: box, ellipse or mask.")] = None
    strength: Annotated[
        Texts, Option(metavar="[N=]NUMBER", help="Of blur and pixelate: from 1, the least that is safe, to 4.")
    ] = None
    pin_text: Annotated[Texts, Option(metavar="[N=]TEXT", help="Pin a text to a target.")] = None
    pin_callout: Annotated[Texts, Option(metavar="[N=]TEXT", help="Pin a text in a bubble, with a line.")] = None
    pin_picture: Annotated[Texts, Option(metavar="[N=]FILE", help="Pin a picture, with its alpha.")] = None
    pin_follows: Annotated[
        Texts, Option(metavar="[N=]WHAT", help="What a pin follows besides position: size, turn, size,turn or none.")
    ] = None
    pin_size: Annotated[Texts, Option(metavar="[N=]NUMBER", help="At 1, a picture is as wide as its target.")] = None
    pin_offset: Annotated[
        Texts, Option(metavar="[N=]X,Y", help="From the target's centre to the pin's, in its widths and heights.")
    ] = None
    aspect: Annotated[str | None, Option(metavar="W:H", help="The shape of the follow crop, such as 9:16.")] = None
    zoom: Annotated[float | None, Option(help="How much closer the follow crop goes than the largest that fits.")] = (
        None
    )
    anchor: Annotated[int | None, Option(metavar="N", help="The target to stabilise on: by default, the first.")] = None
    smooth: Annotated[
        float | None, Option(metavar="SECONDS", help="Stabilise by smoothing the motion. 0 holds the target still.")
    ] = None
    hold_turn: Annotated[
        bool | None, Option("--hold-turn/--no-hold-turn", help="Whether stabilising takes out the target's turn too.")
    ] = None
    feather: Annotated[float | None, Option(metavar="PIXELS", help="Soften a cut-out's edge.")] = None
    choke: Annotated[float | None, Option(metavar="PIXELS", help="Move a cut-out's edge inwards.")] = None
    background: Annotated[
        str | None, Option(metavar="WHAT", help="Behind a cut-out: transparent, blur, a colour or a picture file.")
    ] = None
    size: Annotated[str | None, Option(metavar="WxH", help="The video's size, such as 1080x1920.")] = None
    compression: Annotated[Compression | None, Option(help="Stronger gives a smaller and rougher video.")] = None
    fps: Annotated[
        float | None, Option(metavar="N", help="The rate at which it was filmed: it sets the CSV's times.")
    ] = None
    scale: Annotated[
        str | None, Option(metavar="X1,Y1,X2,Y2,METRES", help="Two points, and how far apart they really are.")
    ] = None
    origin: Annotated[str | None, Option(metavar="X,Y", help="The pixel at which x and y are zero.")] = None


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each field of `Options` in place of the command's parameter `options`."""
    shared = inspect.signature(Options).parameters

    @wraps(command, assigned=("__name__", "__doc__"))
    def gathered(**given: Any) -> None:
        command(options=Options(**{name: given.pop(name) for name in shared}), **given)

    own = (each for each in inspect.signature(command).parameters.values() if each.name != "options")
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
