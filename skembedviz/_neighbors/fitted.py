"""The neighbors that a fit has found anyway, so that a graph need not search again."""

from typing import NamedTuple

import numpy as np

from .._utils import Array, Matrix, run_blocks, slices
from .index import NeighborIndex, Neighbors
from .metric import Metric
from .spaces import Space
from .ties import are_tied, sorted_columns

# For each row: the 30 of a map's graph, and some more to see whether a tie goes on.
N_FITTED_NEIGHBORS = 34


class FittedNeighbors(NamedTuple):
    """The nearest among the distinct rows of ``X``, with ties in any order."""

    X: Matrix
    metric: Metric
    distinct: Array  # for each row of X, the number of the distinct row that it is
    nearest: Array  # for each distinct row, the numbers of its nearest
    is_exact: bool

    def neighbors(
        self, index: NeighborIndex, rows: Array, k: int, n_jobs: int | None
    ) -> Neighbors:
        """Return the ``k`` nearest to some rows of an index of ``X``, copies included.

        A row has -1 for all of them where its list ends within a tie.
        """
        numbers = self.distinct[index.order]
        counts = np.bincount(numbers, minlength=len(self.nearest))
        stacks = np.argsort(numbers, kind="stable"), np.cumsum(counts) - counts, counts
        found = np.empty((len(rows), k), dtype=np.int32)
        distances = np.empty((len(rows), k))
        # The search's own order keeps near rows together, and so in the cache.
        together = np.argsort(numbers[rows], kind="stable")
        parts = [together[part] for part in slices(len(rows), 512)]
        shared = index.space, numbers, self.nearest, stacks, k
        tasks = [rows[part] for part in parts]
        results = run_blocks(_remeasure, tasks, *shared, n_jobs=n_jobs)
        for part, result in zip(parts, results, strict=True):
            found[part], distances[part] = result
        return Neighbors(found, distances)


def _with_copies(listed: Array, stacks: tuple[Array, Array, Array]) -> Array:
    """Return lists of as many rows, in which all copies stand for each distinct row.

    ``stacks`` holds the rows by distinct row, where each starts, and how many it has.
    A list that comes up short is padded with -1.
    """
    rows, starts, counts = stacks
    if (counts[listed] == 1).all():
        return rows[starts[listed]]
    slots = np.arange(listed.shape[1])
    ends = np.cumsum(counts[listed], axis=1)
    entries = (ends[:, None, :-1] <= slots[:, None]).sum(axis=2)
    numbers = np.take_along_axis(listed, entries, axis=1)
    n_to_go = np.take_along_axis(ends, entries, axis=1) - slots
    found = rows.take(starts[numbers] + counts[numbers] - n_to_go, mode="clip")
    return np.where(n_to_go > 0, found, -1)


def _remeasure(
    rows: Array, space: Space, numbers: Array, nearest: Array, stacks: tuple, k: int
) -> tuple[Array, Array]:
    listed = np.column_stack([numbers[rows], nearest[numbers[rows]]])
    candidates = np.sort(_with_copies(listed, stacks), axis=1)  # for the order of ties
    is_other = (candidates >= 0) & (candidates != rows[:, None])
    exact = np.full(candidates.shape, np.inf)
    exact[is_other] = space.pairs(rows, np.nonzero(is_other)[0], candidates[is_other])
    best = np.arange(len(rows))[:, None], sorted_columns(exact)[:, :k]
    found = candidates[best]
    distances = exact[best]
    farthest = exact.max(axis=1, where=is_other, initial=0)
    found[are_tied(distances[:, -1], farthest)] = -1
    return found, distances
