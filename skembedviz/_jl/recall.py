"""Checking, and searching, by the nearest neighbors that a reduction keeps."""

import math
from contextlib import suppress
from typing import cast

import numpy as np
from sklearn.base import BaseEstimator

from .._neighbors import make_space
from .._reducers import is_nested, truncated, with_dimension
from .._stats import InputNeighbors, Queries, measure_quality
from .._utils import Array, ColumnLike, Matrix, MatrixLike, check_matrix, is_sparse
from ..metrics import QualityReport
from .search import Trial
from .trials import Trials
from .wrapped import apply, input_for, is_oblivious

FIRST_GUESS = 32
MAX_SPARSE_DIMENSION = 8192  # that a search on sparse rows tries
FIRST_NESTED_FIT = 1024  # components; more are fitted only if these are too few
CLOSE_ENOUGH = 1.03  # for a search in which every dimension needs a fit of its own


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


def _beside_the_best(recalls: dict[int, float], margin: float) -> int | None:
    """Return a dimension in the wider gap beside the best so far, to find the peak.

    Recall need not rise with the dimension: whitening, for one, blows up each noisy
    component that is added.
    """
    best = max(recalls, key=lambda k: (recalls[k], -k))
    below = max((k for k in recalls if k < best), default=0)
    above = min((k for k in recalls if k > best), default=best)
    gaps = [
        (max(low, 0.5), high)
        for low, high in ((below, best), (best, above))
        if high > max(low + 1, margin * low)
    ]
    if not gaps:
        return None
    low, high = max(gaps, key=lambda gap: gap[1] / gap[0])
    middle = round(math.sqrt(low * high)) if low >= 1 else high // 2
    return int(np.clip(middle, math.floor(low) + 1, high - 1))


def next_dimension(
    recalls: dict[int, float], target: float, limit: int, margin: float, rises: bool
) -> int | None:
    """Return the dimension to try after these, or None once within ``margin``.

    It doubles until one passes. Then it interpolates between the smallest that passed
    and the largest below that, which is close, for recall is smooth in the dimension.
    If none passes up to the ``limit``, and recall is not sure to rise, it seeks a peak.
    """
    high = min((k for k, recall in recalls.items() if recall >= target), default=None)
    if high is None:
        largest = max(recalls, default=0)
        if largest < limit:
            return min(2 * largest or FIRST_GUESS, limit)
        return None if rises else _beside_the_best(recalls, margin)
    low = max((k for k in recalls if k < high), default=0)
    if high <= max(low + 1, margin * low):
        return None
    below = recalls.get(low, 0.0)
    share = np.clip((target - below) / (recalls[high] - below), 0.1, 0.9)
    guess = max(low, 1) * (high / max(low, 1)) ** share
    return int(np.clip(round(guess), low + 1, high - 1))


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
        trials.record(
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
            trials.record(k, recall >= target, False, None, recall)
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
