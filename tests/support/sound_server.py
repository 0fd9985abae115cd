"""A PulseAudio server of our own, with null devices, and a clapperboard to film and hear through it."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from unittest import mock

import numpy as np
import pytest

from .commands import wait_until
from .footage import decoded, samples
from .media_server import running

needs_pulseaudio = pytest.mark.skipif(
    not (shutil.which("pulseaudio") and shutil.which("pactl")), reason="pulseaudio is not installed"
)
RATE = 48_000


def pactl(*arguments):
    return subprocess.run(["pactl", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def plug_in_microphone():
    """It hears what is played to the sink `desk`. Returns what unplugs it."""
    module = pactl(
        "load-module",
        "module-null-sink",
        "sink_name=desk",
        "rate=48000",
        "channels=1",
        "sink_properties=device.description=Desk",
    )
    return lambda: pactl("unload-module", module)


@contextmanager
def sound_server():
    """It starts with one silent source, Quiet."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        socket = Path(folder, "socket")
        modules = (
            f"module-native-protocol-unix auth-anonymous=1 socket={socket}",
            "module-null-source description=Quiet",
        )
        command = "pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)
        own = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        with (
            running(*command, env=os.environ | own, stderr=subprocess.DEVNULL),
            mock.patch.dict(os.environ, PULSE_SERVER=f"unix:{socket}"),
        ):
            wait_until(socket.exists)
            yield


class Clapper:
    """Every second it sounds a tone into `desk`, and is lit while it does."""

    def __init__(self):
        self._lit_at, self._done = -1.0, Event()
        command = "pacat", "--device=desk", "--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=5"
        self._player = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
        self._thread = Thread(target=self._run)
        self._thread.start()

    def _run(self):
        tone = (np.sin(np.arange(RATE // 5) * 2 * np.pi * 1000 / RATE) / 2).astype(np.float32).tobytes()
        while not self._done.wait(1.013):  # not a whole number of frames
            self._lit_at = time.perf_counter()
            self._player.stdin.write(tone)

    def draw(self, size):
        return np.full((*size[::-1], 3), 230 if time.perf_counter() - self._lit_at < 0.2 else 20, np.uint8)

    def close(self):
        self._done.set()
        self._thread.join()
        self._player.kill()
        self._player.communicate()


def lags(video):
    """For each clap in a recording, the seconds by which it is heard after it is seen."""
    times, lit = np.array([(seconds, image[-1, -1, 0] > 128) for seconds, image in decoded(video)]).T
    starts = np.flatnonzero(np.diff(lit) > 0)
    seen = (times[starts] + times[starts + 1]) / 2
    loud = np.flatnonzero(np.abs(samples(video, 0)) > 0.2) / 8000
    heard = loud[np.diff(loud, prepend=-1) > 0.3]
    return np.array([min(heard - moment, key=abs) for moment in seen if moment < times[-1] - 0.3])
