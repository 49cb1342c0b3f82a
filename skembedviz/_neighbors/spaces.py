"""Rows under any metric, behind the interface of ``EuclideanSpace``."""

import copy
from collections.abc import Callable
from typing import Self, TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import pairwise_distances

from .._utils import Array, Matrix, MatrixLike, check_matrix, dense
from .euclidean import EuclideanSpace, squared_norms
from .metric import (
    BOOLEAN_METRICS,
    EUCLIDEAN_METRICS,
    Metric,
    TunedMetric,
    check_metric,
)


def _unit_rows(X: Matrix) -> tuple[Matrix, Array]:
    """Return the rows at length one, and 1.0 for each that is all zero."""
    X = X.astype(np.float64)

    def divide_by(divisor: Array) -> None:
        divisor = np.where(divisor == 0, 1.0, divisor)
        if sp.issparse(X):
            X.data /= np.repeat(divisor, np.diff(X.indptr))
        else:
            np.divide(X, divisor[:, None], out=X)

    largest = dense(abs(X).max(axis=1)).ravel()
    divide_by(largest)  # first, so that no square overflows
    divide_by(np.sqrt(squared_norms(X)))
    return X, (largest == 0).astype(np.float64)


class CosineSpace(EuclideanSpace):
    """Twice the cosine distance: the squared distance between unit rows.

    As in scikit-learn, a zero row is at right angles to every row.
    """

    def __init__(self, X: Matrix, order: Array) -> None:
        unit, is_zero = _unit_rows(X)
        super().__init__(unit, order, offset=is_zero)

    def with_rows(self, X: Matrix, offset: Array | None = None) -> Self:
        return super().with_rows(*_unit_rows(X))


class PairwiseSpace:
    """The rows ``X[order]`` under a metric of ``pairwise_distances``."""

    def __init__(
        self, X: Matrix, order: Array, metric: str | Callable, params: dict
    ) -> None:
        self.order, self.metric, self.params = order, metric, dict(params)
        self.X = X if metric == "precomputed" else self._cast(X[order])
        # Left to SciPy, these would be estimated anew from every block.
        if metric == "seuclidean" and "V" not in params:
            self.params["V"] = np.var(self.X, axis=0, ddof=1)
        if metric == "mahalanobis" and "VI" not in params:
            self.params["VI"] = np.linalg.pinv(np.atleast_2d(np.cov(self.X.T)))

    def __len__(self) -> int:
        return len(self.order)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return 8 * getattr(self.X, "size", len(self))

    def _cast(self, X: Matrix) -> Matrix:
        return X.astype(bool if self.metric in BOOLEAN_METRICS else float, copy=False)

    def with_rows(self, X: Matrix) -> Self:
        """Return other rows, to be the ``source`` of a block."""
        other = copy.copy(self)
        other.X = X if self.metric == "precomputed" else self._cast(X)
        other.order = np.arange(X.shape[0])
        return other

    def block(
        self,
        rows: slice | Array,
        columns: slice,
        out: Array | None = None,
        source: Self | None = None,
    ) -> Array:
        """Return the distances from ``rows`` (of ``source``) to ``columns``."""
        source = self if source is None else source
        if self.metric == "precomputed":
            D = dense(source.X[source.order[rows]]).take(self.order[columns], axis=1)
        else:
            D = pairwise_distances(
                source.X[rows], self.X[columns], self.metric, n_jobs=1, **self.params
            )
        if not np.isfinite(D).all():
            raise ValueError(
                f"metric={self.metric!r} is undefined (NaN or infinite) for some "
                "rows of X, such as constant or empty ones."
            )
        return np.maximum(D, 0.0, out=out, dtype=np.float64, order="C")


Space: TypeAlias = EuclideanSpace | PairwiseSpace


def make_space(X: Matrix, order: Array, metric: Metric) -> Space:
    """Prepare ``X[order]`` for blocks of values that grow with the distance."""
    if isinstance(metric, TunedMetric):
        return PairwiseSpace(X, order, *metric)
    if metric in EUCLIDEAN_METRICS:
        return EuclideanSpace(X, order)
    if metric == "cosine":
        return CosineSpace(X, order)
    return PairwiseSpace(X, order, metric, {})


def check_metric_input(
    X: MatrixLike, metric: Metric, allow_graph: bool = False
) -> Matrix:
    """Validate ``X`` as rows that ``metric`` can compare with each other."""
    check_metric(metric)
    X = check_matrix(X, "X", finite="allow-nan" if metric == "nan_euclidean" else True)
    if metric != "precomputed":
        return X
    need = 'With metric="precomputed", X must hold the distances between all rows'
    if X.shape[0] != X.shape[1]:
        raise ValueError(f"{need}, but it is not square: its shape is {X.shape}.")
    rounding = 1e-5 * abs(float(X.max()))
    if X.min() < -rounding:
        raise ValueError(f"{need}, but it has negative entries, as similarities do.")
    if X.diagonal().max() > 100 * rounding:
        raise ValueError(f"{need}, but its diagonal is not zero, as with similarities.")
    if sp.issparse(X) and not allow_graph and 2 * X.nnz < X.shape[0] * (X.shape[0] - 1):
        raise ValueError(f"{need}, but most are missing, as in a neighbor graph.")
    return X
