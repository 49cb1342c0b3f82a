"""Cells of nearby rows, so that a search need look into only a few of them.

This is an inverted file over k-means cells. All rows of a cell search the same other
cells, which makes their distances one matrix product.
"""

import math

import numpy as np
import scipy.sparse as sp

from .._utils import Array, run_blocks, sample_rows, slices
from .euclidean import EuclideanSpace, squared_norms

KMEANS_STEPS = 5
ROWS_PER_CENTER = 32  # on which the centers are fitted
VOTERS = 48  # rows of a cell that say which other cells are near it


def _to_centers(rows: Array, centers: Array) -> Array:
    """Return the squared distances from rows of a ``Factor``, less their own norms."""
    return rows @ np.vstack(
        [-2 * centers.T, np.zeros(len(centers), "f4"), squared_norms(centers)]
    )


def _nearest_center(part: slice, matrix: Array, centers: Array) -> Array:
    return _to_centers(matrix[part], centers).argmin(axis=1)


def _assign(matrix: Array, centers: Array, n_jobs: int | None) -> Array:
    parts = slices(len(matrix), 1024)
    labels = run_blocks(_nearest_center, parts, matrix, centers, n_jobs=n_jobs)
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


def _vote(voters: Array, matrix: Array, centers: Array) -> Array:
    """Return all cells, first those that are near to many of ``voters``."""
    ranking = np.argsort(_to_centers(matrix[voters], centers), axis=1)
    weights = np.broadcast_to(1 / (3 + np.arange(len(centers))) ** 2, ranking.shape)
    return np.argsort(-np.bincount(ranking.ravel(), weights.ravel()), kind="stable")


class Cells:
    """A partition of a dense Euclidean space.

    Attributes
    ----------
    members : list of ndarray
        The rows of each cell, in order.
    labels : ndarray of shape (n_rows,)
        The cell of each row.
    ahead : ndarray of shape (n_cells, n_cells)
        For a search from one cell, how many rows it meets before those of another.
    """

    def __init__(
        self, space: EuclideanSpace, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        matrix = space.coarse.matrix
        centers = _kmeans(matrix, math.isqrt(2 * len(space)), rng, n_jobs)
        used, self.labels = np.unique(
            _assign(matrix, centers, n_jobs), return_inverse=True
        )
        sizes, centers = np.bincount(self.labels), centers[used]
        self.centers = centers
        self.members = self.rows_by_cell(self.labels)
        voters = [rows[:: len(rows) // VOTERS + 1] for rows in self.members]
        self.ahead = np.empty((len(sizes), len(sizes)), dtype=np.intp)
        for cell, order in enumerate(
            run_blocks(_vote, voters, matrix, centers, n_jobs=n_jobs)
        ):
            order = np.r_[cell, order[order != cell]]
            self.ahead[cell, order] = np.cumsum(sizes[order]) - sizes[order]

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.ahead.nbytes + 2 * self.labels.nbytes

    def rows_by_cell(self, labels: Array) -> list[Array]:
        """Return, for each cell, the positions in ``labels`` that name it."""
        sizes = np.bincount(labels, minlength=len(self.centers))
        return np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])

    def locate(self, source: EuclideanSpace, n_jobs: int | None) -> Array:
        """Return the cell that each of some other rows falls in."""
        return _assign(source.coarse.matrix, self.centers, n_jobs)

    def effort_to_find(self, starts: Array, neighbors: Array) -> Array:
        """Return how many rows a search from each cell meets before each neighbor."""
        return self.ahead[starts[:, None], self.labels[neighbors]]

    def candidates(self, cell: int, effort: int) -> Array:
        """Return, in order, the rows that a search from ``cell`` meets so soon."""
        searched = np.flatnonzero(self.ahead[cell] <= effort)
        return np.sort(np.concatenate([self.members[other] for other in searched]))
