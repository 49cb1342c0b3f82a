"""Coordinates held against their reference: scores, regions and neighbors."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from .._neighbors import NeighborGraph, NeighborIndex, lacks_direction
from .._stats import RegionTree, RowScores, recall_of_every_row
from .._utils import Array, Matrix, MatrixLike, n_rows
from ..metrics import QualityReport, RegionReport
from .columns import check_lengths
from .coordinates import check_embedding, drawn_points
from .reference import GRAPH_NEIGHBORS, Reference
from .results import Results
from .scoring import Scoring


class GivenReport(NamedTuple):
    """Scores that came from outside, and the columns that they are of if we know."""

    report: QualityReport
    columns: frozenset[int] | None = None


class Regions(NamedTuple):
    """The regions of a map, and the verdict on their gaps if there is an input."""

    labels: Array
    report: RegionReport | None


class RowNeighbors(NamedTuple):
    """The nearest fitted rows to each row, in the input; -1 where it has none."""

    rows: Array
    distances: Array  # the mean for each row, in any one unit
    recall: float


def row_scores(report: QualityReport, name: str, n_samples: int) -> Array:
    """Return one score for every row, NaN where the report has none."""
    scores = np.full(n_samples, np.nan)
    scores[report.sample_indices] = getattr(report, f"sample_{name}")
    return scores


@dataclass(frozen=True, eq=False)
class Map:
    """An embedding and its reference. Each result is of the ``components`` given.

    The order of those changes no result.
    """

    embedding: MatrixLike
    reference: Reference
    scoring: Scoring
    given: GivenReport | None = None
    results: Results = field(default_factory=Results, init=False)

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return n_rows(self.embedding)

    @property
    def matrix(self) -> Matrix | None:
        """The rows of the reference; None if there are no valid ones."""
        check_lengths(self.n_samples, "the embedding", X=self.reference.X)
        return self.reference.matrix

    def matrix_for(self, purpose: str) -> Matrix:
        """Return ``matrix``, or raise that ``purpose`` cannot do without it."""
        check_lengths(self.n_samples, "the embedding", X=self.reference.X)
        return self.reference.matrix_for(purpose)

    def points(self, components: Sequence[int]) -> Array:
        """Return these columns, with NaN throughout each row that is left out."""
        return drawn_points(self.embedding, components)

    @cached_property
    def drawn_rows(self) -> Array:
        """The positions of the rows that have coordinates."""
        finite = check_embedding(self.embedding)[1]
        return np.arange(self.n_samples) if finite is None else finite

    def with_report(self, report: QualityReport | None) -> Self:
        """Return this map with the user's own scores, or with none."""
        if report is None:
            unscored = dataclasses.replace(self.scoring, n_neighbors=None)
            return dataclasses.replace(self, scoring=unscored, given=None)
        if any(report is result for result in self.results.values()):
            return self
        scoring = self.scoring
        if scoring.n_neighbors is None:
            scoring = scoring.like(report)
        return dataclasses.replace(self, scoring=scoring, given=GivenReport(report))

    def with_embedding(self, embedding: MatrixLike) -> Self:
        """Return the map of other coordinates. Scores that were in use do not pass."""
        given = None if ("given",) in self.results else self.given
        return dataclasses.replace(self, embedding=embedding, given=given)

    def with_reference(self, reference: Reference) -> Self:
        """Return this map held against other rows, or under another metric."""
        given = self.given
        if reference.X is None:  # the last scores stay true, and cannot be made again
            for key, result in self.results.items():
                if key[0] == "report" and result is not None:
                    given = GivenReport(result, cast(frozenset[int], key[1]))
        elif self.reference.X is not None and ("given",) in self.results:
            given = None
        return dataclasses.replace(self, reference=reference, given=given)

    def _is_given_of(self, given: GivenReport, components: Sequence[int]) -> bool:
        if given.columns is None:
            return len(components) == np.shape(self.embedding)[1]
        return given.columns == frozenset(components)

    def _score(
        self, scoring: Scoring, components: Sequence[int]
    ) -> QualityReport | None:
        points = self.points(sorted(components))
        return scoring.report(self.reference.X, points, self.reference.metric)

    def report(self, components: Sequence[int]) -> QualityReport | None:
        """Return the scores. Every score that a Display shows comes from here."""
        if self.given is not None:
            report = self.results.once(("given",), self._checked_given)
            if self.reference.X is None or self._is_given_of(self.given, components):
                return report
        if self.reference.X is None:
            return None
        check_lengths(self.n_samples, "the embedding", X=self.reference.X)
        key = "report", frozenset(components)
        return self.results.once(key, lambda: self._score(self.scoring, components))

    def _checked_given(self) -> QualityReport:
        report = cast(GivenReport, self.given).report
        if report.n_samples not in (self.n_samples, len(self.drawn_rows)):
            raise ValueError(
                f"report is of {report.n_samples:,} rows, but the embedding has "
                f"{self.n_samples:,}."
            )
        return report

    def scores_other_columns(self, components: Sequence[int]) -> bool:
        """Tell whether ``report`` may be of other columns, for want of a reference."""
        if self.given is None or self.reference.X is not None:
            return False
        return not self._is_given_of(self.given, components)

    @cached_property
    def graph(self) -> NeighborGraph:
        """The graph of the input rows that are on the map: nearly always all."""
        X = self.matrix_for("A search for neighbors")
        if len(self.drawn_rows) == self.n_samples:
            return self.reference.graph
        search = self.reference.search
        return NeighborGraph.of(X, search, GRAPH_NEIGHBORS, rows=self.drawn_rows)

    def tree(self, components: Sequence[int]) -> RegionTree:
        """Return the tree of which regions and clusters are cuts."""

        def grow() -> RegionTree:
            graph = None if self.matrix is None else self.graph
            points = self.points(sorted(components))
            return RegionTree(points, graph, self.reference.search)

        return self.results.once(("tree", frozenset(components)), grow)

    def has_regions(self, components: Sequence[int], count: int | str) -> bool:
        """Tell whether these regions have been found."""
        return ("regions", frozenset(components), count) in self.results

    def regions(
        self, components: Sequence[int], count: int | str, names: Sequence[str] | None
    ) -> Regions:
        """Return so many regions, judged if there is an input (of these ``names``)."""

        def find() -> Regions:
            tree = self.tree(components)
            labels = tree.labels(count)
            if tree.graph is None:
                return Regions(labels, None)
            return Regions(labels, RegionReport(**tree.measure(labels, names)))

        return self.results.once(("regions", frozenset(components), count), find)

    def _novelty(self) -> RowScores:
        return self.reference.novelty.of_own_rows()

    @property
    def has_novelty(self) -> bool:
        """Whether ``novelty`` has been computed."""
        return ("novelty",) in self.results

    def novelty(self) -> RowScores:
        """Return how unlike the fitted rows each row is."""
        self.matrix_for("Novelty")
        return self.results.once(("novelty",), self._novelty)

    def _full_recall(self, components: Sequence[int], k: int) -> RowScores:
        return recall_of_every_row(self.graph, self._graph_of_points(components, k), k)

    def _graph_of_points(self, components: Sequence[int], k: int) -> NeighborGraph:
        search = dataclasses.replace(self.reference.search, metric="euclidean")
        points = np.nan_to_num(self.points(sorted(components)))
        return NeighborGraph.of(points, search, k, rows=self.drawn_rows)

    def graph_of_points(self, components: Sequence[int]) -> NeighborGraph:
        """Return the nearest to each row on the map."""
        return self.results.once(
            ("graph of points", frozenset(components)),
            lambda: self._graph_of_points(components, GRAPH_NEIGHBORS),
        )

    def has_full_recall(self, components: Sequence[int]) -> bool:
        """Tell whether ``recall`` has been computed beyond the report's sample."""
        return ("recall", frozenset(components)) in self.results

    def recall(self, components: Sequence[int]) -> RowScores:
        """Return the recall of every row, also where the report is of a sample."""
        report = cast(QualityReport, self.report(components))
        if report.exact or self.matrix is None:
            return RowScores(row_scores(report, "recall", self.n_samples), 1.0)
        return self.results.once(
            ("recall", frozenset(components)),
            lambda: self._full_recall(components, report.n_neighbors),
        )

    def neighbors(self, k: int) -> RowNeighbors:
        """Return each row's ``k`` nearest in the input, of those on the map."""
        graph = self.graph
        rows, recall = graph.nearest_rows(k)
        distances = np.full(self.n_samples, np.inf)
        if graph.k:
            distances[graph.order] = graph.found.distances[:, :k].mean(axis=1)
        return RowNeighbors(rows, distances, recall)

    def _is_empty(self, row: int) -> bool:
        X = self.matrix if self.reference.metric == "cosine" else None
        return X is not None and bool(lacks_direction(X[[row]], "cosine")[0])

    def listed_neighbors(self, row: int, components: Sequence[int]) -> Array:
        """Return the input neighbors of a row as far as they are known: no search."""
        report = self.report(components)
        if report is None or self._is_empty(row):
            return np.zeros(0, dtype=np.intp)
        at = report.sample_indices.searchsorted(row)
        if at < len(report.sample_indices) and report.sample_indices[at] == row:
            return report.input_neighbors[at]
        if "graph" not in vars(self) or not self.graph.is_searched:
            return np.zeros(0, dtype=np.intp)
        order = self.graph.order
        return order[
            self.graph.found.indices[order == row, : report.n_neighbors]
        ].ravel()

    def index_of_points(self, components: Sequence[int]) -> NeighborIndex:
        """Return an index of the points, whose ties go as those of the input do."""
        order = self.reference.search.shuffled(self.drawn_rows)
        points = np.nan_to_num(self.points(components))
        return NeighborIndex(points, order, "euclidean")

    def _check_has_neighbors(self, row: int) -> None:
        if row not in self.drawn_rows:
            raise ValueError(
                f"Row {row} is not on the map: its coordinates are not finite."
            )
        if self._is_empty(row):
            raise ValueError(
                f"Row {row} is empty, so by the cosine it has no neighbors."
            )

    def both_neighbors(
        self, row: int, k: int, components: Sequence[int]
    ) -> tuple[Array, Array]:
        """Return the exact nearest rows in the input and on the map."""
        self._check_has_neighbors(row)
        if len(self.graph) < 2:
            raise ValueError("A map of one row has no neighbors.")
        k = min(k, len(self.graph) - 1)

        def nearest(index: NeighborIndex) -> Array:
            place = np.flatnonzero(index.order == row)
            return index.order[index.neighbors_of(place, k).indices[0]]

        return nearest(self.graph.index), nearest(self.index_of_points(components))
