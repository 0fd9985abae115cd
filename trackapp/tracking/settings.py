"""The tracker's tuning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    crop_size: int = 144  # a multiple of 16; higher reaches faster motion, and takes longer
    filter_share: float = 0.5  # higher trusts the filter more, and the head less, on where the target is
    nearness: float = 0.3  # higher favours peaks near the expected place
    shape_penalty: float = 0.3  # higher favours peaks of the expected size and shape
    momentum: float = 0.0  # higher expects more of the recent motion to go on
    size_rate: float = 0.3  # higher follows changes of size sooner, with more jitter

    filter_step: float = 0.25  # higher learns more from each frame
    forgetting: float = 0.02  # higher returns sooner to the first frame's filter
    template_rate: float = 0.01  # higher makes the recent template more recent
    loyalty: float = 0.5  # higher compares more with the first frame's template, and less with the recent one

    tracked_above: float = 0.5  # higher calls more frames uncertain
    learn_above: float = 0.4  # higher learns less from occluders, and less from real change
    lost_below: float = 0.3  # higher reports a loss sooner, and more false ones
    resume_above: float = 0.45  # higher asks more of a lost target that reappears where it vanished
    adopt_above: float = 0.6  # higher asks more of a candidate elsewhere, so look-alikes are adopted less
    search_looks: int = 4  # crops a frame for each lost target; higher finds it sooner, and takes longer
