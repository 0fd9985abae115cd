"""The options of `trackapp track` that set up a camera."""

from typing import TYPE_CHECKING, Annotated

import typer

from trackapp.errors import InputError
from trackapp.limits import check_frame_size

if TYPE_CHECKING:
    from trackapp.video.live.camera import CameraChoice

CameraSize = Annotated[
    str | None,
    typer.Option(metavar="WxH", help="A camera's resolution. By default, the best up to 1080p that holds its rate."),
]
CameraRate = Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="A camera's frames a second: 30.")]
Mirror = Annotated[bool, typer.Option("--mirror", help="Mirror a camera's picture.")]
MicrophoneName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Record this microphone with a camera. `trackapp doctor` lists them.")
]


def with_camera_options(
    source: str, size: str | None, rate: int | None, mirror: bool, microphone: str | None, has_video: bool
) -> "str | CameraChoice":
    from trackapp.project.document import parse_size
    from trackapp.video.live.camera import CameraChoice
    from trackapp.video.opening import is_camera

    if size is None and rate is None and not mirror and microphone is None:
        return source
    if not is_camera(source):
        raise InputError("--camera-size, --camera-rate, --mirror and --microphone need a camera's number as the source")
    if microphone is not None and not has_video:
        raise InputError("--microphone needs a video file to record into: give --output NAME.mp4")
    sides = None if size is None else parse_size(size)
    check_frame_size(*sides or (0, 0))
    return CameraChoice(int(source), sides, rate, mirror, microphone)
