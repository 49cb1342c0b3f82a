"""Whether a row's neighbors share its label."""

from typing import NamedTuple

import numpy as np

from .._neighbors import Metric, NeighborGraph, NeighborSearch, check_metric_input
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    fixed_seed,
    read_classes,
    slices,
)
from ._hubs import warn_of_hubs_in
from ._row_scores import RowScores

N_VOTERS = 30


class Agreement(NamedTuple):
    """What the input neighbors of each row say of its class."""

    scores: RowScores
    suggested: Array  # the code of the class with the most votes; -1 without a label


def _count_votes(own: Array, votes: Array, n_peers: Array) -> tuple[Array, Array]:
    """Return the agreement of some rows, and the class that most votes are for.

    ``votes`` holds the classes of each row's neighbors, the nearest first, and
    ``n_peers`` how many other rows its own class has.
    """
    ranks = np.arange(1, votes.shape[1] + 1)
    weights = ranks**-0.5
    # For each neighbor, the weight of all those that are of its class.
    support = (votes[:, :, None] == votes[:, None, :]) @ weights
    winner = votes[np.arange(len(votes)), support.argmax(axis=1)]
    # A class of five can fill only four places, so that is full agreement.
    attainable = np.cumsum(weights)[np.clip(n_peers, 1, len(ranks)) - 1]
    agreement = np.minimum((votes == own[:, None]) @ weights / attainable, 1)
    # Without a vote a row ranks below any that has one, and the lower the more
    # its neighbors are of one mind.
    discord = np.maximum(1 - support.max(axis=1) / weights.sum(), 0)
    scores = np.where(agreement > 0, agreement, discord * weights[-1] / weights.sum())
    return scores, np.where(scores > 0.5, own, winner)


def label_agreement(graph: NeighborGraph, codes: Array) -> Agreement:
    """Compare each row's class with those of its neighbors; -1 is a missing label."""
    labeled = np.flatnonzero(codes[graph.order] >= 0)
    if len(labeled) < 2:
        raise ValueError("Label agreement needs at least two rows with a label in y.")
    voters = graph.among(labeled, N_VOTERS)
    own = codes[voters.order]
    n_peers = np.bincount(own)[own] - 1
    scores = np.full(len(codes), np.nan)
    suggested = np.full(len(codes), -1)
    for part in slices(len(voters), 1024):
        rows = voters.order[part]
        votes = own[voters.found.indices[part, :N_VOTERS]]
        scores[rows], suggested[rows] = _count_votes(own[part], votes, n_peers[part])
    return Agreement(RowScores(scores, voters.found.recall), suggested)


def label_agreement_scores(
    X: MatrixLike,
    y: ColumnLike,
    *,
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Array:
    """Score how far each row's input neighbors share its class.

    The 30 nearest rows that have a label vote, each with the weight ``1 / √rank``. The
    score is the weight of the row's own class, over the most that a class of its size
    could get. Rows that get no vote come last, those whose neighbors agree most on
    another class the very last. Low scores point to wrong labels.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    y : array-like of shape (n_samples,)
        The class of each row, taken by position.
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
    ndarray of shape (n_samples,)
        From 0 to 1; NaN where the label is missing, and under the cosine for a row
        that is all zero. Those rows have no vote either.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skembedviz.metrics import label_agreement_scores
    >>> X, y = load_iris(return_X_y=True)
    >>> y[7] = 2
    >>> int(label_agreement_scores(X, y).argmin())
    7
    """
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    X = check_metric_input(X, metric)
    codes = read_classes(y, "y", X.shape[0])[1]
    graph = NeighborGraph.of(X, search, N_VOTERS)
    scores = label_agreement(graph, codes).scores.values
    if graph.is_searched:
        warn_of_hubs_in(graph)
    return scores
