"""The neighbor graph of an input, which every score of a row or of a group reads.

It settles once what is near what. A tie goes to the earlier row in one shuffled order.
Copies (see ``copies.py``) are neighbors like any other, and count once in ``distinct``.
Under the cosine an empty row has no direction, so it has no neighbors and is nobody's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .._utils import (
    Array,
    Matrix,
    are_empty,
    check_choice,
    make_rng,
    run_blocks,
    slices,
)
from .index import METHODS, NeighborIndex, Neighbors, wants_approximation
from .metric import Metric
from .ranks import are_tied, sorted_columns
from .spaces import STANDARDIZED_METRICS, Space

# For each row: the 30 of a map's graph, and some more to see whether a tie goes on.
N_FITTED_NEIGHBORS = 34

DISTINCT_NEIGHBORS = 15


@dataclass(frozen=True)
class NeighborSearch:
    """How the neighbors of all rows are to be found."""

    metric: Metric
    method: str
    n_jobs: int | None
    seed: int
    verbose: bool

    def __post_init__(self) -> None:
        check_choice(self.method, "neighbors", METHODS)

    def shuffled(self, rows: Array) -> Array:
        """Return ``rows`` in the order that breaks ties, which is that of a report."""
        return rows[make_rng(self.seed).permutation(len(rows))]

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of ``NeighborIndex.graph`` and ``query``."""
        return {
            "method": self.method,
            "rng": make_rng(self.seed),
            "n_jobs": self.n_jobs,
            "verbose": self.verbose,
        }


class FittedNeighbors(NamedTuple):
    """The neighbors that a fit found anyway, so that a graph need not search again.

    They are among the distinct rows of ``X``, with ties in any order.
    """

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


def lacks_direction(X: Matrix, metric: Metric) -> Array:
    """Tell which rows are empty under a metric that compares directions."""
    return are_empty(X) if metric == "cosine" else np.zeros(X.shape[0], dtype=bool)


class Distinct(NamedTuple):
    """A graph without its copies."""

    graph: "NeighborGraph"
    places: Array  # for each row of the whole graph, where it or its original is


