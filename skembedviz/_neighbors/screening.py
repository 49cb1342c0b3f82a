"""Exact neighbors and ranks from float32 distances, which cost half as much.

A float32 distance is within a known error of the true one. Wherever two lie so
close that this could change their order, both are recomputed from differences.
The results are those of ``_ranks``.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._utils import Array, slices
from .counting import at_most, choose_far, count_below
from .euclidean import CHUNK, EuclideanSpace
from .ranks import ROW_BITS, TIE, nearest_bound

COLUMN_BITS = 64 - 31 - ROW_BITS  # a sort key holds a row, a distance and a column
MAX_RECOMPUTED = 1 / 64  # of a block; beyond that, float64 throughout is cheaper
LAST_COLUMN = np.uint64(2**COLUMN_BITS - 1)


def _bits(distances: Array) -> Array:
    """Return the distances' part of a key: non-negative floats sort as their bits."""
    keys = distances.view(np.uint32).astype(np.uint64)
    keys <<= np.uint64(COLUMN_BITS)
    return keys


class Crowded(Exception):
    """Too many distances are too close for float32, as with masses of ties."""


class Screen:
    """A dense Euclidean space in float32, with its rows in the order ``layout``.

    Any layout gives the same results. One that keeps near rows together is faster,
    for what is picked from a block then comes in runs.
    """

    def __init__(self, space: EuclideanSpace, layout: Array) -> None:
        n, width = space.augmented.shape
        self.layout, self.place = layout, np.empty(n, dtype=np.intp)
        self.place[layout] = np.arange(n)
        unit = 2.0 ** (40 - np.frexp(space.augmented[:, -2].max())[1] // 2)
        scales = np.r_[np.full(width - 2, unit), unit**2, 1.0]
        self.columns = np.empty((width, n), dtype=np.float32)
        for part in slices(n, CHUNK // width):
            self.columns[:, part] = (space.augmented[layout[part]] * scales).T
        # Relative to |a|² + |b|². Rounding errors add up like a random walk (Higham
        # and Mary, 2019), and this is dozens of its standard deviations.
        self.error = (7 + min(width, 4 * width**0.5)) * 2.0**-24
        self.floor = 2 * unit**2 * space.duplicate_tolerance(space.norms) + 1e-30

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.columns.nbytes

    @classmethod
    def of(cls, space: Any, layout: Array) -> "Screen | None":
        """Return the screen of ``space``, if it is of the kind that has one."""
        suits = isinstance(space, EuclideanSpace) and space.tail is None
        return cls(space, layout) if suits and len(space) < 2**COLUMN_BITS else None

    def block(self, rows: Array, out: Array) -> Array:
        """Return the approximate distances from ``rows`` to all, as laid out."""
        own = self.place[rows]
        left = self.columns[:, own].T * np.float32(-2)
        left[:, -2], left[:, -1] = 1, self.columns[-2, own]
        return np.matmul(left, self.columns, out=out)


class ScreenedBlock:
    """Approximate distances from some rows to all, each row's own infinite."""

    def __init__(self, D: Array, rows: Array, screen: Screen, space: Any) -> None:
        self.D, self.rows, self.screen, self.space = D, rows, screen, space
        self.each, self.own = np.arange(len(D))[:, None], screen.place[rows]
        D[self.each[:, 0], self.own] = np.inf
        self.prefix = self.each.astype(np.uint64) << np.uint64(64 - ROW_BITS)

    def _band(self, distances: Array) -> tuple[Array, Array]:
        """Return the range of values whose order against these is in doubt."""
        norms = self.screen.columns[-2, self.own, None]
        distances = np.abs(distances)
        farther = np.square(np.sqrt(norms) + np.sqrt(distances))  # bounds |b|²
        doubt = 2 * self.screen.error * (norms + farther)
        doubt = doubt + self.screen.floor[self.rows, None]
        low, high = np.maximum(distances - doubt, 0), distances + doubt
        return low.astype(np.float32), high.astype(np.float32)

    def _band_at(self, columns: Array) -> tuple[Array, Array]:
        return self._band(self.D[self.each, self.screen.place[columns]])

    def _sort_up_to(self, limit: Array) -> None:
        n = self.D.shape[1]
        at = at_most(self.D, limit)
        starts = np.searchsorted(at, np.arange(len(self.D) + 1) * n)
        keys = _bits(np.abs(self.D.take(at)))
        keys += at.view(np.uint64)
        offsets = self.prefix - (self.each * n).astype(np.uint64)
        keys += offsets.repeat(np.diff(starts))
        keys.sort()
        self.keys, self.starts = keys, starts[:-1, None]

    def _columns(self, at: Array) -> Array:
        places = self.keys.take(at, mode="clip") & LAST_COLUMN
        return self.screen.layout[places.view(np.int64)]

    def _last_key(self, high: Array) -> Array:
        """Return the largest key that a distance up to ``high`` can have."""
        return self.prefix | _bits(high) | LAST_COLUMN

    def _allow(self, n_recomputed: int) -> None:
        if n_recomputed > MAX_RECOMPUTED * self.D.size:
            raise Crowded

    def _n_ahead(self, i: Array, j: Array, entry: Array, rivals: Array) -> Array:
        """Return how many of its rivals come before each entry ``(i, j)``.

        The column ``rivals[r]`` is a rival of ``entry[r]``, as each is of itself.
        """
        exact, asked = self.space.pairs(self.rows[i][entry], rivals), j[entry]
        own = exact[rivals == asked][entry]
        earlier = (rivals < asked) & (exact <= own * (1 + TIE))
        return np.bincount(entry[earlier | (exact < own * (1 - TIE))], minlength=len(i))

    def _look_up(self, columns: Array, wanted: Array, low: Array, high: Array) -> Array:
        """Return the ranks of entries whose bands have been sorted."""
        first = self.keys.searchsorted(self.prefix | _bits(low))
        result = (first - self.starts + 1) * wanted
        last, (i, q) = self._last_key(high), np.nonzero(wanted)
        shared = self.keys.take(first[i, q] + 1, mode="clip") <= last[i, q]
        i, q = i[shared], q[shared]
        if len(i):
            end = self.keys.searchsorted(last[i, q], "right")
            sizes = end - first[i, q]
            self._allow(sizes.sum())
            entry = np.arange(len(i)).repeat(sizes)
            at = np.arange(len(entry)) + (end - np.cumsum(sizes))[entry]
            result[i, q] += self._n_ahead(i, columns[i, q], entry, self._columns(at))
        return result

    def _count(self, columns: Array, far: Array, low: Array, high: Array) -> Array:
        """Return the ranks of far entries."""
        result, n = np.zeros(columns.shape, np.intp), self.D.shape[1]
        # A rounded distance may be negative, and is then inside a band from zero.
        low = np.where(low > 0, low, -np.inf)
        doubts, places, n_doubts, n_rivals = [], [], 0, 0
        for i, q, n_below, shared, inside in count_below(self.D, low, high, far):
            result[i, q] = n_below + 1
            doubts.append((i[shared], q[shared]))
            places.append(np.flatnonzero(inside) + n_doubts * n)
            n_doubts, n_rivals = n_doubts + len(shared), n_rivals + len(places[-1])
            self._allow(n_rivals)
        if n_doubts:
            i, q = np.hstack(doubts)
            entry, at = np.divmod(np.concatenate(places), n)
            rivals = self.screen.layout[at]
            result[i, q] += self._n_ahead(i, columns[i, q], entry, rivals)
        return result

    def _reach(self, k: int) -> Array:
        """Return how far to sort for the ``k`` nearest, from a window on each row."""
        n = self.D.shape[1]
        width = min(max(n // 8, 64 * k), n)
        first = np.clip(self.own - width // 2, 0, n - width)
        windows = sliding_window_view(self.D, width, axis=1)[self.each[:, 0], first]
        return self._band(self._band(nearest_bound(windows, k)[:, None])[1])[1]

    def _first(self, k: int) -> Array:
        """Return the ``k`` nearest, once each row is sorted as far as ``_reach``."""
        reach = self._band_at(self._columns(self.starts + k - 1))[1]
        counts = self.keys.searchsorted(self._last_key(reach), "right") - self.starts
        if counts.max() > 4 * k + 16:
            raise Crowded
        places = np.arange(counts.max())
        columns = self._columns(self.starts + np.minimum(places, counts - 1))
        real = places < counts
        ranks = self._look_up(columns, real, *self._band_at(columns))
        best = np.argsort(np.where(real, ranks, self.D.shape[1]), axis=1, kind="stable")
        return columns[self.each, best[:, :k]]

    def nearest(self, k: int) -> Array:
        """Return the columns of the ``k`` smallest entries of each row, in order."""
        self._sort_up_to(self._reach(k))
        return self._first(k)

    def ranks(self, columns: Array, wanted: Array, reach: Array | int = 0) -> Array:
        """Return the rank, from 1, of each of ``columns`` in its row; 0 if unwanted.

        Leaves each row sorted as far as ``reach`` at least.
        """
        low, high = self._band_at(columns)
        far = choose_far(self.D, high, wanted & (high > reach))
        near = wanted & ~far
        self._sort_up_to(np.maximum(np.max(high * near, axis=1, keepdims=True), reach))
        result = self._look_up(columns, near, low, high)
        return result + self._count(columns, far, low, high)

    def nearest_and_ranks(self, k: int, columns: Array) -> tuple[Array, Array]:
        """Return the ``k`` nearest and the ranks of ``columns``, from one sort."""
        ranks = self.ranks(columns, np.ones(columns.shape, bool), self._reach(k))
        return self._first(k), ranks
