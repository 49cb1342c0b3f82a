"""Blocks of distances under any metric of scikit-learn's ``pairwise_distances``."""

import copy
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Self

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import pairwise_distances

from .._utils import Array, Matrix, dense, is_sparse, slices
from .metric import BOOLEAN_METRICS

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

    def prepare(self, may_be_coarse: bool = True) -> None:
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
