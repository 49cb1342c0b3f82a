"""Whether two sets of rows come from one distribution, and where they differ."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_new_rows,
    check_rows,
)
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    fixed_seed,
    format_count,
    format_share,
    matched_columns,
    run_blocks,
    stack_rows,
)
from ._reports import Report

DRIFT_NEIGHBORS = 15
N_SMOOTHINGS = 3
MIN_DRIFT_ROWS = 10  # distinct ones of each set
BATCH = 50  # shuffles that are smoothed at a time
N_BATCHES = 10
NO_DISTANCES = (
    'Drift needs the rows themselves: metric="precomputed" has no distances among the '
    "new ones."
)
TOO_FEW = (
    f"Drift cannot be told without {MIN_DRIFT_ROWS} distinct rows in X, and as many in "
    "X_new that are no copies of those: p_value is None."
)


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


class Drift(NamedTuple):
    """A report, and the positions of the pooled rows that are its evidence."""

    report: DriftReport
    evidence: Array


def _averaging(neighbors: Array) -> sp.csr_array:
    """Return the matrix that gives each row the mean of its neighbors' values."""
    n, k = neighbors.shape
    weights = np.full(n * k, 1 / k, dtype=np.float32)
    return sp.csr_array(
        (weights, neighbors.ravel(), np.arange(0, n * k + 1, k)), (n, n)
    )


def _smoothed(values: Array, averaging: sp.csr_array) -> Array:
    for _ in range(N_SMOOTHINGS):
        values = averaging @ values
    return values


def _shuffles(batch: int, is_new: Array, seed: int) -> Array:
    """Return a column for each of some random splits into sets of the same sizes."""
    rng = np.random.default_rng([seed, batch])
    splits = np.zeros((len(is_new), BATCH), dtype=np.float32)
    for split in splits.T:
        split[rng.choice(len(is_new), is_new.sum(), replace=False, shuffle=False)] = 1
    return splits


def _unevenness(
    batch: int, is_new: Array, seed: int, averaging: sp.csr_array, scales: Array
) -> Array:
    """Return, for some splits, how uneven the shares are: overall, and at the most."""
    splits = _shuffles(batch, is_new, seed)
    if batch == 0:
        splits[:, 0] = is_new
    excess = _smoothed(splits, averaging)
    excess -= np.float32(is_new.mean())
    excess /= scales
    squares = np.square(excess, out=excess)
    return np.array([squares.mean(axis=0, dtype=float), squares.max(axis=0)])


def _p_value(is_new: Array, averaging: sp.csr_array, search: NeighborSearch) -> float:
    """Return the share of random splits that are as uneven by either measure.

    The first sees a slight change of much, and the second a great change of little.
    """
    noise = _smoothed(_shuffles(N_BATCHES, is_new, search.seed), averaging)
    scales = noise.std(axis=1, keepdims=True) + np.float32(1e-6)
    shared = is_new, search.seed, averaging, scales
    batches = run_blocks(_unevenness, range(N_BATCHES), *shared, n_jobs=search.n_jobs)
    measures = np.hstack(list(batches))
    measures -= measures.mean(axis=1, keepdims=True)
    measures /= measures.std(axis=1, keepdims=True) + 1e-300
    worst = measures.max(axis=0)
    return float(np.mean(worst >= worst[0] - 1e-4))


def measure_drift(graph: NeighborGraph, n_old: int) -> Drift:
    """Test the rows of a pooled graph, of which the first ``n_old`` are the old ones.

    A stack of copies counts as one random row of it. Any other rule would find drift
    where rows are merely repeated more often than elsewhere.
    """
    distinct, places = graph.distinct
    is_new = distinct.order >= n_old
    n_stacks_with_old = len(np.unique(places[graph.order < n_old]))
    n_fewest = min(n_stacks_with_old, len(distinct) - n_stacks_with_old)
    scores = np.full(graph.X.shape[0], np.nan)
    p_value = None
    if distinct.k:
        averaging = _averaging(distinct.found.indices[:, :DRIFT_NEIGHBORS])
        scores[graph.order] = _smoothed(is_new.astype(float), averaging).clip(0, 1)[
            places
        ]
        if n_fewest >= MIN_DRIFT_ROWS:
            p_value = _p_value(is_new, averaging, graph.search)
    report = DriftReport(
        n_samples=n_old,
        n_new=len(scores) - n_old,
        n_copies=len(graph) - len(distinct),
        p_value=p_value,
        new_share=float(is_new.mean()) if len(is_new) else np.nan,
        exact=distinct.found.recall == 1,
        neighbor_recall=distinct.found.recall,
        scores=scores[:n_old],
        new_scores=scores[n_old:],
    )
    return Drift(report, distinct.order)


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
        raise ValueError(NO_DISTANCES)
    old = check_rows(X, metric)
    new = check_new_rows(matched_columns(X_new, X), old, metric)
    search = NeighborSearch(metric, "auto", n_jobs, fixed_seed(random_state), verbose)
    graph = NeighborGraph.of(stack_rows(old, new), search, DRIFT_NEIGHBORS)
    report = measure_drift(graph, old.shape[0]).report
    if report.p_value is None:
        warnings.warn(TOO_FEW, stacklevel=2)
    return report
