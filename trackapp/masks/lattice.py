"""Gaussian filtering over position and colour, in linear time, on the permutohedral lattice (Adams et al., 2010).

A vertex is known by a 64-bit hash that is linear in its coordinates, so a neighbour's hash is its own plus a constant,
and the coordinates are never stored.
"""

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array, Scalar, atomic_add, atomic_cas, kernel

CORNERS = 6  # of a simplex, for five features: x, y and three colours

# Arbitrary odd numbers. The sixth coordinate follows from the other five, so its multiplier is 0.
_MULTIPLIERS = np.append(np.random.default_rng(6).integers(0, 2**64, 5, np.uint64) | np.uint64(1), np.uint64(0))
_M0, _M1, _M2, _M3, _M4 = _MULTIPLIERS[:5]
_DIAGONAL = _MULTIPLIERS.sum()
_AXIS_STEPS = _DIAGONAL - np.uint64(CORNERS) * _MULTIPLIERS
_ORIGIN = np.uint64(0x5851F42D4C957F2D)  # keeps the hash of the origin away from _EMPTY
_EMPTY = np.uint64(0)
_MIX, _HIGH, _NEXT = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(1)
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_MOST_PROBES = 64


@kernel
def _nearest(value: Scalar) -> Scalar:
    return np.floor(value + _HALF)


@kernel
def _above(a: Scalar, b: Scalar) -> Scalar:
    return _ONE if a > b else _ZERO


@kernel
def _wrap(rank: Scalar) -> Scalar:
    """1 or -1 where a coordinate must move for the rounded point to lie on the lattice's plane."""
    return _above(_ZERO, rank) - _above(rank, np.float32(5))


@kernel
def _term(coordinate: Scalar, multiplier: Scalar) -> Scalar:
    return np.uint64(np.int64(coordinate) * np.int64(6)) * multiplier


@kernel
def _home(key: Scalar, table: Array) -> Scalar:
    return ((key * _MIX) >> _HIGH) & np.uint64(table.size - 1)


@kernel
def _insert(key: Scalar, table: Array, overflow: Array) -> Scalar:
    slot = _home(key, table)
    probes = 0
    while table[slot] != key:
        held = atomic_cas(table, slot, _EMPTY, key)
        if held == _EMPTY or held == key:  # noqa: SIM109
            return np.uint32(slot)
        slot = (slot + _NEXT) & np.uint64(table.size - 1)
        probes += 1
        if probes > _MOST_PROBES or overflow[0] != 0:
            overflow[0] = 1
            return np.uint32(0)
    return np.uint32(slot)


@kernel
def enclose(i: Scalar, features: Array, weights: Array, keys: Array) -> None:
    """Find the corners of the simplex around point i, and the point's barycentric weights.

    Coordinates are in sixths, so that the lattice's remainder-0 points are whole. The six coordinates are
    written out, since a kernel has no local arrays.
    """
    f0, f1, f2, f3, f4 = features[0, i], features[1, i], features[2, i], features[3, i], features[4, i]
    e0 = f4 + f3 + f2 + f1 + f0
    e1 = f4 + f3 + f2 + f1 - f0
    e2 = f4 + f3 + f2 - np.float32(2) * f1
    e3 = f4 + f3 - np.float32(3) * f2
    e4 = f4 - np.float32(4) * f3
    e5 = -np.float32(5) * f4
    n0, n1, n2, n3, n4, n5 = _nearest(e0), _nearest(e1), _nearest(e2), _nearest(e3), _nearest(e4), _nearest(e5)
    d0, d1, d2, d3, d4, d5 = e0 - n0, e1 - n1, e2 - n2, e3 - n3, e4 - n4, e5 - n5

    # Rank the remainders, largest first; ties go to the earlier coordinate.
    a01, a02, a03, a04, a05 = _above(d1, d0), _above(d2, d0), _above(d3, d0), _above(d4, d0), _above(d5, d0)
    a12, a13, a14, a15, a23 = _above(d2, d1), _above(d3, d1), _above(d4, d1), _above(d5, d1), _above(d3, d2)
    a24, a25, a34, a35, a45 = _above(d4, d2), _above(d5, d2), _above(d4, d3), _above(d5, d3), _above(d5, d4)
    excess = n0 + n1 + n2 + n3 + n4 + n5
    r0 = excess + a01 + a02 + a03 + a04 + a05
    r1 = excess + _ONE - a01 + a12 + a13 + a14 + a15
    r2 = excess + np.float32(2) - a02 - a12 + a23 + a24 + a25
    r3 = excess + np.float32(3) - a03 - a13 - a23 + a34 + a35
    r4 = excess + np.float32(4) - a04 - a14 - a24 - a34 + a45
    r5 = excess + np.float32(5) - a05 - a15 - a25 - a35 - a45
    w0, w1, w2, w3, w4, w5 = _wrap(r0), _wrap(r1), _wrap(r2), _wrap(r3), _wrap(r4), _wrap(r5)

    key = _ORIGIN + _term(n0 + w0, _M0) + _term(n1 + w1, _M1) + _term(n2 + w2, _M2)
    key += _term(n3 + w3, _M3) + _term(n4 + w4, _M4)
    previous = _ZERO
    for corner in range(CORNERS):
        rank = np.float32(5 - corner)
        remainder, multiplier = d5 - w5, _EMPTY
        if r0 + np.float32(6) * w0 == rank:
            remainder, multiplier = d0 - w0, _M0
        if r1 + np.float32(6) * w1 == rank:
            remainder, multiplier = d1 - w1, _M1
        if r2 + np.float32(6) * w2 == rank:
            remainder, multiplier = d2 - w2, _M2
        if r3 + np.float32(6) * w3 == rank:
            remainder, multiplier = d3 - w3, _M3
        if r4 + np.float32(6) * w4 == rank:
            remainder, multiplier = d4 - w4, _M4
        keys[corner, i] = key
        weights[corner, i] = remainder - previous
        key += _DIAGONAL - np.uint64(6) * multiplier
        previous = remainder
    weights[0, i] += _ONE - previous


