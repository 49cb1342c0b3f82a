"""The metrics that can be named, and the validation of input for each.

The pickle of a warm start may name ``TunedMetric``, so that must stay here.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    as_vectors,
    check_choice,
    check_container,
    check_matrix,
    dense,
    format_count,
    is_sparse,
    row_blocks,
)

BOOLEAN_METRICS = (
    "dice",
    "jaccard",
    "rogerstanimoto",
    "russellrao",
    "sokalsneath",
    "yule",
)
EUCLIDEAN_METRICS = ("euclidean", "l2", "minkowski", "sqeuclidean")
METRICS = (
    *EUCLIDEAN_METRICS,
    *("cosine", "manhattan", "cityblock", "l1", "precomputed", "nan_euclidean"),
    *("braycurtis", "canberra", "chebyshev", "correlation", "hamming", "haversine"),
    *("mahalanobis", "matching", "seuclidean", "hellinger"),
    *BOOLEAN_METRICS,
)

PROBED_ROWS = 256


class TunedMetric(NamedTuple):
    """A metric with the keyword arguments that an estimator gives it."""

    name: str | Callable
    params: dict[str, Any]


Metric: TypeAlias = str | Callable | TunedMetric


def check_metric(metric: Metric) -> None:
    """Raise unless scikit-learn can compute distances in ``metric``."""
    name = metric.name if isinstance(metric, TunedMetric) else metric
    if not callable(name):
        check_choice(name, "metric", METRICS)


def rank_alike(first: Metric, second: Metric) -> bool:
    """Tell whether two metrics are one, or put all rows in the same order."""
    families = EUCLIDEAN_METRICS, ("manhattan", "cityblock", "l1")
    names = {str(first), str(second)}
    return len(names) == 1 or any(names <= set(family) for family in families)


def _has_gaps(D: Matrix, new: Matrix | None = None) -> bool:
    """Tell whether zeros of ``D``, or of ``new`` rows, stand for distances left out.

    Two rows that are truly at distance zero are about equally far from all others.
    Those that a neighbor graph leaves out are less alike than a usual pair.
    """
    tested = D if new is None else new
    rng = np.random.default_rng(0)  # so that one input always gets one answer
    if is_sparse(tested):
        n_zeros = D.shape[0] - np.ravel((tested != 0).sum(axis=1))
    else:
        blocks = row_blocks(tested)
        n_zeros = np.concatenate([(dense(block) == 0).sum(axis=1) for block in blocks])
    if new is None:
        n_zeros -= D.diagonal() == 0
    rows = rng.permutation(np.flatnonzero(n_zeros > 0))[:PROBED_ROWS]

    def row_of(matrix: Matrix, row: int) -> Array:
        return dense(matrix[row : row + 1]).ravel().astype(float)

    # How unlike each row is to one at distance zero, and to any other.
    at_zero = []
    usual = []
    for row in rows:
        own = row_of(tested, row)
        zeros = np.setdiff1d(np.flatnonzero(own == 0), row if new is None else [])
        if len(zeros):
            at_zero.append(abs(row_of(D, rng.choice(zeros)) - own).mean())
        if own.any():
            usual.append(abs(row_of(D, rng.choice(np.flatnonzero(own))) - own).mean())
    if not (at_zero and usual):
        return new is not None and any(at_zero)
    # In a sparse matrix one such zero is proof. A dense one may have been rounded.
    unlike = max(at_zero) if is_sparse(tested) else np.median(at_zero)
    return bool(unlike > 0.5 * np.median(usual))


def _check_distances(D: Matrix, allow_graph: bool) -> None:
    need = 'With metric="precomputed", X must hold the distances between all rows'
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"{need}, but it is not square: its shape is {D.shape}.")
    rounding = 1e-5 * abs(float(D.max()))
    if D.min() < -rounding:
        raise ValueError(f"{need}, but it has negative entries, as similarities do.")
    if D.diagonal().max() > 100 * rounding:
        raise ValueError(f"{need}, but its diagonal is not zero, as with similarities.")
    if not (allow_graph and is_sparse(D)) and _has_gaps(D):
        raise ValueError(
            f"{need}, but it has zeros in place of some, as a neighbor graph or a "
            "triangle has. Pass the rows that it was made from."
        )


def check_rows(X: MatrixLike, metric: Metric, name: str = "X") -> Matrix:
    """Validate ``X`` as rows for ``metric``, in their own dtype for a function."""
    check_metric(metric)
    X = as_vectors(X)
    function = metric.name if isinstance(metric, TunedMetric) else metric
    finite = "allow-nan" if function == "nan_euclidean" else True
    if not callable(function):
        return check_matrix(X, name, finite=finite)
    check_container(X, name)
    dtype = X.dtype if is_sparse(X) else np.asarray(X).dtype
    X = check_matrix(X, name)
    return X.astype(dtype, copy=False) if dtype.kind in "biu" else X


def check_metric_input(
    X: MatrixLike, metric: Metric, allow_graph: bool = False
) -> Matrix:
    """Validate ``X`` as rows that ``metric`` can compare with each other."""
    X = check_rows(X, metric)
    if metric == "precomputed":
        _check_distances(X, allow_graph)
    return X


def _check_new_distances(new: Matrix, D: Matrix | None) -> None:
    need = 'With metric="precomputed", X_new must hold its distances to all rows of X'
    if new.min() < -1e-5 * abs(float(new.max())):
        raise ValueError(f"{need}, but it has negative entries, as similarities do.")
    if D is None:  # as in a search, which hands on the held-out rows alone
        has_gaps = (new != 0).sum() < new.shape[0] * new.shape[1] / 2
    else:
        has_gaps = _has_gaps(D, new)
    if has_gaps:
        raise ValueError(
            f"{need}, but it has zeros in place of some, as a neighbor graph has."
        )


def check_new_rows(
    X_new: MatrixLike, X: Matrix | None, metric: Metric, name: str = "X_new"
) -> Matrix:
    """Validate rows to compare with the valid ``X``; for distances, it may be None."""
    X_new = check_rows(X_new, metric, name)
    if X is not None and X_new.shape[1] != X.shape[1]:
        raise ValueError(
            f"{name} has {format_count(X_new.shape[1], 'column')}, but X has "
            f"{X.shape[1]:,}."
        )
    if metric == "precomputed":
        _check_new_distances(X_new, X)
    return X_new
