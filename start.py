"""Installs trackapp into .venv, then runs it with these arguments or, given `test`, runs its tests."""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

from trackapp.system_libraries import FOR_OPENCV, FOR_QT, FOR_X11, missing_packages

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: str | Path, folder: Path | None = None) -> None:
    if code := subprocess.call(command, cwd=folder):
        sys.exit(code)


def hand_over(*command: str | Path) -> None:
    """Ctrl-C is the program's to handle, since it finishes its recording first."""
    if os.name != "nt":
        os.execv(command[0], command)
    program = subprocess.Popen(command)  # Windows cannot replace a process
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(program.wait())


def installed_opencv() -> list[str]:
    packages = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    return [record.name.partition("-")[0] for record in (ROOT / ".venv").glob(f"{packages}/opencv_*.dist-info")]


def install(extras: str) -> None:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    done = ROOT / ".venv" / f"installed{extras}"
    if not done.exists() or done.stat().st_mtime < (ROOT / "pyproject.toml").stat().st_mtime:
        if installed_opencv() == ["opencv_python_headless"]:  # from release 0.1.0; two builds overwrite each other
            run(PYTHON, "-m", "pip", "uninstall", "--yes", "opencv-python-headless")
        run(PYTHON, "-m", "pip", "install", "--editable", f".{extras}", folder=ROOT)
        done.touch()


def install_system_libraries(needed: dict[str, str]) -> None:
    if (packages := missing_packages(needed)) and shutil.which("apt-get"):
        print(f"trackapp needs these system packages, so apt will install them: {' '.join(packages)}", flush=True)
        apt = ["sudo", "apt-get"] if os.geteuid() else ["apt-get"]
        run(*apt, "update")
        run(*apt, "install", "--yes", *packages)


def main(arguments: list[str]) -> None:
    testing = arguments[:1] == ["test"]
    install("[test]" if testing else "")
    has_window = arguments[:1] in ([], ["gui"], ["demo"])
    install_system_libraries(FOR_X11 if has_window else FOR_QT if testing else FOR_OPENCV)
    if testing:
        run(PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments[1:], folder=ROOT)
    else:
        hand_over(PYTHON, "-m", "trackapp", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
