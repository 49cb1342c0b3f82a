"""Coordinates and the rows that they are scored against: scores, regions, neighbors."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from .._neighbors import (
    FittedNeighbors,
    Metric,
    NeighborGraph,
    NeighborIndex,
    NeighborSearch,
    check_metric_input,
    check_rows,
    lacks_direction,
    true_distances,
)
from .._stats import (
    AGREEMENT_NEIGHBORS,
    Novelty,
    RegionTree,
    RowScores,
    near_copies,
    recall_of_every_row,
)
from .._utils import Array, Matrix, MatrixLike, are_equal, n_rows
from ..metrics import QualityReport, RegionReport
from .annotations import check_lengths
from .cache import Cache
from .scoring import Scoring, check_embedding, drawn_points

DENSITY_NEIGHBORS = 10
GRAPH_NEIGHBORS = AGREEMENT_NEIGHBORS  # the most that any reader of the graph needs


@dataclass(frozen=True, eq=False)
class Reference:
    """``X`` under its metric. It knows no map, so it outlasts a change of one.

    ``fitted_neighbors`` were found by the fit of the map, perhaps among these rows.
    Rows that were added to a map have no graph of their own.
    """

    X: MatrixLike | None
    search: NeighborSearch
    fitted_neighbors: FittedNeighbors | None = None
    is_added: bool = False
    name: str | None = None  # for a caption, where ``X`` is one of several candidates

    @property
    def metric(self) -> Metric:
        """The metric of ``X``."""
        return self.search.metric

    @cached_property
    def _checked(self) -> Matrix | Exception | None:
        if self.X is None:
            return None
        # The distances of added rows are to the fitted ones, and so not square.
        check = check_rows if self.is_added else check_metric_input
        try:
            return check(self.X, self.metric)
        except (ValueError, TypeError) as error:
            return error

    @property
    def matrix(self) -> Matrix | None:
        """``X`` as valid input for the metric; None if there is none, or it is not."""
        return None if isinstance(self._checked, Exception) else self._checked

    def matrix_for(self, purpose: str) -> Matrix:
        """Return ``matrix``, or raise that ``purpose`` cannot do without it."""
        if self.X is None:
            raise ValueError(f"{purpose} needs the input rows: pass X to the Display.")
        if self.matrix is None:
            raise ValueError(f"{purpose} needs the input rows. {self._checked}")
        return self.matrix

    @cached_property
    def graph(self) -> NeighborGraph:
        """The nearest to each row. No search is made until it is read."""
        X = self.matrix_for("A search for neighbors")
        fitted = self.fitted_neighbors
        if fitted is not None and not are_equal(fitted.X, X):
            fitted = None
        return NeighborGraph.of(X, self.search, GRAPH_NEIGHBORS, fitted=fitted)

    @cached_property
    def density(self) -> Array:
        """How many times nearer each row's neighbors are than those of a usual row."""
        self.matrix_for("input_density")
        distinct, places = self.graph.distinct  # for copies would be infinitely dense
        values = np.full(self.graph.X.shape[0], np.nan)
        if distinct.k:
            nearest = distinct.found.distances[:, :DENSITY_NEIGHBORS]
            radii = true_distances(nearest, self.metric).mean(axis=1)
            values[self.graph.order] = (np.median(radii) / radii)[places]
        return values

    @cached_property
    def near_copies(self) -> tuple[Array, Array]:
        """The positions of pairs of rows that join all copies and near copies."""
        return near_copies(self.graph)

    @cached_property
    def novelty(self) -> Novelty:
        """These rows, as what others are more or less like."""
        self.matrix_for("Novelty")
        return Novelty(self.graph)


