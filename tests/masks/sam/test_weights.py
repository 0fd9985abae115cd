import os
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import trackapp
from tests.support.commands import PROGRAM
from trackapp.masks.sam.weights import FILE, FOLDER_VARIABLE, REVISION


@pytest.fixture
def hub(tmp_path):
    """Runs the program with an empty cache, and a hub that serves the wrong bytes. Gives the requests that it got."""
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_response(200)
            for name, value in {"X-Repo-Commit": REVISION, "ETag": '"abc"', "Content-Length": "5"}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"wrong")

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever).start()

        def run(*arguments, **variables):
            own = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", FOLDER_VARIABLE))}
            own |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", **variables}
            done = subprocess.run([*PROGRAM, *map(str, arguments)], env=own, capture_output=True, text=True)
            assert done.returncode and "Traceback" not in done.stderr
            return done.stderr, requests

        yield run
        server.shutdown()


def test_nothing_is_downloaded_or_written_unless_asked(hub, play, tmp_path):
    text, requests = hub("track", play.path, play.option(), "--quality=best", "--csv", tmp_path / "o.csv")
    assert "156 MB" in text and "trackapp download" in text and not requests and not list(tmp_path.glob("o.*"))


def test_a_download_with_the_wrong_hash_is_refused(hub):
    text, requests = hub("download")
    assert "is damaged" in text and any(REVISION in path for path in requests)


def test_offline_it_says_what_to_do(hub):
    assert "check that you are online" in hub("download", HF_HUB_OFFLINE="1")[0]


def test_a_named_folder_must_hold_the_right_file(tmp_path):
    with pytest.raises(trackapp.WeightsError, match=f"there is no {FILE}"):
        trackapp.Tracker(mask=True, quality="best", weights=tmp_path)
    (tmp_path / FILE).write_bytes(b"wrong")
    with pytest.raises(trackapp.WeightsError, match="is damaged"):
        trackapp.Tracker(mask=True, quality="best", weights=tmp_path)
