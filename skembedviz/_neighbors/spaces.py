"""Rows under any metric, as a *space*: what blocks of distances are computed from.

The cosine and Hellinger's distance are Euclidean distances between transformed rows.
Every other metric goes through scikit-learn's ``pairwise_distances``.
"""

import copy
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Self, TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import pairwise_distances

from .._utils import Array, Matrix, dense, is_sparse, slices
from .euclidean import CHUNK, EPSILON, EuclideanSpace, squared_norms
from .metric import BOOLEAN_METRICS, EUCLIDEAN_METRICS, Metric, TunedMetric

SPARSE_METRICS = ("cityblock", "cosine", "euclidean", "l1", "l2", "manhattan")
# Columns that are zero in both rows change nothing in these.
OVERLAP_METRICS = (
    "braycurtis",
    "canberra",
    "chebyshev",
    "dice",
    "jaccard",
    "sokalsneath",
)
STANDARDIZED_METRICS = ("mahalanobis", "seuclidean")
DENSE_VALUES = 2**21  # of sparse rows, made dense at a time

LANDMARK_SPAN = 1024  # rows whose distances to the landmarks fit the cache


class _Standardizer:
    """Brings each column to a mean of 0 and a variance of 1; a constant one to 0.

    The metrics that allow for a column's scale then meet no column of 1e8 beside one
    of 1, and do not estimate it anew from every block.
    """

    def __init__(self, X: Matrix) -> None:
        n = X.shape[0]
        self.parts = slices(n, DENSE_VALUES // X.shape[1])
        # First by the range, in which no square overflows.
        low, high = (dense(end(axis=0)).ravel().astype(float) for end in (X.min, X.max))
        self.low, self.unit, self.mean = low, np.where(high > low, high - low, 1), 0.0
        self.mean = sum(self(X[rows]).sum(axis=0) for rows in self.parts) / n
        squares = sum(np.square(self(X[rows])).sum(axis=0) for rows in self.parts)
        deviation = np.where(high > low, np.sqrt(squares / (n - 1)), 1)
        self.unit, self.mean = self.unit * deviation, self.mean / deviation

    def __call__(self, X: Matrix) -> Array:
        return (dense(X) - self.low) / self.unit - self.mean

    def precision(self, X: Matrix) -> Array:
        """Return the inverse covariance of ``X`` once it is standardized."""
        blocks = (self(X[rows]) for rows in self.parts)
        covariance = sum(block.T @ block for block in blocks) / (X.shape[0] - 1)
        return np.linalg.pinv(covariance, 1e-13, hermitian=True)


class PairwiseSpace:
    """The rows ``X[order]``, or the distances between them if they are precomputed."""

    suits_float32 = False

    def __init__(
        self, X: Matrix, order: Array, metric: str | Callable, params: dict
    ) -> None:
        self.order, self.metric, self.params = order, metric, dict(params)
        self.X = X if metric == "precomputed" else X[order]
        self.is_squared = metric == "correlation"
        self.convert: Callable[[Matrix], Matrix] | None = None
        if metric == "mahalanobis" and "V" in params:  # as NearestNeighbors takes it
            self.params["VI"] = np.linalg.inv(self.params.pop("V"))
        elif metric in STANDARDIZED_METRICS and not params:
            self.convert = standardizer = _Standardizer(self.X)
            if metric == "mahalanobis":
                self.params["VI"] = standardizer.precision(self.X)
            else:
                self.params["V"] = np.ones(X.shape[1])
        elif metric == "nan_euclidean":  # its dot products cancel far from the origin
            first = np.isnan(dense(self.X)).argmin(axis=0)
            origin = np.nan_to_num(dense(self.X)[first, np.arange(X.shape[1])])
            self.convert = partial(np.add, -origin.astype(float))

    def __len__(self) -> int:
        return len(self.order)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return 8 * getattr(self.X, "size", len(self))

    def prepare(self, allow_float32: bool = True) -> None:
        """Do nothing: blocks are computed from the rows as they are."""

    def values(self, at: Array) -> Matrix:
        """Return these rows, or their distances if those are precomputed."""
        return self.X[self.order[at] if self.metric == "precomputed" else at]

    def among(self, places: Array) -> Self:
        """Return the space of some of these rows, in the same units."""
        other = copy.copy(self)
        other.order = self.order[places]
        if self.metric != "precomputed":
            other.X = self.X[places]
        return other

    def with_rows(self, X: Matrix) -> Self:
        """Return other rows, to be the ``source`` of a block."""
        other = copy.copy(self)
        if self.metric != "precomputed":
            X = sp.csr_array(X) if is_sparse(self.X) else dense(X)
        other.X, other.order = X, np.arange(X.shape[0])
        return other

    def _compare(self, A: Matrix, B: Matrix) -> Array:
        """Return the distances between rows that are in a form the metric takes."""
        if self.convert:
            A, B = self.convert(A), self.convert(B)
        if not callable(self.metric):  # a function gets the rows as they are
            dtype = bool if self.metric in BOOLEAN_METRICS else float
            A, B = A.astype(dtype, copy=False), B.astype(dtype, copy=False)
        return pairwise_distances(A, B, self.metric, n_jobs=1, **self.params)

    def _compare_as_dense(self, A: Matrix, B: Matrix) -> Array:
        """Return the distances between sparse rows, made dense a tile at a time."""
        left = sp.csr_array(A)
        right = sp.csr_array(B)
        is_overlap = self.metric in OVERLAP_METRICS and not self.params
        size = 64 if is_overlap else DENSE_VALUES // A.shape[1]
        D = np.empty((A.shape[0], B.shape[0]))
        for rows, columns in product(slices(len(D), size), slices(D.shape[1], size)):
            a, b = left[rows], right[columns]
            if is_overlap:
                used = np.unique(np.r_[0, a.indices, b.indices])
                a, b = a[:, used], b[:, used]
            D[rows, columns] = self._compare(dense(a), dense(b))
        return D

    def block(
        self,
        rows: Array,
        columns: slice | Array,
        out: Array | None = None,
        source: Self | None = None,
    ) -> Array:
        """Return the distances from ``rows`` (of ``source``) to ``columns``."""
        source = self if source is None else source
        takes_sparse = callable(self.metric) or self.metric in SPARSE_METRICS
        if self.metric == "precomputed":
            D = dense(source.X[source.order[rows]]).take(self.order[columns], axis=1)
        elif is_sparse(self.X) and not takes_sparse:
            D = self._compare_as_dense(source.X[rows], self.X[columns])
        else:
            D = self._compare(source.X[rows], self.X[columns])
        if not np.isfinite(D).all():
            raise ValueError(
                f"metric={self.metric!r} is undefined (NaN or infinite) for some "
                "rows of X, such as constant or empty ones."
            )
        # Below zero is rounding, unless a function of the user's means it.
        floor = -np.inf if callable(self.metric) else 0.0
        return np.maximum(D, floor, out=out, dtype=np.float64, order="C")

    def pairs(self, rows: Array, i: Array, j: Array) -> Array:
        """Return the distance from each ``rows[i]`` to its row ``j``; ``i`` rises."""
        each, starts = np.unique(i, return_index=True)
        others = np.split(j, starts)[1:]
        parts = [self.block(rows[[a]], b)[0] for a, b in zip(each, others, strict=True)]
        return np.concatenate([np.zeros(0), *parts])

    def within(self, groups: Array) -> Array:
        """Return the distances within each row of ``groups``, in the order of pdist."""
        above = np.triu_indices(groups.shape[1], 1)
        return np.concatenate([self.block(rows, rows)[above] for rows in groups])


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


def _distances(space: Space, rows: Array, span: slice) -> Array:
    """Return the distances from each of ``rows`` to each row in ``span``."""
    return np.vstack([space.block(rows[part], span) for part in slices(len(rows), 128)])


def landmark_axes(space: Space, is_squared: bool, landmarks: Array, most: int) -> Array:
    """Return up to ``most`` coordinates of each row, the widest last.

    This is landmark MDS (de Silva and Tenenbaum, 2004), which serves any metric. For
    Euclidean rows it is the projection on the principal axes of the landmarks.
    """
    n = len(landmarks)
    among = _distances(space.among(landmarks), np.arange(n), slice(0, n))
    low, unit = min(among.min(), 0), np.abs(among).max() or 1

    def squares(distances: Array) -> Array:
        return distances / unit if is_squared else np.square((distances - low) / unit)

    # Classical MDS of the landmarks: the eigenvectors of the double-centered squares.
    among = squares(among)
    means = among.mean(axis=1, keepdims=True)
    among -= means
    values, vectors = np.linalg.eigh((among.mean(axis=0) - among) / 2)
    kept = np.flatnonzero(values > 1e-13 * values[-1])[-most:]
    axes = vectors[:, kept] / np.sqrt(values[kept])
    # Centering the axes gives what centering each column of a block would.
    axes = (axes.mean(axis=0) - axes) / 2
    blocks = (
        _distances(space, landmarks, span) for span in slices(len(space), LANDMARK_SPAN)
    )
    return np.vstack([(squares(D) - means).T @ axes for D in blocks])
