"""Nearest neighbors and ranks within a block of distances, without sorting it all.

Distances that agree to ``TIE`` are tied, and a tie goes to the earlier column, so that
rounding decides no order. A report puts the columns in a random order.

A block is computed in float32 where it can be. Such a distance is within a known
error of the true one, and wherever that could change an order, the ambiguous entries
are recomputed from differences. If they are too many, as with masses of ties, the
block is computed again in float64. The results are the same either way, but for
distances at the very edge of being tied.

``Mirror`` and ``SortedMap`` spare a report work, and change none of its results.
"""

import math
import threading
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from .._utils import Array, slices
from .euclidean import EuclideanSpace
from .kernels import count_in_bands, fill_windows, find_in_bands, group_minima
from .spaces import Space

TIE = 2.0**-38  # 11 digits, of the 12 that a block of distances is good to

MIN_MIRRORED_COLUMNS = 200  # below which a product is as cheap as a copy
MIRROR_REACH = 6144  # rows ahead for which distances are kept: at most 75 MB

N_AXES = 3  # of a map, at most

MAX_COUNTED = 64  # entries of a row; the ranks of more are cheaper to get by a sort
MAX_AMBIGUOUS = 1 / 64  # of a row's entries; beyond that, float64 is cheaper
MIN_AMBIGUOUS = 4096  # entries of a block that are always worth recomputing


def tie_margin(distances: Array) -> Array:
    """Return by how much another distance may differ from each, and be tied with it."""
    return TIE * np.abs(distances)


def are_tied(smaller: Array, larger: Array) -> Array:
    """Tell which pairs of distances count as equal."""
    return larger <= smaller + tie_margin(smaller)


def sorted_columns(D: Array) -> Array:
    """Return the columns of each row of ``D``, from the nearest to the farthest."""
    order = np.argsort(D, axis=1)
    values = np.take_along_axis(D, order, axis=1)
    tied = are_tied(values[:, :-1], values[:, 1:]) & (values[:, 1:] < np.inf)
    if not tied.any():
        return order
    rows = np.flatnonzero(tied.any(axis=1))
    levels = np.zeros((len(rows), D.shape[1]), dtype=np.intp)
    np.cumsum(~tied[rows], axis=1, out=levels[:, 1:])
    # One key sorts by the run of tied distances, and within that by the column.
    order[rows] = np.sort(levels * D.shape[1] + order[rows], axis=1) % D.shape[1]
    return order


