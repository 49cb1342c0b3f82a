"""Rows that were placed on a map after its fit."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from .._neighbors import check_new_rows, lacks_direction
from .._utils import Array
from ..metrics import QualityReport, RegionTree, RowScores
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
            "Added rows have no regions or clusters of their own: those are of "
            "the map that they were added to."
        )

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
