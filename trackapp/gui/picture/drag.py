"""The geometry of a drag: drawing a box, or moving some of its edges."""

from collections.abc import Mapping
from dataclasses import dataclass

from trackapp.values import Box, Estimate, Point

Edges = tuple[bool, bool, bool, bool]  # left, top, right, bottom
ALL_EDGES = (True, True, True, True)


@dataclass(frozen=True)
class Grip:
    id: int
    box: Box
    edges: Edges

    def moved(self, dx: float, dy: float) -> Box:
        x, y, w, h = self.box
        left, top, right, bottom = (
            edge + held * step for edge, held, step in zip((x, y, x + w, y + h), self.edges, (dx, dy) * 2, strict=True)
        )
        return box_between((left, top), (right, bottom))


def box_between(a: Point, b: Point) -> Box:
    return Box(min(a[0], b[0]), min(a[1], b[1]), abs(a[0] - b[0]), abs(a[1] - b[1]))


def grip_at(point: Point, estimates: Mapping[int, Estimate], selected: int | None, reach: float) -> Grip | None:
    """The selected box comes first, and then the smallest. Only the selected one can be resized."""
    for id in sorted(estimates, key=lambda id: (id != selected, estimates[id].box.side)):
        box, margin = estimates[id].box, reach * (id == selected)
        depths = point[0] - box.x, point[1] - box.y, box.x + box.w - point[0], box.y + box.h - point[1]
        if min(depths) >= -margin:
            left, top, right, bottom = (
                depth < min(margin, side / 4) for depth, side in zip(depths, box[2:] * 2, strict=True)
            )
            return Grip(id, box, (left, top, right, bottom) if left or top or right or bottom else ALL_EDGES)
    return None
