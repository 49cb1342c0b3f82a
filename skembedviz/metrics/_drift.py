"""The public test of drift, and its report."""

import warnings
from dataclasses import dataclass

import numpy as np

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_new_rows,
    check_rows,
)
from .._stats import DRIFT_NEEDS_ROWS, DRIFT_NEIGHBORS, TOO_FEW_FOR_DRIFT, measure_drift
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    fixed_seed,
    format_count,
    format_share,
    matched_columns,
    stack_rows,
)
from ._reports import Report


@dataclass(frozen=True, eq=False, repr=False)
class DriftReport(Report):
    """Whether new rows come from the distribution of old ones, and where they do not.

    Made by :func:`drift_report`.

    Parameters
    ----------
    n_samples, n_new : int
        Rows in the old set and in the new one.
    n_copies : int
        Rows that repeat another, in either set, and so are no evidence.
    p_value : float or None
        How often two random parts of the pooled rows differ as much; at least 0.002.
        None if the distinct rows are too few to tell.
    new_share : float
        The share of new rows among the distinct ones, which is what a score is near
        without drift.
    exact : bool
        Whether the search found all true neighbors. The test is valid either way.
    neighbor_recall : float
        The share of them that it found.
    scores, new_scores : ndarray of shape (n_samples,) and (n_new,)
        For each old and each new row, the share of new rows around it. NaN for a row
        that is empty under the cosine.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import drift_report
    >>> X, y = load_digits(return_X_y=True)
    >>> report = drift_report(X[::2][y[::2] != 0], X[1::2])
    >>> report.p_value, bool(report.new_scores[y[1::2] == 0].min() > 0.7)
    (0.002, True)
    """

    n_samples: int
    n_new: int
    n_copies: int
    p_value: float | None
    new_share: float
    exact: bool
    neighbor_recall: float
    scores: Array
    new_scores: Array

    def _table(self) -> tuple[str, dict[str, str]]:
        rows = {"p_value": "too few distinct rows to tell"}
        if self.p_value is not None:
            high = np.nanmax(self.new_scores)
            rows["p_value"] = f"{self.p_value:.3f}"
            rows["scores"] = (
                f"{np.nanmin(self.scores):.2f} to {high:.2f}, "
                f"around {self.new_share:.2f}"
            )
        rows["copies"] = f"{self.n_copies:,}"
        scope = "exact" if self.exact else f"{format_share(self.neighbor_recall)} found"
        sizes = f"{self.n_samples:,} old and {format_count(self.n_new, 'new row')}"
        return f"DriftReport ({scope}, {sizes})", rows


def drift_report(
    X: MatrixLike,
    X_new: MatrixLike,
    *,
    metric: Metric = "euclidean",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> DriftReport:
    """Test whether new rows come from the same distribution as old ones.

    Both sets are pooled. A row's score is the share of new rows among its 15 neighbors,
    averaged over them twice more. The test asks whether these shares are more uneven
    than in 499 random splits. Copies count once, within a set or across the two.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The old rows.
    X_new : {array-like, sparse matrix} of shape (n_new, n_features)
        The new rows. The columns of a frame are matched by name.
    metric : str or callable, default="euclidean"
        As in :func:`quality_report`, but not "precomputed".
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Seeds the splits, and the search on over 15,000 dense rows.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    DriftReport
        The p-value, and the score of each row.

    Warns
    -----
    UserWarning
        If a set has fewer than 10 distinct rows of its own. ``p_value`` is then None.

    See Also
    --------
    skembedviz.DriftDisplay : Where on a map the rows grew and shrank.
    novelty_scores : Single rows that are unlike any old one.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz.metrics import drift_report
    >>> old, new = np.random.default_rng(0).normal(size=(2, 500, 4))
    >>> drift_report(old, new).p_value > 0.05, drift_report(old, new + 0.4).p_value
    (True, 0.002)
    """
    if metric == "precomputed":
        raise ValueError(DRIFT_NEEDS_ROWS)
    old = check_rows(X, metric)
    new = check_new_rows(matched_columns(X_new, X), old, metric)
    search = NeighborSearch(metric, "auto", n_jobs, fixed_seed(random_state), verbose)
    graph = NeighborGraph.of(stack_rows(old, new), search, DRIFT_NEIGHBORS)
    report = DriftReport(**measure_drift(graph, old.shape[0]))
    if report.p_value is None:
        warnings.warn(TOO_FEW_FOR_DRIFT, stacklevel=2)
    return report
