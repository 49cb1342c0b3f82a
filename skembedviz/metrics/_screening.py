"""Exact neighbors and ranks from float32 distances, which cost half as much.

A float32 distance is within a known error of the true one. Wherever two lie so
close that this could change their order, both are recomputed from differences.
The results are those of ``_ranks``.
"""

from typing import Any

import numpy as np

from .._utils.blocks import slices
from .._utils.validation import Array
from ._euclidean import CHUNK, EuclideanSpace
from ._ranks import ROW_BITS, TIE, nearest_bound

COLUMN_BITS = 64 - 31 - ROW_BITS  # a sort key holds a row, a distance and a column
MAX_RECOMPUTED = 1 / 64  # of a block; beyond that, float64 throughout is cheaper


class Crowded(Exception):
    """Too many distances are too close for float32, as with masses of ties."""


class Screen:
    """A dense Euclidean space in float32."""

    def __init__(self, space: EuclideanSpace) -> None:
        n, width = space.augmented.shape
        unit = 2.0 ** (40 - np.frexp(space.augmented[:, -2].max())[1] // 2)
        scales = np.r_[np.full(width - 2, unit), unit**2, 1.0]
        self.columns = np.empty((width, n), dtype=np.float32)
        for part in slices(n, CHUNK // width):
            self.columns[:, part] = (space.augmented[part] * scales).T
        # Relative to |a|² + |b|². Rounding errors add up like a random walk (Higham
        # and Mary, 2019), and this is dozens of its standard deviations.
        self.error = (7 + min(width, 4 * width**0.5)) * 2.0**-24
        self.floor = 2 * (8 * space.epsilon * unit) ** 2 * space.norms + 1e-30

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.columns.nbytes

    @classmethod
    def of(cls, space: Any) -> "Screen | None":
        """Return the screen of ``space``, if it is of the kind that has one."""
        suits = isinstance(space, EuclideanSpace) and space.tail is None
        return cls(space) if suits and len(space) < 2**COLUMN_BITS else None

    def block(self, rows: Array, out: Array) -> Array:
        """Return the approximate distances from ``rows`` to all rows."""
        left = self.columns[:, rows].T * np.float32(-2)
        left[:, -2], left[:, -1] = 1, self.columns[-2, rows]
        return np.matmul(left, self.columns, out=out)


class ScreenedBlock:
    """Approximate distances from some rows to all, each row's own infinite."""

    def __init__(self, D: Array, rows: Array, screen: Screen, space: Any) -> None:
        self.D, self.rows, self.screen, self.space = D, rows, screen, space
        self.n_known = 0  # nearest entries that the last call of ranks has sorted
        self.each = np.arange(len(D))[:, None]
        self.prefix = self.each.astype(np.uint64) << np.uint64(64 - ROW_BITS)

    def _band(self, distances: Array) -> tuple[Array, Array]:
        """Return the range of values whose order against these is in doubt."""
        norms = self.screen.columns[-2, self.rows, None]
        distances = np.abs(distances)
        farther = np.square(np.sqrt(norms) + np.sqrt(distances))  # bounds |b|²
        doubt = (
            2 * self.screen.error * (norms + farther)
            + self.screen.floor[self.rows, None]
        )
        return np.maximum(distances - doubt, 0).astype("f4"), (
            distances + doubt
        ).astype("f4")

    def _key(self, distances: Array) -> Array:
        return self.prefix | distances.view(np.uint32).astype(np.uint64) << np.uint64(
            COLUMN_BITS
        )

    def _sort_up_to(self, limit: Array) -> None:
        n = self.D.shape[1]
        at = np.flatnonzero(self.D <= limit)
        self.starts = np.searchsorted(at, np.arange(len(self.D) + 1) * n)
        distances = self.D.take(at)
        # The bits of a non-negative float sort as it does.
        keys = np.abs(distances, out=distances).view(np.uint32).astype(np.uint64)
        keys <<= np.uint64(COLUMN_BITS)
        keys += at.view(np.uint64)
        keys += np.repeat(
            self.prefix - (self.each * n).astype(np.uint64), np.diff(self.starts)
        )
        keys.sort()
        self.keys, self.n_known = keys, 0

    def _columns(self, at: Array) -> Array:
        return (self.keys.take(at, mode="clip") & np.uint64(2**COLUMN_BITS - 1)).astype(
            np.intp
        )

    def _position(self, distances: Array, side: Any = "left") -> Array:
        last = np.uint64(2**COLUMN_BITS - 1 if side == "right" else 0)
        return np.searchsorted(self.keys, self._key(distances) | last, side)

    def _ranks(self, columns: Array, wanted: Array, low: Array, high: Array) -> Array:
        first, end = self._position(low), self._position(high, "right")
        result = (first - self.starts[:-1, None] + 1) * wanted
        i, q = np.nonzero(wanted & (end - first > 1))
        sizes = (end - first)[i, q]
        if sizes.sum() > MAX_RECOMPUTED * self.D.size:
            raise Crowded
        if len(i):
            query, offsets = (
                np.repeat(np.arange(len(i)), sizes),
                np.cumsum(sizes) - sizes,
            )
            rivals = self._columns(
                np.arange(len(query)) + (first[i, q] - offsets)[query]
            )
            exact, asked = (
                self.space.pairs(self.rows[i][query], rivals),
                columns[i, q][query],
            )
            own = exact[rivals == asked][query]
            ahead = np.where(
                rivals < asked, exact <= own * (1 + TIE), exact < own * (1 - TIE)
            )
            result[i, q] += np.add.reduceat(ahead, offsets, dtype=np.intp)
        return result

    def ranks(self, columns: Array, wanted: Array) -> Array:
        """Return the rank, from 1, of each of ``columns`` in its row; 0 if unwanted."""
        low, high = self._band(self.D[self.each, columns])
        self._sort_up_to(self._band(np.max(high * wanted, axis=1, keepdims=True))[1])
        self.n_known = wanted.sum(axis=1).min()
        return self._ranks(columns, wanted, low, high)

    def nearest(self, k: int) -> Array:
        """Return the columns of the ``k`` smallest entries of each row, in order."""
        if k <= self.n_known:
            kth = self.D[self.each, self._columns(self.starts[:-1, None] + k - 1)]
            reach = self._band(kth)[1]
        else:
            reach = self._band(nearest_bound(self.D, k)[:, None])[1]
            self._sort_up_to(self._band(reach)[1])
        counts = self._position(reach, "right") - self.starts[:-1, None]
        if counts.max() > 4 * k + 16:
            raise Crowded
        places = np.arange(counts.max())
        columns = self._columns(self.starts[:-1, None] + np.minimum(places, counts - 1))
        ranks = self._ranks(
            columns, places < counts, *self._band(self.D[self.each, columns])
        )
        best = np.argsort(
            np.where(places < counts, ranks, self.D.shape[1]), axis=1, kind="stable"
        )
        return columns[self.each, best[:, :k]]

    def distances(self, columns: Array) -> Array:
        """Return the exact entries at ``columns``."""
        rows = self.rows.repeat(columns.shape[1])
        return self.space.pairs(rows, columns.ravel()).reshape(columns.shape)
