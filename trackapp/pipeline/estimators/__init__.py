"""What a run finds out about its frames."""

from collections.abc import Iterator, Sequence

from trackapp.pipeline.run import Step
from trackapp.values import Frame


def as_stored(frames: Sequence[Frame]) -> Iterator[Step]:
    """Nothing new: the sinks use the results that the project has."""
    return map(Step, frames)
