"""The mean field of `crf.py` for many labels. Each pixel's labels lie in a row, and are worked on at once.

Both kernels pass their messages through a few nodes: the lattice's vertices, and the cells of a coarse grid. Pixels
add their beliefs to their nodes, the nodes are blurred and turned into votes, and pixels read the votes back.
"""

from typing import NamedTuple

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array, Scalar, kernel
from trackapp.compute.lanes import LANES, add_to, larger, largest_lane, load, store, sum_of_lanes

from .crf import CrfSettings
from .lattice import CORNERS, Lattice

_HALF, _ONE, _NEXT = np.float32(0.5), np.float32(1), np.uint32(1)
_SIXTH, _TWENTY_FOURTH, _SIXTY_FOURTH = np.float32(1 / 6), np.float32(1 / 24), np.float32(1 / 64)
_ZERO, _LEAST_LOG = np.float32(0), np.float32(-30)
_RUN = np.int32(64)  # pixels that are written to a plane in one go, which suits the cache
_OWN, _TOP_LEFT = range(2)  # a pixel's cell, and the first of the four between whose centres it lies
_SCALE, _ACROSS, _DOWN = range(3)  # its normaliser, and its place among those four


@kernel
def _exp(x: Scalar) -> Scalar:
    """For x up to 0: a series for exp(x / 64), squared six times."""
    t = larger(x, _LEAST_LOG) * _SIXTY_FOURTH
    power = _ONE + t * (_ONE + t * (_HALF + t * (_SIXTH + t * _TWENTY_FOURTH)))
    for _ in range(6):
        power = power * power
    return power


@kernel
def into_rows(i: Scalar, planes: Array, least: Scalar, rows: Array) -> None:
    for label in range(planes.shape[0]):
        rows[i, label] = max(planes[label, i], least)


@kernel
def into_planes(run: Scalar, rows: Array, planes: Array) -> None:
    for label in range(planes.shape[0]):
        for i in range(run * _RUN, min(run * _RUN + _RUN, np.int32(planes.shape[1]))):
            planes[label, i] = rows[i, label]


@kernel
def _add_row(beliefs: Array, i: Scalar, weight: Scalar, sums: Array, node: Scalar) -> None:
    for label in range(0, np.int32(beliefs.shape[1]), LANES):
        add_to(sums, node, label, weight * load(beliefs, i, label))


@kernel
def spread(
    i: Scalar, beliefs: Array, corners: Array, weights: Array, cells: Array, shares: Array, vertices: Array, grid: Array
) -> None:
    for corner in range(CORNERS):
        _add_row(beliefs, i, weights[corner, i], vertices, corners[corner, i])
    _add_row(beliefs, i, shares[_SCALE, i], grid, cells[_OWN, i])


@kernel
def blur_rows(vertex: Scalar, sums: Array, neighbours: Array, blurred: Array) -> None:
    after, before = neighbours[vertex, 0], neighbours[vertex, 1]
    for label in range(0, np.int32(sums.shape[1]), LANES):
        beside = load(sums, after, label) + load(sums, before, label)
        store(blurred, vertex, label, load(sums, vertex, label) + _HALF * beside)


@kernel
def _between(grid: Array, cell: Scalar, label: Scalar, across: Scalar) -> Scalar:
    left = load(grid, cell, label)
    return left + across * (load(grid, cell + _NEXT, label) - left)


@kernel
def collect(
    i: Scalar,
    votes: Array,
    corners: Array,
    weights: Array,
    cells: Array,
    shares: Array,
    vertices: Array,
    grid: Array,
    width: Scalar,
) -> None:
    cell, scale, across, down = cells[_TOP_LEFT, i], shares[_SCALE, i], shares[_ACROSS, i], shares[_DOWN, i]
    v0, v1, v2, v3, v4, v5 = corners[0, i], corners[1, i], corners[2, i], corners[3, i], corners[4, i], corners[5, i]
    w0, w1, w2, w3, w4, w5 = weights[0, i], weights[1, i], weights[2, i], weights[3, i], weights[4, i], weights[5, i]
    for label in range(0, np.int32(votes.shape[1]), LANES):
        upper = _between(grid, cell, label, across)
        vote = scale * (upper + down * (_between(grid, cell + width, label, across) - upper))
        some = w0 * load(vertices, v0, label) + w1 * load(vertices, v1, label) + w2 * load(vertices, v2, label)
        rest = w3 * load(vertices, v3, label) + w4 * load(vertices, v4, label) + w5 * load(vertices, v5, label)
        store(votes, i, label, vote + some + rest)


