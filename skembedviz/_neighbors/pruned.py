"""The approximate search among sparse rows, in time that grows with the rows alone.

The *postings* of a column are the rows that use it, the largest value first. A row
reads only the largest products of its values with those, as many as a budget allows.
The rows with the largest sums get their whole product, and the best are then measured.
"""

import numpy as np

from .._utils import Array
from .euclidean import EuclideanSpace, squared_norms
from .kernels import listed_products, shortlist_by_products
from .probing import SPARE
from .ties import sorted_columns

BUDGET = 1000  # products that a row reads at the least effort


class PrunedPostings:
    """The search for about the ``k`` nearest in a sparse space."""

    def __init__(self, space: EuclideanSpace, k: int) -> None:
        self.space = space
        self.k = k
        values, columns, starts = space.whole
        rows = np.arange(len(space), dtype=np.int32).repeat(np.diff(starts))
        order = np.lexsort((-np.abs(values), columns))
        ends = np.cumsum(np.bincount(columns, minlength=space.X.shape[1]))
        self.postings = values[order], rows[order], np.append(0, ends)
        self.norms = squared_norms(space.rows(slice(None)))
        if space.offset is not None:
            self.norms += space.offset
        # Of the rows that share no column with one, the shortest are nearest to it.
        self.fillers = sorted_columns(self.norms[None])[0, : k + 1].astype(np.int32)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.space.__sizeof__()

    def is_worthwhile(self, effort: int) -> bool:
        """Tell whether a search of this effort takes less than an exact one."""
        return effort * BUDGET < len(self.space) / 2 or effort <= 2

    def _shortlists(self, rows: Array, queries: EuclideanSpace, effort: int) -> Array:
        """Return rising candidates for each row; -1 stands for none."""
        n = len(self.space)
        listed = np.full(
            (len(rows), int((2 * self.k + 32) * effort**0.5)), -1, np.int32
        )
        shortlist_by_products(
            (queries.whole, self.postings, self.norms),
            (np.zeros(n), np.empty(n + 1, np.int32), np.empty(n)),
            rows,
            effort * BUDGET,
            listed,
        )
        listed = np.sort(np.hstack([listed, np.tile(self.fillers, (len(rows), 1))]))
        listed[np.diff(listed, axis=1, prepend=-1) == 0] = -1
        return listed

    def nearest(
        self, rows: Array, source: EuclideanSpace | None, effort: int
    ) -> tuple[Array, Array]:
        """Return the ``k`` nearest that each row finds, and how far they are."""
        space, queries = self.space, source or self.space
        listed = self._shortlists(rows, queries, effort)
        if source is None:
            listed[listed == rows[:, None]] = -1
        products, line = np.empty(listed.shape), np.zeros(space.X.shape[1])
        listed_products(queries.whole, rows, space.whole, listed, line, products)
        rough = np.where(listed < 0, np.inf, self.norms[listed] - 2 * products)
        kept = np.argpartition(rough, self.k + SPARE, axis=1)[:, : self.k + SPARE]
        listed = np.sort(np.take_along_axis(listed, kept, axis=1)).astype(np.intp)
        is_real = listed >= 0
        exact = np.full(listed.shape, np.inf)
        exact[is_real] = space.pairs(
            rows, np.nonzero(is_real)[0], listed[is_real], source
        )
        best = np.arange(len(rows))[:, None], sorted_columns(exact)[:, : self.k]
        return listed[best], exact[best]
