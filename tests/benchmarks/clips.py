"""Test clips: the demo, played to and fro, at any size, with grain and sound."""

import trackapp_assets

from tests.support.footage import ffmpeg
from trackapp.values import Box

BOAT = Box(722, 340, 97, 98)  # in the first frame, at 540 lines
_HLG = "zscale=min=709:tin=709:pin=709:t=arib-std-b67:p=2020:m=2020_ncl:npl=203,format=yuv420p10le"
_HLG_TAGS = "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"
# FFmpeg's options, and whether the camera was held upright.
KINDS = {
    "full-range H.264, upright": ("-vf scale=out_range=full -color_range pc -preset veryfast -crf 21", True),
    "HDR in HEVC, upright": (
        f"-vf {_HLG} {_HLG_TAGS} -c:v libx265 -preset ultrafast -b:v 8M -x265-params log-level=error",
        True,
    ),
    "ProRes 422": ("-c:v prores_aw -profile:v 1", False),
}


def clip(scratch, height, frames=810):
    """Its path, and the boat's box."""
    path, cycle = scratch / f"{height}p-{frames}.mp4", scratch / f"{height}p-cycle.mp4"
    if not cycle.exists():
        filters = f"split[a][b];[b]reverse[c];[a][c]concat,scale=-2:{height},noise=alls=6:allf=t"
        ffmpeg(
            "-i", trackapp_assets.DEMO, "-filter_complex", filters, "-preset", "veryfast", "-crf", 21, "-g", 90, cycle
        )
    if not path.exists():
        sound = "-f", "lavfi", "-i", f"sine=d={min(frames / 30, 60)}"
        ffmpeg("-stream_loop", -1, "-i", cycle, *sound, "-t", frames / 30, "-c:v", "copy", path)
    return path, Box(*(value * height / 540 for value in BOAT))


def saved_as(scratch, kind):
    """The 1080p clip as a phone or an editor saves it: its path, and the boat's box."""
    (source, box), path = clip(scratch, 1080), scratch / f"{kind.split()[0]}.mov"
    options, upright = KINDS[kind]
    if not path.exists():
        ffmpeg("-i", source, *options.split(), "-c:a", "copy", scratch / "plain.mov")
        ffmpeg("-i", scratch / "plain.mov", "-c", "copy", "-metadata:s:v", f"rotate={90 * upright}", path)
    return path, Box(box.y, 1920 - box.x - box.w, box.h, box.w) if upright else box
