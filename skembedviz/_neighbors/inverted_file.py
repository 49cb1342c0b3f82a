"""The approximate search among dense rows: an inverted file (IVF).

k-means puts the rows in *lists*, one for each center. A query scans its own list, and
then *probes* the other lists whose centers are nearest to it.

All queries that probe one list scan it in one float32 product, and each keeps a
shortlist of the nearest so far. Those are then measured exactly. A query whose
shortlist is ambiguous, as among masses of ties, is searched again in a ``Block``.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import rankdata

from .._utils import Array, run_blocks, sample_rows, single_threaded_blas, slices
from .euclidean import COARSE_UNIT, EuclideanSpace, squared_norms
from .kernels import extend_shortlists, find_in_bands, group_minima
from .ranks import Block, Buffers, rows_per_block, sorted_columns

KMEANS_STEPS = 5
ROWS_PER_CENTER = 32  # on which the centers are fitted
CACHED_DISTANCES = 2**17  # that are computed at a time

ROUGH = 0.01  # the most by which a rough distance may err, in gaps between neighbors
SPARE = 8  # entries that a shortlist keeps beyond the k nearest, to see past rounding


def _center_factor(centers: Array) -> Array:
    """Return what takes rows of a ``Factor`` to squared distances, less their norms."""
    zeros = np.zeros(len(centers), dtype=np.float32)
    return np.vstack([-2 * centers.T, zeros, squared_norms(centers)])


def _nearest_center(part: slice, matrix: Array, factor: Array) -> Array:
    pieces = slices(part.stop, CACHED_DISTANCES // factor.shape[1], part.start)
    return np.concatenate([(matrix[rows] @ factor).argmin(axis=1) for rows in pieces])


def _assign(matrix: Array, centers: Array, n_jobs: int | None) -> Array:
    parts, factor = slices(len(matrix), 4096), _center_factor(centers)
    labels = run_blocks(_nearest_center, parts, matrix, factor, n_jobs=n_jobs)
    return np.concatenate(list(labels))


def _kmeans(
    matrix: Array, n_cells: int, rng: np.random.Generator, n_jobs: int | None
) -> Array:
    """Return centers for the rows of a ``Factor``, after a few of Lloyd's steps."""
    sample = matrix[sample_rows(len(matrix), ROWS_PER_CENTER * n_cells, rng)]
    centers = sample[sample_rows(len(sample), n_cells, rng), :-2]
    for _ in range(KMEANS_STEPS):
        labels = _assign(sample, centers, n_jobs)
        members = sp.csr_array(
            (np.ones(len(sample), "f4"), (labels, np.arange(len(sample))))
        )
        sums = members @ sample
        sums = sums[sums[:, -1] > 0]  # whose last column counts the rows
        centers = sums[:, :-2] / sums[:, -1:]
    return centers


def _near_ones_together(centers: Array) -> Array:
    """Return the centers in the order of the leaves of Ward's tree."""
    if len(centers) < 3:
        return centers
    exact = centers.astype(float)
    norms = squared_norms(exact)
    squared = norms[:, None] + norms - 2 * exact @ exact.T
    distances = np.sqrt(squared[np.triu_indices(len(exact), 1)].clip(0))
    return centers[leaves_list(linkage(distances, "ward"))]


def _least_columns(D: Array, k: int) -> Array:
    """Return the columns of the ``k`` least entries of each row, in any order."""
    n, width = D.shape
    if 16 * k > width:
        return np.argsort(D, axis=1)[:, :k]
    # The k-th least of the minima of some groups leaves few entries below it.
    each, spans = np.arange(n), np.full((n, 2), [0, width])
    minima = np.full((n, 16 * math.ceil(k / 4)), np.inf, dtype=np.float32)
    group_minima(D, spans, minima)
    bands = np.full((n, 2), -np.inf, dtype=np.float32)
    bands[:, 1] = np.sort(minima, axis=1)[:, k - 1]
    found, counts = np.zeros((n, 2 * k + 8), np.intp), np.empty(n, np.intp)
    find_in_bands(D, each, spans, bands, found, counts)
    values = np.take_along_axis(D, found, axis=1)
    values[np.arange(found.shape[1]) >= counts[:, None]] = np.inf
    least = np.take_along_axis(found, np.argsort(values, axis=1)[:, :k], axis=1)
    has_ties = counts > found.shape[1]
    least[has_ties] = np.argsort(D[has_ties], axis=1)[:, :k]
    return least


