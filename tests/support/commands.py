"""Runs the command line, and waits for things."""

import csv
import io
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest import mock

from trackapp.cli.main import run

PROGRAM = [sys.executable, "-m", "trackapp"]


def trackapp(*arguments):
    """In this process, which saves the start-up."""
    text = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["trackapp", *map(str, arguments)]),
        redirect_stdout(text),
        redirect_stderr(text),
    ):
        try:
            run()
        except SystemExit as exit:
            code = exit.code
    return SimpleNamespace(failed=bool(code), text=text.getvalue() + (code if isinstance(code, str) else ""))


def succeed(*arguments):
    result = trackapp(*arguments)
    assert not result.failed, result.text
    return result.text


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def box_of(row):
    return [float(row[key]) for key in "xywh"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
