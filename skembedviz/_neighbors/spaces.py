"""Rows under any metric, behind the interface of ``EuclideanSpace``."""

from typing import Self, TypeAlias

import numpy as np
import scipy.sparse as sp

from .._utils import Array, Matrix, dense, is_sparse, slices
from .euclidean import CHUNK, EPSILON, EuclideanSpace, squared_norms
from .metric import EUCLIDEAN_METRICS, Metric, TunedMetric
from .pairwise import PairwiseSpace


def _divide_rows(X: Matrix, divisors: Array) -> None:
    divisors = np.where(divisors == 0, 1.0, divisors)
    if is_sparse(X):
        X.data /= np.repeat(divisors, np.diff(X.indptr))
    else:
        np.divide(X, divisors[:, None], out=X)


def _normalize(X: Matrix) -> Array:
    """Bring rows of float64 to length one, and tell which are all zero."""
    largest = dense(abs(X).max(axis=1)).ravel()
    _divide_rows(X, largest)  # first, so that no square overflows
    _divide_rows(X, np.sqrt(squared_norms(X)))
    return largest == 0


def _unit_rows(X: Matrix) -> tuple[Matrix, Array]:
    """Return the rows at length one, and 1.0 for each that is all zero."""
    if is_sparse(X):
        unit = X.astype(np.float64)
        return unit, _normalize(unit).astype(np.float64)
    unit = np.empty(X.shape)
    is_zero = np.empty(len(X))
    for part in slices(len(X), CHUNK // X.shape[1]):  # each while it is in cache
        unit[part] = X[part]
        is_zero[part] = _normalize(unit[part])
    return unit, is_zero


class CosineSpace(EuclideanSpace):
    """Twice the cosine distance: the squared distance between unit rows.

    As in scikit-learn, a zero row is at right angles to every row.
    """

    def __init__(self, X: Matrix, order: Array) -> None:
        if X.dtype == np.float32 and not is_sparse(X):  # whose squares cannot overflow
            lengths = np.sqrt(np.einsum("ij,ij->i", X, X, dtype=np.float64))
            is_zero = (lengths == 0).astype(np.float64)
            factors = 1 / (lengths + is_zero)
        else:
            (X, is_zero), factors = _unit_rows(X), None
        # Rows of one direction differ by the rounding of their norms too.
        super().__init__(X, order, epsilon=4 * EPSILON, offset=is_zero, factors=factors)

    def with_rows(self, X: Matrix, offset: Array | None = None) -> Self:
        return super().with_rows(*_unit_rows(X))


def _roots(X: Matrix) -> Matrix:
    """Return the square roots of ``X``, and a column that is 1 in its empty rows."""
    if X.min() < 0:
        raise ValueError('metric="hellinger" needs X without negative values.')
    is_empty = dense(X.max(axis=1)).reshape(-1, 1) == 0
    if is_sparse(X):
        return sp.hstack([X.astype(float).sqrt(), sp.csr_array(is_empty)], format="csr")
    return np.hstack([np.sqrt(X, dtype=float), is_empty])


class HellingerSpace(CosineSpace):
    """Twice the squared Hellinger distance between rows of counts or shares."""

    def __init__(self, X: Matrix, order: Array) -> None:
        super().__init__(_roots(X), order)

    def with_rows(self, X: Matrix, offset: Array | None = None) -> Self:
        return super().with_rows(_roots(X))


Space: TypeAlias = EuclideanSpace | PairwiseSpace


def make_space(X: Matrix, order: Array, metric: Metric) -> Space:
    """Prepare ``X[order]`` for blocks of values that grow with the distance."""
    if isinstance(metric, TunedMetric):
        return PairwiseSpace(X, order, *metric)
    if metric in EUCLIDEAN_METRICS:
        return EuclideanSpace(X, order)
    if metric == "cosine":
        return CosineSpace(X, order)
    if metric == "hellinger":
        return HellingerSpace(X, order)
    return PairwiseSpace(X, order, metric, {})


def true_distances(values: Array, metric: Metric) -> Array:
    """Return what is in proportion to the distances, from the values of a space."""
    is_squared = metric in ("euclidean", "l2", "minkowski", "hellinger")
    return np.sqrt(values) if is_squared else values


def in_own_units(squares: Array, space: Space, metric: Metric) -> Array:
    """Return distances as ``metric`` gives them, from squares in the units of a space.

    The values of a space that ``is_squared`` count as those squares.
    """
    if not isinstance(space, EuclideanSpace):
        return squares if space.is_squared else np.sqrt(squares)
    lengths = np.ldexp(np.sqrt(squares / space.gain), -space.exponent)
    if metric in ("cosine", "hellinger"):
        lengths /= np.sqrt(2)
    return lengths**2 if metric in ("cosine", "sqeuclidean") else lengths
