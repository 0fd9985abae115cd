"""Installs beside each build of OpenCV, by the manual's steps: python -m tests.harnesses.installing

Each case gets a new environment in runs/installing. The last has the oldest OpenCV and PyQt6 that trackapp allows,
and runs the whole suite; arguments go to that run of pytest.
"""

import shutil
import subprocess
import sys
import venv

from .checkout import ROOT, copy_checkout

HOME, COPY = ROOT / "runs" / "installing" / "environment", ROOT / "runs" / "installing" / "checkout"
OLDEST = "4.10.0.84"
TRACK = "import cv2, numpy, trackapp; trackapp.Tracker().init(numpy.zeros((99, 99, 3), 'u1'), (9, 9, 30, 30)); "


def python(*arguments):
    command = [HOME / "bin" / "python", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=HOME).stdout.strip()


def pip(*arguments):
    python("-m", "pip", "--quiet", *arguments)


def begin_with(*packages):
    shutil.rmtree(HOME, ignore_errors=True)
    venv.create(HOME, with_pip=True, symlinks=True)
    pip("install", "--no-compile", *packages)


def expect(expression, value):
    found = python("-c", f"{TRACK}print({expression})")
    print(f"{expression}: {found}", flush=True)
    assert found == value and "overwrite each other" not in python("-m", "trackapp", "doctor")


def an_installed_opencv_stays(arguments):
    begin_with(f"opencv-python=={OLDEST}", "PyQt6==6.7.1", "PyQt6-Qt6==6.7.3")
    pip("install", "--no-compile", f"{COPY}[test]")
    expect("cv2.__version__, cv2.version.headless", "4.10.0 False")
    subprocess.run([HOME / "bin" / "python", "-m", "pytest", "-q", *arguments], check=True, cwd=COPY)


def another_build_is_put_back(build, expression):
    begin_with(f"{build}=={OLDEST}")
    pip("install", "--no-compile", COPY)
    advice = [
        line.split()[1:] for line in python("-m", "trackapp", "doctor").splitlines() if line.startswith("    pip")
    ]
    assert len(advice) == 2
    for command in advice:
        pip(*command)
    expect(f"cv2.__version__, {expression}", "4.10.0 True")


def the_last_release_s_opencv_is_replaced():
    begin_with("opencv-python-headless>=5")
    pip("uninstall", "--yes", "opencv-python-headless")
    pip("install", "--no-compile", COPY)
    expect("cv2.version.headless", "False")


if __name__ == "__main__":
    copy_checkout(COPY)
    another_build_is_put_back("opencv-contrib-python", "hasattr(cv2, 'TrackerCSRT')")
    another_build_is_put_back("opencv-python-headless", "cv2.version.headless")
    the_last_release_s_opencv_is_replaced()
    an_installed_opencv_stays(sys.argv[1:])