class UserReport(NamedTuple):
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
    user_report: UserReport | None = None
    cache: Cache = field(default_factory=Cache, init=False)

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
            return dataclasses.replace(self, scoring=unscored, user_report=None)
        if any(report is result for result in self.cache.values()):
            return self
        scoring = self.scoring
        if scoring.n_neighbors is None and isinstance(report, QualityReport):
            scoring = scoring.like(report)
        return dataclasses.replace(
            self, scoring=scoring, user_report=UserReport(report)
        )

    def with_embedding(self, embedding: MatrixLike) -> Self:
        """Return the map of other coordinates. Scores that were in use do not pass."""
        given = None if ("user report",) in self.cache else self.user_report
        return dataclasses.replace(self, embedding=embedding, user_report=given)

    def with_X(self, X: MatrixLike | None) -> Self:
        """Return this map, scored against other rows."""
        name = self.reference.name if X is self.reference.X else None
        return self._with_reference(
            dataclasses.replace(self.reference, X=X, fitted_neighbors=None, name=name)
        )

    def with_reference_name(self, name: str) -> Self:
        """Return this map, with its scores, under a name for its ``X``."""
        reference = dataclasses.replace(self.reference, name=name)
        named = dataclasses.replace(self, reference=reference)
        named.cache.update(self.cache)
        return named

    def with_metric(self, metric: Metric) -> Self:
        """Return this map, scored under another metric."""
        search = dataclasses.replace(self.reference.search, metric=metric)
        return self._with_reference(
            dataclasses.replace(self.reference, search=search, fitted_neighbors=None)
        )

    def _with_reference(self, reference: Reference) -> Self:
        given = self.user_report
        if reference.X is None:  # the last scores stay true, and cannot be made again
            for key, result in self.cache.items():
                if key[0] == "report" and result is not None:
                    given = UserReport(result, cast(frozenset[int], key[1]))
        elif self.reference.X is not None and ("user report",) in self.cache:
            given = None
        return dataclasses.replace(self, reference=reference, user_report=given)

    def _is_report_of(self, given: UserReport, components: Sequence[int]) -> bool:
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
        if self.user_report is not None:
            report = self.cache.once(("user report",), self._checked_user_report)
            if self.reference.X is None or self._is_report_of(
                self.user_report, components
            ):
                return report
        if self.reference.X is None:
            return None
        check_lengths(self.n_samples, "the embedding", X=self.reference.X)
        key = "report", frozenset(components)
        return self.cache.once(key, lambda: self._score(self.scoring, components))

    def _checked_user_report(self) -> QualityReport:
        report = cast(UserReport, self.user_report).report
        if not isinstance(report, QualityReport):
            raise TypeError(f"report must be a QualityReport; got {report!r:.60}.")
        if report.n_samples not in (self.n_samples, len(self.drawn_rows)):
            raise ValueError(
                f"report covers {report.n_samples:,} rows, but the embedding has "
                f"{self.n_samples:,}."
            )
        return report

    def scores_other_columns(self, components: Sequence[int]) -> bool:
        """Tell whether ``report`` may be of other columns, for want of a reference."""
        if self.user_report is None or self.reference.X is not None:
            return False
        return not self._is_report_of(self.user_report, components)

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

        return self.cache.once(("tree", frozenset(components)), grow)

    def has_tree(self, components: Sequence[int]) -> bool:
        """Tell whether the ``tree`` has been grown."""
        return ("tree", frozenset(components)) in self.cache

    def has_regions(self, components: Sequence[int], count: int | str) -> bool:
        """Tell whether these regions have been found."""
        return ("regions", frozenset(components), count) in self.cache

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

        return self.cache.once(("regions", frozenset(components), count), find)

    def _novelty(self) -> RowScores:
        return self.reference.novelty.of_own_rows()

    @property
    def has_novelty(self) -> bool:
        """Whether ``novelty`` has been computed."""
        return ("novelty",) in self.cache

    def novelty(self) -> RowScores:
        """Return how unlike the fitted rows each row is."""
        self.matrix_for("Novelty")
        return self.cache.once(("novelty",), self._novelty)

    def _full_recall(self, components: Sequence[int], k: int) -> RowScores:
        return recall_of_every_row(self.graph, self._graph_of_points(components, k), k)

    def _graph_of_points(self, components: Sequence[int], k: int) -> NeighborGraph:
        search = dataclasses.replace(self.reference.search, metric="euclidean")
        points = np.nan_to_num(self.points(sorted(components)))
        return NeighborGraph.of(points, search, k, rows=self.drawn_rows)

    def graph_of_points(self, components: Sequence[int]) -> NeighborGraph:
        """Return the nearest to each row on the map."""
        return self.cache.once(
            ("graph of points", frozenset(components)),
            lambda: self._graph_of_points(components, GRAPH_NEIGHBORS),
        )

    def has_full_recall(self, components: Sequence[int]) -> bool:
        """Tell whether ``recall`` has been computed beyond the report's sample."""
        return ("recall", frozenset(components)) in self.cache

    def recall(self, components: Sequence[int]) -> RowScores:
        """Return the recall of every row, also where the report is of a sample."""
        report = cast(QualityReport, self.report(components))
        if report.exact or self.matrix is None:
            return RowScores(row_scores(report, "recall", self.n_samples), 1.0)
        return self.cache.once(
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
