"""The neighbor graph of an input, which every score of a row or of a group reads.

It settles once what is near what. A tie goes to the earlier row in one shuffled order.
Copies (see ``copies.py``) are neighbors like any other, and count once in ``distinct``.
Under the cosine an empty row has no direction, so it has no neighbors and is nobody's.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._utils import Array, Matrix, are_empty, slices
from .fitted import FittedNeighbors
from .index import NeighborIndex, Neighbors, wants_approximation
from .metric import Metric
from .pairwise import STANDARDIZED_METRICS
from .search import NeighborSearch

DISTINCT_NEIGHBORS = 15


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
