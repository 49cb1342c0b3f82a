"""Saying why a projection failed, and what to do about it."""

import math

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA

from .._reducers import flatten
from .._utils import (
    Matrix,
    format_count,
    format_share,
    is_sparse,
    log_spread,
    output_dtype,
)
from ..metrics import DistortionReport, QualityReport
from .projection import is_oblivious


def _is_lost_in_rounding(X: Matrix, eps: float) -> bool:
    """Tell whether an offset makes the rounding of a projection matter beside eps."""
    log_largest = math.log2(max(abs(float(X.max())), abs(float(X.min())), 1e-300))
    log_offset = log_largest - log_spread(X)  # in units of the spread
    log_rounding = log_offset + math.log2(np.finfo(output_dtype(X)).eps)
    return log_offset > 6 and log_rounding > math.log2(eps) - 5


def _cause(
    estimator: BaseEstimator, report: DistortionReport, X: Matrix, searched: bool
) -> str:
    more = "Raise eps or max_violation_rate"
    if not searched:
        more = 'Pass n_components="search", or raise eps or max_violation_rate'
    if _is_lost_in_rounding(X, report.eps):
        wider = ", or use float64" if X.dtype == np.float32 else ""
        return (
            f"the rows lie so far from the origin that {X.dtype} cannot carry their "
            f"differences through a projection. Center the columns{wider}."
        )
    density = getattr(estimator, "density_", 1.0)
    per_row = (X.nnz if is_sparse(X) else np.count_nonzero(X)) / X.shape[0]
    # A Gaussian matrix gives the ratio a variance of 2 / n_components.
    if (
        density * per_row < 1
        and density < 1 / 3
        and report.std_ratio**2 * report.n_components > 3
    ):
        return (
            f"its density ({density:.2g}) is too low for sparse rows (about "
            f'{per_row:.0f} nonzeros each). Use JLProjection(kind="sparse").'
        )
    if not is_oblivious(estimator):
        if report.max_ratio <= 1 + 1e-5:
            return (
                "it only shrinks distances (no ratio is above 1), so the "
                f"Johnson-Lindenstrauss lemma does not cover it. {more}. If every "
                "distance must hold, use JLProjection. If it is nearest neighbors that "
                "matter, this kind of reduction usually keeps more of them: pass "
                "min_recall to check for that."
            )
        if abs(report.mean_ratio - 1) > report.eps:
            return (
                f"it changes the scale (the mean ratio is {report.mean_ratio:.3g}). "
                "Put scaling in an earlier step, or use JLProjection."
            )
    return f"too few components (the lemma asks for {report.jl_min_dim:,}). {more}."


def failure_message(
    estimator: BaseEstimator,
    report: DistortionReport,
    X: Matrix,
    allowed: float,
    searched: bool,
) -> str:
    """Return the figures of a failed check, its likely cause and a way out."""
    pairs = format_count(report.n_pairs, "pair" if report.exact else "sampled pair")
    return (
        f"{'No reduction passes. ' if searched else ''}{type(estimator).__name__} with "
        f"{format_count(report.n_components, 'component')} leaves "
        f"{format_share(report.violation_rate)} of {pairs} outside "
        f"eps={report.eps:g} (max_violation_rate={allowed:g}); their squared distances "
        f"change by factors from {report.min_ratio:.3g} to {report.max_ratio:.3g}. "
        f"Likely cause: {_cause(estimator, report, X, searched)}"
    )


def no_reduction_message(report: DistortionReport, min_recall: float | None) -> str:
    """Return what to say when a search passes only by keeping every dimension."""
    goal, advice = f"eps={report.eps:g}", "Raise eps or max_violation_rate"
    if min_recall is not None:
        goal, advice = f"min_recall={min_recall:g}", "Lower min_recall"
    return (
        f"No reduction passes at {goal}, so all {report.n_components:,} dimensions are "
        f"kept. {advice} to get fewer."
    )


def recall_message(
    estimator: BaseEstimator,
    quality: QualityReport,
    settings: BaseEstimator,
    searched: bool,
) -> str:
    """Return the figures of a failed check by recall, and a way out."""
    advice = 'Pass n_components="search", or lower min_recall.'
    if searched:
        advice = "That is the best found. Lower min_recall, or try another reducer."
    if settings.metric == "cosine" and isinstance(
        flatten(estimator)[-1].estimator, PCA
    ):
        advice += " PCA centers the rows, which changes angles. Try TruncatedSVD."
    neighbors = format_count(quality.n_neighbors, "neighbor")
    return (
        f"{'No reduction passes. ' if searched else ''}{type(estimator).__name__} with "
        f"{format_count(quality.n_components or 0, 'component')} keeps "
        f"{format_share(quality.recall)} of {neighbors} "
        f"(recall {quality.recall:.4f}, min_recall={settings.min_recall:g}). {advice}"
    )
