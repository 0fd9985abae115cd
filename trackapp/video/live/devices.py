"""Lists cameras, tells them apart, and asks the system for leave to use them."""

import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import cv2

from trackapp.errors import SourceError

# In order of preference. Every wheel for Windows has DirectShow, but the headless ones lack Media Foundation.
_BACK_ENDS = {"linux": [cv2.CAP_V4L2], "darwin": [cv2.CAP_AVFOUNDATION], "win32": [cv2.CAP_DSHOW, cv2.CAP_MSMF]}
_ANSWERING = 120  # seconds that the user has for the system's question


@dataclass(frozen=True)
class CameraDevice:
    """What stays the same when a camera's number changes."""

    name: str
    model: tuple[int | None, int | None] = (None, None)  # USB's vendor and product
    place: str = ""  # its socket, or the system's own name for it
    serial: str = ""

    def number_among(self, present: dict[int, "CameraDevice"], others: Collection["CameraDevice"]) -> int | None:
        """`others` were plugged in beside it. Cheap cameras share a serial number, so those are ruled out."""
        unknown = {number: device for number, device in present.items() if device not in others}
        same = [number for number, device in present.items() if device == self]
        moved = [n for n, d in unknown.items() if d.serial and replace(d, place=self.place) == self]
        return next(iter(same + moved), None)


def back_end() -> int:
    for api in _BACK_ENDS.get(sys.platform, []):
        if cv2.videoio_registry.hasBackend(api):  # type: ignore[arg-type, unused-ignore]
            return api
    raise SourceError("this build of OpenCV cannot open cameras here: install opencv-python")


def _linux_place(number: int) -> tuple[str, str]:
    """The socket and the serial number. /dev/videoN itself goes to whichever camera comes first."""
    node, serial = Path(f"/sys/class/video4linux/video{number}"), ""
    with suppress(OSError):
        interface = (node / "device").resolve()
        serial = f"{(interface.parent / 'serial').read_text().strip()}:{interface.name.partition(':')[2]}"
    return str(node.resolve().parent), serial


def list_devices() -> dict[int, CameraDevice]:
    """By camera number, in order."""
    from cv2_enumerate_cameras import enumerate_cameras

    devices = {}
    for camera in sorted(enumerate_cameras(back_end()), key=lambda camera: camera.index):
        place, serial = _linux_place(camera.index) if sys.platform == "linux" else (camera.path or "", "")
        devices[camera.index] = CameraDevice(camera.name, (camera.vid, camera.pid), place, serial)
    return devices


def list_cameras() -> dict[int, str]:
    """Names by camera number, in order."""
    return {number: device.name for number, device in list_devices().items()}


def wait_for_permission(kind: str) -> None:
    """For the "camera" or the "microphone". macOS asks the user at the first use, which itself fails at once."""
    if sys.platform == "darwin":
        import AVFoundation

        media = AVFoundation.AVMediaTypeVideo if kind == "camera" else AVFoundation.AVMediaTypeAudio
        answered, system = Event(), AVFoundation.AVCaptureDevice
        system.requestAccessForMediaType_completionHandler_(media, lambda granted: answered.set())
        answered.wait(_ANSWERING)
        if system.authorizationStatusForMediaType_(media) != AVFoundation.AVAuthorizationStatusAuthorized:
            raise SourceError(
                f"macOS does not let this program use the {kind}: allow it in System Settings, Privacy & Security"
            )