def all_ranks(D: Array) -> Array:
    """Return the rank, from 1, of every entry in its row."""
    ranks, rising = np.empty(D.shape, dtype=np.int32), np.arange(1, D.shape[1] + 1)
    for part in slices(len(D), 2**17 // D.shape[1]):
        np.put_along_axis(ranks[part], sorted_columns(D[part]), rising, axis=1)
    return ranks


class Mirror:
    """Float32 distances that a block of rows has computed, kept for later blocks.

    The distances from one block to another are a *tile*, and its transpose holds those
    back. ``blocks`` are runs of consecutive rows, which cover a space in order. A block
    computes whatever has not been left for it when it starts, so threads never wait.
    """

    def __init__(self, blocks: list[Array]) -> None:
        self.stops = {int(rows[0]): int(rows[-1]) + 1 for rows in blocks}
        # waiting[later][earlier] is the tile that one block left for another that has
        # not started. A block goes by its first row.
        self.waiting: dict[int, dict[int, Array]] = {start: {} for start in self.stops}

    def __reduce__(self) -> tuple:
        return type(self), ([],)  # a worker of a cluster sees only some of the blocks

    def block(self, space: EuclideanSpace, rows: Array, out: Array) -> Array:
        """Fill ``out`` with the distances from one of the blocks to all rows."""
        start, filled = int(rows[0]), 0
        # A copy, for another thread may be about to add a tile.
        for earlier, tile in sorted(self.waiting.pop(start, {}).copy().items()):
            if filled < earlier:
                missing = slice(filled, earlier)
                space.float32_block(rows, missing, out[:, missing], space)
            filled = earlier + len(tile)
            out[:, earlier:filled] = tile.T
        space.float32_block(rows, slice(filled, None), out[:, filled:], space)
        self._leave_tiles(start, out)
        return out

    def _leave_tiles(self, start: int, distances: Array) -> None:
        """Keep a block's tiles for those within reach that have not started."""
        later = start + len(distances)
        while later in self.stops and later < start + MIRROR_REACH:
            stop, tiles = self.stops[later], self.waiting.get(later)
            if tiles is not None:
                tiles[start] = distances[:, later:stop].copy()
            later = stop


def _coordinates(space: EuclideanSpace, rows: Array) -> Array:
    """Return these rows in float32, of shape (3, n), with zeros for missing axes."""
    coordinates = np.zeros((N_AXES, len(rows)), dtype=np.float32)
    for axis in range(space.X.shape[1]):
        coordinates[axis] = space.factor32.matrix[rows, axis]
    return coordinates


class SortedMap:
    """The points of a map, sorted along its widest ``axis``.

    All points within some distance of a row are then in one run: its *window*. A row's
    scores depend on nothing farther from it than its neighbors in the input, and on a
    useful map that leaves out most points.

    ``points`` has the shape (3, n). Its columns are the rows ``order`` of the space,
    and ``places`` tells in which of them each row is.
    """

    def __init__(self, space: EuclideanSpace) -> None:
        points = space.factor32.matrix[:, :-2]
        self.axis = int(np.argmax([line.std(dtype=float) for line in points.T]))
        self.order = np.argsort(points[:, self.axis]).astype(np.int32)
        self.places = np.empty_like(self.order)
        self.places[self.order] = np.arange(len(space))
        self.points = _coordinates(space, self.order)

    @classmethod
    def of(cls, space: Space) -> Self | None:
        """Sort ``space`` if it is a plain map."""
        if type(space) is not EuclideanSpace or not space.suits_float32:
            return None
        return cls(space) if space.X.shape[1] <= N_AXES else None

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.points.nbytes

    def block(
        self, source: EuclideanSpace, rows: Array, neighbors: Array, out: Array
    ) -> Array:
        """Fill ``out`` with float32 distances to the ``points`` in each row's window.

        A window reaches as far as the farthest of the row's ``neighbors``, and one
        point beyond on each side. Returns where each starts and stops.
        """
        centers = _coordinates(source, rows)
        gaps = self.points.take(self.places[neighbors], axis=1) - centers[:, :, None]
        farthest = np.square(gaps).sum(axis=0).max(axis=1)
        # One error bound for the band around it, and two for rounding in this sum.
        reach = np.sqrt(farthest + 3 * source.error_bound(rows, farthest))
        line, along = self.points[self.axis], centers[self.axis]
        starts = line.searchsorted(along - reach, "left") - 1
        stops = line.searchsorted(along + reach, "right") + 1
        spans = np.column_stack([starts, stops]).clip(0, len(line))
        fill_windows(centers, self.points, spans, out)
        return spans


def rows_per_block(n_columns: int) -> int:
    """Return enough rows for BLAS to run at speed, within about 32 MB of float32."""
    return int(np.clip(2**23 // n_columns, 8, 256))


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


class Block:
    """The distances from some rows to all rows of a space, or to some ``columns``.

    The rows are those of ``source`` if it is given. Otherwise they belong to ``space``,
    and no row is its own neighbor; ``columns`` must then be sorted and include them.
    Ranks need all columns. Blocks that cover a space between them may share a
    ``mirror``.

    With a ``sorted_map``, a row sees only as far as the farthest of its ``neighbors``.
    Their ranks are exact, and so are the nearest, up to as many. One more of those may
    be asked for: it is the true one if it is tied with the last, and else farther.
    """

    def __init__(
        self,
        space: Space,
        rows: Array,
        source: Space | None,
        allocate: Callable[[tuple[int, int], type], Array],
        columns: Array | None = None,
        mirror: Mirror | None = None,
        sorted_map: SortedMap | None = None,
        neighbors: Any = None,
    ) -> None:
        # Both are of one kind, and only a Euclidean one is ever in float32.
        self.space: Any = space
        self.source: Any = space if source is None else source
        self.rows, self.columns, self.allocate = rows, columns, allocate
        self.mirror, self.sorted_map, self.neighbors = mirror, sorted_map, neighbors
        self.skips_own, self.each = source is None, np.arange(len(rows))
        self._compute(space.suits_float32 and self.source.suits_float32)

    def _compute(self, is_float32: bool) -> None:
        """Make ``D``. Only the entries in each row's ``spans`` mean anything."""
        self.is_float32, rows = is_float32, self.rows
        columns = slice(None) if self.columns is None else self.columns
        n = len(self.space if self.columns is None else self.columns)
        self.D = self.allocate((len(rows), n), np.float32 if is_float32 else np.float64)
        self.spans = np.full((len(rows), 2), [0, n])
        if not is_float32:
            self.sorted_map = None
            self.space.block(rows, columns, self.D, self.source)
        elif self.sorted_map:
            self.spans = self.sorted_map.block(
                self.source, rows, self.neighbors, self.D
            )
        elif self.mirror:
            self.mirror.block(self.space, rows, self.D)
        else:
            self.space.float32_block(rows, columns, self.D, self.source)
        if self.skips_own:
            self.D[self.each, self._places(rows)] = np.inf

    def _use_float64(self) -> None:
        """Compute the block again in float64, and have later ones start there."""
        self.source.suits_float32 = False
        self._compute(is_float32=False)

    def _places(self, j: Array) -> Array:
        """Return the columns of ``D`` that hold these rows of the space."""
        if self.sorted_map:
            return self.sorted_map.places[j]
        return j if self.columns is None else self.columns.searchsorted(j)

    def _bands(self, i: Array, values: Array) -> Array:
        """Return the range of what may be tied with these values of the rows ``i``."""
        if self.is_float32:
            margin = self.source.error_bound(self.rows[i], values).astype(np.float32)
        else:
            margin = tie_margin(values)
        return np.column_stack([values - margin, values + margin])

    def _count(self, i: Array, spans: Array, bands: Array) -> Array:
        """Return how many entries of the rows ``i`` are below each band, and in it."""
        counts = np.empty((len(i), 2), dtype=np.intp)
        count_in_bands(self.D, i, spans, bands, counts)
        return counts.T

    def _find(self, i: Array, bands: Array, width: int) -> tuple[Array, Array]:
        """Return the first ``width`` rows in each band, then -1; and their count."""
        found, counts = np.full((len(i), width), -1), np.empty(len(i), dtype=np.intp)
        find_in_bands(self.D, i, self.spans[i], bands, found, counts)
        order = self.sorted_map.order if self.sorted_map else self.columns
        if order is not None:
            found[found >= 0] = order[found[found >= 0]]
        return found, counts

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
        """Return rows that include each row's ``k`` nearest; -1 pads them."""
        # The k-th least of the minima of some groups is at least the k-th least entry.
        # The groups are so many that few of the nearest share one, so it is close.
        minima = np.full((len(self.D), max(128, 8 * k)), np.inf, dtype=self.D.dtype)
        group_minima(self.D, self.spans, minima)
        bound = self._bands(self.each, np.partition(minima, k - 1, axis=1)[:, k - 1])
        within, width = bound.copy(), 2 * k + 16
        within[:, 0] = -np.inf
        found, counts = self._find(self.each, within, width)
        if counts.max() <= width:
            return found[:, : counts.max()]
        if self.is_float32 and counts.mean() > width + MAX_AMBIGUOUS * self.D.shape[1]:
            self._use_float64()
            return self._candidates(k)
        if self.is_float32:
            return self._find(self.each, within, counts.max())[0]
        # Of a mass tie at the bound, the first k columns will do.
        tied, n_tied = self._find(self.each, bound, k)
        within[:, 1] = np.nextafter(bound[:, 0], -np.inf)
        nearer = self._find(self.each, within, (counts - n_tied).max())[0]
        return np.hstack([nearer, tied])

    def nearest(self, k: int) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are."""
        found = np.sort(self._candidates(k), axis=1)  # a tie goes to the earlier row
        distances = self._distances(self.each, found)
        best = self.each[:, None], sorted_columns(distances)[:, :k]
        return found[best], distances[best]

    def _count_ranks(self, i: Array, j: Array) -> Array:
        """Return the rank of the space's row ``j`` as seen from each row ``i``."""
        # What lies below the band around a distance is ahead of it for certain. Only
        # where the band holds other entries too do those need a closer look.
        bands = self._bands(i, self.D[i, self._places(j)])
        n_ahead, n_in_band = self._count(i, self.spans[i], bands)
        ambiguous, width = np.flatnonzero(n_in_band > 1), n_in_band.max(initial=0)
        most_ambiguous = max(MAX_AMBIGUOUS * self.D.size, MIN_AMBIGUOUS)
        if self.is_float32 and len(ambiguous) * width > most_ambiguous:
            self._use_float64()
            return self._count_ranks(i, j)
        i, j, bands = i[ambiguous], j[ambiguous, None], bands[ambiguous]
        if self.is_float32:
            rivals = self._find(i, bands, width)[0]
            exact = self._distances(i, rivals)
            own = exact[rivals == j][:, None]
            is_ahead = np.where(rivals < j, are_tied(own, exact), ~are_tied(exact, own))
            n_ahead[ambiguous] += is_ahead.sum(axis=1)
        else:  # they are ties, and those in the columns before lead
            before = np.hstack([np.zeros_like(j), j])
            n_ahead[ambiguous] += self._count(i, before, bands)[1]
        return n_ahead + 1

    def ranks(self, columns: Array, wanted: Array) -> Array:
        """Return the rank, from 1, of each of ``columns`` in its row; 0 if unwanted."""
        if columns.shape[1] > MAX_COUNTED:
            if self.is_float32:
                self._compute(is_float32=False)
            return np.take_along_axis(all_ranks(self.D), columns, axis=1) * wanted
        ranks = np.zeros(columns.shape, dtype=np.intp)
        i = self.each.repeat(wanted.sum(axis=1))
        ranks[wanted] = self._count_ranks(i, columns[wanted])
        return ranks


def nearest_candidates(
    space: EuclideanSpace,
    rows: Array,
    candidates: Array,
    k: int,
    source: EuclideanSpace | None,
) -> tuple[Array, Array]:
    """Measure each row's ``candidates``; return the ``k`` nearest, and how far.

    -1 is no candidate, and is infinitely far.
    """
    candidates = np.sort(candidates, axis=1)  # a tie goes to the earlier row
    is_real = candidates >= 0
    distances = np.full(candidates.shape, np.inf)
    distances[is_real] = space.pairs(
        rows, np.nonzero(is_real)[0], candidates[is_real], source
    )
    best = np.arange(len(rows))[:, None], sorted_columns(distances)[:, :k]
    return candidates[best], distances[best]
