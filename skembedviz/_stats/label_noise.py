"""Telling wrong labels from classes that overlap.

Both make a model contradict labels. Overlap does so near the border between classes and
ever less with the margin; wrong labels do so at any margin.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import bdtrc, expit, log_expit, logit, ndtr

from .._utils import Array
from .label_quality import LabelQuality

LEVEL = 0.002
MAX_NOISE = 0.3  # with more, the input just does not determine the label
TESTED_ROWS = 100_000


class WrongLabels(NamedTuple):
    """The labels that look wrong; none without evidence that there are any."""

    rows: Array  # as many as are estimated, the clearest first
    p_value: float


def _fit_curve(
    margins: Array, is_missed: Array, min_slope: float = 0, has_floor: bool = True
) -> tuple[float, float]:
    """Fit ``P(missed) = floor + (1 - floor) * expit(offset - slope * margin)``.

    Return the log-likelihood and the floor.
    """

    def loss(parameters: Array) -> tuple[float, Array]:
        offset, slope, log_odds = parameters
        log_odds = log_odds if has_floor else -np.inf
        z = offset - slope * margins
        by_overlap = log_expit(-log_odds) + log_expit(z)
        missed = np.logaddexp(log_expit(log_odds), by_overlap)
        value = np.where(is_missed, missed, by_overlap - z).sum()
        overlap_share = np.exp(by_overlap - missed)
        in_z = np.where(is_missed, overlap_share * expit(-z), -expit(z))
        in_floor = (1 - overlap_share[is_missed]).sum() - expit(log_odds) * len(z)
        return -value, -np.array([in_z.sum(), -in_z @ margins, in_floor])

    start = [0, 2 * max(min_slope, 1), -3.5]
    # At a margin of 0 the model is at a loss, so it must miss many labels there.
    bounds = [(-1, 3), (min_slope, None), (-12, 0)]
    best = minimize(loss, start, jac=True, bounds=bounds)
    return -best.fun, expit(best.x[2])


def _estimate_noise(
    margins: Array, is_missed: Array, is_accurate: bool
) -> tuple[float, float]:
    """Return the share of wrong labels, and the p-value of there being none."""
    margins = np.maximum(margins, 1e-9)
    margins /= np.median(margins)
    n_missed = is_missed.sum()
    # Where classes lie apart there is no decay to fit, so count instead. If the margins
    # for the rows' own labels have a log-concave distribution function F, as under
    # overlap, then F(-t) / F(0) is at most F(0) / F(t).
    is_deep = margins > np.quantile(margins, 0.25)
    bound = (n_missed + 1) / ((is_missed | ~is_deep).sum() + 1)
    p_apart = bdtrc((is_missed & is_deep).sum() - 1, n_missed, bound)
    # The likelihood ratio of a floor, which cannot be negative: a one-sided test.
    with_floor, floor = _fit_curve(margins, is_missed)
    gain = with_floor - _fit_curve(margins, is_missed, has_floor=False)[0]
    # A weak model has a floor of its own, as for an outcome that X only hints at.
    p_floor = ndtr(-np.sqrt(2 * max(gain, 0))) if is_accurate else 1
    if 2 * p_apart < LEVEL:
        # The same bound on the slope keeps a flat curve from passing for the floor.
        floor = _fit_curve(margins, is_missed, -2 * logit(is_missed.mean()))[1]
    return floor, min(2 * min(p_apart, p_floor), 1)


def find_wrong_labels(
    quality: LabelQuality, codes: Array, distinct: Array
) -> WrongLabels:
    """Estimate how many labels are wrong, if the ``distinct`` rows show that any are.

    Copies are no further evidence. ``distinct`` holds positions, in a random order.
    """
    suggested = quality.suggested
    is_scored, is_missed = np.isfinite(quality.margins), suggested != codes
    n_given, n_suggested, n_hits = (
        np.bincount(each[rows], minlength=codes.max() + 1)
        for each, rows in (
            (codes, is_scored),
            (suggested, is_scored),
            (codes, is_scored & ~is_missed),
        )
    )
    # A model that does not know a class cannot judge its labels. It knows one if it
    # finds most of its rows, or, as wrong labels may swamp a small class, is seldom
    # wrong in naming it.
    is_known = (n_hits > n_given / 2) | (n_hits > 0.8 * n_suggested + 3)
    is_judged = is_scored & is_known[codes] & is_known[suggested]
    tested = distinct[is_judged[distinct]][:TESTED_ROWS]
    if not is_missed[tested].any():
        return WrongLabels(tested[:0], 1.0)
    # It must make less than half the errors of always naming the largest class.
    is_accurate = n_hits.sum() > (n_given.sum() + n_given.max()) / 2
    margins = quality.margins[tested]
    share, p_value = _estimate_noise(margins, is_missed[tested], is_accurate)
    if p_value >= LEVEL or share > MAX_NOISE:
        return WrongLabels(tested[:0], p_value)
    rows = np.flatnonzero(is_judged & is_missed)
    rows = rows[np.argsort(quality.scores.values[rows], kind="stable")]
    return WrongLabels(rows[: max(round(share * is_judged.sum()), 1)], p_value)
