"""The named options that users choose from. The command line lists them, so this file imports nothing slow."""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Self


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Crf(StrEnum):
    """What refines a mask after the decoder."""

    NONE = "none"
    GRID = "grid"
    DENSE = "dense"
    SUPERPIXELS = "superpixels"  # dense, and superpixels prefer one label
    DETECTION = "detection"  # dense, and the tracker's box counts as a detection
    HIGHER_ORDER = "higher-order"  # dense, with both


class Quality(StrEnum):
    """What makes masks."""

    LIVE = "live"  # the bundled networks, in real time
    BEST = "best"  # SAM 2.1 tiny, whose weights are a separate download


class Background(StrEnum):
    """What lies behind a cut-out."""

    TRANSPARENT = "transparent"
    COLOUR = "colour"
    PICTURE = "picture"
    BLUR = "blur"  # the frame itself, blurred


class Shape(StrEnum):
    """Of what covers a hidden target."""

    BOX = "box"
    ELLIPSE = "ellipse"
    MASK = "mask"


class PinKind(StrEnum):
    TEXT = "text"
    CALLOUT = "callout"  # text in a bubble, with a line to the target
    PICTURE = "picture"


class Compression(StrEnum):
    """Of a written video. Stronger gives a smaller file and a rougher picture."""

    LIGHT = "light"
    NORMAL = "normal"
    STRONG = "strong"


class _Table(StrEnum):
    """Each member is a row: its name on the command line, and then the arguments of `__init__`."""

    def __new__(cls, name: str, *columns: object) -> Self:
        member = str.__new__(cls, name)
        member._value_ = name
        return member


class EffectKind(Enum):
    DRAWS = auto()  # on its targets
    HIDES = auto()  # its targets, and the whole frame where one could be anywhere
    SHADES = auto()  # all but its targets
    CUTS_OUT = auto()  # it makes all but its targets transparent
    CROPS = auto()  # around its targets, smoothly, so it needs the results of later frames


class Effect(_Table):
    OUTLINE = "outline", "Outline", EffectKind.DRAWS, "overlay:outline"
    BLUR = "blur", "Blur", EffectKind.HIDES, "hiding:blur"
    PIXELATE = "pixelate", "Pixelate", EffectKind.HIDES, "hiding:pixelate"
    FILL = "fill", "Solid fill", EffectKind.HIDES, "hiding:fill"
    SPOTLIGHT = "spotlight", "Spotlight", EffectKind.SHADES, "spotlight:spotlight"
    CUTOUT = "cutout", "Cut out", EffectKind.CUTS_OUT, "cutout:cut_out"
    FOLLOW = "follow", "Follow crop", EffectKind.CROPS, "follow:follow"
    STABILISE = "stabilise", "Stabilise", EffectKind.CROPS, "stabilise:stabilise"
    NONE = "none", "Nothing", EffectKind.DRAWS, "effects:untouched"

    def __init__(self, name: str, label: str, kind: EffectKind, function: str) -> None:
        self.label, self.function = label, f"trackapp.render.{function}"
        self.hides, self.crops = kind is EffectKind.HIDES, kind is EffectKind.CROPS
        self.is_transparent = kind is EffectKind.CUTS_OUT
        self.is_local = kind in (EffectKind.DRAWS, EffectKind.HIDES)  # so it can be one target's own


class Holds(Enum):
    """What a format holds, and so what must be made or decoded for it."""

    BOXES = auto()
    KEYFRAMES = auto()  # boxes, for a program that plays the video itself
    MASKS = auto()
    TRAINING_SET = auto()  # masks if the style has them and, in a folder, the labelled frames' images
    MASKED_TRAINING_SET = auto()
    VIDEO = auto()

    @property
    def is_for_training(self) -> bool:
        return self in (Holds.TRAINING_SET, Holds.MASKED_TRAINING_SET)

    def needs_masks(self, style_has_them: bool) -> bool:
        by_style = self in (Holds.TRAINING_SET, Holds.VIDEO)
        return style_has_them if by_style else self in (Holds.MASKS, Holds.MASKED_TRAINING_SET)


def _file(path: Path) -> bool:
    return False


def _folder(path: Path) -> bool:
    return True


class Format(_Table):
    """The last column gives the window's choices: their labels, and the endings of their names."""

    VIDEO = "video", Holds.VIDEO, None, lambda path: not path.suffix, {"Frames: PNG files": "-frames"}
    CSV = "csv", Holds.BOXES, "csv:write_csv", _file, {"Spreadsheet: CSV": ".csv"}
    COCO = (
        "coco",
        Holds.TRAINING_SET,
        "coco:write_coco",
        lambda path: path.suffix.lower() != ".json",
        {"Labels: COCO, with images": "-coco", "Labels: COCO, the JSON alone": ".json"},
    )
    YOLO = "yolo", Holds.TRAINING_SET, "yolo:write_boxes", _folder, {"Labels: YOLO, with images": "-yolo"}
    YOLO_SEG = (
        "yolo-seg",
        Holds.MASKED_TRAINING_SET,
        "yolo:write_polygons",
        _folder,
        {"Labels: YOLO segmentation, with images": "-yolo-seg"},
    )
    MOT = "mot", Holds.BOXES, "mot:write_results", _file, {"Labels: MOTChallenge results": ".txt"}
    MOT_GT = (
        "mot-gt",
        Holds.BOXES,
        "mot:write_ground_truth",
        lambda path: path.suffix.lower() != ".txt",
        {"Labels: MOTChallenge ground truth": "-mot"},
    )
    MASKS = "masks", Holds.MASKS, "davis:write_masks", _folder, {"Masks: DAVIS PNG files": "-masks"}
    KDENLIVE = "kdenlive", Holds.KEYFRAMES, "kdenlive:write_project", _file, {"Keyframes: Kdenlive": ".kdenlive"}
    SHOTCUT = "shotcut", Holds.KEYFRAMES, "shotcut:write_project", _file, {"Keyframes: Shotcut": ".mlt"}
    BLENDER = "blender", Holds.KEYFRAMES, "blender:write_script", _file, {"Keyframes: Blender": ".py"}
    AFTER_EFFECTS = (
        "after-effects",
        Holds.KEYFRAMES,
        "after_effects:write_keyframe_text",
        _file,
        {"Keyframes: After Effects (unchecked)": ".txt"},
    )

    def __init__(
        self, name: str, holds: Holds, function: str | None, is_folder: Callable[[Path], bool], endings: dict[str, str]
    ) -> None:
        self.holds, self.is_folder, self.endings = holds, is_folder, endings
        self.function = function and f"trackapp.export.{function}"
