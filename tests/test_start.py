import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STARTER = "import start, sys; start.install = lambda extras: None; start.PYTHON = sys.executable; start.main(['track'])"
RECORDER = """
import pathlib, time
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
