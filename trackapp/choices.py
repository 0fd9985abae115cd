"""The named options that users choose from. The command line lists them, so this file imports nothing slow."""

from enum import StrEnum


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


class Effect(StrEnum):
    OUTLINE = "outline"
    BLUR = "blur"
    PIXELATE = "pixelate"
    FILL = "fill"
    SPOTLIGHT = "spotlight"
    CUTOUT = "cutout"
    FOLLOW = "follow"

    @property
    def hides(self) -> bool:
        return self in (Effect.BLUR, Effect.PIXELATE, Effect.FILL)

    @property
    def reshapes(self) -> bool:
        """Whether its pictures differ from the source's in size or in channels."""
        return self in (Effect.CUTOUT, Effect.FOLLOW)


class Format(StrEnum):
    CSV = "csv"
    MOT = "mot"
    COCO = "coco"
    YOLO = "yolo"
    MASKS = "masks"
    VIDEO = "video"
