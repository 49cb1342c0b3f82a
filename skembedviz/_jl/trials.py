"""Fitting and measuring candidates on one set of rows: by distortion, or by recall."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import narwhals.stable.v2 as nw
import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone

from .._neighbors import make_space, paired_spaces
from .._reducers import is_nested, parameters, protected, truncated, with_dimension
from .._stats import InputNeighbors, Queries, measure_distortion, measure_quality
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_matrix,
    fixed_seed,
    is_lazy,
    is_sparse,
    jl_min_dim,
    sample_rows,
    take_rows,
)
from ..metrics import DistortionReport, QualityReport
from .projection import JLProjection, is_oblivious, jl_bound
from .search import Search, Trial, next_dimension

RESULT_FIELDS = (
    "n_components",
    "violation_rate",
    "max_distortion",
    "passed",
    "fresh_sample",
)

MAX_SPARSE_DIMENSION = 8192  # that a search on sparse rows tries
FIRST_NESTED_FIT = 1024  # components; more are fitted only if these are too few
CLOSE_ENOUGH = 1.03  # for a search in which every dimension needs a fit of its own


def seeded_clone(estimator: BaseEstimator, random_state: Seed) -> BaseEstimator:
    """Return a clone (by default a ``JLProjection``) with its unset seeds filled."""
    estimator = JLProjection() if estimator is None else estimator
    if not (hasattr(estimator, "fit") and hasattr(estimator, "transform")):
        raise TypeError(
            f"estimator must have fit and transform; got {estimator!r}. To measure "
            "an embedding that is already computed, use metrics.distortion_report."
        )
    estimator = clone(estimator)
    seed = fixed_seed(random_state)
    unset = [
        name
        for name, value in parameters(estimator).items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def input_for(estimator: BaseEstimator, X: MatrixLike, validated: Any) -> Any:
    """Return the form of ``X`` to hand on: a table keeps its column names."""
    by_name = nw.dependencies.is_into_dataframe(X) and not is_oblivious(estimator)
    return X if by_name else validated


def apply(estimator: BaseEstimator, X: MatrixLike) -> Any:
    """Transform ``X``, leaving the type of the output to the outer estimator."""
    with config_context(transform_output="default"):
        return estimator.transform(protected(estimator, X))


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

    def log_check(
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
        self.log_check(report.n_components, passed, rows is not None, report)
        return Trial(estimator, report, passed)

    def fresh_rows(self) -> Array:
        """Draw another sample, with as few rows of the first as can be."""
        size, n_others = len(self.rows), self.n_samples - len(self.rows)
        picks = sample_rows(n_others, size, self.rng)
        # From positions among the other rows to positions among all.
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


class Candidates:
    """An estimator fitted at any dimension, with its output for all rows."""

    def __init__(
        self, trials: Trials, estimator: BaseEstimator, y: ColumnLike | None
    ) -> None:
        self.trials, self.estimator, self.y = trials, estimator, y
        self.is_nested = is_nested(estimator)
        self.limit = trials.n_features
        if is_sparse(trials.validated):
            self.limit = min(self.limit, MAX_SPARSE_DIMENSION)
        self.widest: tuple[BaseEstimator, Matrix] | None = None

    def _fit(self, k: int) -> tuple[BaseEstimator, Matrix]:
        fitted = self.trials.fit(with_dimension(self.estimator, k), self.y)
        return fitted, output_of(fitted, self.trials.X, self.trials.matrix)

    def _fit_widest(self, k: int) -> tuple[BaseEstimator, Matrix]:
        """Fit at least ``k`` components, and as many more as is cheap and allowed."""
        most = min(self.limit, self.trials.n_samples, max(FIRST_NESTED_FIT, 2 * k))
        # ARPACK gives one fewer, and an earlier step may have left fewer columns.
        for wanted in (most, most - 1):
            if wanted > k:
                with suppress(ValueError):
                    return self._fit(wanted)
        return self._fit(k)

    def at(self, k: int) -> tuple[BaseEstimator, Matrix]:
        """Return the estimator fitted at ``k``, and its output."""
        if not self.is_nested:
            return self._fit(k)
        if self.widest is None or self.widest[1].shape[1] < k:
            self.widest = self._fit_widest(k)
        fitted, output = self.widest
        if output.shape[1] < k:
            raise ValueError(f"X has too few rows for {k} components.")
        return truncated(fitted, k), np.ascontiguousarray(output[:, :k])


def output_of(estimator: BaseEstimator, X: MatrixLike, matrix: Matrix) -> Matrix:
    """Return what a fitted estimator makes of all rows."""
    output = apply(estimator, input_for(estimator, X, matrix))
    return check_matrix(output, f"The output of {type(estimator).__name__}")


def usable_neighbors(n_neighbors: int, n_samples: int) -> int:
    """Return ``n_neighbors``, lowered to below half of the rows."""
    if n_samples < 3:
        raise ValueError(
            f"min_recall needs at least 3 rows; got n_samples={n_samples}."
        )
    return min(n_neighbors, (n_samples - 1) // 2)


def measure_recall(
    settings: BaseEstimator, X: Matrix, output: Matrix, queries: Queries
) -> QualityReport:
    """Report on the ``queries``, with the metric of ``settings`` in both spaces."""
    x, y = (make_space(rows, queries.order, settings.metric) for rows in (X, output))
    k = usable_neighbors(settings.n_neighbors, len(x))
    fields = measure_quality(
        x, y, queries, k, n_jobs=settings.n_jobs, verbose=settings.verbose, warn=False
    )
    return QualityReport(**fields)


def _recall(trial: Trial) -> float:
    return cast(QualityReport, trial.quality).recall


class RecallTrials:
    """The checks of one call by recall: sampled rows as queries among all rows."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.settings = trials, trials.settings
        self.k = usable_neighbors(self.settings.n_neighbors, trials.n_samples)
        self.queries = Queries(trials.rng.permutation(trials.n_samples), trials.rows)

    def check(
        self,
        estimator: BaseEstimator,
        output: Matrix | None = None,
        rows: Array | None = None,
    ) -> Trial:
        """Measure a fitted estimator in full on ``rows``, by default the sample."""
        trials = self.trials
        if output is None:
            output = output_of(estimator, trials.X, trials.matrix)
        queries = self.queries if rows is None else self.queries._replace(rows=rows)
        quality = measure_recall(self.settings, trials.matrix, output, queries)
        report = trials.distortion(estimator, rows)
        passed = quality.recall >= self.settings.min_recall
        trials.log_check(
            report.n_components, passed, rows is not None, report, quality.recall
        )
        return Trial(estimator, report, passed, quality)

    def _input_neighbors(self) -> InputNeighbors:
        metric, n_jobs = self.settings.metric, self.settings.n_jobs
        return InputNeighbors(self.trials.matrix, metric, self.queries, n_jobs)

    def recall(self, estimator: BaseEstimator) -> float:
        """Return the recall of a fitted estimator on the sample, and no more."""
        output = output_of(estimator, self.trials.X, self.trials.matrix)
        return float(
            self._input_neighbors().recall(output, self.settings.metric, self.k).mean()
        )

    def _smallest(self, candidates: Candidates) -> tuple[BaseEstimator, Matrix, bool]:
        """Return the candidate of the fewest components that pass, else the best."""
        settings, trials = self.settings, self.trials
        known = self._input_neighbors()
        target, margin = (
            settings.min_recall,
            1 if candidates.is_nested else CLOSE_ENOUGH,
        )
        recalls: dict[int, float] = {}
        best, has_passed = None, False
        rises = is_oblivious(candidates.estimator)
        while k := next_dimension(recalls, target, candidates.limit, margin, rises):
            try:
                candidate = candidates.at(k)
            except ValueError:
                # PCA, LDA and others refuse more components than the data allows.
                if is_oblivious(candidates.estimator) or has_passed or k == 1:
                    raise
                candidates.limit = k - 1
                continue
            recall = float(known.recall(candidate[1], settings.metric, self.k).mean())
            if recall >= target or recall > max(recalls.values(), default=-1):
                best, has_passed = candidate, recall >= target
            recalls[k] = recall
            trials.log_check(k, recall >= target, False, None, recall)
        return *cast(tuple[BaseEstimator, Matrix], best), has_passed

    def search(self, estimator: BaseEstimator, y: ColumnLike | None) -> Trial:
        """Return the trial of the fewest components that pass, else the best one."""
        with_dimension(estimator, 1)  # refuses an estimator that has none
        trials, candidates = self.trials, Candidates(self.trials, estimator, y)
        fitted, output, passed = self._smallest(candidates)
        if not passed or len(trials.rows) == trials.n_samples:
            return self.check(fitted, output)
        growth = 1.0
        best = None
        while True:
            trial = self.check(fitted, output, trials.fresh_rows())
            k = output.shape[1]
            if best is None or _recall(trial) > _recall(best):
                best = trial
            if trial.passed or k >= candidates.limit:
                return best
            growth *= CLOSE_ENOUGH
            fitted, output = candidates.at(min(math.ceil(k * growth), candidates.limit))
