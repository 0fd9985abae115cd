"""Encodes video, with its source's timestamps and audio and none of its metadata."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.video.reformatter import VideoReformatter

from trackapp.canvas import Canvas, Planes
from trackapp.choices import Compression
from trackapp.errors import OutputError
from trackapp.values import Frame

from .clips.folder import write_image
from .pixels.colour import EXACT, LIMITED_RANGE, planes_of
from .pixels.planes import fill_planes, matrix_for, matrix_name
from .pixels.yuv import YuvCanvas
from .sound import SoundWriter
from .source import Source


@dataclass(frozen=True)
class Encoding:
    container: str
    container_options: dict[str, str]
    codec: str
    pixels: str
    options: dict[str, str]
    audio_codec: str = "aac"
    copyable_audio: tuple[str, ...] = ("aac",)


# Fragments keep the file playable if the program dies; closing it turns them into an ordinary MP4.
_FRAGMENTS = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": "400000", "movie_timescale": "90000"}
_CLUSTERS = {"cluster_time_limit": "400"}
# x264 would take half as many threads again as there are cores, at two dozen megabytes each in 1080p.
_X264 = {"preset": "veryfast", "crf": "20", "x264-params": f"threads={min(os.cpu_count() or 1, 16)}"}
_X264_LIVE = {"preset": "ultrafast", "tune": "zerolatency", "crf": "21"}
_NVENC = {"preset": "p4", "rc": "vbr", "cq": "21", "b": "0", "delay": "0"}
_VP9 = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "7", "row-mt": "1", "lag-in-frames": "0"}
_QUALITY_STEPS = {  # added to the codec's quantiser
    Compression.LIGHT: {"libx264": -6, "libvpx-vp9": -9},
    Compression.NORMAL: {},
    Compression.STRONG: {"libx264": 7, "libvpx-vp9": 12},
}
_OPAQUE = {
    ".mp4": Encoding("mp4", _FRAGMENTS, "libx264", "yuv420p", _X264),
    ".m4v": Encoding("mp4", _FRAGMENTS, "libx264", "yuv420p", _X264),
    ".mov": Encoding("mov", _FRAGMENTS, "libx264", "yuv420p", _X264),
    ".mkv": Encoding("matroska", _CLUSTERS, "libx264", "yuv420p", _X264),
    ".webm": Encoding("webm", _CLUSTERS, "libvpx-vp9", "yuv420p", _VP9, "libopus", ("opus", "vorbis")),
}
_WITH_ALPHA = {
    ".mov": Encoding("mov", _FRAGMENTS, "prores_aw", "yuva444p10le", {"profile": "4", "vendor": "apl0"}),
    ".webm": Encoding("webm", _CLUSTERS, "libvpx-vp9", "yuva420p", _VP9, "libopus", ("opus", "vorbis")),
}


def encoding_for(path: Path, alpha: bool = False) -> Encoding:
    choices = _WITH_ALPHA if alpha else _OPAQUE
    if path.suffix.lower() not in choices:
        kind = "a video with transparency" if alpha else "a video"
        raise OutputError(
            f"cannot write {path}: the name of {kind} must end in {', '.join(choices)}, or in nothing for PNG files"
        )
    return choices[path.suffix.lower()]


def check_video_name(path: Path, alpha: bool) -> None:
    if path.suffix:
        encoding_for(path, alpha)


def nvenc_opens(width: int, height: int) -> bool:
    """FFmpeg lists NVENC on every machine, and a card limits sizes and sessions, so only opening it tells."""
    try:
        codec = av.CodecContext.create("h264_nvenc", "w")
        assert isinstance(codec, av.VideoCodecContext)
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        codec.time_base, codec.options = Fraction(1, 30), dict(_NVENC)
        codec.open()
    except (av.FFmpegError, ValueError):
        return False
    return True


class VideoWriter:
    """The file is made when the first frame comes, at that frame's size. BGRA frames keep their transparency."""

    def __init__(self, path: Path, source: Source, real_time: bool, compression: Compression) -> None:
        """`real_time` gives a larger file for less work. A live source always needs that."""
        self._path, self._source, self._real_time = path, source, real_time or not source.can_rewind
        self._compression, self._opened = compression, ExitStack()
        self._origin: Fraction | None = None
        self._reformatter = VideoReformatter()
        self._held: av.Packet | None = None

    def _open(self, first: Frame) -> None:
        source, (height, width, channels) = self._source, first.canvas.shape
        encoding = encoding_for(self._path, alpha=channels == 4)
        options = {**encoding.container_options, "flush_packets": "1", "max_interleave_delta": "500000"}
        self._container = self._opened.enter_context(
            av.open(f"file:{self._path}", "w", encoding.container, container_options=options)
        )
        name, options = encoding.codec, encoding.options
        if self._real_time and name == "libx264":
            name, options = ("h264_nvenc", _NVENC) if nvenc_opens(width, height) else (name, _X264_LIVE)
        step = _QUALITY_STEPS[self._compression].get(encoding.codec, 0)
        options = options | {key: str(int(options[key]) + step) for key in options.keys() & {"crf", "cq"}}
        self._track = self._container.add_stream(name, source.rate.limit_denominator(1001) or 1, options)
        assert isinstance(self._track, av.VideoStream)
        codec = self._codec = self._track.codec_context
        halved = "420" in encoding.pixels  # chroma at half size needs even sides
        codec.width, codec.height = width + halved * (width % 2), height + halved * (height % 2)
        codec.pix_fmt, codec.thread_type, codec.gop_size = encoding.pixels, "AUTO", max(round(4 * source.rate), 1)
        self._tick = codec.time_base = self._track.time_base = source.tick
        tags = source.tags.resized(source.size, (codec.width, codec.height))
        codec.colorspace, codec.color_primaries, codec.color_trc = tags.matrix, tags.primaries, tags.transfer
        codec.color_range = LIMITED_RANGE
        self._matrix = matrix_for(tags.matrix, codec.width, codec.height)
        self._spare = av.VideoFrame(codec.width, codec.height, "yuv420p")
        sounds = [self._opened.enter_context(closing(sound)) for sound in source.sounds(first.time)]
        self._sounds = [
            SoundWriter(self._container, sound, encoding.audio_codec, encoding.copyable_audio) for sound in sounds
        ]
        self._stamp = -1
        self._origin = first.time

    def _spare_planes(self) -> Planes:
        self._spare.make_writable()  # new memory only if the encoder has kept the last picture
        return planes_of(self._spare)

    def _picture(self, canvas: Canvas) -> av.VideoFrame:
        if isinstance(canvas, YuvCanvas) and canvas.suits(self._matrix):
            canvas.copy_to(self._spare_planes())
            return self._spare
        image = canvas.pixels()
        below, right = self._codec.height - image.shape[0], self._codec.width - image.shape[1]
        if below or right:
            image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
        if image.shape[2] == 3:
            fill_planes(image, self._matrix, self._spare_planes())
            return self._spare
        return self._reformatter.reformat(
            av.VideoFrame.from_ndarray(image, "bgra"),
            format=self._codec.pix_fmt,
            dst_colorspace=matrix_name(self._matrix),
            dst_color_range=LIMITED_RANGE,
            interpolation=EXACT,
        )

    def write(self, frame: Frame) -> None:
        with self._explained():
            if self._origin is None:
                self._open(frame)
            assert self._origin is not None
            picture = self._picture(frame.canvas)
            self._stamp = max(round((frame.time - self._origin) / self._tick), self._stamp + 1)
            picture.pts, picture.time_base = self._stamp, self._tick
            self._last_index = frame.index
            self._mux(picture)
            for sound in self._sounds:
                sound.write_until(frame.time - self._origin)

    def _mux(self, picture: av.VideoFrame | None) -> None:
        assert isinstance(self._track, av.VideoStream)
        for packet in self._track.encode(picture):
            if (held := self._held) is not None:  # MP4 needs each packet's true length where a fragment ends
                held.duration = (packet.dts or 0) - (held.dts or 0)
                self._container.mux(held)
            self._held = packet
        if picture is None and (held := self._held) is not None:
            # It lasts to the very end, or a fragment that starts among reordered frames would hide the latest.
            end = self._stamp * self._tick + 1 / self._source.rate
            held.duration = max(round(end / held.time_base) - (held.pts or 0), 1)
            self._container.mux(held)

    def close(self) -> None:
        with self._explained(), self._opened:
            if self._origin is None:
                return
            self._origin = None
            self._mux(None)
            whole = self._source.ends_at(self._last_index)
            for sound in self._sounds:
                # A file's sound may outlast its picture.
                sound.write_until(self._stamp * self._tick + (86_400 if whole else 1 / self._source.rate))
                sound.finish()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            self._origin = None
            with suppress(av.FFmpegError):
                self._opened.close()
            raise OutputError(f"cannot write {self._path}: {str(error.strerror).lower()}") from error


class PngWriter:
    """Frames from a folder keep their images' names, unless two would then have the same."""

    def __init__(self, folder: Path, source: Source) -> None:
        stems = [Path(name).stem for name in source.image_names or ()]
        self._folder, self._stems = folder, stems if len({stem.casefold() for stem in stems}) == len(stems) else []

    def write(self, frame: Frame) -> None:
        stem = self._stems[frame.index] if self._stems else f"{frame.index:06d}"
        write_image(self._folder / f"{stem}.png", frame.image)

    def close(self) -> None:
        """No file stays open."""


def open_writer(
    path: Path, source: Source, real_time: bool = False, compression: Compression = Compression.NORMAL
) -> VideoWriter | PngWriter:
    """A folder takes PNG files."""
    return PngWriter(path, source) if path.is_dir() else VideoWriter(path, source, real_time, compression)
