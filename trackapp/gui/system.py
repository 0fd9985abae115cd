"""What the window needs from the system. Qt aborts the process where it is missing, so this checks first."""

import ctypes
import os
import sys

# Qt's wheels leave these to the system: each library, and its Debian package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
}
_FOR_X11 = {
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


def missing_packages(x11: bool) -> list[str]:
    needed = (_ALWAYS | (_FOR_X11 if x11 else {})) if sys.platform == "linux" else {}
    return [package for library, package in needed.items() if not _loads(library)]


def window_obstacle() -> str | None:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    x11 = sys.platform == "linux" and platform == "xcb"
    if x11 and not os.environ.get("DISPLAY"):
        return "there is no display, but `trackapp track` needs none"
    if missing := missing_packages(x11):
        return f"Qt needs system libraries; on Debian or Ubuntu, run: sudo apt install {' '.join(missing)}"
    return None
