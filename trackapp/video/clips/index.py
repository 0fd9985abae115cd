"""Lists a video file's frames, so that frame N is the same picture however it is reached."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np

from trackapp.limits import check_frame_count
from trackapp.video.container import as_fraction, decode, main_video, open_local, packets_of
from trackapp.video.sound import Join

_INTERLACED_ORDERS = (2, 3, 4, 5)  # FFmpeg's AVFieldOrder


@dataclass(frozen=True)
class FrameIndex:
    stamps: np.ndarray  # rising, in the track's time base
    keys: np.ndarray  # (K, 2): each keyframe's stamp, and the stamp to seek to for it
    counted: bool  # the file's own stamps do not identify frames, so a frame is found by counting from the start
    cut_short: int
    joins: tuple[Join, ...] = ()

    def starting_at(self, stamp: int | None) -> "FrameIndex":
        """A recording that begins mid-stream lists frames before the first that can be decoded."""
        return self if self.counted or stamp is None else replace(self, stamps=self.stamps[self.stamps >= stamp])


def is_interlaced(track: av.VideoStream) -> bool:
    return track.codec_context.field_order in _INTERLACED_ORDERS


def frame_rate(track: av.VideoStream) -> Fraction:
    return as_fraction(track.guessed_rate or track.average_rate, Fraction(25))


def build_index(path: Path) -> FrameIndex:
    """Most files need only their packets read. The rest are decoded once."""
    with open_local(path) as container:
        track = main_video(container, path.name)
        check_frame_count(len(track.index_entries))
        stamps, keys, listed = [], [], 0
        for packet in packets_of(container, track):
            listed += 1
            check_frame_count(listed)
            if packet.is_keyframe and packet.pts is not None:
                keys.append((packet.pts, packet.pts if packet.dts is None else min(packet.pts, packet.dts)))
            if not packet.is_discard:
                stamps.append(packet.pts)
        reordered = track.codec_context.has_b_frames and container.format.name in ("avi", "asf")
        split_fields = is_interlaced(track) and track.codec_context.name == "h264"
        unique = None not in stamps and len(set(stamps)) == len(stamps) > 0
        if unique and keys == sorted(keys) and not reordered and not split_fields:
            ordered = np.sort(np.array(stamps, np.int64))
            return FrameIndex(
                ordered, np.array(keys).reshape(-1, 2), False, _missing(container, track, listed, ordered)
            )
    return _decoded_index(path, sorted(keys))


def _with_positions(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """The decoder hands each packet's place in the file on to its frame."""
    for packet in packets:
        packet.opaque = [packet.pos]
        yield packet


def _decoded_index(path: Path, keys: list[tuple[int, int]]) -> FrameIndex:
    with open_local(path) as container:
        track = main_video(container, path.name)
        track.codec_context.thread_type, track.codec_context.copy_opaque = "AUTO", True
        frames = decode(track, chain(_with_positions(packets_of(container, track)), [None]))
        placed: list[tuple[int | None, Any]] = [(frame.best_effort_timestamp, frame.opaque) for frame in frames]
        tick = as_fraction(track.time_base, Fraction(1))
        step = max(round(1 / (frame_rate(track) * tick)), 1)
        seekable = container.format.name not in ("avi", "asf")
        can_restart = container.format.flags & av.format.Flags.ts_discont.value
    found, joins = [stamp for stamp, _ in placed], []
    stamps = [found[0] or 0] if found else []
    for (before, _), (stamp, position) in pairwise(placed):
        if before is not None and stamp is not None and stamp > before:
            stamps.append(stamps[-1] + stamp - before)
            continue
        stamps.append(stamps[-1] + step)
        if can_restart and stamp is not None and position and position[0] is not None:
            joins.append(Join(position[0], (stamps[-1] - stamp) * tick))
    counted = stamps != found or not seekable
    listed = np.array([] if counted else keys).reshape(-1, 2)
    return FrameIndex(np.array(stamps, np.int64), listed, counted, 0, tuple(joins))


def _missing(container: av.container.InputContainer, track: av.VideoStream, listed: int, stamps: np.ndarray) -> int:
    """How many frames the header promises beyond the last that is there."""
    if not len(stamps) or not track.time_base:
        return 0
    rate, end = frame_rate(track), int(stamps[-1]) * track.time_base
    if "mp4" in container.format.name:
        return max(len(track.index_entries) - listed, 0)
    if container.format.name == "avi":
        return max(round((track.frames - 1 - int(stamps[-1])) * track.time_base * rate), 0)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", track.metadata.get("DURATION", "")):  # Matroska
        gap = 3600 * int(clock[1]) + 60 * int(clock[2]) + Fraction(clock[3]) - end
        return (
            round(gap * rate) - 1 if gap > max(3 / rate, 2 * np.diff(stamps, prepend=0).max() * track.time_base) else 0
        )
    return 0