class NeighborGraph:
    """The ``k`` nearest to each row of an index, found when they are first read.

    A row's *place* is where it stands in ``order``, and ``found`` is in those terms. It
    has fewer than ``k`` columns where the rows are too few. Most of it is read from
    ``start``, if that is given: the neighbors that a fit found among the same rows, or
    a larger graph and the places of these rows in it.
    """

    def __init__(
        self,
        index: NeighborIndex,
        search: NeighborSearch,
        k: int,
        start: "FittedNeighbors | tuple[NeighborGraph, Array] | None" = None,
    ) -> None:
        self.index = index
        self.X = index.X
        self.order = index.order
        self.search = search
        self.k = max(min(k, len(self.order) - 1), 0)
        self._start = start
        self.thinned: Distinct | None = None  # kept by ``without_near_copies``

    @classmethod
    def of(
        cls,
        X: Matrix,
        search: NeighborSearch,
        k: int,
        *,
        rows: Array | None = None,
        fitted: FittedNeighbors | None = None,
    ) -> Self:
        """Return the graph of ``X``, or of some ``rows`` in a shuffle of their own."""
        order = search.shuffled(np.arange(X.shape[0]) if rows is None else rows)
        order = order[~lacks_direction(X, search.metric)[order]]
        index = NeighborIndex(X, order, search.metric)
        # These two take their units from the rows, of which a fit leaves out copies.
        is_usable = search.metric not in STANDARDIZED_METRICS
        return cls(index, search, k, fitted if is_usable else None)

    def __len__(self) -> int:
        return len(self.order)

    @property
    def is_searched(self) -> bool:
        """Whether ``found`` has been read."""
        return "found" in vars(self)

    @property
    def starts_from_fit(self) -> bool:
        """Whether ``found`` costs little however many the rows are."""
        return isinstance(self._start, FittedNeighbors) and self._serves(self._start)

    def _serves(self, fitted: FittedNeighbors) -> bool:
        may_miss = wants_approximation(self.search.method, len(self), len(self))
        return fitted.nearest.shape[1] > self.k and (fitted.is_exact or may_miss)

    def _from_fit(self, fitted: FittedNeighbors) -> Neighbors | None:
        if not self._serves(fitted):
            return None
        every = np.arange(len(self))
        found = fitted.neighbors(self.index, every, self.k, self.search.n_jobs)
        # How many an approximate search found of so few is measured once it is whole.
        return found._replace(recall=1.0 if fitted.is_exact else np.nan)

    def _from_graph(self, whole: "NeighborGraph", places: Array) -> Neighbors | None:
        if len(places) / len(whole) * whole.k < 0.97 * self.k:
            return None  # most lists would come up short
        place_here = np.full(len(whole), -1, dtype=np.int32)
        place_here[places] = np.arange(len(places))
        indices = np.empty((len(places), self.k), dtype=np.int32)
        distances = np.empty((len(places), self.k))
        for part in slices(len(places), 4096):
            listed = place_here[whole.found.indices[places[part]]]
            kept = np.argsort(listed < 0, axis=1, kind="stable")[:, : self.k]
            indices[part] = np.take_along_axis(listed, kept, axis=1)
            distances[part] = whole.found.distances[places[part, None], kept]
        return Neighbors(indices, distances, whole.found.recall)

    @cached_property
    def found(self) -> Neighbors:
        """The places of each row's nearest, and how far they are."""
        if self.k == 0:
            return Neighbors(np.zeros((len(self), 0), int), np.zeros((len(self), 0)))
        partial = None
        if isinstance(self._start, FittedNeighbors):
            partial = self._from_fit(self._start)
        elif self._start is not None:
            partial = self._from_graph(*self._start)
        if partial is None:
            return self.index.graph(self.k, **self.search.keywords())
        return self.index.completed(partial, **self.search.keywords())

    def nearest_to(self, places: Array, k: int) -> Array:
        """Return the places of the ``k`` nearest to a few rows, and no others."""
        n_jobs = self.search.n_jobs
        found = np.full((len(places), k), -1)
        if isinstance(self._start, FittedNeighbors) and self.starts_from_fit:
            found[:] = self._start.neighbors(self.index, places, k, n_jobs).indices
        if len(short := np.flatnonzero(found[:, -1] < 0)):
            found[short] = self.index.neighbors_of(places[short], k, n_jobs).indices
        return found

    def among(self, places: Array, k: int) -> "NeighborGraph":
        """Return a graph of the rows at these rising places, of at least ``k``."""
        if len(places) == len(self) and min(k, len(self) - 1) <= self.k:
            return self
        return NeighborGraph(self.index.among(places), self.search, k, (self, places))

    def nearest_rows(self, k: int) -> tuple[Array, float]:
        """Return the positions in ``X`` of each row's nearest, and the search's recall.

        They are -1 for a row of ``X`` that is not in the graph.
        """
        found = self.among(np.arange(len(self)), k).found
        nearest = found.indices[:, :k]
        rows = np.full((self.X.shape[0], nearest.shape[1]), -1)
        rows[self.order] = self.order[nearest]
        return rows, found.recall

    @cached_property
    def distinct(self) -> Distinct:
        """The graph of the first row of each set of copies."""
        graph = self
        places = np.arange(len(self))
        while graph.k:  # again, where copies had hidden further ones from each other
            first = graph.index.copies.first_in_graph(*graph.found[:2])
            kept, place_of_first = np.unique(first, return_inverse=True)
            if len(kept) == len(graph):
                break
            graph = graph.among(kept, min(self.k, DISTINCT_NEIGHBORS))
            places = place_of_first[places]
        return Distinct(graph, places)
