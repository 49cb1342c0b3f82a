"""Rows that were placed on a map after its fit: their map, and their study."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
from scipy.spatial import KDTree

from .._neighbors import (
    EuclideanSpace,
    NeighborGraph,
    check_new_rows,
    check_rows,
    lacks_direction,
)
from .._stats import (
    DRIFT_NEIGHBORS,
    MIN_DRIFT_ROWS,
    DriftTest,
    RegionTree,
    RowScores,
    columns_of_matrix,
)
from .._utils import (
    Array,
    Matrix,
    make_rng,
    sample_rows,
    stack_columns,
    stack_rows,
    take_rows,
)
from ..metrics import DriftReport, GapReport, QualityReport
from .annotations import Annotations
from .cache import ByIdentity
from .drift import DriftStudy
from .drift_statements import P_VALUE_MEANING, SIGNIFICANT, method_statement, p_text
from .maps import Map, Reference, RowNeighbors, row_scores
from .scoring import Scoring
from .statements import Statement, approximation_statements, novelty_statement
from .study import Fit, Settings, Study, sample_points
from .targets import Classes
from .texts import read_texts

MAX_TESTED_ROWS = 20_000  # of the fitted rows and of the added ones, for their drift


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
            self, reference=reference, scoring=base.scoring, user_report=None, base=base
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
            "Added rows have no region tree. Use the map that they were added to."
        )

    def of_nearest(self, labels: Array, components: Sequence[int]) -> Array:
        """Return the label of the fitted row that is nearest to each on the map."""

        def find() -> Array:
            fitted = self.base.drawn_rows
            tree = KDTree(self.base.points(components)[fitted])
            return fitted[tree.query(self.points(components)[self.drawn_rows])[1]]

        found = np.full(self.n_samples, -1)
        found[self.drawn_rows] = labels[
            self.cache.once(("nearest", frozenset(components)), find)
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


@dataclass(frozen=True, eq=False, kw_only=True)
class AddedStudy(Study):
    """Rows on the map of ``base``. Each takes the region and cluster it lies in."""

    base: Study

    def over(self, base: Study) -> Self:
        """Return the study of these rows on another state of their map."""
        map = cast(AddedMap, self.map).over(base.map)
        study = self if map is self.map else self.with_map(map)
        return dataclasses.replace(study, base=base)

    @cached_property
    def fitted(self) -> Study:
        settings = self.base.settings._replace(components=self.components)
        return self.base.with_settings(settings)

    @property
    def is_outdated(self) -> bool:
        """Whether the rows were placed by a map that has since been replaced."""
        return self.base.chain is None and self.chain is not None

    @property
    def comparable_rows(self) -> Matrix | None:
        # Their precomputed distances are to the fitted rows, and not to each other.
        return None if self.metric == "precomputed" else self.map.matrix

    def owner_of(self, grouping: str) -> Study:
        return self.fitted.owner_of(grouping)

    def from_owner(self, labels: Array) -> Array:
        return cast(AddedMap, self.map).of_nearest(labels, self.components)

    def gaps(self, groups: Classes) -> GapReport:
        raise ValueError("edges need the fitted rows. Call plot on the base map.")

    def reference_statements(self) -> list[Statement]:
        return [
            Statement(
                "added_reference",
                "scored by their neighbors among the fitted rows",
                "An added row is compared only with the rows that the map was made "
                "from.",
            )
        ]

    @property
    def has_inputs(self) -> bool:
        """Whether both these rows and the fitted ones can be measured."""
        return self.map.matrix is not None and self.base.map.matrix is not None

    def novel_rows(self) -> Array:
        values = self.map.novelty().values if self.has_inputs else np.zeros(0)
        return np.flatnonzero(values > 1)

    def _measure_drift(self) -> DriftReport:
        base, search = self.base, self.map.reference.search
        rng = make_rng(search.seed)
        old = sample_rows(base.n_samples, MAX_TESTED_ROWS, rng)
        new = sample_rows(self.n_samples, MAX_TESTED_ROWS, rng)
        if base.vectorizer is None or base.chain is None:
            X = stack_rows(
                take_rows(base.map.matrix, old), take_rows(self.map.matrix, new)
            )
        else:  # a vocabulary of the old texts alone would itself set the new apart
            raw = stack_rows(take_rows(base.raw_X, old), take_rows(self.raw_X, new))
            X = check_rows(base.chain.refitted_reference(raw), self.metric)
        graph = NeighborGraph.of(X, search, DRIFT_NEIGHBORS)
        test = DriftTest(graph, len(old))
        return DriftReport(**test.measure(columns_of_matrix(X, None)))

    def drift(self) -> DriftReport | None:
        """Return the test of these rows against the fitted ones, on samples of both."""
        if self.metric == "precomputed" or self.n_samples < MIN_DRIFT_ROWS:
            return None
        return self.map.cache.once(("drift",), self._measure_drift)

    def _pool(self) -> DriftStudy:
        base = self.fitted
        raw = stack_rows(base.raw_X, self.raw_X)
        if base.vectorizer is None or base.chain is None:
            X = stack_rows(base.map.matrix, self.map.matrix)
        else:  # as in ``_measure_drift``
            X = base.chain.refitted_reference(raw)
        points = np.vstack([base.points(), self.points()])
        fit = cast(Fit, base.fit)._replace(
            raw_X=raw, reference=X, points=sample_points(points)
        )
        shared = {}
        for name in ("y", "texts"):
            old, new = (getattr(each.annotations, name) for each in (base, self))
            if old is not None and new is not None:
                shared[name] = stack_columns(old, new)
        return DriftStudy(
            Map(points, Reference(X, base.map.reference.search), base.map.scoring),
            Annotations(**shared),
            fit,
            n_old=base.n_samples,
            is_of_new_rows=True,
        )

    @property
    def _pool_key(self) -> tuple:
        # A new cache is the mark of a study whose inputs have changed.
        return "pooled", ByIdentity(self.base.cache), *self.components

    def pooled(self) -> DriftStudy | None:
        """Return the study of the fitted rows and then these; None without inputs."""
        base = self.fitted
        if not self.has_inputs or self.metric == "precomputed" or base.chain is None:
            return None
        settings = Settings(range(len(self.components)))
        targets = [t for t in (self.target, base.target) if isinstance(t, Classes)]
        if len(targets) == 2:  # which are then read and named as on the map
            names = {
                c: n for t in targets for c, n in zip(t.classes, t.names, strict=True)
            }
            settings = settings._replace(display_labels=names)
        settings = settings._replace(stop_words=base.settings.stop_words)
        return self.cache.once(self._pool_key, self._pool).with_settings(settings)

    def labeled_pool(self) -> Study | None:
        are_classes = (isinstance(each.target, Classes) for each in (self, self.fitted))
        return self.pooled() if all(are_classes) else None

    def has_agreement(self) -> bool:
        pool = self.labeled_pool() if self._pool_key in self.cache else None
        return pool is not None and pool.has_agreement()

    def has_label_quality(self) -> bool:
        pool = self.labeled_pool() if self._pool_key in self.cache else None
        return pool is not None and pool.has_label_quality()

    def n_copies(self) -> int:
        """Return how many of these rows repeat a fitted one."""
        fitted, own = self.base.vectorizer, self.vectorizer
        if fitted is None or own is None:
            return cast(AddedMap, self.map).n_copies
        # Texts that differ only in words outside the vocabulary have one vector.
        known = set(read_texts(fitted.texts)) - {""}
        return sum(text in known for text in read_texts(own.texts))

    def change_statements(self) -> list[Statement]:
        """State which rows are novel or copies, and whether they differ as a set."""
        if not self.has_inputs:
            return []
        novelty = self.map.novelty()
        statements = [
            novelty_statement(
                novelty.values,
                "fitted",
                "Added rows have an outline. A red ring marks one that is far from all "
                "that the map was made from, so its place means little.",
            ),
            *approximation_statements("novelty", novelty.neighbor_recall),
        ]
        report = self.drift()
        if report and report.p_value is not None and report.p_value < SIGNIFICANT:
            text = f"as a set they differ from the fitted rows {p_text(report.p_value)}"
            values = {"p_value": report.p_value}
            statements.append(Statement("drift", text, P_VALUE_MEANING, values))
        if n_copies := self.n_copies():
            one, many = "is a copy of a fitted row", "are copies of fitted rows"
            statements.append(
                Statement(
                    "leaks",
                    f"{n_copies:,} {one if n_copies == 1 else many}",
                    "They were in the data that the map was made from, so they are no "
                    "fair test of it.",
                    {"n_copies": n_copies},
                )
            )
        return statements

    def change_methods(self) -> list[Statement]:
        if not self.has_inputs:
            return []
        statements = [
            Statement(
                "novelty",
                f"Of these rows, {len(self.novel_rows()):,} are farther from their "
                "three nearest fitted rows than 99% of the fitted rows are (1% by "
                f"chance), and {self.n_copies():,} repeat a fitted row.",
            )
        ]
        if (report := self.drift()) and report.p_value is not None:
            start = (
                f"{report.n_new:,} of them were compared with {report.n_samples:,} "
                "fitted rows"
            )
            statements.append(method_statement(start, report))
        return statements
