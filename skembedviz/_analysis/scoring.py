"""How a map is scored, and its rows without coordinates kept out of that."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .._neighbors import Metric, NeighborSearch, check_metric
from .._stats import extend_to_stream, score_new_rows
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    check_container,
    check_count,
    check_matrix,
    dense,
    fixed_seed,
    make_rng,
    n_rows,
    sample_rows,
    stays_on_disk,
    take_rows,
)
from ..metrics import QualityReport, quality_report

MAX_EXACT_REPORT = 10_000  # rows
MIN_SAMPLED_ROWS = 100
STREAM_ROWS = 100_000  # that are read of a Dask array which stays on disk


def check_embedding(
    embedding: Any, components: Sequence[int] = (0, 1)
) -> tuple[Array, Array | None]:
    """Return a map as floats, and the positions of its finite rows if not all are."""
    check_container(embedding, "embedding")
    if np.ndim(embedding) == 1:
        embedding = np.asarray(embedding)[:, None]
    embedding = dense(check_matrix(embedding, "embedding", finite=False))
    if embedding.shape[1] <= max(components):
        raise ValueError(
            f"The embedding has {embedding.shape[1]} column(s), too few for "
            f"components={tuple(components)}. Pass a reducer with "
            f"n_components={max(components) + 1} or more (LDA gives at most one "
            "fewer than there are classes)."
        )
    if embedding.dtype not in (np.float32, np.float64):
        embedding = embedding.astype(float)
    finite = np.isfinite(embedding)
    if finite.all():
        return embedding, None
    rows = np.flatnonzero(finite.all(axis=1))
    if len(rows) == 0:
        raise ValueError("Every row of the embedding has NaN or infinity.")
    return embedding, rows


def drawn_points(embedding: MatrixLike, components: Sequence[int]) -> Array:
    """Return these columns, with NaN throughout each row that is left out."""
    embedding, finite = check_embedding(embedding, components)
    columns = list(components)
    if finite is None:
        is_whole = columns == list(range(embedding.shape[1]))
        return embedding if is_whole else embedding[:, columns]
    points = np.full((len(embedding), len(columns)), np.nan)
    points[finite] = embedding[finite][:, columns]
    return points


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

    n_neighbors: int | None = None
    metric: Metric = "auto"
    max_samples: int | str | None = "auto"
    n_jobs: int | None = None
    random_state: Seed = 0
    verbose: bool = False

    def __post_init__(self) -> None:
        check_count(self.n_neighbors, "n_neighbors", also=(None,))
        check_count(self.max_samples, "max_samples", also=("auto", None))
        # One seed for good, so that other columns are scored on the same rows.
        object.__setattr__(self, "random_state", fixed_seed(self.random_state))
        check_random_state(self.random_state)
        if self.metric != "auto":
            check_metric(self.metric)

    def search(self, metric: Metric) -> NeighborSearch:
        """Return how the neighbors of all rows are found under ``metric``."""
        seed = fixed_seed(self.random_state)
        return NeighborSearch(metric, "auto", self.n_jobs, seed, self.verbose)

    def like(self, report: QualityReport) -> Self:
        """Return the settings that make a report of this kind."""
        return dataclasses.replace(
            self,
            n_neighbors=report.n_neighbors,
            max_samples=None if report.exact else len(report.sample_indices),
        )

    def n_scored(self, n_samples: int) -> int | None:
        """Return how many rows to score among so many; None is all."""
        if isinstance(self.max_samples, str):
            # As many pairs as the largest exact report has.
            return max(MAX_EXACT_REPORT**2 // n_samples, MIN_SAMPLED_ROWS)
        return self.max_samples

    def report(
        self, X: MatrixLike | None, points: Array, metric: Metric
    ) -> QualityReport | None:
        """Score the finite points, if there are enough and scores are wanted."""
        if X is None or self.n_neighbors is None:
            return None
        if stays_on_disk(X) and metric != "precomputed" and len(points) > STREAM_ROWS:
            return self._report_on_sample(X, points, metric)
        X, points, rows = _finite_part(X, points, metric)
        if len(points) < 3:
            return None
        report = quality_report(
            X,
            points,
            n_neighbors=min(self.n_neighbors, (len(points) - 1) // 2),
            metric=metric,
            max_samples=self.n_scored(len(points)),
            n_jobs=self.n_jobs,
            random_state=self.random_state,
            verbose=self.verbose,
        )
        if rows is None:
            return report
        return dataclasses.replace(
            report,
            sample_indices=rows[report.sample_indices],
            input_neighbors=rows[report.input_neighbors],
        )

    def _report_on_sample(
        self, X: MatrixLike, points: Array, metric: Metric
    ) -> QualityReport | None:
        """Score the rows of a Dask array by their neighbors within a sample of it."""
        rows = sample_rows(len(points), STREAM_ROWS, make_rng(self.random_state))
        report = self.report(take_rows(X, rows), points[rows], metric)
        if report is None:
            return None
        return QualityReport(**extend_to_stream(vars(report), rows, len(points)))

    def report_of_added(
        self,
        X: MatrixLike,
        points: Array,
        X_new: MatrixLike,
        new: Array,
        metric: Metric,
    ) -> QualityReport | None:
        """Score the finite ``new`` points by their neighbors among the fitted ones."""
        fitted = np.flatnonzero(np.isfinite(points[:, 0]))
        added = np.flatnonzero(np.isfinite(new[:, 0]))
        if self.n_neighbors is None or len(fitted) < 3:
            return None
        X, X_new = _added_part(X, X_new, fitted, added, metric)
        fields = score_new_rows(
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
        fields["sample_indices"] = added[fields["sample_indices"]]
        fields["input_neighbors"] = fitted[fields["input_neighbors"]]
        return QualityReport(**fields)
