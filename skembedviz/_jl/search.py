"""Which dimension to try next, to find the fewest that pass in few checks."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, gammainc
from sklearn.base import BaseEstimator

from .._stats import distortion_quantile
from .._utils import Array
from ..metrics import DistortionReport, QualityReport
from .projection import JLProjection, is_oblivious, resolve_kind

STEP = 1.04  # in variance of the ratio: about what luck changes between two draws
JUMP = 1.3  # a check that is off by more than this is followed, not stepped from
BUDGET = 4  # checks after which a JLProjection's search settles for its best pass

FIRST_GUESS = 32


class Trial(NamedTuple):
    """One fitted estimator, and how it did."""

    estimator: BaseEstimator
    report: DistortionReport
    passed: bool
    quality: QualityReport | None = None  # if it was checked by recall


@dataclass
class Search:
    """The choice of which dimensions to try for ``estimator``."""

    estimator: BaseEstimator
    n_features: int
    n_rows: int  # that are checked
    eps: float
    max_violation_rate: float
    limit: int

    def _is_orthogonal(self, k: int) -> bool:
        return (
            isinstance(self.estimator, JLProjection)
            and resolve_kind(self.estimator.kind, k, self.n_features) == "orthogonal"
        )

    def _expected_violation_rate(self, k: int) -> float:
        """Return the chance that ``k`` random axes distort a pair by over eps."""
        d, low, high = self.n_features, 1 - self.eps, 1 + self.eps
        if not self._is_orthogonal(k):  # k times the ratio is chi-squared
            return 1 - gammainc(k / 2, high * k / 2) + gammainc(k / 2, low * k / 2)
        if k == d:
            return 0.0
        a, b = k / 2, (d - k) / 2  # k / d times the ratio is beta
        return 1 - betainc(a, b, min(high * k / d, 1)) + betainc(a, b, low * k / d)

    def _variance(self, k: int) -> float:
        """Return what the variance of the ratio is in proportion to."""
        return 1 / k - (1 / self.n_features if self._is_orthogonal(k) else 0.0)

    def _is_enough(self, failed: int, passed: int, n_trials: int) -> bool:
        """Tell whether a random projection's search should settle for its pass."""
        if not is_oblivious(self.estimator) or passed == self.n_features:
            return False
        # Between two draws this close, luck decides more than the dimension does.
        gap = self._variance(failed) / self._variance(passed) if failed else math.inf
        is_close = gap <= 1.01 * STEP
        return is_close or (n_trials >= BUDGET and type(self.estimator) is JLProjection)

    def _first(self) -> int:
        """Return where a random projection is as likely to pass as to fail."""
        n_pairs = max(self.n_rows * (self.n_rows - 1) / 2, 1)
        # With log(2) violations expected, there is none at even odds (Poisson).
        allowed = max(self.max_violation_rate, math.log(2) / n_pairs)
        return 1 + bisect.bisect_left(
            range(1, self.limit),
            True,
            key=lambda k: self._expected_violation_rate(k) <= allowed,
        )

    def _after(self, k: int, trial: Trial, n_trials: int) -> int:
        """Return the next dimension, from how far the trial at ``k`` was off."""
        if not is_oblivious(self.estimator):
            return k // 2 if trial.passed else 2 * k
        histogram = trial.report.histogram_counts, trial.report.histogram_edges
        reached = distortion_quantile(*histogram, 1 - self.max_violation_rate)
        # The distortion goes with the standard deviation of the ratio, so this is the
        # factor by which its variance is too high.
        excess = min(reached / self.eps, 1e9) ** 2 if trial.report.n_pairs else 0.0
        if 1 / JUMP < excess < JUMP:
            step = STEP ** max(n_trials - BUDGET + 1, 1)
            excess = 1 / step if trial.passed else step
        floor = 1 / k - self._variance(k)
        target = round(1 / (max(self._variance(k), 1e-12) / max(excess, 1e-9) + floor))
        return min(target, k - 1) if trial.passed else max(target, k + 1)

    def smallest(self, attempt: Callable[[int], Trial]) -> Trial:
        """Return the smallest passing trial found, or else the largest failing one."""
        failed, passed = 0, self.limit + 1  # the bracket
        best = worst = refusal = None
        k, n_trials = self._first(), 0
        while True:
            n_trials += 1
            try:
                trial = attempt(k)
            except ValueError as error:
                # PCA, LDA and others refuse more components than the data allows.
                if is_oblivious(self.estimator) or best:
                    raise
                refusal, passed, self.limit = error, k, k - 1
            else:
                if trial.passed:
                    best, passed = trial, k
                else:
                    worst, failed = trial, k
            if passed - failed <= 1 or (
                best and self._is_enough(failed, passed, n_trials)
            ):
                break
            if refusal or (best and worst):
                k = (failed + passed) // 2
            else:
                k = min(max(self._after(k, trial, n_trials), 1), self.limit)
        if result := best or worst:
            return result
        raise refusal or AssertionError

    def confirmed(
        self,
        trial: Trial,
        attempt: Callable[[int], Trial],
        check: Callable[[Any, Array], Trial],
        draw: Callable[[], Array],
    ) -> Trial:
        """Add components to ``trial`` until a fresh sample from ``draw`` passes too."""
        n_trials = 0
        while True:
            if trial.passed:
                trial = check(trial.estimator, draw())
            k = trial.report.n_components
            if trial.passed or k >= self.limit:
                return trial
            n_trials += 1
            trial = attempt(min(math.ceil(k * STEP**n_trials), self.limit))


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
    # Never at the very end of the bracket, so that each check narrows it.
    share = np.clip((target - below) / (recalls[high] - below), 0.1, 0.9)
    guess = max(low, 1) * (high / max(low, 1)) ** share
    return int(np.clip(round(guess), low + 1, high - 1))
