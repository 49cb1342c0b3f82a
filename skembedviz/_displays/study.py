"""What a Display finds out about its rows: each thing once, when it is first needed."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .._neighbors import (
    EUCLIDEAN_METRICS,
    Metric,
    check_metric_input,
    check_rows,
    make_space,
    true_distances,
)
from .._reducers import Chain, Vectorizer
from .._scene import (
    Arrows,
    Classes,
    Contents,
    Features,
    MapOptions,
    Scene,
    Target,
    column_spreads,
    is_raw_text,
    numeric_columns,
    read_texts,
    row_scores,
    variance_note,
)
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    column_names,
    fixed_seed,
    make_rng,
    n_rows,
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
from .inputs import NO_CLASSES, check_lengths
from .scoring import Scoring

T = TypeVar("T")
TEXT_REGIONS = 30  # asked for where there are texts, so that an even blob has topics
ROWS_PER_TEXT_REGION = 25
MEDOID_ROWS = 300  # of a group, among which the most typical one is sought


class Origin(NamedTuple):
    """The fitted estimator behind a map, and what it was given."""

    chain: Chain
    given: Any  # X as the user passed it
    reference_name: str | None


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
class Study:
    """The attributes of a Display at one time, and all that follows from them."""

    embedding: MatrixLike
    y: ColumnLike
    X: MatrixLike
    metric: Metric
    given_texts: ColumnLike
    data: Any
    origin: Origin | None
    scoring: Scoring | None
    base: "Study | None"  # of the map that these rows were added to

    def __post_init__(self) -> None:
        self.n_samples = n_rows(self.embedding)
        self.results: dict[tuple, Any] = {}

    def is_of(self, *inputs: Any) -> bool:
        """Tell whether this study was made from these very objects."""
        own = [getattr(self, field.name) for field in dataclasses.fields(self)]
        return all(a is b for a, b in zip(own, inputs, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        # A vectorizer's analyzer may be a closure, which cannot be pickled.
        return {k: v for k, v in vars(self).items() if k != "vectorizer"}

    def _once(self, key: tuple, compute: Callable[[], T]) -> T:
        if key not in self.results:
            self.results[key] = compute()
        return self.results[key]

    def has(self, *key: Any) -> bool:
        """Tell whether a result whose key starts like this has been computed."""
        return any(known[: len(key)] == key for known in self.results)

    @property
    def given(self) -> Any:
        """``X`` as the user passed it, before any step of a Pipeline."""
        return self.X if self.origin is None else self.origin.given

    @property
    def search(self) -> NeighborSearch:
        """How the neighbors of all rows are found."""
        scoring = self.scoring or Scoring(None, self.metric, None, None, 0, False)
        seed = fixed_seed(scoring.random_state)
        return NeighborSearch(
            self.metric, "auto", scoring.n_jobs, seed, scoring.verbose
        )

    @cached_property
    def _checked_input(self) -> Matrix | Exception | None:
        if self.X is None:
            return None
        check_lengths(self.n_samples, "the embedding", X=self.X)
        check = check_rows if self.base else check_metric_input
        try:
            return check(self.X, self.metric)
        except (ValueError, TypeError) as error:
            return error

    @property
    def matrix(self) -> Matrix | None:
        """``X`` as valid input for the metric; None if there is none, or it is not."""
        found = self._checked_input
        return None if isinstance(found, Exception) else found

    def matrix_for(self, purpose: str) -> Matrix:
        """Return ``matrix``, or raise that ``purpose`` cannot do without it."""
        if self.X is None:
            raise ValueError(f"{purpose} needs the input rows: pass X to the Display.")
        if self.matrix is None:
            raise ValueError(f"{purpose} needs the input rows. {self._checked_input}")
        return self.matrix

    @cached_property
    def vectorizer(self) -> Vectorizer | None:
        """The Pipeline's reader of raw text, if it starts with one."""
        return None if self.origin is None else self.origin.chain.vectorizer(self.given)

    @cached_property
    def texts(self) -> list[str] | None:
        """The text of each row: as given, or else the raw text that was embedded."""
        if self.given_texts is not None:
            return read_texts(self.given_texts)
        if self.vectorizer is not None:
            return read_texts(self.vectorizer.texts)
        return read_texts(self.given) if is_raw_text(self.given) else None

    @cached_property
    def reference(self) -> Features | None:
        """The columns that the map is scored against."""
        if self.matrix is None or self.metric == "precomputed":
            return None
        names: Any = column_names(self.X)
        if names is None and self.origin is not None:
            names = self.origin.chain.reference_names(column_names(self.given))
        is_named = names is not None and not all(
            re.fullmatch(r"x?\d+", str(n)) for n in names
        )
        return Features(self.matrix, [str(n) for n in names] if is_named else None)

    @cached_property
    def tables(self) -> list[Features]:
        """The numeric columns of the input, as the user knows them, and of ``data``."""
        own = self.reference
        if self.given is not self.X or own is None:
            is_distances = self.metric == "precomputed" and self.given is self.X
            own = (None if is_distances else numeric_columns(self.given)) or own
        return [table for table in (own, numeric_columns(self.data)) if table]

    def contents(self, target: Target) -> Contents:
        """Return all that the groups of these rows can be told by."""
        is_its_text = self.vectorizer is not None and self.given_texts is None
        analyzer = cast(Vectorizer, self.vectorizer).analyzer if is_its_text else None
        return Contents(self.texts, analyzer, target, self.tables)

    @cached_property
    def variance_note(self) -> str | None:
        """What the caption says of columns that drown the others."""
        if self.reference is None or self.metric not in (*EUCLIDEAN_METRICS, "cosine"):
            return None
        return variance_note(self.reference)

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

    def full_recall(self, k: int, options: MapOptions) -> RowScores:
        """Return the recall of every row, where the report has that of a sample."""
        X, points = self.matrix_for("Recall"), self.points(options)

        def compute() -> RowScores:
            if self.base is None:
                return recall_of_every_row(X, points, k, self.search)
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
