"""Reads the frames of a TIFF file: one picture, or a stack as microscopes and high-speed cameras save it."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from trackapp.errors import SourceError, TrackappError
from trackapp.limits import check_frame_count, check_frame_size

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # we count the damage that it would print


@contextmanager
def _damage_as_os_error() -> Iterator[None]:
    try:
        yield
    except (TrackappError, MemoryError):
        raise
    except Exception as error:  # tifffile and its decoders raise many kinds
        raise OSError(error) from error


class _Series:
    """Pages of one shape. Those of a moment's channels make one frame."""

    def __init__(self, series: tifffile.TiffPageSeries, name: str) -> None:
        self._series: Any = series  # most of its members are typed as optional, for series that are in no file
        self._first: Any = series.keyframe
        check_frame_size(self._first.imagewidth, self._first.imagelength)
        sizes = {axis: size for axis, size in zip(series.axes, series.shape, strict=True) if axis not in "YXS"}
        check_frame_count(math.prod(sizes.values()))
        # ImageJ calls the pages of a plain stack channels, if they were saved with no axes.
        has_channels = "C" in sizes and len(sizes) > 1
        if len(sizes) - has_channels > 1 or (has_channels and sizes["C"] > 3) or self._first.imagedepth > 1:
            axes = ", ".join(f"{size} in {axis}" for axis, size in sizes.items())
            raise SourceError(f"{name} has planes along several axes ({axes}): save one plane, of up to 3 channels")
        pages = np.arange(math.prod(sizes.values())).reshape(list(sizes.values()))
        by_frame = np.moveaxis(pages, list(sizes).index("C"), -1) if has_channels else pages.reshape(-1, 1)
        # The rest of a series that spans several files is not here.
        self.frames = [row for row in by_frame.tolist() if series.is_truncated or series[row[0]] is not None]

    def _page(self, number: int) -> np.ndarray:
        series, first = self._series, self._first
        if series.is_truncated:  # past 4 GB, ImageJ lists only the first page
            file = series.parent.filehandle
            file.seek(series.dataoffset + number * first.nbytes)
            values = file.read_array(series.parent.byteorder + first.dtype.char, first.size)
        else:
            values = series[number].asarray()
        planes, _, height, width, samples = first.shaped
        return np.moveaxis(values.reshape(planes, height, width, samples), 0, -1).reshape(height, width, -1)

    def read(self, pages: list[int]) -> np.ndarray:
        first, values = self._first, np.dstack([self._page(number) for number in pages])
        if len(pages) > 1:
            rgb = np.dstack([values, np.zeros_like(values)])[..., :3]
        elif first.photometric == PHOTOMETRIC.PALETTE:
            rgb = (first.colormap.T >> 8).astype(np.uint8)[values[..., 0]]
        elif first.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):  # JPEG's decoder has made that RGB
            rgb = values[..., :3]
        else:
            rgb = values[..., :1]
        if first.photometric == PHOTOMETRIC.MINISWHITE:
            rgb = -rgb if rgb.dtype.kind == "f" else ~rgb
        if first.bitspersample < 8 and first.photometric != PHOTOMETRIC.PALETTE:
            top = 2**first.bitspersample - 1
            rgb = (rgb.astype(np.uint8) & top) * np.uint8(255 // top)
        return _upright(rgb[..., ::-1], first.tags.valueof("Orientation", 1))


def _upright(image: np.ndarray, orientation: int) -> np.ndarray:
    image = image.swapaxes(0, 1) if orientation > 4 else image
    down, across = -1 if orientation in (3, 4, 7, 8) else 1, -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(image[::down, ::across])


class TiffFrames:
    """Damage raises OSError. Thumbnails are left out."""

    def __init__(self, path: Path) -> None:
        with _damage_as_os_error():
            # Its metadata may name other files, which the user did not.
            self._file = tifffile.TiffFile(path, _multifile=False)
            try:
                self._list(path.name)
            except BaseException:
                self.close()
                raise

    def _list(self, name: str) -> None:
        first = self._file.series[0].keyframe
        alike = (_Series(series, name) for series in self._file.series if series.keyframe.shape == first.shape)
        self._frames = [(series, pages) for series in alike for pages in series.frames]
        self.cut_short = self._missing()
        # Any reader of images can take such a file.
        self.is_plain = len(self) == 1 and first.dtype == np.uint8 and not self.cut_short

    def _missing(self) -> int:
        """If the list of pages breaks off: how many more the header promises, or at least one."""
        file, layout = self._file.filehandle, self._file.tiff
        file.seek(self._file.pages.next_page_offset or 0)
        if file.read(layout.offsetsize) == bytes(layout.offsetsize):
            return 0
        description = self._file.pages.first.description
        promised = re.search(r'^images=(\d+)$|"shape": \[(\d+), \d+, \d', description, re.MULTILINE)
        return max(int(promised[1] or promised[2]) - len(self), 0) if promised else 1

    def __len__(self) -> int:
        return len(self._frames)

    def read(self, index: int) -> np.ndarray:
        """(H, W, 1) grey or (H, W, 3) BGR, of the file's own type."""
        series, pages = self._frames[index]
        with _damage_as_os_error():
            return series.read(pages)

    def close(self) -> None:
        self._file.close()
