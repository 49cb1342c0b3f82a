"""What a Display finds out about its rows: each thing once, when it is first needed."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .._neighbors import (
    NeighborIndex,
    Neighbors,
    check_rows,
    make_space,
    true_distances,
)
from .._scene import (
    Arrows,
    Classes,
    MapOptions,
    Scene,
    Target,
    column_spreads,
    row_scores,
)
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    fixed_seed,
    make_rng,
    sample_groups,
)
from ..metrics import (
    MIN_EVIDENCE,
    Agreement,
    NeighborSearch,
    Novelty,
    QualityReport,
    RegionReport,
    RowScores,
    judge_regions,
    label_agreement,
    recall_of_every_row,
    region_labels,
)
from .coordinates import drawn_points
from .inputs import NO_CLASSES
from .rows import GivenRows
from .scoring import Scoring

T = TypeVar("T")
TEXT_REGIONS = 30  # asked for where there are texts, so that an even blob has topics
ROWS_PER_TEXT_REGION = 25
MEDOID_ROWS = 300  # of a group, among which the most typical one is sought


class View(NamedTuple):
    """One Display at one time: what it knows, what it shows, and how."""

    study: "Study"
    scene: Scene
    options: MapOptions


class Regions(NamedTuple):
    """The regions of one view, and the verdict on their gaps if there is an input."""

    labels: Array
    report: RegionReport | None


@dataclass(eq=False)
class Study(GivenRows):
    """The attributes of a Display at one time, and all that follows from them."""

    scoring: Scoring | None
    base: "Study | None"  # of the map that these rows were added to

    def __post_init__(self) -> None:
        self.results: dict[tuple, Any] = {}

    def is_of(self, *inputs: Any) -> bool:
        """Tell whether this study was made from these very objects."""
        own = [getattr(self, field.name) for field in dataclasses.fields(self)]
        return all(a is b for a, b in zip(own, inputs, strict=True))

    def _check(self, X: MatrixLike) -> Matrix:
        # The distances of added rows are to the fitted ones, and so not square.
        return check_rows(X, self.metric) if self.base else super()._check(X)

    def _once(self, key: tuple, compute: Callable[[], T]) -> T:
        if key not in self.results:
            self.results[key] = compute()
        return self.results[key]

    def has(self, *key: Any) -> bool:
        """Tell whether a result whose key starts like this has been computed."""
        return any(known[: len(key)] == key for known in self.results)

    @property
    def search(self) -> NeighborSearch:
        """How the neighbors of all rows are found."""
        scoring = self.scoring or Scoring(None, self.metric, None, None, 0, False)
        seed = fixed_seed(scoring.random_state)
        return NeighborSearch(
            self.metric, "auto", scoring.n_jobs, seed, scoring.verbose
        )

    def points(self, options: MapOptions) -> Array:
        """Return the coordinates that are drawn."""
        return drawn_points(self.embedding, options.components)

    def _view(self, options: MapOptions) -> tuple:
        return frozenset(options.components), options.n_regions

    def has_regions(self, options: MapOptions) -> bool:
        """Tell whether the regions of this view have been found."""
        return self.has("regions", *self._view(options))

    def regions(self, options: MapOptions) -> Regions:
        """Return the regions of the columns that are drawn."""
        if self.base is not None:
            raise ValueError(
                "Added rows have no regions or clusters of their own: those are of "
                "the map that they were added to."
            )

        def find() -> Regions:
            points, count, search = self.points(options), options.n_regions, self.search
            if count == "auto" and self.texts is not None:
                count = min(TEXT_REGIONS, max(len(points) // ROWS_PER_TEXT_REGION, 1))
            labels = region_labels(points, count, search.seed, search.n_jobs)
            if self.matrix is None:
                return Regions(labels, None)
            settings = self.metric, search.n_jobs, search.seed, search.verbose
            return Regions(labels, judge_regions(self.matrix, labels, *settings))

        return self._once(("regions", *self._view(options)), find)

    def found_groups(self, noun: str, target: Target, options: MapOptions) -> Classes:
        """Return the regions or the clusters, with their names."""
        if noun == "cluster":
            self.matrix_for("A check of clusters")
        labels, report = self.regions(options)
        if noun == "cluster":
            if report is None or report.cluster_labels is None:
                raise ValueError(
                    f"With fewer than {MIN_EVIDENCE} distinct rows there are too few "
                    'rows to judge which gaps are real. Use "region".'
                )
            labels = report.cluster_labels
        n = int(labels.max()) + 1
        class_names = tuple(target.names) if isinstance(target, Classes) else None
        names = self._once(
            ("names", noun, *self._view(options), class_names),
            lambda: self.contents(target).names(labels, n, noun),
        )
        return Classes(list(range(n)), labels % (n + 1), names, noun=noun)

    @cached_property
    def known_rows(self) -> Novelty:
        """These rows, as what others are more or less like."""
        rows = np.arange(self.n_samples)
        return Novelty(self.matrix_for("Novelty"), rows, self.search)

    def novelty(self) -> RowScores:
        """Return how unlike the fitted rows each row is."""
        if (base := self.base) is None:
            return self._once(("novelty",), lambda: self.known_rows.of_known_rows())
        return self._once(("novelty",), lambda: base.known_rows.of(self.X))

    def agreement(self, target: Target) -> Agreement:
        """Return what each row's neighbors say of its class."""
        if self.base is not None or not isinstance(target, Classes):
            raise ValueError(NO_CLASSES)
        codes = np.where(target.codes < len(target.classes), target.codes, -1)
        X = self.matrix_for("Label agreement")
        return self._once(
            ("agreement",), lambda: label_agreement(X, codes, self.search)
        )

    @property
    def index(self) -> NeighborIndex:
        """A new index of the input rows that are on the map."""
        is_drawn = np.isfinite(drawn_points(self.embedding, (0, 1))[:, 0])
        order = self.search.shuffled(np.flatnonzero(is_drawn))
        return NeighborIndex(self.matrix_for("A search"), order, self.metric)

    def graph(self, k: int) -> Neighbors:
        """Return the ``k`` nearest to each row of ``index``."""
        search = self.search.keywords()
        return self._once(("graph", k), lambda: self.index.graph(k, **search))

    def full_recall(self, k: int, options: MapOptions) -> RowScores:
        """Return the recall of every row, where the report has that of a sample."""
        points = self.points(options)

        def compute() -> RowScores:
            if self.base is None:
                return recall_of_every_row(
                    self.index.order, self.graph(k), points, self.search
                )
            scoring = Scoring(
                k, self.metric, None, self.search.n_jobs, self.search.seed, False
            )
            report = cast(QualityReport, self.report(scoring, options))
            return RowScores(row_scores(report, "recall", len(points)), 1.0)

        return self._once(("recall", frozenset(options.components), k), compute)

    def report(self, scoring: Scoring, options: MapOptions) -> QualityReport | None:
        """Score the drawn columns; for added rows, against the fitted ones."""
        points = self.points(options)
        if self.base is None:
            return scoring.report(self.X, points, self.metric, strict=True)
        fitted = self.base.X, self.base.points(options)
        return scoring.report_of_added(*fitted, self.X, points, self.metric)

    def arrows(self, options: MapOptions) -> Arrows:
        """Return the features that move a row farthest in the drawn columns."""
        if self.origin is None or self.reference is None:
            raise ValueError(
                "loadings needs the fitted reducer and its input columns: make the "
                "map with from_estimator."
            )
        chain, features = self.origin.chain, self.reference
        shifts = self._once(
            ("shifts",),
            lambda: chain.shifts(features.matrix, column_spreads(features.matrix)[1]),
        )[:, list(options.components)]
        lengths = np.linalg.norm(shifts, axis=1)
        longest = np.argsort(-lengths, kind="stable")[: options.loadings]
        longest = longest[lengths[longest] > 0]
        return Arrows([features.name(column) for column in longest], shifts[longest])

    def typical_rows(self, groups: Array, options: MapOptions) -> dict[int, int]:
        """Return the row of each group that is nearest to its others in the input."""
        X, metric = self.matrix, self.metric
        if X is None or (self.base and metric == "precomputed"):
            X, metric = np.nan_to_num(self.points(options)), "euclidean"
        rows = sample_groups(groups, MEDOID_ROWS, make_rng(self.search.seed))
        rows = rows[np.argsort(groups[rows], kind="stable")]
        space, typical = make_space(X, rows, metric), {}
        for group in np.unique(groups[rows]).tolist():
            own = np.flatnonzero(groups[rows] == group)
            distances = space.block(own, slice(own[0], own[-1] + 1))
            total = true_distances(distances, metric).sum(axis=1)
            typical[group] = int(rows[own[total.argmin()]])
        return typical
