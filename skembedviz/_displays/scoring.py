"""Scoring a map for a Display, where a failure must not cost the picture."""

import dataclasses
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import check_random_state

from .._neighbors import Metric, NeighborIndex, check_metric, check_metric_input
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    fixed_seed,
    make_rng,
    n_rows,
    take_rows,
)
from ..metrics import QualityReport, quality_report, score_new_rows
from .coordinates import check_embedding

MAX_EXACT_ROWS = 10_000
MIN_SAMPLED_ROWS = 100


def _finite_part(
    X: MatrixLike, embedding: MatrixLike, metric: Metric
) -> tuple[Any, Array, Array | None]:
    embedding, rows = check_embedding(embedding)
    if rows is None:
        return X, embedding, None
    X = take_rows(X, rows)
    if metric == "precomputed":
        X = check_matrix(X, "X")[:, rows]
    return X, embedding[rows], rows


def _added_part(
    X: MatrixLike, X_new: MatrixLike, fitted: Array, added: Array, metric: Metric
) -> tuple[Any, Any]:
    """Return these rows of the fitted input and of the added one."""
    if len(added) < n_rows(X_new):
        X_new = take_rows(X_new, added)
    if len(fitted) == n_rows(X):
        return X, X_new
    if metric == "precomputed":
        return None, check_matrix(X_new, "X_new")[:, fitted]
    return take_rows(X, fitted), X_new


@dataclass(frozen=True)
class Scoring:
    """The arguments of a Display's ``from_*`` methods that concern its scores."""

    n_neighbors: int | None
    metric: Metric
    max_samples: int | str | None
    n_jobs: int | None
    random_state: Seed
    verbose: bool

    def __post_init__(self) -> None:
        check_count(self.n_neighbors, "n_neighbors", also=(None,))
        check_count(self.max_samples, "max_samples", also=("auto", None))
        # One seed for good, so that other columns are scored on the same rows.
        object.__setattr__(self, "random_state", fixed_seed(self.random_state))
        check_random_state(self.random_state)
        if self.metric != "auto":
            check_metric(self.metric)

    @classmethod
    def like(cls, report: QualityReport, metric: Metric) -> Self:
        """Return the settings that make a report of this kind."""
        max_samples = None if report.exact else len(report.sample_indices)
        return cls(report.n_neighbors, metric, max_samples, None, 0, False)

    def n_scored(self, n_samples: int) -> int | None:
        """Return how many rows to score among so many; None is all."""
        if isinstance(
            self.max_samples, str
        ):  # as many pairs as the largest exact report
            return max(MAX_EXACT_ROWS**2 // n_samples, MIN_SAMPLED_ROWS)
        return self.max_samples

    def report(
        self, X: MatrixLike, embedding: MatrixLike, metric: Metric, strict: bool
    ) -> QualityReport | None:
        """Score the finite rows. Unless ``strict``, unscorable input only warns."""
        if X is None or self.n_neighbors is None:
            return None
        X, embedding, rows = _finite_part(X, embedding, metric)
        n = len(embedding)
        if n < 3:
            return None
        try:
            report = quality_report(
                X,
                embedding,
                n_neighbors=min(self.n_neighbors, (n - 1) // 2),
                metric=metric,
                max_samples=self.n_scored(n),
                n_jobs=self.n_jobs,
                random_state=self.random_state,
                verbose=self.verbose,
            )
        except (ValueError, TypeError) as error:
            if strict:
                raise
            warnings.warn(
                "The map is drawn without scores; pass another reference or metric, or "
                f"n_neighbors=None. {error}",
                stacklevel=4,
            )
            return None
        if rows is None:
            return report
        return dataclasses.replace(
            report,
            sample_indices=rows[report.sample_indices],
            input_neighbors=rows[report.input_neighbors],
        )

    def report_of_added(
        self,
        X: MatrixLike,
        points: Array,
        X_new: MatrixLike,
        new: Array,
        metric: Metric,
    ) -> QualityReport | None:
        """Score the finite ``new`` points by their neighbors among the fitted ones."""
        fitted, added = (np.flatnonzero(np.isfinite(p[:, 0])) for p in (points, new))
        if self.n_neighbors is None or len(fitted) < 3:
            return None
        X, X_new = _added_part(X, X_new, fitted, added, metric)
        report = score_new_rows(
            X,
            points[fitted],
            X_new,
            new[added],
            n_neighbors=min(self.n_neighbors, (len(fitted) - 1) // 2),
            metric=metric,
            max_samples=self.n_scored(len(fitted)),
            n_jobs=self.n_jobs,
            random_state=self.random_state,
            verbose=self.verbose,
        )
        return dataclasses.replace(
            report,
            sample_indices=added[report.sample_indices],
            input_neighbors=fitted[report.input_neighbors],
        )


def both_neighbors(
    X: MatrixLike,
    embedding: MatrixLike,
    metric: Metric,
    row: int,
    k: int,
    random_state: Seed,
) -> list[Array]:
    """Return the nearest rows in the input and on the map, ties as in a report."""
    X, embedding, rows = _finite_part(X, embedding, metric)
    rows = np.arange(len(embedding)) if rows is None else rows
    if row not in rows:
        raise ValueError(
            f"Row {row} is not on the map: its coordinates are not finite."
        )
    if len(rows) < 2:
        raise ValueError("A map of one row has no neighbors.")
    order = make_rng(random_state).permutation(len(rows))
    place = np.flatnonzero(rows[order] == row)
    indexes = (
        NeighborIndex(check_metric_input(X, metric), order, metric),
        NeighborIndex(embedding, order, "euclidean"),
    )
    k = min(k, len(rows) - 1)
    return [rows[order[index.neighbors_of(place, k).indices[0]]] for index in indexes]


def neighbors_of_added(
    X: MatrixLike,
    points: Array,
    row: Matrix,
    place: Array,
    metric: Metric,
    k: int,
    random_state: Seed,
) -> list[Array]:
    """Return the nearest fitted rows to an added ``row``, and to its ``place``."""
    if not np.isfinite(place).all():
        raise ValueError("That row is not on the map: its coordinates are not finite.")
    fitted = np.flatnonzero(np.isfinite(points[:, 0]))
    order, k = (
        fitted[make_rng(random_state).permutation(len(fitted))],
        min(k, len(fitted)),
    )
    in_input = NeighborIndex(X, order, metric).query(row, k)
    on_map = NeighborIndex(points[order], np.arange(len(order)), "euclidean").query(
        place, k
    )
    return [order[found.indices[0]] for found in (in_input, on_map)]


class Scored(NamedTuple):
    """A report that a Display computed, and the columns that it is of."""

    report: QualityReport | None
    columns: frozenset[int]


def columns_note(report: QualityReport, n_columns: int) -> str:
    """Say which of an embedding's columns a report is of, as far as it knows."""
    if report.n_components in (None, n_columns):
        return f"scores are of all {n_columns:,} columns, not only of those drawn"
    return f"scores are of {report.n_components} of the {n_columns:,} columns"
