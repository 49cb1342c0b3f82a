"""Nearest neighbors and ranks within a block of distances, without sorting it all.

A block is computed in float32 where it can be. Such a distance is within a known
error of the true one, and wherever that could change an order, the entries in doubt
are recomputed from differences. If they are too many, as with masses of ties, the
block is computed again in float64. The results are the same either way, but for
distances at the very edge of being tied.
"""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from .._utils import Array, slices
from .euclidean import EuclideanSpace
from .kernels import assign_shells, count_in_bands, find_in_bands, narrow_down
from .mirror import Mirror
from .spaces import Space
from .ties import TIE, are_tied, sorted_columns

MAX_COUNTED = 64  # entries of a row; the ranks of more are cheaper to get by a sort
N_BUCKETS = 2048
MAX_IN_DOUBT = 1 / 64  # of a row's entries; beyond that, float64 is cheaper
MIN_IN_DOUBT = 4096  # entries of a block that are always worth recomputing


def rows_per_block(n_columns: int) -> int:
    """Return enough rows for BLAS to run at speed, within about 32 MB of float32."""
    return int(np.clip(2**23 // n_columns, 8, 256))


def groups_for(k: int) -> int:
    """Return enough groups of columns that few of a row's ``k`` nearest share one."""
    return max(128, 8 * k)


class Buffers(threading.local):
    """Memory that each thread uses again for its next block; new pages are slow."""

    def __reduce__(self) -> tuple:
        return type(self), ()

    def get(self, name: str, shape: tuple[int, int], dtype: type) -> Array:
        """Return an array of this shape, over the last one of this name."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if len(getattr(self, name, ())) < size:
            setattr(self, name, np.empty(size, dtype=np.uint8))
        return getattr(self, name)[:size].view(dtype).reshape(shape)


def _order_statistics(D: Array, ranks: Array) -> Array:
    """Return the entries of each row at these ranks, which lie in its lower half.

    The leading bits of a float rise with it. They make 128 buckets to an octave, which
    are counted, and only the few that hold one of the ranks are sorted.
    """
    buckets = np.maximum(D.view(np.int64), 0)
    buckets >>= 45
    probe = np.sort(buckets[:, :: D.shape[1] // 32 + 1], axis=1)
    buckets -= probe[:, probe.shape[1] // 2, None] - (N_BUCKETS - 256)
    buckets = buckets.clip(0, N_BUCKETS - 1, out=buckets).astype(np.uint16)
    kept = np.full((len(D), D.shape[1] + 1), np.inf)
    table, places = (
        np.empty((2, N_BUCKETS), np.intp),
        np.empty((len(D), len(ranks)), np.intp),
    )
    most = narrow_down(D, buckets, ranks, table, kept, places)
    return np.take_along_axis(np.sort(kept[:, :most], axis=1), places, axis=1)


class Block:
    """The distances from some rows to all rows of a space, or to some ``columns``.

    The rows are those of ``source`` if it is given. Otherwise they belong to ``space``,
    and no row is its own neighbor; ``columns`` must then be sorted and include them.
    Ranks need all columns. Blocks that cover a space between them may share a
    ``mirror``. Only the first ``widths[i]`` entries of ``D[i]`` are read.
    """

    def __init__(
        self,
        space: Space,
        rows: Array,
        source: Space | None,
        allocate: Callable[[tuple[int, int], type], Array],
        columns: Array | None = None,
        may_be_coarse: bool = True,
        mirror: Mirror | None = None,
    ) -> None:
        # Both are of one kind, and only a Euclidean one is ever coarse.
        self.space: Any = space
        self.source: Any = space if source is None else source
        self.rows, self.columns, self.allocate = rows, columns, allocate
        self.skips_own, self.mirror = source is None, mirror
        self.each = np.arange(len(rows))
        self._compute(
            may_be_coarse and space.suits_float32 and self.source.suits_float32
        )

    def _compute(self, is_coarse: bool) -> None:
        self.is_coarse, rows = is_coarse, self.rows
        columns = slice(None) if self.columns is None else self.columns
        shape = len(rows), len(self.space if self.columns is None else self.columns)
        out = self.allocate(shape, np.float32 if is_coarse else np.float64)
        if not is_coarse:
            self.D = self.space.block(rows, columns, out, self.source)
        elif self.mirror:
            self.D = self.mirror.block(self.space, rows, out)
        else:
            self.D = self.space.coarse_block(rows, columns, out, self.source)
        self.widths = np.full(len(rows), shape[1])
        if self.skips_own:
            own = rows if self.columns is None else self.columns.searchsorted(rows)
            self.D[self.each, own] = np.inf

    def _refine(self) -> None:
        """Compute the block again in float64, and have later ones start there."""
        self.source.suits_float32 = False
        self._compute(is_coarse=False)

    def _band(self, i: Array, values: Array) -> tuple[Array, Array]:
        """Return the range of what may be tied with these values of the rows ``i``."""
        if self.is_coarse:
            margin = self.source.doubt(self.rows[i], values).astype(np.float32)
        else:
            margin = TIE * np.abs(values)
        return values - margin, values + margin

    def _find(
        self, i: Array, low: Array, high: Array, width: int
    ) -> tuple[Array, Array]:
        """Return the first ``width`` rows in each band, then -1; and their count."""
        found, counts = np.full((len(i), width), -1), np.empty(len(i), dtype=np.intp)
        find_in_bands(self.D, i, self.widths[i], low, high, found, counts)
        if self.columns is not None:
            found = np.where(found < 0, -1, self.columns[found])
        return found, counts

    def _entries(self, i: Array, j: Array) -> Array:
        """Return the distances from the rows ``i`` to the space's rows ``j``."""
        return self.D[i, j]

    def _group_minima(self, k: int) -> Array:
        """Return each row's minima over groups; their k-th is near the row's own."""
        D = self.D
        for n_groups in (max(1024, 8 * k), groups_for(k)):  # long strides are faster
            n = D.shape[1]
            if 2 * n_groups <= n:
                D = D[:, : n - n % n_groups].reshape(len(D), -1, n_groups).min(axis=1)
        return D

    def _count(self, i: Array, stops: Array, low: Array, high: Array) -> Array:
        """Return how many columns before ``stops`` are below each band, and in it."""
        counts = np.empty((len(i), 2), dtype=np.intp)
        count_in_bands(self.D, i, stops, low, high, counts)
        return counts.T

    def _distances(self, i: Array, found: Array) -> Array:
        """Return the distances from the rows ``i`` to ``found``; infinite for -1."""
        is_real = found >= 0
        i, j = i.repeat(is_real.sum(axis=1)), found[is_real]
        exact = np.full(found.shape, np.inf)
        if isinstance(self.space, EuclideanSpace):  # the same digits in any batch
            exact[is_real] = self.space.pairs(self.rows, i, j, self.source)
        else:
            exact[is_real] = self.D[i, j]
        return exact

    def _candidates(self, k: int) -> Array:
        """Return rows that include each row's ``k`` nearest, ties in their order."""
        kth_or_more = np.partition(self._group_minima(k), k - 1, axis=1)[:, k - 1]
        low, high = self._band(self.each, kth_or_more)
        bottom, width = np.full_like(low, -np.inf), 2 * k + 16
        found, counts = self._find(self.each, bottom, high, width)
        most = int(counts.max())
        if most <= width:
            return found[:, :most]
        if self.is_coarse and counts.mean() > width + MAX_IN_DOUBT * self.D.shape[1]:
            self._refine()
            return self._candidates(k)
        if self.is_coarse:
            return self._find(self.each, bottom, high, most)[0]
        # Of a mass tie at the bound, the first k columns will do.
        below = np.nextafter(low, -np.inf)
        most = int(self._find(self.each, bottom, below, 0)[1].max())
        nearer = self._find(self.each, bottom, below, most)[0]
        return np.sort(np.hstack([nearer, self._find(self.each, low, high, k)[0]]))

    def nearest(self, k: int) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are."""
        found = self._candidates(k)
        distances = self._distances(self.each, found)
        best = self.each[:, None], sorted_columns(distances)[:, :k]
        return found[best], distances[best]

    def all_ranks(self) -> Array:
        """Return the rank, from 1, of every entry in its row."""
        if self.is_coarse:
            self._compute(is_coarse=False)
        ranks = np.empty(self.D.shape, dtype=np.int32)
        for part in slices(len(ranks), 2**17 // ranks.shape[1]):
            order = sorted_columns(self.D[part])
            np.put_along_axis(
                ranks[part], order, np.arange(1, order.shape[1] + 1), axis=1
            )
        return ranks

    def shells(self, sizes: Array) -> Array:
        """Return, for each entry, how many neighborhoods of these sizes leave it out.

        That needs the distance at which each ends, and no rank of any entry. The sizes
        must rise.
        """
        if len(sizes) > MAX_COUNTED:
            return np.searchsorted(sizes, self.all_ranks())
        if self.is_coarse:
            self._compute(is_coarse=False)
        shells = np.empty(self.D.shape, dtype=np.uint8)
        ranks = np.column_stack(
            [sizes - 1, sizes]
        ).ravel()  # last inside, first outside
        for part in slices(len(shells), 2**16 // shells.shape[1]):
            values = _order_statistics(self.D[part], ranks)
            low, high = self._band(self.each[part], values[:, ::2])
            is_tied = values[:, 1::2] <= high
            assign_shells(self.D[part], sizes, low, high, is_tied, shells[part])
        return shells

    def _count_ranks(self, i: Array, j: Array) -> Array:
        """Return the rank of each entry ``(i, j)``."""
        low, high = self._band(i, self._entries(i, j))
        n_below, n_in_band = self._count(i, self.widths[i], low, high)
        doubtful = np.flatnonzero(n_in_band > 1)
        if not self.is_coarse:  # where they are ties, and those before the entry lead
            _, n_tied_before = self._count(
                i[doubtful], j[doubtful], low[doubtful], high[doubtful]
            )
            n_below[doubtful] += n_tied_before
            return n_below + 1
        width = int(n_in_band.max(initial=0))
        if len(doubtful) * width > max(MAX_IN_DOUBT * self.D.size, MIN_IN_DOUBT):
            self._refine()
            return self._count_ranks(i, j)
        i, j = i[doubtful], j[doubtful, None]
        rivals = self._find(i, low[doubtful], high[doubtful], width)[0]
        exact = self._distances(i, rivals)
        own = exact[rivals == j][:, None]
        is_ahead = np.where(rivals < j, are_tied(own, exact), ~are_tied(exact, own))
        n_below[doubtful] += is_ahead.sum(axis=1)
        return n_below + 1

    def ranks(self, columns: Array, wanted: Array) -> Array:
        """Return the rank, from 1, of each of ``columns`` in its row; 0 if unwanted."""
        if columns.shape[1] > MAX_COUNTED:
            return np.take_along_axis(self.all_ranks(), columns, axis=1) * wanted
        ranks = np.zeros(columns.shape, dtype=np.intp)
        ranks[wanted] = self._count_ranks(
            self.each.repeat(wanted.sum(axis=1)), columns[wanted]
        )
        return ranks
