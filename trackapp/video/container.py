"""Opens media with FFmpeg, safely, and decodes past damage."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from trackapp.errors import SourceError
from trackapp.limits import MOST_PIXELS, check_frame_size

# A playlist can pose as a video, but with these it can reach no network.
_LOCAL_ONLY = {"protocol_whitelist": "file", "pattern_type": "none", "max_pixels": str(MOST_PIXELS)}
_FEWER_STILLS = 4  # a track of stills has at least this many times fewer frames than the one that plays


def open_local(path: Path) -> InputContainer:
    try:
        return av.open(f"file:{path}", options=_LOCAL_ONLY)
    except (av.FileNotFoundError, av.PermissionError) as error:
        raise SourceError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    except av.FFmpegError as error:
        raise SourceError(f"cannot read {path}: it is not a video, or its header is damaged") from error


def main_video(container: InputContainer, name: str) -> av.VideoStream:
    """The default track or else the largest, and never cover art or the stills of a phone's motion photo."""
    flags = av.stream.Disposition
    # FFmpeg would gladly show a text file as a video of a terminal.
    tracks = [] if container.format.name == "tty" else container.streams.video
    tracks = [track for track in tracks if track.codec_context and not track.disposition & flags.attached_pic]
    if not tracks:
        raise SourceError(f"{name} holds no video that can be decoded")
    most = max(track.frames for track in tracks)
    tracks = [track for track in tracks if not 0 < track.frames < most / _FEWER_STILLS]  # 0 is unknown
    track = max(
        tracks, key=lambda t: (bool(t.disposition & flags.default), t.codec_context.width * t.codec_context.height)
    )
    check_frame_size(track.codec_context.width, track.codec_context.height)
    track.codec_context.options = {"max_pixels": str(MOST_PIXELS)}
    return track


def sound_tracks(container: InputContainer) -> list[av.AudioStream]:
    """Those that can be decoded, with the default first."""
    tracks = [track for track in container.streams.audio if track.codec_context and track.codec_context.sample_rate]
    return sorted(tracks, key=lambda track: not track.disposition & av.stream.Disposition.default)


def as_fraction(ratio: av.AVRational, unknown: Fraction) -> Fraction:
    return Fraction(ratio.num, ratio.den) if ratio else unknown


def packets_of(container: InputContainer, track: av.stream.Stream) -> Iterator[av.Packet]:
    """A file's packets, up to its end or to damage that FFmpeg cannot pass."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(track) if packet.size)


def decode(track: av.VideoStream, packets: Iterable[av.Packet | None]) -> Iterator[av.VideoFrame]:
    """Damaged packets are skipped. None drains the decoder."""
    for packet in packets:
        # A threaded decoder reports a fault late, so draining may meet one for each frame that it still holds.
        for _ in range(1 if packet is not None else 32):
            try:
                yield from track.codec_context.decode(packet)
                break
            except av.FFmpegError:
                continue
