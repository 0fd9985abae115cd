"""Clocks, and the rows that they are reported in."""

import time

import numpy as np


def seconds(work, repeats=3):
    """The median of several runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def in_turn(*works, repeats=3):
    """The median seconds of each. They take turns, so that a machine whose speed drifts favours none."""
    return np.median([[seconds(work, 1) for work in works] for _ in range(repeats)], 0).tolist()


def duration(value):
    return f"{1000 * value:.3g} ms" if value < 1 else f"{value:.3g} s"


def against(what, ours, name, theirs, most=None):
    verdict = "" if most is None else f"at most {most}: {'met' if ours / theirs <= most else 'MISSED'}"
    return what, duration(ours), f"{name}, {duration(theirs)}", f"{ours / theirs:.2f}", verdict


def within(what, value, most=None, shown=duration):
    return (
        what,
        shown(value),
        "",
        "",
        "" if most is None else f"at most {shown(most)}: {'met' if value <= most else 'MISSED'}",
    )


def megabytes(value):
    return f"{value / 1e6:.0f} MB"
