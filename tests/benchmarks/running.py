"""Runs the command line as a user does."""

import subprocess
import time

import psutil

from tests.support.commands import PROGRAM


def option(box):
    return "--box=" + ",".join(f"{value:.1f}" for value in box)


def program(*arguments):
    """In a process of its own, so that its start-up counts."""
    subprocess.run([*PROGRAM, *map(str, arguments)], check=True, capture_output=True)


def watched(command):
    """Run it, and give its seconds, and its resident memory at each tenth of a second."""
    began, memory = time.perf_counter(), []
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    while process.poll() is None:
        memory.append(process.memory_info().rss)
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - began, [value for value in memory if value]
