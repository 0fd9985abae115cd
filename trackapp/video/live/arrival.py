"""Times the pictures of a stream that has no clock, such as multipart JPEG, by when they come."""

import time
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

import av
from av.container import InputContainer

TICK = Fraction(1, 10**6)
_SETTLING, _TIMING = 0.1, 0.5  # seconds: for what was read ahead while it was opened, and then to find its rate


def has_no_clock(container: InputContainer) -> bool:
    """FFmpeg makes up 25 frames a second for these. A file of a known size comes at no pace of its own."""
    is_bare = container.format.flags & av.format.Flags.no_timestamps.value or container.format.name.endswith("_pipe")
    return bool(is_bare) and (container.size or 0) <= 0


def _stamped(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    for packet in packets:
        packet.pts = packet.dts = time.perf_counter_ns() // 1000
        yield packet


def timed_by_arrival(packets: Iterator[av.Packet], guess: Fraction) -> tuple[Iterator[av.Packet], Fraction]:
    """The packets, with stamps in `TICK`s, and how many come in a second. It waits to see the first few."""
    stamped, settled = _stamped(packets), (time.perf_counter() + _SETTLING) / TICK
    first, stamps = [], list[int]()
    for packet in stamped:
        first.append(packet)
        stamps += [packet.pts] if packet.pts and packet.pts > settled else []
        if (len(stamps) > 2 and (stamps[-1] - stamps[0]) * TICK > _TIMING) or len(first) > 1000:
            break
    rate = (len(stamps) - 1) / ((stamps[-1] - stamps[0]) * TICK) if len(set(stamps)) > 1 else guess
    # Those that were read ahead came all at once, so they are spread back from the first that was waited for.
    early = first[: len(first) - len(stamps)]
    end = stamps[0] if stamps else round(settled)
    for before, packet in enumerate(reversed(early), 1):
        packet.pts = packet.dts = end - round(before / rate / TICK)
    return chain(first, stamped), rate.limit_denominator(1001)
