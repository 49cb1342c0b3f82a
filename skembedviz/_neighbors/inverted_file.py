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
from .euclidean import FLOAT32_UNIT, EuclideanSpace, squared_norms
from .kernels import extend_shortlists, find_in_bands, group_minima
from .ranks import Block, Buffers, nearest_candidates, rows_per_block

KMEANS_STEPS = 5
ROWS_PER_CENTER = 32  # on which the centers are fitted
CACHED_DISTANCES = 2**17  # that are computed at a time

MAX_FLOAT32_ERROR = 0.01  # of a distance that is kept, in gaps between neighbors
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
    matrix: Array, n_lists: int, rng: np.random.Generator, n_jobs: int | None
) -> Array:
    """Return centers for the rows of a ``Factor``, after a few of Lloyd's steps."""
    sample = matrix[sample_rows(len(matrix), ROWS_PER_CENTER * n_lists, rng)]
    centers = sample[sample_rows(len(sample), n_lists, rng), :-2]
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
    """Return the centers in the order of the leaves of Ward's tree.

    Near lists then lie together in memory.
    """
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


class InvertedFile:
    """The rows of a dense Euclidean space, in lists. Near lists have near numbers.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        The list of each row.
    order : ndarray of shape (n_rows,)
        The rows, list by list.
    places : ndarray of shape (n_rows,)
        Where each row is in ``order``.
    starts : ndarray of shape (n_lists + 1,)
        Where each list begins in ``order``.
    """

    def __init__(
        self, space: EuclideanSpace, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        matrix = space.factor32.matrix
        centers = _kmeans(matrix, math.isqrt(4 * len(space)), rng, n_jobs)
        with single_threaded_blas():
            centers = _near_ones_together(centers)
        used, self.labels = np.unique(
            _assign(matrix, centers, n_jobs), return_inverse=True
        )
        self.centers = centers[used]
        self.factor = _center_factor(self.centers)
        self.order = np.argsort(self.labels, kind="stable")
        self.places = np.empty(len(space), dtype=np.int32)
        self.places[self.order] = np.arange(len(space))
        self.starts = np.append(0, np.cumsum(np.bincount(self.labels)))

    def __len__(self) -> int:
        return len(self.centers)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.order.nbytes + self.factor.nbytes

    def span(self, number: int) -> slice:
        """Return where the rows of a list lie in ``order``."""
        return slice(self.starts[number], self.starts[number + 1])

    def locate(self, source: EuclideanSpace, n_jobs: int | None) -> Array:
        """Return the list that each of some other rows falls in."""
        return _assign(source.factor32.matrix, self.centers, n_jobs)

    def _to_other_centers(self, matrix: Array, own_lists: Array) -> Array:
        distances = matrix @ self.factor
        distances[np.arange(len(own_lists)), own_lists] = np.inf
        return distances

    def probes(self, matrix: Array, own_lists: Array, n_probes: int) -> Array:
        """Return the lists nearest to rows of a ``Factor``, but for their own."""
        probes = np.empty((len(own_lists), n_probes), dtype=np.intp)
        size = 4 * CACHED_DISTANCES // len(self)
        for rows in slices(len(own_lists) if n_probes else 0, size):
            distances = self._to_other_centers(matrix[rows], own_lists[rows])
            probes[rows] = _least_columns(distances, n_probes)
        return probes

    def probes_to_find(
        self, matrix: Array, own_lists: Array, neighbors: Array
    ) -> Array:
        """Return how many probes each row needs to find each of its ``neighbors``."""
        distances = self._to_other_centers(matrix, own_lists)
        # Lists that tie may be probed in any order, so each counts as the last.
        needed = rankdata(distances, method="max", axis=1)
        needed[np.arange(len(own_lists)), own_lists] = 0
        return np.take_along_axis(needed, self.labels[neighbors], axis=1)

    def rows_around(self, own: int, probes: Array, n_rows: int) -> Array:
        """Return, sorted, the rows of the ``probes`` and ``n_rows`` near ``own``."""
        nearest = np.argsort(squared_norms(self.centers - self.centers[own]))
        sizes = np.cumsum(np.diff(self.starts)[nearest])
        nearest = nearest[: sizes.searchsorted(n_rows) + 1]
        lists = np.unique(np.concatenate([[own], probes.ravel(), nearest]))
        members = [self.order[self.span(number)] for number in lists]
        return np.sort(np.concatenate(members))


def _shortlist_size(k: int) -> int:
    """Return the size of a shortlist: enough that it seldom has to be cut down."""
    return 2 * k + 96


def rows_per_task(n_columns: int, k: int, n_probes: int) -> int:
    """Return enough rows that many probe each list, within about 30 MB."""
    most = 2**21 // (_shortlist_size(k) + 3 * n_probes)
    return max(min(int(16 * n_columns**0.5), most), 64)


def _by_list(lists: Array) -> Iterator[tuple[int, Array]]:
    """Yield each list in this 2-D array, with the rows that name it."""
    entries = np.argsort(lists, axis=None, kind="stable")
    named, firsts = np.unique(lists.ravel()[entries], return_index=True)
    rows = np.split(entries // max(lists.shape[1], 1), firsts)[1:]
    return zip(named.tolist(), rows, strict=True)


class ProbeSearch:
    """The search for some ``rows``, whose own lists are ``own_lists``.

    As in a ``Block``, they are rows of ``source`` if it is given. Otherwise they belong
    to ``space``, and no row is its own neighbor.

    A row's shortlist holds all that it has scanned below its entry in ``limits``:
    ``counts`` float32 ``values``, and their ``places`` in ``ivf.order``.
    """

    def __init__(
        self,
        space: EuclideanSpace,
        ivf: InvertedFile,
        rows: Array,
        own_lists: Array,
        source: EuclideanSpace | None,
        k: int,
        buffers: Buffers,
    ) -> None:
        self.space, self.ivf, self.rows, self.own_lists = space, ivf, rows, own_lists
        self.source, self.skips_own = source or space, source is None
        self.k, self.buffers = k, buffers
        self.values = buffers.get("values", (len(rows), _shortlist_size(k)), np.float32)
        self.places = buffers.get("places", (len(rows), _shortlist_size(k)), np.int32)
        self.counts = np.zeros(len(rows), dtype=np.intp)
        self.limits = np.full(len(rows), np.inf, dtype=np.float32)

    def _blocks(self, lists: Array) -> tuple[Array, Array]:
        """Return the rows, list by list, and the blocks of ``extend_shortlists``.

        A block is the start and stop of some of those rows, and then those of their
        list. Its distances fit in the cache.
        """
        entries = np.argsort(lists, axis=None, kind="stable")
        named, counts = np.unique(lists, return_counts=True)
        blocks, first = [], 0
        for number, count in zip(named.tolist(), counts.tolist(), strict=True):
            span = self.ivf.span(number)
            height = max(CACHED_DISTANCES // (span.stop - span.start), 8)
            for part in slices(first + count, height, first):
                blocks.append((part.start, part.stop, span.start, span.stop))
            first += count
        return entries // lists.shape[1], np.array(blocks, dtype=np.intp)

    def _scan(self, left: Array, lists: Array) -> None:
        """Extend each row's shortlist from its ``lists``, of shape (n_rows, any)."""
        if not lists.size:
            return
        queries, blocks = self._blocks(lists)
        heights, widths = (blocks[:, 1::2] - blocks[:, ::2]).T
        get = partial(self.buffers.get, dtype=np.float32)
        scratch = (
            get("left", (heights.max(), left.shape[1])),
            get("right", (widths.max(), left.shape[1])),
            get("distances", (1, (heights * widths).max()))[0],
        )
        own = np.full(len(left), -1)
        if self.skips_own:
            own[:] = self.ivf.places[self.rows]
        # In one call, for with a call for each list the threads would wait for the GIL.
        extend_shortlists(
            (left, self.space.factor32.matrix),
            blocks,
            (queries, self.ivf.order, own),
            self.k + SPARE,
            scratch,
            (self.values, self.places, self.counts, self.limits),
        )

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

    def _are_precise_enough(self, at: Array, values: Array) -> Array:
        """Tell which rows' nearest are far apart, beside the rounding of float32."""
        first, kth = values[:, 0], values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            gap = np.minimum(first, values[:, self.k // 4] - first)
            return self.source.error_bound(self.rows[at], kth) < MAX_FLOAT32_ERROR * gap

    def _measured(
        self, at: Array, values: Array, places: Array
    ) -> tuple[Array, Array, Array]:
        """Return those of the rows ``at`` that are unambiguous, and their nearest."""
        k, kth = self.k, values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            reach = kth + self.source.error_bound(self.rows[at], kth)
        # Only then does the shortlist hold all that rounding may have put behind kth.
        is_sure = reach < self.limits[at]
        at, is_near = at[is_sure], values[is_sure] <= reach[is_sure, None]
        counts = is_near.sum(axis=1)
        is_real = np.arange(counts.max(initial=k)) < counts[:, None]
        found = np.full(is_real.shape, -1)
        found[is_real] = self.ivf.order[places[is_sure][is_near]]
        return at, *nearest_candidates(self.space, self.rows[at], found, k, self.source)

    def _from_blocks(
        self, ambiguous: Array, probes: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield some of the ``ambiguous`` rows at a time, and their nearest."""
        allocate = partial(self.buffers.get, "distances")
        source = None if self.skips_own else self.source
        for own, among in _by_list(self.own_lists[ambiguous, None]):
            columns = self.ivf.rows_around(own, probes[ambiguous[among]], 2 * self.k)
            for part in slices(len(among), rows_per_block(len(columns))):
                at = ambiguous[among[part]]
                block = Block(self.space, self.rows[at], source, allocate, columns)
                yield at, *block.nearest(self.k)

    def nearest(self, n_probes: int, keep_float32: bool = False) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are.

        With ``keep_float32``, distances are not measured again in float64 where they
        are precise enough.
        """
        n, factor = len(self.rows), self.source.factor32
        probes = self.ivf.probes(factor.matrix[self.rows], self.own_lists, n_probes)
        left = factor.left(self.rows)
        # A row's own list first, after which most other rows are above its limit.
        self._scan(left, self.own_lists[:, None])
        self._scan(left, probes)

        found, distances = np.full((n, self.k), -1), np.empty((n, self.k))
        for part in slices(n, CACHED_DISTANCES // _shortlist_size(self.k)):
            at = np.arange(part.start, part.stop)
            values, places = self._sorted(part)
            if keep_float32:
                found[part] = self.ivf.order.take(places[:, : self.k], mode="clip")
                distances[part] = values[:, : self.k]
                distances[part] *= self.space.gain / FLOAT32_UNIT**2
                left_over = ~self._are_precise_enough(at, values)
                at, values, places = at[left_over], values[left_over], places[left_over]
                found[at] = -1
            at, *nearest = self._measured(at, values, places)
            found[at], distances[at] = nearest
        for at, *nearest in self._from_blocks(np.flatnonzero(found[:, 0] < 0), probes):
            found[at], distances[at] = nearest
        return found, distances
