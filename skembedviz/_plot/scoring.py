"""Scoring a map for a Display, where a failure must not cost the picture."""

import dataclasses
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._utils.metric import Metric, check_metric
from .._utils.rows import dense, take_rows
from .._utils.text import format_count
from .._utils.validation import Array, Seed, check_count, check_matrix, make_rng
from ..metrics import QualityReport, quality_report
from ..metrics._search import find_neighbors
from ..metrics._spaces import check_metric_input, make_space

MAX_EXACT_ROWS = 10_000
MIN_SAMPLED_ROWS = 100


def check_embedding(
    embedding: Any, components: Any = (0, 1)
) -> tuple[Array, Array | None]:
    """Return a map as floats, and the positions of its finite rows if not all are."""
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


def _finite_part(
    X: Any, embedding: Any, metric: Metric
) -> tuple[Any, Array, Array | None]:
    embedding, rows = check_embedding(embedding)
    if rows is None:
        return X, embedding, None
    X = take_rows(X, rows)
    if metric == "precomputed":
        X = check_matrix(X, "X")[:, rows]
    return X, embedding[rows], rows


@dataclass(frozen=True)
class Scoring:
    """The arguments of a Display's ``from_*`` methods that concern its scores."""

    n_neighbors: int | None
    metric: Metric
    max_samples: Any
    n_jobs: int | None
    random_state: Seed
    verbose: bool

    def __post_init__(self) -> None:
        check_count(self.n_neighbors, "n_neighbors", also=(None,))
        check_count(self.max_samples, "max_samples", also=("auto", None))
        check_random_state(self.random_state)
        if self.metric != "auto":
            check_metric(self.metric)

    def report(
        self, X: Any, embedding: Any, metric: Metric, strict: bool
    ) -> QualityReport | None:
        """Score the finite rows. Unless ``strict``, unscorable input only warns."""
        if X is None or self.n_neighbors is None:
            return None
        X, embedding, rows = _finite_part(X, embedding, metric)
        n = len(embedding)
        if n < 3:
            return None
        size = self.max_samples
        if size == "auto":  # as many pairs as the largest exact report has
            size = max(MAX_EXACT_ROWS**2 // n, MIN_SAMPLED_ROWS)
        try:
            report = quality_report(
                X,
                embedding,
                n_neighbors=min(self.n_neighbors, (n - 1) // 2),
                metric=metric,
                max_samples=size,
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


def both_neighbors(
    X: Any, embedding: Any, metric: Metric, row: int, k: int, random_state: Seed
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
    spaces = (
        make_space(check_metric_input(X, metric), order, metric),
        make_space(embedding, order, "euclidean"),
    )
    k = min(k, len(rows) - 1)
    return [rows[order[find_neighbors(space, k, place)[0][0]]] for space in spaces]


def score_lines(
    report: QualityReport | None, fit_time: float | None, with_global: bool
) -> list[str]:
    """Return the scores and the time as they stand under a title."""
    lines: list[list[str]] = [[]]
    if report is not None:
        about = "" if report.exact else "≈"
        neighbors = format_count(report.n_neighbors, "neighbor")
        score = f"{report.trustworthiness:.2f}"
        if score == "1.00" and report.trustworthiness < 1:  # good is not perfect
            score = f"{min(report.trustworthiness, 0.999):.3f}"
        lines[0].append(f"trustworthiness {about}{score}")
        lines[0].append(f"{about}{report.recall:.0%} of {neighbors} kept")
        if with_global:
            lines[0][0] = f"local: {lines[0][0]}"
            lines.append(
                [f"global: distance correlation {report.distance_spearman:.2f}"]
            )
    if fit_time is not None:
        short = f"{max(fit_time * 1000, 1):.0f} ms"
        lines[-1].append(f"fit {short if fit_time < 0.1 else f'{fit_time:.1f} s'}")
    return [" · ".join(parts) for parts in lines if parts]
