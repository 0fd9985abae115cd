"""Turns decoded frames into the pictures that a player shows."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from trackapp.canvas import Canvas, Planes
from trackapp.limits import check_frame_size

from .colour import ColourTags, coding_of, padded_planes_of, planes_of, repacked, rgb_to_bgr
from .planes import Coding
from .yuv import YuvCanvas


def fit(image: np.ndarray, size: tuple[int, int], pixel_aspect: float = 1.0) -> np.ndarray:
    """The image at `size`, undistorted, with black bars where the shapes differ."""
    width, height = image.shape[1] * pixel_aspect, image.shape[0]
    scale = min(size[0] / width, size[1] / height)
    inner = max(round(width * scale), 1), max(round(height * scale), 1)
    if max(size[0] - inner[0], size[1] - inner[1]) <= 1:
        inner = size
    if inner != image.shape[1::-1]:
        image = cv2.resize(image, inner, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    if inner == size:
        return image
    left, top = (size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2
    return cv2.copyMakeBorder(
        image, top, size[1] - inner[1] - top, left, size[0] - inner[0] - left, cv2.BORDER_CONSTANT
    )


class Presenter:
    """Converts colour, squares pixels, rotates and mirrors. Every picture gets the size of the first."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: av.AVRational) -> None:
        self._pixel_aspect = float(pixel_aspect or 1)
        self._reformatter = VideoReformatter()
        self._coded = first.width, first.height
        self._unturned = max(round(first.width * self._pixel_aspect), 1), first.height
        check_frame_size(*self._unturned)
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = np.frombuffer(matrix, np.int32)[[0, 1, 3, 4]].tolist() if matrix else (1, 0, 0, 1)  # type: ignore[call-overload]
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get((across < 0, down < 0))
        self.size = (self._unturned[1], self._unturned[0]) if self._transposed else self._unturned
        self.tags = ColourTags.to_keep(first).resized(self._coded, self.size)
        self._turns = self._transposed or self._flip is not None
        # Mirroring an odd side would move the luma against the colour differences.
        self._keeps_planes = not (self._turns and any(side % 2 for side in self.size))
        planar = repacked(first, self._reformatter)
        self.pixel_bytes = planar.format.padded_bits_per_pixel / 8 if self._keeps_planes and coding_of(planar) else 3.0

    def __call__(self, frame: av.VideoFrame) -> Canvas:
        size = frame.width, frame.height
        check_frame_size(*size)
        frame = repacked(frame, self._reformatter)
        if (coding := coding_of(frame)) is None:
            return self._fitted(rgb_to_bgr(frame, self._reformatter))
        canvas = YuvCanvas(padded_planes_of(frame, coding.bits), size, coding)
        if size != self._coded or not self._keeps_planes:
            return self._fitted(canvas.pixels())
        if size == self._unturned and not self._turns:
            return canvas
        return self._reshaped(planes_of(frame, coding.bits), coding)

    def _reshaped(self, planes: Planes, coding: Coding) -> Canvas:
        if self._coded != self._unturned:
            widths = self._unturned[0], *[-(-self._unturned[0] // coding.steps[1])] * 2
            planes = [cv2.resize(plane, (width, len(plane))) for plane, width in zip(planes, widths, strict=True)]
        steps = coding.steps[::-1] if self._transposed else coding.steps
        return YuvCanvas([self._turned(plane) for plane in planes], self.size, replace(coding, steps=steps))

    def _fitted(self, image: np.ndarray) -> Canvas:
        return Canvas(self._turned(fit(image, self._unturned, self._pixel_aspect)))

    def _turned(self, image: np.ndarray) -> np.ndarray:
        if self._transposed:
            image = cv2.transpose(image)
        return image if self._flip is None else cv2.flip(image, self._flip)


def deinterlaced(frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """One progressive frame for each frame. It depends on the frames just before and after."""
    for (width, height, layout), run in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        graph = av.filter.Graph()
        source = graph.add_buffer(
            width=width, height=height, format=av.VideoFormat(layout), time_base=Fraction(1, 1000)
        )
        graph.link_nodes(source, graph.add("bwdif", "mode=send_frame:deint=interlaced"), graph.add("buffersink"))
        graph.configure()
        waiting: deque[int | None] = deque()
        for frame in run:
            waiting.append(frame.pts)
            graph.vpush(frame)
            yield from _drain(graph, waiting)
        graph.vpush(None)
        yield from _drain(graph, waiting)


def _drain(graph: av.filter.Graph, stamps: deque[int | None]) -> Iterator[av.VideoFrame]:
    while stamps:
        try:
            frame = graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return
        frame.pts = stamps.popleft()  # the filter doubles timestamps
        yield frame
