"""Records claps through a real sound server, and measures their lag: python -m tests.harnesses.microphone [MINUTES]

It needs pulseaudio, pulseaudio-utils and ffmpeg. The camera is a stand-in that lights up with each clap.
"""

import os
import signal
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import succeed
from tests.support.sound_server import Clapper, lags, plug_in_microphone, sound_server
from tests.support.webcams import Webcam, plug_in
from trackapp.video.live.devices import CameraDevice


def main(minutes):
    with sound_server(), tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        plug_in_microphone()
        with closing(Clapper()) as clapper:
            plug_in(patch, {99: Webcam(CameraDevice("Clapper"), draw=clapper.draw)})
            threading.Timer(60 * minutes + 15, os.kill, (os.getpid(), signal.SIGINT)).start()
            succeed("track", 99, "--box=4,4,16,16", "--microphone=Desk", "--output", video := Path(folder, "o.mp4"))
        found = 1000 * lags(video)
    # A clap is seen to within half a frame, and played some milliseconds late, so single ones scatter.
    first, last = np.median(found[:30]), np.median(found[-30:])
    print(f"{len(found)} claps. Median lag: {first:.0f} ms in the first 30, and {last:.0f} ms in the last 30.")
    print(f"{np.mean(np.abs(found) <= 50):.1%} are within 50 ms, and the worst is {max(found, key=abs):.0f} ms.")
    return int(max(abs(first), abs(last)) > 50)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 10))
