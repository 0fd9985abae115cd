"""The libraries that OpenCV's and Qt's wheels for Linux leave to the system: each one, and its Debian package."""

import ctypes
import sys

FOR_OPENCV = {"libGL.so.1": "libgl1", "libglib-2.0.so.0": "libglib2.0-0"}  # those bring the X libraries that it needs
FOR_QT = FOR_OPENCV | {
    "libEGL.so.1": "libegl1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
}
FOR_X11 = FOR_QT | {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(needed: dict[str, str]) -> list[str]:
    return [package for library, package in needed.items() if sys.platform == "linux" and not _loads(library)]


def advice(who: str, needed: dict[str, str]) -> str | None:
    """What to install, if anything is missing."""
    if missing := missing_packages(needed):
        return f"{who} needs system libraries; on Debian or Ubuntu, run: sudo apt install {' '.join(missing)}"
    return None


def opencv_advice(error: ImportError) -> str | None:
    """The cure, if it was OpenCV that could not be imported."""
    if not (error.name or "").startswith("cv2"):
        return None
    if isinstance(error, ModuleNotFoundError):  # uninstalling one build deletes the files of another
        return "OpenCV is missing, so run: pip install --force-reinstall --no-deps opencv-python"
    return advice("OpenCV", FOR_OPENCV)
