"""The searches among sparse rows, by an inverted index of their columns.

The *postings* of a column are the rows that use it. Most pairs of rows have no rare
column in common, and so are never measured.
"""

from functools import partial
from typing import Self

import numpy as np

from .._utils import Array, slices
from .euclidean import EuclideanSpace, squared_norms
from .inverted_file import SPARE
from .kernels import (
    fill_from_postings,
    find_in_bands,
    group_minima,
    listed_products,
    shortlist_by_products,
)
from .ranks import (
    TIE,
    Block,
    Buffers,
    nearest_candidates,
    rows_per_block,
    sorted_columns,
)
from .spaces import Space

N_HEAVY = 256  # fillers that have the most weight in the frequent columns

BUDGET = 1000  # products that a row reads at the least effort


class Postings:
    """The exact search for the ``k`` nearest in a sparse space with no negative values.

    A row is measured only against those in the postings of its rare columns, and
    against a few *fillers*: the rows that could be near without sharing any. The
    distance to all others has a known lower bound. A row whose nearest do not lie below
    that is searched again in a ``Block``.
    """

    def __init__(self, space: EuclideanSpace, k: int) -> None:
        self.space = space
        self.k = k
        self.lengths = np.diff(space.transposed_tail[2])
        norms = space.factor64.matrix[:, -2]
        weights = squared_norms(space.factor64.matrix[:, :-2])
        shortest = sorted_columns(norms[None])[0, : k + 1]  # one may be the row itself
        heaviest = np.argsort(-weights)[: N_HEAVY if weights.any() else 0]
        self.fillers = np.union1d(shortest, heaviest)
        self.least_norm = np.delete(norms, self.fillers).min(initial=np.inf)
        self.most_weight = np.delete(weights, self.fillers).max(initial=0)

    @classmethod
    def of(cls, space: Space, source: Space | None, k: int) -> Self | None:
        """Return the search for the rows of ``source``, if it beats whole blocks."""
        if not (isinstance(space, EuclideanSpace) and space.is_sparse):
            return None
        for each in (space, source or space):
            if isinstance(each, EuclideanSpace) and each.tail[0].min(initial=0) < 0:
                return None
        lengths = np.diff(space.transposed_tail[2]).astype(float)
        n_measured = lengths @ lengths / len(space) + k + N_HEAVY
        cost = n_measured * (6 + len(space.head_columns)) / 2  # in entries of a block
        return cls(space, k) if cost < len(space) else None

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.space.__sizeof__()

    def _most_measured(self, rows: Array, source: EuclideanSpace) -> int:
        """Return a bound on the rows that any of ``rows`` is measured against."""
        _, columns, starts = source.tail
        totals = [self.lengths[columns[starts[i] : starts[i + 1]]].sum() for i in rows]
        return min(max(totals) + len(self.fillers), len(self.space)) + 1

    def _candidates(
        self, rows: Array, source: EuclideanSpace | None, buffers: Buffers
    ) -> Array:
        """Return rows that include the nearest of those measured; -1 pads them.

        A row with too many of them, as among masses of ties, gets none.
        """
        space = self.space
        queries = source or space
        shape = len(rows), self._most_measured(rows, queries)
        D = buffers.get("distances", shape, np.float64)
        measured = buffers.get("measured", shape, np.int32)
        spans = np.zeros((len(rows), 2), dtype=np.intp)
        left = queries.factor64.left(rows)
        own = rows if source is None else np.full(len(rows), -1)
        fill_from_postings(
            (queries.tail, space.transposed_tail, left, space.factor64.matrix),
            (rows, own, self.fillers, np.zeros(len(space))),
            D,
            measured,
            spans,
        )
        minima = np.full((len(rows), max(128, 8 * self.k)), np.inf)
        group_minima(D, spans, minima)
        bound = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1]
        # The product errs by a few epsilons of the norms, far less than a tie's margin.
        bands = np.full((len(rows), 2), -np.inf)
        bands[:, 1] = bound + 4 * TIE * (np.abs(bound) + left[:, -1])
        slots = np.full((len(rows), 4 * self.k + 2 * N_HEAVY), -1)
        counts = np.empty(len(rows), dtype=np.intp)
        find_in_bands(D, np.arange(len(rows)), spans, bands, slots, counts)
        slots[counts > slots.shape[1]] = -1
        slots = slots[:, : counts.max(where=counts <= slots.shape[1], initial=self.k)]
        return np.where(slots < 0, -1, np.take_along_axis(measured, slots, axis=1))

    def _is_sure(self, factor_rows: Array, farthest: Array) -> Array:
        """Tell for which rows none that was not measured can be as near."""
        weights = squared_norms(factor_rows[:, :-2])
        most_shared = np.sqrt(weights) * np.sqrt(self.most_weight)
        scale = factor_rows[:, -2] + self.least_norm
        floor = scale * (1 - 4 * TIE) - 2 * most_shared
        # With nothing to share, the shortest fillers lead all that was not measured.
        return (farthest < floor) | ((weights == 0) & (farthest < np.inf))

    def nearest(
        self, rows: Array, source: EuclideanSpace | None, buffers: Buffers
    ) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are."""
        candidates = self._candidates(rows, source, buffers)
        found, distances = nearest_candidates(
            self.space, rows, candidates, self.k, source
        )

        factor_rows = (source or self.space).factor64.matrix[rows]
        ambiguous = np.flatnonzero(~self._is_sure(factor_rows, distances[:, -1]))
        allocate = partial(buffers.get, "distances")
        for part in slices(len(ambiguous), rows_per_block(len(self.space))):
            at = ambiguous[part]
            block = Block(self.space, rows[at], source, allocate)
            found[at], distances[at] = block.nearest(self.k)
        return found, distances


class PrunedPostings:
    """The approximate search for the ``k`` nearest, in time linear in the rows.

    Each column's postings are sorted, the largest value first. A row reads only the
    largest products of its values with those, as many as a budget allows. The rows with
    the largest sums get their whole product, and the best are then measured.
    """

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
        estimates = np.where(listed < 0, np.inf, self.norms[listed] - 2 * products)
        kept = np.argpartition(estimates, self.k + SPARE, axis=1)[:, : self.k + SPARE]
        listed = np.take_along_axis(listed, kept, axis=1).astype(np.intp)
        return nearest_candidates(space, rows, listed, self.k, source)
