"""Written by trackapp. Open it in Blender's Scripting workspace and run it, or start `blender --python THIS_FILE`.

It adds a scene whose camera looks down on the video, with an animated empty for each target. The video's movie clip
gets a motion track for each, for masks and the compositor. Blender's frame 1 is the video's first.
"""

import cmath
import math
from pathlib import Path

import bpy

Keys = list[tuple[int, float, float, float, float, float, int]]  # frame, x, y, width, height, degrees, 1 if it is seen
WIDTH = 10.0  # of the picture, in Blender's units


def add_camera(scene: bpy.types.Scene, clip: bpy.types.MovieClip) -> None:
    camera = bpy.data.cameras.new("Video camera")
    camera.sensor_fit = "HORIZONTAL"
    scene.camera = bpy.data.objects.new("Video camera", camera)
    scene.camera.location.z = WIDTH * camera.lens / camera.sensor_width
    scene.collection.objects.link(scene.camera)
    if clip:
        background = camera.background_images.new()
        background.source, background.clip, background.alpha = "MOVIE_CLIP", clip, 1
        camera.show_background_images = True


def add_empty(scene: bpy.types.Scene, name: str, keys: Keys, size: tuple[int, int]) -> None:
    """Its scale starts at 1, so that a child keeps its own size. Its property `seen` is 0 where the target is lost."""
    empty, unit = bpy.data.objects.new(name, None), WIDTH / size[0]
    scene.collection.objects.link(empty)
    first_side = math.sqrt(keys[0][3] * keys[0][4])
    empty.empty_display_size = first_side * unit / 2
    for frame, x, y, w, h, degrees, seen in keys:
        empty.location = (x - size[0] / 2) * unit, (size[1] / 2 - y) * unit, 0
        empty.rotation_euler.z, empty.scale = -math.radians(degrees), [math.sqrt(w * h) / first_side] * 3
        empty["seen"] = float(seen)
        for path in ("location", "rotation_euler", "scale", '["seen"]'):
            empty.keyframe_insert(path, frame=frame + 1)


def add_track(clip: bpy.types.MovieClip, name: str, keys: Keys, size: tuple[int, int]) -> None:
    track = clip.tracking.tracks.new(name=name, frame=keys[0][0] + 1)
    for frame, x, y, w, h, degrees, seen in keys:
        marker = track.markers.insert_frame(frame + 1, co=(x / size[0], 1 - y / size[1]))
        turn = cmath.rect(0.5, -math.radians(degrees))
        corners = [turn * complex(*corner) for corner in ((-w, -h), (w, -h), (w, h), (-w, h))]
        marker.pattern_corners = [(corner.real / size[0], corner.imag / size[1]) for corner in corners]
        marker.mute = not seen


def build(video: "str | None", size: tuple[int, int], rate: float, frames: range, targets: list) -> None:
    scene, whole_rate = bpy.data.scenes.new("trackapp"), max(round(rate), 1)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.fps, scene.render.fps_base = whole_rate, whole_rate / rate
    scene.frame_start, scene.frame_end, scene.frame_current = frames[0] + 1, frames[-1] + 1, frames[0] + 1
    scene.active_clip = bpy.data.movieclips.load(video) if video and Path(video).is_file() else None
    add_camera(scene, scene.active_clip)
    for name, keys in targets:
        add_empty(scene, name, keys, size)
        if scene.active_clip:
            add_track(scene.active_clip, name, keys, size)
    for window in bpy.context.window_manager.windows:
        window.scene = scene
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces[0].camera, area.spaces[0].region_3d.view_perspective = scene.camera, "CAMERA"
