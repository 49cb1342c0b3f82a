"""How unlike the known rows a row is."""

import numpy as np

from .._neighbors import (
    Metric,
    Neighbors,
    check_metric_input,
    check_rows,
    true_distances,
    without_copies,
)
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    check_same_columns,
    fixed_seed,
    format_count,
)
from ._row_scores import NeighborSearch, RowScores

NOVELTY_NEIGHBORS = 3
ORDINARY = 0.99  # share of the known rows whose novelty is at most 1


class Novelty:
    """The known rows ``X[rows]``, and how far they usually are from each other."""

    def __init__(self, X: Matrix, rows: Array, search: NeighborSearch) -> None:
        self.search, (self.n_samples, self.n_features) = search, X.shape
        self.order = search.shuffled(rows)
        self.index, graph, self.places = without_copies(
            X, self.order, search.metric, NOVELTY_NEIGHBORS, **search.keywords()
        )
        self.k, self.recall = graph.indices.shape[1], graph.recall
        if self.k == 0:
            raise ValueError(
                "Novelty needs at least two distinct rows in X, to tell how far apart "
                "rows usually are."
            )
        self.distances = self._mean_distance(graph)
        self.scale = np.quantile(self.distances, ORDINARY)

    def _mean_distance(self, found: Neighbors) -> Array:
        return true_distances(found.distances, self.search.metric).mean(axis=1)

    def of_known_rows(self) -> RowScores:
        """Return the novelty of each row of ``X``, left out with its copies."""
        values = np.full(self.n_samples, np.nan)
        values[self.order] = self.distances[self.places] / self.scale
        return RowScores(values, self.recall)

    def of(self, X_new: MatrixLike) -> RowScores:
        """Return the novelty of other rows."""
        X_new = check_rows(X_new, self.search.metric, "X_new")
        if X_new.shape[1] != (width := self.n_features):
            raise ValueError(
                f"X_new has {format_count(X_new.shape[1], 'column')}, but X has "
                f"{width:,}."
            )
        found = self.index.query(X_new, self.k, **self.search.keywords())
        recall = min(self.recall, found.recall)
        return RowScores(self._mean_distance(found) / self.scale, recall)


def novelty_scores(
    X: MatrixLike,
    X_new: MatrixLike = None,
    *,
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Array:
    """Score how unlike the rows of ``X`` each row is.

    A row's novelty is its mean distance to the 3 nearest rows of ``X``, over the 99th
    percentile of the same among the rows of ``X``, each left out. Above 1 it is unlike
    any of them, as 1% of ordinary rows are. Copies in ``X`` count once.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The known rows, or their distances if ``metric="precomputed"``.
    X_new : {array-like, sparse matrix} of shape (n_new, n_features), default=None
        The rows to score, or their distances to those of ``X``. None scores ``X``
        itself, to find its outliers.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found, as in :class:`~skembedviz.FastTSNE`. Past 15,000
        dense rows "auto" is approximate, and finds at least 95% of them.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and seeds an approximate search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_new,) or (n_samples,)
        The novelty of each row, from 0 up.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import novelty_scores
    >>> X = load_digits().data
    >>> (novelty_scores(X[1:], [X[0], 16 - X[0]]) > 1).tolist()
    [False, True]
    """
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    if metric != "precomputed":
        check_same_columns(X, X_new)
    X = check_metric_input(X, metric)
    novelty = Novelty(X, np.arange(X.shape[0]), search)
    return (novelty.of_known_rows() if X_new is None else novelty.of(X_new)).values
