"""How unlike the known rows a row is."""

import numpy as np

from .._neighbors import (
    Metric,
    NeighborGraph,
    Neighbors,
    NeighborSearch,
    check_metric_input,
    check_new_rows,
    true_distances,
)
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    check_same_columns,
    fixed_seed,
)
from ._hubs import warn_of_hubs_in
from ._row_scores import RowScores

NOVELTY_NEIGHBORS = 3
ORDINARY = 0.99  # share of the known rows whose novelty is at most 1


class Novelty:
    """The rows of a graph, and how far they usually are from each other."""

    def __init__(self, graph: NeighborGraph) -> None:
        self.graph = graph
        self.distinct, self.places = graph.distinct
        self.k = min(NOVELTY_NEIGHBORS, self.distinct.k)
        if self.k == 0:
            raise ValueError(
                "Novelty needs at least two distinct rows in X, to tell how far apart "
                "rows usually are."
            )
        self.distances = self._mean_distance(self.distinct.found)
        self.scale = np.quantile(self.distances, ORDINARY)

    def _mean_distance(self, found: Neighbors) -> Array:
        nearest = found.distances[:, : self.k]
        return true_distances(nearest, self.graph.search.metric).mean(axis=1)

    def of_own_rows(self) -> RowScores:
        """Return the novelty of each row of ``X``, left out with its copies."""
        X = self.graph.X
        values = np.full(X.shape[0], np.nan)
        values[self.graph.order] = self.distances[self.places] / self.scale
        if len(empty := np.flatnonzero(np.isnan(values))):
            values[empty] = self.of(X[empty[:1]]).values
        return RowScores(values, self.distinct.found.recall)

    def of(self, X_new: Matrix) -> RowScores:
        """Return the novelty of other rows, which ``check_new_rows`` has passed."""
        found = self.distinct.index.query(X_new, self.k, **self.graph.search.keywords())
        recall = min(self.distinct.found.recall, found.recall)
        return RowScores(self._mean_distance(found) / self.scale, recall)


def novelty_scores(
    X: MatrixLike,
    X_new: MatrixLike | None = None,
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
    any of them, as 1% of ordinary rows are. Copies in ``X`` count once, also if they
    differ by rounding. Under the cosine, rows of ``X`` that are all zero do not count.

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
    new = None if X_new is None else check_new_rows(X_new, X, metric)
    novelty = Novelty(NeighborGraph.of(X, search, NOVELTY_NEIGHBORS))
    warn_of_hubs_in(novelty.distinct)
    return (novelty.of_own_rows() if new is None else novelty.of(new)).values
