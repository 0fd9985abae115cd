"""MOTChallenge text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from trackapp.project.draft import Draft
from trackapp.project.results import HAS_BOX, blocks


def write_mot(draft: Draft, path: Path) -> Iterator[int]:
    """Frames and pixels count from 1."""
    with path.open("w", encoding="ascii", newline="") as file:
        for block in blocks(draft.span):
            lines = []
            for id, target in draft.document.targets.items():
                rows = target.results.rows(block.start, block.stop)
                at = np.flatnonzero(HAS_BOX[rows["state"]])
                for offset, (x, y, w, h), score in zip(
                    at.tolist(), rows["box"][at].tolist(), rows["score"][at].tolist(), strict=True
                ):
                    # MOT's tools ignore a line whose confidence is 0.
                    place = f"{x + 1:.2f},{y + 1:.2f},{w:.2f},{h:.2f}"
                    line = f"{block[offset] + 1},{id},{place},{max(score, 0.001):.3f},-1,-1,-1\n"
                    lines.append((offset, id, line))
            file.writelines(line for _, _, line in sorted(lines))
            yield len(block)
