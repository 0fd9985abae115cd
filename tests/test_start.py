import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import start

ROOT = Path(__file__).parents[1]
STARTER = "import start, sys; start.install = lambda extras: None; start.PYTHON = sys.executable; start.main(['track'])"
RECORDER = """
import pathlib, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
try:
    print("recording", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(1)
    pathlib.Path("recording").write_text("finished")
    raise SystemExit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it uses process groups")
def test_ctrl_c_lets_the_program_finish_its_recording(tmp_path):
    (tmp_path / "start.py").write_text((ROOT / "start.py").read_text())
    command = [sys.executable, "-c", f"import trackapp.system_libraries, os; os.chdir({str(tmp_path)!r}); {STARTER}"]
    (tmp_path / "trackapp.py").write_text(RECORDER)  # what `python -m trackapp` finds there
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"recording\n"
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert process.wait(20) == 130
    assert (tmp_path / "recording").read_text() == "finished"


@pytest.mark.parametrize(("build", "goes"), [("headless", True), ("", False)])
def test_the_last_release_s_opencv_is_removed_before_another_is_installed(tmp_path, monkeypatch, build, goes):
    packages = tmp_path / ".venv" / ("Lib" if os.name == "nt" else "lib/python3.11") / "site-packages"
    (packages / f"opencv_python{'_' * bool(build)}{build}-5.0.dist-info").mkdir(parents=True)
    commands = []
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(start, "run", lambda *command, folder=None: commands.append(command[3]))
    start.install("")
    assert commands == ["uninstall"] * goes + ["install"]