class Cells:
    """A partition of a dense Euclidean space. Near cells have near numbers.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        The cell of each row.
    order : ndarray of shape (n_rows,)
        The rows, cell by cell.
    starts : ndarray of shape (n_cells + 1,)
        Where each cell begins in ``order``.
    """

    def __init__(
        self, space: EuclideanSpace, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        matrix = space.coarse.matrix
        centers = _kmeans(matrix, math.isqrt(4 * len(space)), rng, n_jobs)
        with single_threaded_blas():
            centers = _near_ones_together(centers)
        used, self.labels = np.unique(
            _assign(matrix, centers, n_jobs), return_inverse=True
        )
        self.centers = centers[used]
        self.factor = _center_factor(self.centers)
        self.order = np.argsort(self.labels, kind="stable")
        self.starts = np.append(0, np.cumsum(np.bincount(self.labels)))

    def __len__(self) -> int:
        return len(self.centers)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.order.nbytes + self.factor.nbytes

    def span(self, cell: int) -> slice:
        """Return where the rows of a cell lie in ``order``."""
        return slice(self.starts[cell], self.starts[cell + 1])

    def locate(self, source: EuclideanSpace, n_jobs: int | None) -> Array:
        """Return the cell that each of some other rows falls in."""
        return _assign(source.coarse.matrix, self.centers, n_jobs)

    def _to_other_centers(self, matrix: Array, homes: Array) -> Array:
        distances = matrix @ self.factor
        distances[np.arange(len(homes)), homes] = np.inf
        return distances

    def probes(self, matrix: Array, homes: Array, n_probes: int) -> Array:
        """Return the cells nearest to rows of a ``Factor``, but for their ``homes``."""
        probes = np.empty((len(homes), n_probes), dtype=np.intp)
        size = 4 * CACHED_DISTANCES // len(self)
        for rows in slices(len(homes) if n_probes else 0, size):
            distances = self._to_other_centers(matrix[rows], homes[rows])
            probes[rows] = _least_columns(distances, n_probes)
        return probes

    def probes_to_find(self, matrix: Array, homes: Array, neighbors: Array) -> Array:
        """Return how many probes each row needs to meet each of its ``neighbors``."""
        distances = self._to_other_centers(matrix, homes)
        # Cells that tie may be probed in any order, so each counts as the last.
        needed = rankdata(distances, method="max", axis=1)
        needed[np.arange(len(homes)), homes] = 0
        return np.take_along_axis(needed, self.labels[neighbors], axis=1)

    def rows_around(self, home: int, probes: Array, n_rows: int) -> Array:
        """Return, in order, the rows of these cells and ``n_rows`` or so near home."""
        nearest = np.argsort(squared_norms(self.centers - self.centers[home]))
        sizes = np.cumsum(np.diff(self.starts)[nearest])
        nearest = nearest[: sizes.searchsorted(n_rows) + 1]
        cells = np.unique(np.concatenate([[home], probes.ravel(), nearest]))
        return np.sort(np.concatenate([self.order[self.span(cell)] for cell in cells]))


def _room(k: int) -> int:
    return 2 * k + 96


def rows_per_task(n_columns: int, k: int, n_probes: int) -> int:
    """Return enough rows that many probe each cell, within about 30 MB."""
    return max(min(int(16 * n_columns**0.5), 2**21 // (_room(k) + 3 * n_probes)), 64)


def _by_cell(cells: Array) -> Iterator[tuple[int, Array]]:
    """Yield each cell in this 2-D array, with the rows that name it."""
    entries = np.argsort(cells, axis=None, kind="stable")
    named, firsts = np.unique(cells.ravel()[entries], return_index=True)
    rows = np.split(entries // max(cells.shape[1], 1), firsts)[1:]
    return zip(named.tolist(), rows, strict=True)


class Probe:
    """The search for some ``rows``, which start in the cells ``homes``.

    As in a ``Block``, they are rows of ``source`` if it is given. Otherwise they belong
    to ``space``, and no row is its own neighbor.

    A row's shortlist holds all that it has met below its entry in ``limits``:
    ``counts`` float32 ``values``, and their ``places`` in ``cells.order``.
    """

    def __init__(
        self,
        space: EuclideanSpace,
        cells: Cells,
        rows: Array,
        homes: Array,
        source: EuclideanSpace | None,
        k: int,
        buffers: Buffers,
    ) -> None:
        self.space, self.cells, self.rows, self.homes = space, cells, rows, homes
        self.source, self.skips_own = source or space, source is None
        self.k, self.buffers = k, buffers
        self.values = buffers.get("values", (len(rows), _room(k)), np.float32)
        self.places = buffers.get("places", (len(rows), _room(k)), np.int32)
        self.counts = np.zeros(len(rows), dtype=np.intp)
        self.limits = np.full(len(rows), np.inf, dtype=np.float32)

    def _meet(self, left: Array, cells: Array, skips_own: bool) -> None:
        """Extend each row's shortlist from its ``cells``, of shape (n_rows, any)."""
        shortlists = self.values, self.places, self.counts, self.limits
        for cell, visitors in _by_cell(cells):
            span = self.cells.span(cell)
            members = self.cells.order[span]
            right = self.space.coarse.matrix.take(members, axis=0).T
            for part in slices(len(visitors), max(CACHED_DISTANCES // len(members), 8)):
                at = visitors[part]
                D = self.buffers.get("distances", (len(at), len(members)), np.float32)
                np.matmul(left.take(at, axis=0), right, out=D)
                if skips_own:
                    D[np.arange(len(at)), members.searchsorted(self.rows[at])] = np.inf
                extend_shortlists(D, at, span.start, self.k + SPARE, *shortlists)

    def _sorted(self, part: slice) -> tuple[Array, Array]:
        """Return these rows' ``values`` in order, padded with inf, and ``places``."""
        counts = self.counts[part, None]
        width = max(counts.max(), self.k)
        # The bits of a positive float rise with it, so one sort orders both.
        keys = self.values[part, :width].clip(0).view(np.int32).astype(np.int64)
        np.copyto(
            keys, np.float32(np.inf).view(np.int32), where=np.arange(width) >= counts
        )
        keys <<= 32
        keys |= self.places[part, :width].view(np.uint32)
        keys.sort(axis=1)
        return (keys >> 32).astype(np.int32).view(np.float32), keys.astype(np.int32)

    def _are_fine_enough(self, at: Array, values: Array) -> Array:
        """Tell which rows' nearest are far apart, beside the rounding of float32."""
        first, kth = values[:, 0], values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            gap = np.minimum(first, values[:, self.k // 4] - first)
            return self.source.doubt(self.rows[at], kth) < ROUGH * gap

    def _measured(
        self, at: Array, values: Array, places: Array
    ) -> tuple[Array, Array, Array]:
        """Return those of the rows ``at`` that are in no doubt, and their nearest."""
        k, kth = self.k, values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            reach = kth + self.source.doubt(self.rows[at], kth)
        is_sure = reach < self.limits[at]
        at, is_near = at[is_sure], values[is_sure] <= reach[is_sure, None]
        counts = is_near.sum(axis=1)
        is_real = np.arange(counts.max(initial=k)) < counts[:, None]
        found = np.full(is_real.shape, len(self.space))
        found[is_real] = self.cells.order[places[is_sure][is_near]]
        found.sort(axis=1)  # for a tie goes to the earlier row
        distances = np.full(found.shape, np.inf)
        i = np.arange(len(at)).repeat(counts)
        distances[is_real] = self.space.pairs(
            self.rows[at], i, found[is_real], self.source
        )
        best = np.arange(len(at))[:, None], sorted_columns(distances)[:, :k]
        return at, found[best], distances[best]

    def _from_blocks(
        self, doubtful: Array, probes: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield some of the ``doubtful`` rows at a time, and their nearest."""
        allocate = partial(self.buffers.get, "distances")
        source = None if self.skips_own else self.source
        for home, among in _by_cell(self.homes[doubtful, None]):
            columns = self.cells.rows_around(home, probes[doubtful[among]], 2 * self.k)
            for part in slices(len(among), rows_per_block(len(columns))):
                at = doubtful[among[part]]
                block = Block(self.space, self.rows[at], source, allocate, columns)
                yield at, *block.nearest(self.k)

    def nearest(self, n_probes: int, rough: bool = False) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are.

        If ``rough``, a row keeps its float32 distances where those are fine enough.
        """
        n, factor = len(self.rows), self.source.coarse
        probes = self.cells.probes(factor.matrix[self.rows], self.homes, n_probes)
        left = factor.left(self.rows)
        # At home first, after which most of what a row meets is above its limit.
        self._meet(left, self.homes[:, None], self.skips_own)
        self._meet(left, probes, skips_own=False)

        found, distances = np.full((n, self.k), -1), np.empty((n, self.k))
        for part in slices(n, CACHED_DISTANCES // _room(self.k)):
            at = np.arange(part.start, part.stop)
            values, places = self._sorted(part)
            if rough:
                found[part] = self.cells.order.take(places[:, : self.k], mode="clip")
                distances[part] = values[:, : self.k]
                distances[part] *= self.space.gain / COARSE_UNIT**2
                left_over = ~self._are_fine_enough(at, values)
                at, values, places = at[left_over], values[left_over], places[left_over]
                found[at] = -1
            at, *nearest = self._measured(at, values, places)
            found[at], distances[at] = nearest
        for at, *nearest in self._from_blocks(np.flatnonzero(found[:, 0] < 0), probes):
            found[at], distances[at] = nearest
        return found, distances
