"""Fitting and measuring candidates on one set of rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator

from .._neighbors import paired_spaces
from .._reducers import protected, with_dimension
from .._stats import measure_distortion
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    check_matrix,
    is_lazy,
    jl_min_dim,
    sample_rows,
    take_rows,
)
from ..metrics import DistortionReport
from .projection import JLProjection, jl_bound
from .search import Search, Trial
from .wrapped import apply, input_for, is_oblivious

RESULT_FIELDS = (
    "n_components",
    "violation_rate",
    "max_distortion",
    "passed",
    "fresh_sample",
)


@dataclass
class Trials:
    """The rows of one call, the sample of them to check, and the trials so far."""

    X: MatrixLike  # as the user gave it
    validated: Any
    settings: BaseEstimator  # the JLCheckTransformer, for its parameters
    rng: np.random.Generator
    advance: Callable = lambda: None
    history: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.n_samples, self.n_features = self.validated.shape
        self.rows = sample_rows(self.n_samples, self.settings.max_samples, self.rng)
        self.sample = check_matrix(self._take(self.validated, self.rows), "X")

    @cached_property
    def matrix(self) -> Matrix:
        """All rows, in memory."""
        X = self.validated
        return check_matrix(X.compute() if is_lazy(X) else X, "X")

    def _take(self, X: MatrixLike, rows: Array) -> Any:
        whole = len(rows) == self.n_samples and not is_lazy(X)
        return X if whole else take_rows(X, rows)

    def fit(self, estimator: BaseEstimator, y: ColumnLike | None) -> BaseEstimator:
        """Fit ``estimator``: on the sample alone where only the shape matters."""
        if not is_oblivious(estimator):
            X = protected(estimator, input_for(estimator, self.X, self.validated))
            with config_context(transform_output="default"):
                return estimator.fit(X, y)
        if estimator.n_components == "auto" and len(self.rows) < self.n_samples:
            # The bound is for all rows, not for the sample that the estimator sees.
            bound = jl_min_dim(self.n_samples, estimator.eps)
            if bound > self.n_features and type(estimator) is not JLProjection:
                raise ValueError(
                    f"{type(estimator).__name__} needs {bound:,} components for its "
                    f"eps, but X has only {self.n_features:,} features. Pass "
                    'n_components="search".'
                )
            estimator.set_params(n_components=min(bound, self.n_features))
        return estimator.fit(self.sample)

    def distortion(
        self, estimator: BaseEstimator, rows: Array | None = None
    ) -> DistortionReport:
        """Measure a fitted estimator on ``rows``, by default those of the sample."""
        if rows is None:
            rows, sample = self.rows, self.sample
        else:
            sample = check_matrix(self._take(self.validated, rows), "X")
        given = input_for(estimator, self.X, sample)
        if given is self.X:
            given = self._take(given, rows)
        return measure(self.settings, estimator, given, sample, rows, self.n_samples)

    def record(
        self,
        n_components: int,
        passed: bool,
        is_fresh: bool,
        report: DistortionReport | None,
        recall: float | None = None,
    ) -> None:
        """Note one check; without a ``report`` its distortion was not measured."""
        self.history.append(
            {
                "n_components": n_components,
                "violation_rate": report.violation_rate if report else np.nan,
                "max_distortion": report.max_distortion if report else np.nan,
                "passed": passed,
                "fresh_sample": is_fresh,
                "recall": recall,
            }
        )
        self.advance()

    def check(self, estimator: BaseEstimator, rows: Array | None = None) -> Trial:
        """Judge a fitted estimator by its distortion on ``rows``."""
        report = self.distortion(estimator, rows)
        passed = report.violation_rate <= self.settings.max_violation_rate
        self.record(report.n_components, passed, rows is not None, report)
        return Trial(estimator, report, passed)

    def fresh_rows(self) -> Array:
        """Draw another sample, with as few rows of the first as can be."""
        size, n_others = len(self.rows), self.n_samples - len(self.rows)
        picks = sample_rows(n_others, size, self.rng)
        picks += np.searchsorted(self.rows - np.arange(size), picks, side="right")
        again = self.rng.choice(self.rows, size - len(picks), replace=False)
        return np.sort(np.append(picks, again))

    def search(self, estimator: BaseEstimator, y: ColumnLike | None) -> Trial:
        """Return the trial with the fewest components that pass, if any does."""
        with_dimension(estimator, 1)  # refuses an estimator that has none
        eps, size = self.settings.eps, len(self.rows)
        # Past both the rank and several times the bound, more will not help.
        limit = min(
            self.n_features, max(size, 4 * jl_bound(size, self.n_features, eps))
        )
        rate = self.settings.max_violation_rate
        search = Search(estimator, self.n_features, size, eps, rate, limit)

        def attempt(k: int) -> Trial:
            return self.check(self.fit(with_dimension(estimator, k), y))

        trial = search.smallest(attempt)
        if trial.passed and size < self.n_samples:
            trial = search.confirmed(trial, attempt, self.check, self.fresh_rows)
        return trial

    def results(self) -> dict[str, Array]:
        """Return the checks so far, as ``search_results_``."""
        by_recall = () if self.settings.min_recall is None else ("recall",)
        names = (*RESULT_FIELDS, *by_recall)
        return {name: np.array([row[name] for row in self.history]) for name in names}


def measure(
    settings: BaseEstimator,
    estimator: BaseEstimator,
    given: Any,
    sample: Matrix,
    rows: Array,
    n_samples: int,
) -> DistortionReport:
    """Report on ``sample``, which ``estimator`` takes in the form ``given``."""
    name = f"The output of {type(estimator).__name__}"
    output = check_matrix(apply(estimator, given), name)
    fields = measure_distortion(
        *paired_spaces(sample, output, np.arange(len(rows)), rescale=False),
        rows,
        n_samples,
        eps=settings.eps,
        n_jobs=settings.n_jobs,
        verbose=settings.verbose,
    )
    return DistortionReport(**fields)
