"""Reads COCO's JSON, as trackapp, CVAT and others write it."""

import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from trackapp.errors import InputError
from trackapp.video.source import Clip

from .coco_masks import mask_of
from .labels import Label, OtherVideoError, checked_box

Json = dict[str, Any]
_NUMBERED = re.compile(r"(?:frame|img|image)?[-_ ]?(\d{1,9})", re.IGNORECASE)


def _named_frames(path: Path, files: list[PureWindowsPath], clip: Clip, names: list[str]) -> list[int]:
    """By the name, or else the stem, since a labelling tool may have converted the images."""
    by_name = {PureWindowsPath(name).stem: at for at, name in enumerate(names)} | {n: at for at, n in enumerate(names)}
    frames = [by_name.get(file.name, by_name.get(file.stem, -1)) for file in files]
    if -1 in frames:
        raise OtherVideoError(path, f"it names {files[frames.index(-1)].name[:100]!r}, which is not in {clip.name}")
    return frames


def _numbered_frames(path: Path, files: list[PureWindowsPath], clip: Clip) -> list[int]:
    """They count from 0, unless they only fit the video from 1, as FFmpeg numbers them."""
    numbers = []
    for file in files:
        if not (match := _NUMBERED.fullmatch(file.stem)):
            raise OtherVideoError(path, f"it names {file.name[:100]!r}, which is no frame number of {clip.name}")
        numbers.append(int(match[1]))
    first = int(0 not in numbers and max(numbers, default=0) == len(clip))
    return [number - first for number in numbers]


def _frames(path: Path, given: Json, clip: Clip) -> dict[Any, int]:
    """By the ids of the images."""
    images, info = given["images"], given.get("info")
    for image in images:
        size = int(image.get("width") or clip.size[0]), int(image.get("height") or clip.size[1])
        if size != clip.size:
            raise OtherVideoError(path, "its images are {}x{}, and {} is {}x{}".format(*size, clip.name, *clip.size))
    files = [PureWindowsPath(image["file_name"]) for image in images]  # which takes both kinds of slash
    if clip.image_names:
        frames = _named_frames(path, files, clip, clip.image_names)
    elif isinstance(info, dict) and (length := int(info.get("video_frames", len(clip)))) != len(clip):
        raise OtherVideoError(path, f"its video has {length} frames, and {clip.name} has {len(clip)}")
    else:
        frames = _numbered_frames(path, files, clip)
    if len(set(frames)) < len(frames):
        raise InputError(f"{path.name} lists a frame twice, so it may hold several videos: import one video's labels")
    return {image["id"]: frame for image, frame in zip(images, frames, strict=True)}


def _track(annotation: Json) -> int | None:
    track = annotation.get("track_id", annotation.get("instance_id"))
    if track is None and isinstance(attributes := annotation.get("attributes"), dict):
        track = attributes.get("track_id")
    return None if track is None or int(track) < 0 else int(track)


def _labels(path: Path, given: Json, clip: Clip) -> list[Label]:
    frames, labels = _frames(path, given, clip), []
    names = {category["id"]: str(category["name"]) for category in given.get("categories", ())}
    for annotation in given["annotations"]:
        mask = mask_of(annotation.get("segmentation"), clip.size)
        box = mask().box if mask and not annotation.get("bbox") else checked_box(*map(float, annotation["bbox"]))
        name = names.get(annotation.get("category_id"), "")
        labels.append(Label(frames[annotation["image_id"]], _track(annotation), name, box, mask))
    return labels


def read_coco(path: Path, text: str, clip: Clip) -> list[Label]:
    try:
        if not isinstance(given := json.loads(text), dict):
            raise InputError(f"{path} lists no images, so its frames are unknown: import a whole COCO file")
        return _labels(path, given, clip)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON, or is cut short: line {error.lineno} cannot be read") from error
    except KeyError as error:
        raise InputError(f"{path} is not a whole COCO file: it lacks the field or image {error!s:.40}") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not a well-formed COCO file: {error!s:.80}") from error