@kernel
def register(i: Scalar, keys: Array, table: Array, overflow: Array, slots: Array) -> None:
    for corner in range(CORNERS):
        slots[corner, i] = _insert(keys[corner, i], table, overflow)


@kernel
def number(slot: Scalar, table: Array, count: Array, vertex_in: Array, key_of: Array) -> None:
    """Number the vertices from 1. Vertex 0 stands for every absent neighbour, and holds 0."""
    if table[slot] != _EMPTY:
        vertex = atomic_add(count, 0, np.int32(1)) + 1
        vertex_in[slot] = np.uint32(vertex)
        key_of[vertex] = table[slot]


@kernel
def renumber(i: Scalar, slots: Array, vertex_in: Array) -> None:
    slots[i] = vertex_in[slots[i]]


@kernel
def link(vertex: Scalar, key_of: Array, table: Array, vertex_in: Array, steps: Array, neighbours: Array) -> None:
    if vertex > 0:
        for axis in range(CORNERS):
            key = key_of[vertex] + steps[axis]
            slot = _home(key, table)
            while table[slot] != key and table[slot] != _EMPTY:
                slot = (slot + _NEXT) & np.uint64(table.size - 1)
            if table[slot] == key:
                neighbours[axis, vertex, 0] = vertex_in[slot]
                neighbours[axis, vertex_in[slot], 1] = np.uint32(vertex)


@kernel
def splat(i: Scalar, values: Array, scale: Array, vertices: Array, weights: Array, sums: Array) -> None:
    value = values[i] * scale[i]
    for corner in range(CORNERS):
        atomic_add(sums, vertices[corner, i], weights[corner, i] * value)


@kernel
def blur(vertex: Scalar, sums: Array, neighbours: Array, blurred: Array) -> None:
    blurred[vertex] = sums[vertex] + _HALF * (sums[neighbours[vertex, 0]] + sums[neighbours[vertex, 1]])


@kernel
def gather(i: Scalar, sums: Array, scale: Array, vertices: Array, weights: Array, filtered: Array) -> None:
    """Adams et al. call this step slicing."""
    total = _ZERO
    for corner in range(CORNERS):
        total += weights[corner, i] * sums[vertices[corner, i]]
    filtered[i] = total * scale[i]


class Lattice:
    """Multiplies by the matrix exp(-|f_i - f_j|^2 / 2), up to a constant, for five features at each of N points."""

    def __init__(self, backend: Backend, features: Array) -> None:
        """`features` is (5, N) float32, in standard deviations."""
        self._backend = backend
        xp, points = backend.xp, features.shape[1]
        # The basis that maps features onto the lattice's plane, scaled so that the blur's deviation is 1.
        basis = np.sqrt(2 / 3 / (np.arange(1, 6) * np.arange(2, 7))).astype(np.float32)
        self.weights = xp.empty((CORNERS, points), np.float32)
        keys = xp.empty((CORNERS, points), np.uint64)
        backend.launch(enclose, points, features * backend.upload(basis[:, None]), self.weights, keys)

        self.corners = xp.empty((CORNERS, points), np.uint32)
        capacity = 2 ** max(14, (points // 8).bit_length())
        while not self._index(keys, capacity):
            capacity *= 4

    @property
    def size(self) -> int:
        """The number of vertices, with the one that stands for absent neighbours."""
        return int(self.neighbours.shape[1])

    def _index(self, keys: Array, capacity: int) -> bool:
        """Number and link the vertices, unless they crowd a hash table of this size."""
        backend, xp = self._backend, self._backend.xp
        table, tally = xp.zeros(capacity, np.uint64), xp.zeros(2, np.int32)
        vertex_in, key_of = xp.empty(capacity, np.uint32), xp.empty(capacity + 1, np.uint64)
        backend.launch(register, keys.shape[1], keys, table, tally[1:], self.corners)
        backend.launch(number, capacity, table, tally, vertex_in, key_of)
        count, overflow = backend.download(tally).tolist()
        if overflow or count > capacity // 2:
            return False
        backend.launch(renumber, keys.size, self.corners.reshape(-1), vertex_in)
        self.neighbours = xp.zeros((CORNERS, count + 1, 2), np.uint32)
        backend.launch(link, count + 1, key_of, table, vertex_in, backend.upload(_AXIS_STEPS), self.neighbours)
        return True

    def filter(self, values: Array, scale: Array) -> Array:
        """diag(scale) K diag(scale) applied to each row of (C, N) values."""
        backend, xp = self._backend, self._backend.xp
        size, points = self.size, values.shape[1]
        filtered, spare = xp.empty_like(values), xp.empty(size, np.float32)
        for row in range(len(values)):
            sums = xp.zeros(size, np.float32)
            backend.launch(splat, points, values[row], scale, self.corners, self.weights, sums)
            for axis in range(CORNERS):
                backend.launch(blur, size, sums, self.neighbours[axis], spare)
                sums, spare = spare, sums
            backend.launch(gather, points, sums, scale, self.corners, self.weights, filtered[row])
        return filtered
