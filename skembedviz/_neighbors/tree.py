"""Nearest neighbors on a map from a k-d tree, with the ties of ``_ranks``."""

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from .._utils import Array
from .counting import PROBE
from .euclidean import EuclideanSpace
from .ranks import TIE, nearest

MAX_COLUMNS = 3
MIN_QUERIES = 1000  # for fewer, a pass over their distances is cheaper than the tree
SPARE = 4  # candidates beyond those asked for: the row itself, and room for ties


class Tree:
    """A dense Euclidean space of few columns."""

    def __init__(self, space: EuclideanSpace) -> None:
        self.tree = KDTree(space.rows(slice(None)), balanced_tree=False)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.tree.data.nbytes

    @classmethod
    def of(cls, space: EuclideanSpace, n_queries: int) -> "Tree | None":
        """Return the tree of ``space``, if one pays."""
        suits = not sp.issparse(space.X) and space.X.shape[1] <= MAX_COLUMNS
        pays = n_queries >= min(len(space), MIN_QUERIES)
        return cls(space) if suits and pays else None

    def layout(self) -> Array:
        """Return all rows: those of the probe, then the rest as they lie on the map."""
        along = self.tree.indices
        return np.r_[np.arange(min(PROBE, len(along))), along[along >= PROBE]]

    def nearest(
        self, space: EuclideanSpace, rows: Array, k: int
    ) -> tuple[Array, Array] | None:
        """Return the ``k`` nearest to each of ``rows`` in order, and how far they are.

        Returns None if a tie reaches past the candidates.
        """
        width = min(k + SPARE, len(space))
        columns = np.sort(self.tree.query(self.tree.data[rows], width)[1], axis=1)
        D = space.entries(rows, columns)
        farthest = D.max(axis=1)
        D[columns == rows[:, None]] = np.inf
        best = np.arange(len(rows))[:, None], nearest(D, k)
        if (D[best][:, -1] * (1 + 2 * TIE) >= farthest).any():
            return None
        return columns[best], D[best]
