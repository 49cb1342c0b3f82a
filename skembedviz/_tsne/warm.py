"""What a fit with ``warm_start`` takes from the last one: places, and neighbors."""

from typing import Any, NamedTuple

import numpy as np

from .._neighbors import (
    Metric,
    NeighborIndex,
    Neighbors,
    TunedMetric,
    grow_graph,
    is_worth_growing,
)
from .._utils import Array
from .fingerprints import Sample
from .placement import N_NEIGHBORS, LaidOut, place


class KeptGraph(NamedTuple):
    """The neighbors of a fit, whose row ``i`` is the laid-out row ``order[i]``."""

    neighbors: Array
    order: Array
    metric: Metric
    is_exact: bool


class WarmStart:
    """The rows that were laid out ``last``, as a start for those of a ``sample``."""

    def __init__(
        self,
        last: LaidOut,
        kept: KeptGraph | None,
        sample: Sample,
        metric: Metric,
        n_jobs: int | None,
    ) -> None:
        self.last = last
        self.kept = kept
        self.sample = sample
        self.n_jobs = n_jobs
        # The keywords of a tuned metric may be anything, so they are not compared.
        is_plain = not isinstance(metric, TunedMetric) and metric != "precomputed"
        last_metric = last.index.metric if kept is None else kept.metric
        self.has_same_metric = is_plain and metric == last_metric
        self.fingerprints = last.fingerprints_of(sample.rows, n_jobs)
        self.before = last.find(self.fingerprints)  # which row each was, or -1
        self.added = np.flatnonzero(self.before < 0)

    @property
    def change(self) -> float:
        """The share of the rows that were added or are gone; 1 by another metric."""
        if not self.has_same_metric:
            return 1.0
        n_gone = len(self.last.places) - (len(self.before) - len(self.added))
        return (len(self.added) + n_gone) / len(self.before)

    def _can_grow(self, index: NeighborIndex, k: int, method: str) -> bool:
        kept, n, n_added = self.kept, len(self.before), len(self.added)
        return (
            kept is not None
            and self.has_same_metric
            and kept.neighbors.shape[1] == k
            and len(kept.neighbors) == n - n_added  # no row is gone
            and (kept.is_exact or index.approximates(method, n))
            and is_worth_growing(index, n_added, method)
        )

    def graph(
        self, index: NeighborIndex, k: int, method: str, settings: dict[str, Any]
    ) -> Neighbors:
        """Return the neighbors of all rows, from the kept ones if those can serve."""
        if self.kept is None or not self._can_grow(index, k, method):
            return index.graph(k, method=method, **settings)
        neighbors, order, _, is_exact = self.kept
        earlier = np.argsort(self.before)[len(self.added) :][order]
        graph = grow_graph(index, earlier, neighbors, is_exact, **settings)
        # The rows keep their order in memory, and an added one joins its nearest.
        rank = np.full(len(self.before), len(earlier))
        rank[earlier] = np.arange(len(earlier))
        rank[self.added] = rank[graph.indices[self.added, :4]].min(axis=1)
        return graph._replace(by_locality=np.argsort(rank, kind="stable"))

    def _place_by_graph(self, graph: Neighbors, places: Array) -> Array:
        """Place the added rows with enough earlier neighbors; return the others."""
        were = self.before[graph.indices[self.added]]
        is_known = np.count_nonzero(were >= 0, axis=1) >= N_NEIGHBORS
        if is_known.any():
            rows, were = self.added[is_known], were[is_known]
            slots = np.argsort(were < 0, axis=1, kind="stable")[:, :N_NEIGHBORS]
            # Gaussian weights give back the squared distances, shifted and scaled.
            squared = -np.log(graph.distances[rows[:, None], slots], dtype=float)
            neighbors = np.take_along_axis(were, slots, axis=1)
            places[rows] = place(self.last.places, neighbors, squared, self.n_jobs)
        return self.added[~is_known]

    def places(self, graph: Neighbors) -> Array:
        """Return where the last fit's ``transform`` puts the rows, as a starting map.

        Most need no search of their own, for the new ``graph`` has their neighbors.
        """
        places = self.last.places[self.before].astype(float)
        rest = self.added
        if self.has_same_metric:
            rest = self._place_by_graph(graph, places)
        if len(rest):
            rows = self.sample.rows[rest]
            places[rest] = self.last.place(rows, self.n_jobs, self.fingerprints[rest])
        places -= places.mean(axis=0)
        return np.pad(places, ((0, 0), (0, places.shape[1] == 1))).astype(np.float32)
