"""Runs the tests on Windows' builds of Python and of every package: python -m tests.harnesses.wine [PYTEST ARGUMENTS]

It needs Debian's wine, wine64 and xvfb, and micromamba. The first run sets up runs/wine, which takes some minutes.
"""

import os
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement

from .checkout import ROOT, copy_checkout

HOME = ROOT / "runs" / "wine"
PYTHON, PACKAGES, COPY = HOME / "python", HOME / "python" / "Lib" / "site-packages", HOME / "checkout"
WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "platform_machine": "AMD64"}
# Later releases call functions that Wine 8 lacks. The last two are wanted on Windows alone, which pip does not see.
FOR_WINE = ["PyQt6==6.8.*", "typer==0.16.*", "hypothesis==6.135.*", "cryptography==42.0.4", "colorama", "tzdata"]
OLD_CLICK = "click<8.3"  # for that Typer; huggingface-hub asks for a newer one, which only its own command uses
# Qt would ask for Windows' theme, through an interface that Wine lacks.
PLUGIN = "from PyQt6.QtWidgets import QApplication\n\nQApplication.setDesktopSettingsAware(False)\n"
ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
    "WINEPATH": f"Z:{PYTHON};Z:{PYTHON / 'Library' / 'bin'}",
    "NUMBA_CACHE_DIR": f"Z:{HOME / 'numba'}",
    "TRACKAPP_TEST_SHARE": r"\\lab\share",
    "QT_QPA_FONTDIR": "Z:/usr/share/fonts/truetype/dejavu",
}


def run(*command):
    subprocess.run(command, check=True, env=ENVIRONMENT)


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"])
    return [f"{r.name}{r.specifier}" for r in listed if not r.marker or r.marker.evaluate(WINDOWS)] + FOR_WINE


def install(*arguments):
    windows = "--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:", f"--target={PACKAGES}"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade", *windows, *arguments)


def set_up():
    if not (PYTHON / "python.exe").exists():
        run("micromamba", "create", "-qy", "--platform=win-64", "-p", PYTHON, "-c", "conda-forge", "python=3.11")
        (PYTHON / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # it hangs under Wine
    if not (HOME / "prefix").exists():
        run("xvfb-run", "--auto-servernum", "winecfg", "-v", "win10")
    (HOME / "prefix" / "dosdevices" / "unc" / "lab" / "share").mkdir(parents=True, exist_ok=True)
    wanted, installed = "\n".join(requirements()), HOME / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted:
        install(*requirements())
        install("--no-deps", OLD_CLICK)
        installed.write_text(wanted)
    (PACKAGES / "for_wine.py").write_text(PLUGIN)


def main(arguments):
    set_up()
    copy_checkout(COPY)
    install("--no-deps", COPY)
    command = "xvfb-run", "--auto-servernum", "wine", PYTHON / "python.exe", "-m", "pytest", "-p", "for_wine"
    # Windows' Python cannot start on a Unix terminal or file, only on pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*command, *arguments], cwd=COPY, env=ENVIRONMENT, **pipes) as tests:
        while text := tests.stdout.read1():
            print(text.decode(errors="replace"), end="", flush=True)
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
