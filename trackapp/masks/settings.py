"""The masks' tuning."""

from dataclasses import dataclass

from trackapp.choices import Crf

from .hints import CROP_SIZE

CRF_ITERATIONS = 2  # in the frame loop, and unrolled in training


@dataclass(frozen=True)
class MaskSettings:
    crf: Crf = Crf.DENSE
    trained_crf: bool = True  # False takes dense_crf's defaults, as a baseline
    crop_size: int = CROP_SIZE  # a multiple of 32; higher gives finer outlines, and takes longer
    reach: float = 2.0  # in sizes of the tracker's box; higher lets a mask grow further beyond it
    slack: float = 1.06  # higher lets a mask grow sooner, into its target and into neighbours
    memory_rate: float = 0.15  # higher makes the pixel classifier's recent frames more recent
    loyalty: float = 0.6  # higher weighs the marked frames more, against the recent ones
    memory_lag: int = 5  # the age, in frames, of the recent one whose cells are matched; lower repeats mistakes
    leading_above: float = 0.7  # a predicted IoU; lower lets a less sure mask lead the box
    box_correction: float = 0.55  # higher pulls the reported box further towards the mask's bounds
