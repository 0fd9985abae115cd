"""Makes and inspects video files. FFmpeg's own programs are the independent truth."""

import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is missing")
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def film(play, path, sound=False, times=None):
    """`times` are in milliseconds; by default there are 30 frames a second."""
    with av.open(f"file:{path}", "w") as container:
        container.metadata["location"] = "+48.8584+002.2945/"
        track = container.add_stream("libx264", 30, {"crf": "14", "preset": "veryfast", "g": "25"})
        track.codec_context.width, track.codec_context.height = play.size
        track.codec_context.time_base = Fraction(1, 1000) if times else Fraction(1, 30)
        audio = container.add_stream("aac", 48000, layout="mono") if sound else None
        for index in range(play.length):
            frame = av.VideoFrame.from_ndarray(play.frame(index), "bgr24")
            frame.pts = times[index] if times else index
            container.mux(track.encode(frame))
            if audio:
                tone = np.sin(np.arange(1600 * index, 1600 * (index + 1)) / 12, dtype=np.float32)[None] / 4
                samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
                samples.rate, samples.pts = 48000, 1600 * index
                container.mux(audio.encode(samples))
        for stream in filter(None, (track, audio)):
            container.mux(stream.encode(None))
    play.path = path
    return play


def decoded(path, format="bgr24"):
    """Each frame's time and picture, as far as the file can be read."""
    frames = []
    with av.open(f"file:{path}") as container:
        try:
            for frame in container.decode(video=0):
                frames.append((frame.time, frame.to_ndarray(format=format)))
        except av.InvalidDataError:
            pass
    return frames


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def ffprobe(path, *arguments):
    command = ["ffprobe", "-v", "quiet", "-of", "json", *arguments, f"file:{path}"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def frame_times(path, track="V:0"):
    frames = ffprobe(path, "-select_streams", track, "-show_entries", "frame=best_effort_timestamp_time")["frames"]
    return np.array([float(frame.get("best_effort_timestamp_time", "nan")) for frame in frames])


def samples(path, start, track=0):
    """Mono audio at 8 kHz, from `start` seconds on the file's own clock."""
    placed = f"asetpts=PTS-{start}/TB,aresample=8000:async=1:first_pts=0:min_hard_comp=0.002"
    return np.frombuffer(
        ffmpeg("-copyts", "-i", f"file:{path}", "-map", f"0:a:{track}", "-af", placed, "-ac", 1, "-f", "f32le", "-"),
        "f4",
    )


def sound_lag(source, output, skipped=0.0, tracks=(0, 0)):
    """Seconds by which the output's sound, against its picture, is later than the source's."""
    before = samples(source, frame_times(source)[0] + skipped, tracks[0])
    after = samples(output, frame_times(output)[0], tracks[1])
    size = 2 ** (len(before) + len(after)).bit_length()
    match = np.fft.fftshift(np.fft.irfft(np.fft.rfft(after, size) * np.fft.rfft(before, size).conj()))
    return (match.argmax() - size // 2) / 8000


def difference(a, b):
    return np.abs(a.astype(float) - b).mean()
