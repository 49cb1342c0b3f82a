"""Rows that are copies of each other, or nearly."""

import warnings
from numbers import Real

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    Space,
    check_metric_input,
    check_new_rows,
    in_own_units,
    lacks_direction,
)
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    fixed_seed,
    format_share,
    matched_columns,
    slices,
)

N_CANDIDATES = 10
USUAL_RANK = 5  # a nearer neighbor may itself be a near copy
FAR_CLOSER = 0.2  # of the usual distance to that neighbor
CHANCE_PAIRS = 0.2  # that rows of few dimensions may have so close by chance


def _in_metric_units(values: Array, space: Space, metric: Metric) -> Array:
    return in_own_units(values if space.is_squared else values**2, space, metric)


def _automatic_limit(distinct: NeighborGraph) -> float:
    """Return the value of the graph's space below which a pair is far too close."""
    if distinct.k < 2:
        return 0.0
    power = 2 if distinct.index.space.is_squared else 1
    lengths = np.abs(distinct.found.distances) ** (1 / power)
    outer = min(distinct.k, 2 * USUAL_RANK)
    usual, wide = np.median(lengths[:, [outer // 2 - 1, outer - 1]], axis=0)
    # Within a share s of that distance lie s**dimension times as many rows.
    spread = np.log2(wide / usual)  # one over the dimension
    by_chance = (CHANCE_PAIRS / (USUAL_RANK * len(distinct))) ** spread
    return float((usual * min(FAR_CLOSER, by_chance)) ** power)


def _among_own(graph: NeighborGraph) -> tuple[Array, Array, Array]:
    """Return the shortest pairs that join near rows, and their values."""
    distinct, places = graph.distinct
    place_of = np.empty(graph.X.shape[0], dtype=np.intp)
    place_of[graph.order] = np.arange(len(graph))
    originals = np.full(len(distinct), graph.X.shape[0])
    np.minimum.at(originals, places, graph.order)  # the first row of each stack
    copies = graph.order[originals[places] != graph.order]
    first, second = [originals[places[place_of[copies]]]], [copies]
    if distinct.k:
        n, (neighbors, distances) = len(distinct), distinct.found[:2]
        ends = np.arange(n, dtype=np.int32).repeat(distinct.k), neighbors.ravel()
        tree = minimum_spanning_tree(sp.csr_array((distances.ravel(), ends), (n, n)))
        for side, end in zip((first, second), tree.nonzero(), strict=True):
            side.append(originals[end])
    low, high = np.sort([np.concatenate(first), np.concatenate(second)], axis=0)
    values = np.empty(len(low))
    for part in slices(len(low), 4096):
        rows = place_of[low[part]]
        values[part] = graph.index.space.pairs(
            rows, np.arange(len(rows)), place_of[high[part]]
        )
    return low, high, values


def _with_others(
    graph: NeighborGraph, others: Matrix
) -> tuple[Array, Array, Array, float]:
    """Return each other row's nearest in the graph, their values, and the recall."""
    rows = np.flatnonzero(~lacks_direction(others, graph.search.metric))
    if len(rows) == 0:
        return rows, rows, np.zeros(0), 1.0
    found = graph.index.query(others[rows], 1, **graph.search.keywords())
    return graph.order[found.indices[:, 0]], rows, found.distances[:, 0], found.recall


def duplicate_pairs(
    X: MatrixLike,
    X_other: MatrixLike | None = None,
    *,
    tolerance: float | str = "auto",
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> tuple[Array, Array, Array]:
    """Find the rows that are copies, or nearly, within a set or across two.

    A stack of m copies gives m - 1 pairs, the shortest that join it. Under the cosine,
    rows that are all zero are in no pair.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, or their distances if ``metric="precomputed"``.
    X_other : {array-like, sparse matrix} of shape (n_other, n_features), default=None
        Other rows, such as a test set. Each is then paired with its nearest in ``X``,
        and pairs within a set are left out.
    tolerance : float or "auto", default="auto"
        The largest distance of a pair. "auto" is a fifth of the usual distance to the
        fifth neighbor in ``X``, or less where rows come that close by chance.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found. Past 15,000 dense rows "auto" is approximate.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and seeds an approximate search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    first : ndarray of shape (n_pairs,)
        A row of ``X``, by position. The closest pairs come first.
    second : ndarray of shape (n_pairs,)
        A later row of ``X``, or a row of ``X_other``.
    distance : ndarray of shape (n_pairs,)
        How far apart they are.

    Warns
    -----
    UserWarning
        If an approximate search missed neighbors; it says how many it found.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import duplicate_pairs
    >>> X = load_digits().data
    >>> first, second, distance = duplicate_pairs(X[:1000], [X[1500], X[7] + 0.25])
    >>> first.tolist(), second.tolist(), distance.round(3).tolist()
    ([7], [1], [2.0])
    """
    is_automatic = isinstance(tolerance, str) and tolerance == "auto"
    if not (is_automatic or (isinstance(tolerance, Real) and tolerance >= 0)):
        raise ValueError(
            f'tolerance must be "auto" or a distance of 0 or more; got {tolerance!r}.'
        )
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    if X_other is not None and metric != "precomputed":
        X_other = matched_columns(X_other, X, "X_other")
    rows = check_metric_input(X, metric)
    others = (
        None if X_other is None else check_new_rows(X_other, rows, metric, "X_other")
    )
    graph = NeighborGraph.of(rows, search, N_CANDIDATES)
    if len(graph) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    if others is None:
        (first, second, values), recall = _among_own(graph), graph.found.recall
    else:
        first, second, values, recall = _with_others(graph, others)
    distances = _in_metric_units(values, graph.index.space, metric)
    if is_automatic:
        is_close = values <= _automatic_limit(graph.distinct.graph)
    else:
        is_close = distances <= tolerance
    if recall < 1:
        warnings.warn(
            f"The approximate search found {format_share(recall)} of the nearest rows, "
            'so a pair may be missing. neighbors="exact" finds all.',
            stacklevel=2,
        )
    kept = np.flatnonzero(is_close)
    kept = kept[np.lexsort((second[kept], first[kept], distances[kept]))]
    return first[kept], second[kept], distances[kept]
