"""Rows that were placed on a map after its fit."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
from scipy.spatial import KDTree

from .._neighbors import EuclideanSpace, check_new_rows, lacks_direction
from .._stats import RegionTree, RowScores
from .._utils import Array
from ..metrics import QualityReport
from .maps import Map, RowNeighbors, row_scores
from .scoring import Scoring


@dataclass(frozen=True, eq=False, kw_only=True)
class AddedMap(Map):
    """Rows that were placed on the map ``base``. Their neighbors are its rows."""

    base: Map

    def over(self, base: Map) -> Self:
        """Return these rows on another state of their map, measured as that is."""
        if base is self.base:
            return self
        reference = dataclasses.replace(self.reference, search=base.reference.search)
        return dataclasses.replace(
            self, reference=reference, scoring=base.scoring, given=None, base=base
        )

    def _score(
        self, scoring: Scoring, components: Sequence[int]
    ) -> QualityReport | None:
        if self.base.reference.X is None or self.reference.X is None:
            return None
        columns = sorted(components)
        return scoring.report_of_added(
            self.base.reference.X,
            self.base.points(columns),
            self.reference.X,
            self.points(columns),
            self.reference.metric,
        )

    def tree(self, components: Sequence[int]) -> RegionTree:
        raise ValueError(
            "Added rows have no tree of regions: that is of the map that they were "
            "added to."
        )

    def of_nearest(self, labels: Array, components: Sequence[int]) -> Array:
        """Return the label of the fitted row that is nearest to each on the map."""

        def find() -> Array:
            fitted = self.base.drawn_rows
            tree = KDTree(self.base.points(components)[fitted])
            return fitted[tree.query(self.points(components)[self.drawn_rows])[1]]

        found = np.full(self.n_samples, -1)
        found[self.drawn_rows] = labels[
            self.results.once(("nearest", frozenset(components)), find)
        ]
        return found

    @cached_property
    def n_copies(self) -> int:
        """How many of the rows repeat a fitted one."""
        X = self.matrix_for("A search for copies")
        index = self.base.reference.graph.index
        X = X[np.flatnonzero(~lacks_direction(X, self.reference.metric))]
        if X.shape[0] == 0:
            return 0
        if isinstance(index.space, EuclideanSpace):
            return int(np.count_nonzero(index.copies.originals(X) >= 0))
        nearest = index.query(X, 1, n_jobs=self.reference.search.n_jobs)
        return int(np.count_nonzero(nearest.distances == 0))

    def _novelty(self) -> RowScores:
        fitted = self.base.matrix_for("Novelty")
        rows = check_new_rows(self.matrix_for("Novelty"), fitted, self.reference.metric)
        return self.base.reference.novelty.of(rows)

    def _full_recall(self, components: Sequence[int], k: int) -> RowScores:
        of_all = dataclasses.replace(self.scoring, n_neighbors=k, max_samples=None)
        report = cast(QualityReport, self._score(of_all, components))
        return RowScores(row_scores(report, "recall", self.n_samples), 1.0)

    def neighbors(self, k: int) -> RowNeighbors:
        graph = self.base.graph
        k = min(k, graph.k)
        rows = np.full((self.n_samples, k), -1)
        distances = np.full(self.n_samples, np.inf)
        X = self.matrix_for("A search for neighbors")
        searched = np.flatnonzero(~lacks_direction(X, self.reference.metric))
        if k == 0 or len(searched) == 0:
            return RowNeighbors(rows, distances, 1.0)
        found = graph.index.query(X[searched], k, **graph.search.keywords())
        rows[searched] = graph.order[found.indices]
        distances[searched] = found.distances.mean(axis=1)
        return RowNeighbors(rows, distances, found.recall)

    def both_neighbors(
        self, row: int, k: int, components: Sequence[int]
    ) -> tuple[Array, Array]:
        self._check_has_neighbors(row)
        values = self.matrix_for("plot_neighbors")[[row]]
        k = min(k, len(self.base.graph))
        in_input = self.base.graph.index
        on_map = self.base.index_of_points(components)
        place = self.points(components)[[row]]
        return (
            in_input.order[in_input.query(values, k).indices[0]],
            on_map.order[on_map.query(place, k).indices[0]],
        )
