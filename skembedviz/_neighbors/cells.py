"""Cells of nearby rows, so that a search need look into only a few of them.

This is an inverted file over k-means cells. A row starts in its own cell, and then
*probes* the other cells whose centers are nearest to it.
"""

import math

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import rankdata

from .._utils import Array, run_blocks, sample_rows, single_threaded_blas, slices
from .euclidean import EuclideanSpace, squared_norms
from .kernels import find_in_bands, group_minima

KMEANS_STEPS = 5
ROWS_PER_CENTER = 32  # on which the centers are fitted
CACHED_DISTANCES = 2**17  # to centers, that are computed at a time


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