@kernel
def softmax(i: Scalar, priors: Array, rows: Array) -> None:
    """Turns votes into beliefs."""
    labels, most = np.int32(rows.shape[1]), load(rows, i, 0)
    for label in range(LANES, labels, LANES):
        most = larger(most, load(rows, i, label))
    top, total = largest_lane(most), _ZERO * most
    for label in range(0, labels, LANES):
        odds = load(priors, i, label) * _exp(load(rows, i, label) - top)
        store(rows, i, label, odds)
        total = total + odds
    share = _ONE / sum_of_lanes(total)
    for label in range(0, labels, LANES):
        store(rows, i, label, share * load(rows, i, label))


class _Axis(NamedTuple):
    """One axis of the grid, which has a spare cell at each end."""

    length: int  # in cells
    own: np.ndarray  # and the rest for each pixel
    before: np.ndarray
    share: np.ndarray
    scale: np.ndarray


def _axis(pixels: int, step: int, taps: np.ndarray) -> _Axis:
    own, place = np.arange(pixels) // step + 1, (np.arange(pixels) + 0.5) / step + 0.5
    length = int(own[-1]) + 2
    sums = np.convolve(np.bincount(own, minlength=length), taps)[len(taps) // 2 :][:length]
    return _Axis(length, own, place.astype(int), place % 1, np.interp(place, np.arange(length), sums) ** -0.5)


class _Grid:
    """The smoothness kernel. Cells about a sigma wide lose little, and blur in a fraction of the time."""

    def __init__(self, backend: Backend, height: int, width: int, settings: CrfSettings) -> None:
        sigma = min(settings.spatial_sigma, 10 * max(height, width))
        step = max(int(sigma), 1)
        own_blur = (1 - 1 / step**2) / 4  # the variance that summing and interpolating add, in cells
        taps = np.exp(-0.5 * np.arange(-4, 5) ** 2 / ((sigma / step) ** 2 - own_blur))
        x, y = _axis(width, step, taps), _axis(height, step, taps)
        cells, shares = np.empty((2, height, width), np.uint32), np.empty((3, height, width), np.float32)
        cells[_OWN], cells[_TOP_LEFT] = y.own[:, None] * x.length + x.own, y.before[:, None] * x.length + x.before
        shares[_SCALE] = np.outer(settings.spatial_weight**0.5 * y.scale, x.scale)
        shares[_ACROSS], shares[_DOWN] = x.share, y.share[:, None]
        self.cells, self.shares = backend.upload(cells.reshape(2, -1)), backend.upload(shares.reshape(3, -1))
        self.shape, self.taps = (y.length, x.length), backend.upload(taps.astype(np.float32))


def refine(
    backend: Backend, lattice: Lattice, planes: Array, least: float, compatibility: np.ndarray, settings: CrfSettings
) -> Array:
    """(K, H, W) probabilities in and out. Those given count as at least `least`."""
    xp, (labels, height, width) = backend.xp, planes.shape
    pixels, padded, grid = (
        height * width,
        -(-labels // int(LANES)) * int(LANES),
        _Grid(backend, height, width, settings),
    )
    # The labels that fill the last lanes have no probability, and a real label's vote, so they are never the largest.
    pull = np.zeros((padded, padded), np.float32)
    pull[:labels] = -np.pad(compatibility.T, ((0, 0), (0, padded - labels)), "edge")
    pulls, ones = backend.upload(pull), xp.ones((1, pixels), np.float32)
    weights = lattice.weights * xp.sqrt(settings.bilateral_weight / lattice.filter(ones, ones[0]))
    nodes = lattice.corners, weights, grid.cells, grid.shares
    priors, rows = xp.zeros((pixels, padded), np.float32), xp.empty((pixels, padded), np.float32)
    vertices, spare = (xp.empty((lattice.size, padded), np.float32) for _ in range(2))
    cells, beliefs = xp.empty((grid.shape[0] * grid.shape[1], padded), np.float32), priors
    backend.launch(into_rows, pixels, planes.reshape(labels, -1), np.float32(least), priors)
    for _ in range(settings.iterations):
        vertices[...], cells[...] = 0, 0
        backend.launch(spread, pixels, beliefs, *nodes, vertices, cells)
        for axis in range(CORNERS):
            backend.launch(blur_rows, lattice.size, vertices, lattice.neighbours[axis], spare)
            vertices, spare = spare, vertices
        blurred = backend.blur((pulls.transpose() @ cells.transpose()).reshape(padded, *grid.shape), grid.taps)
        backend.launch(into_rows, len(cells), blurred.reshape(padded, -1), np.float32(-np.inf), cells)
        backend.launch(collect, pixels, rows, *nodes, vertices @ pulls, cells, np.uint32(grid.shape[1]))
        backend.launch(softmax, pixels, priors, beliefs := rows)
    refined = xp.empty((labels, pixels), np.float32)
    backend.launch(into_planes, -(-pixels // int(_RUN)), beliefs, refined)
    return refined.reshape(planes.shape)
