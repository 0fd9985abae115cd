"""What the window needs from the system. Qt aborts the process where it is missing, so this checks first."""

import os
import sys
from pathlib import Path

from trackapp.system_libraries import FOR_QT, FOR_X11, advice


def window_obstacle() -> str | None:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    x11 = sys.platform == "linux" and platform == "xcb"
    if x11 and not os.environ.get("DISPLAY"):
        return "there is no display, but `trackapp track` needs none"
    return advice("Qt", FOR_X11 if x11 else FOR_QT)


def forget_opencvs_qt() -> None:
    """Importing OpenCV points every Qt at OpenCV's own plugins: ours, and that of any program that we start."""
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if Path(os.environ.get(name, "")).parts[-3:-1] == ("cv2", "qt"):
            del os.environ[name]
