"""Blocks of squared Euclidean distances: a matrix product, redone where it cancels."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from .._utils import (
    Array,
    ConstantColumns,
    Matrix,
    dense,
    is_sparse,
    magnitude,
    read_only,
    slices,
    times_power_of_two,
)
from .kernels import add_sparse_products, dense_pairs, sparse_pairs

# |a|² + |b|² - 2ab errs by a few epsilons of |a|² + |b|². An entry below this
# share of |a|² is recomputed from a - b, which leaves every entry 12 digits.
CANCELLED = 2.0**-10
# The largest entry is scaled to 2**HEADROOM: squares cannot overflow, and those
# of entries 1e200 times smaller do not underflow.
HEADROOM = 200
FLOAT32_UNIT = 2.0 ** (40 - HEADROOM)  # which brings them into the range of float32
CHUNK = 2**16  # numbers handled at a time where temporaries should stay in cache
ROUNDINGS = 4  # epsilons by which two computations of one number may differ
EPSILON = float(np.finfo(np.float64).eps)


def squared_norms(X: Matrix) -> Array:
    """Return the squared length of each row."""
    if is_sparse(X):
        return np.asarray(X.multiply(X).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


def _csr_arrays(X: Matrix) -> tuple[Array, Array, Array]:
    """Return the values, columns and row starts of ``X``, as the kernels take them."""
    rows = sp.csr_array(X).sorted_indices()
    return rows.data, rows.indices.astype(np.intp), rows.indptr.astype(np.intp)


class Factor(NamedTuple):
    """Rows in a form whose matrix products are squared distances.

    The product of ``(-2a, 1, |a|²)`` with ``(b, |b|², 1)`` is ``|a - b|²``.
    """

    matrix: Array  # each centered row, then its squared norm, then 1
    tolerance: Array  # the farthest that a row can be from one that equals it

    def left(self, rows: Array, gain: float = 1.0) -> Array:
        """Return what ``matrix.T`` is multiplied by, for distances from ``rows``."""
        left = self.matrix[rows]
        left[:, :-2] *= -2 * gain
        left[:, -1], left[:, -2] = gain * left[:, -2], gain
        return left


class EuclideanSpace:
    """The rows ``X[order]``, prepared for blocks of squared distances.

    Distances are in units of ``1 / (gain * 4**exponent)``. Rows whose coordinates all
    agree to ``ROUNDINGS * epsilon`` are at distance zero. ``offset`` is added to each
    distance from its row. ``factors`` bring dense rows to a length of one, which spares
    a copy of them.

    Dense columns (the head) go through BLAS. Of sparse input only the most frequent
    columns are in the head, and the rest (the tail) go through a sparse product.
    """

    is_squared = True

    def __init__(
        self,
        X: Matrix,
        order: Array,
        *,
        epsilon: float = EPSILON,
        offset: Array | None = None,
        factors: Array | None = None,
    ) -> None:
        self.X, self.order, self.factors = X, order, factors
        self.epsilon, self.gain = epsilon, 1.0
        if factors is None:
            self.constants = ConstantColumns.of(X)
            self.exponent = HEADROOM - magnitude(X, self.constants)
        else:  # no entry of a unit row is above 1
            self.constants, self.exponent = ConstantColumns.none(), HEADROOM - 1
        self.is_sparse = is_sparse(X)
        # Whether float32 can tell the distances apart; a block that finds not, says so.
        self.suits_float32 = not self.is_sparse
        if is_sparse(X):
            used, counts = np.unique(X.indices, return_counts=True)
            is_frequent = 8 * counts >= X.shape[0]
            self.head_columns, self.tail_columns = used[is_frequent], used[~is_frequent]
        # A median that is one of the values: outliers do not move it, and
        # subtracting it keeps whole numbers whole.
        probe = self._head(self.rows(slice(None, None, len(order) // 64 + 1)))
        self.center = np.sort(probe, axis=0)[len(probe) // 2]
        self._load(X, order, offset)

    def __len__(self) -> int:
        return len(self.order)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return 8 * self.X.size

    def _scaled(self, X: Matrix) -> Matrix:
        return times_power_of_two(self.constants.subtracted_from(X), self.exponent)

    def _head(self, X: Matrix) -> Array:
        return dense(X[:, self.head_columns]) if is_sparse(X) else X

    def rows(self, at: Array | slice) -> Matrix:
        """Return these rows, uncentered, in the units of this space."""
        chosen = self.order[at]
        # take is far faster on few columns, but copies an array with gaps whole.
        is_plain = not is_sparse(self.X) and self.X.flags.c_contiguous
        rows = self._scaled(self.X.take(chosen, axis=0) if is_plain else self.X[chosen])
        if self.factors is not None:
            rows *= self.factors[chosen, None]
        return rows

    def values(self, at: Array) -> Matrix:
        """Return these rows as they are compared, in the units of ``X``."""
        chosen = self.order[at]
        if self.factors is None:
            return self.X[chosen]
        return self.X[chosen] * self.factors[chosen, None]

    def _load(self, X: Matrix, order: Array, offset: Array | None) -> None:
        self.X, self.order, self.offset = X, order, None
        if offset is not None:
            self.offset = np.ldexp(offset[order], 2 * self.exponent)
        if self.is_sparse:
            rows = self.rows(slice(None))
            tail = rows[:, self.tail_columns]
            self.whole, self.tail = _csr_arrays(rows), _csr_arrays(tail)
            self.transposed_tail = _csr_arrays(tail.T)

    def _unloaded(self) -> Self:
        other = copy.copy(self)
        for cached in ("factor64", "factor32"):
            vars(other).pop(cached, None)
        return other

    def among(self, places: Array) -> Self:
        """Return the space of some of these rows, in the same units."""
        other = self._unloaded()
        other._load(self.X, self.order[places], None)
        other.offset = None if self.offset is None else self.offset[places]
        return other

    def with_rows(self, X: Matrix, offset: Array | None = None) -> Self:
        """Return other rows in the same frame, to be the ``source`` of a block."""
        X = sp.csr_array(X) if self.is_sparse else dense(X)
        growth = magnitude(X, self.constants) + self.exponent - HEADROOM
        # The squares of entries up to 2**(HEADROOM + 290) still fit in float64. Those
        # of a row that grew by 2**10 still fit in float32, in its own unit.
        if growth > 290 and abs(X).max() > 0:
            raise ValueError("X has values over 1e87 times those seen in fit.")
        other = self._unloaded()
        other.factors = None
        other.suits_float32 = not self.is_sparse and growth < 10
        other._load(X, np.arange(X.shape[0]), offset)
        return other

    def _factor(self, dtype: type, unit: float) -> Factor:
        n, width = len(self), len(self.center)
        matrix: Array = np.empty((n, width + 2), dtype)
        tolerance: Array = np.empty(n, dtype)
        for part in slices(n, 2**14 if self.is_sparse else CHUNK // width):
            rows = self.rows(part)
            tolerance[part] = (
                2 * ROUNDINGS * self.epsilon * unit
            ) ** 2 * squared_norms(rows)
            head = self._head(rows)
            head -= self.center
            norms = squared_norms(head)
            if is_sparse(rows):
                rows.data *= ~np.isin(rows.indices, self.head_columns)
                norms += squared_norms(rows)
            if self.offset is not None:
                norms += self.offset[part]
            np.multiply(head, unit, out=matrix[part, :width], casting="same_kind")
            matrix[part, width], matrix[part, width + 1] = norms * unit**2, 1
        return Factor(matrix, tolerance)

    @cached_property
    def factor64(self) -> Factor:
        """The rows in float64."""
        return self._factor(np.float64, 1.0)

    @cached_property
    def factor32(self) -> Factor:
        """The rows in float32, whose products cost half as much."""
        return self._factor(np.float32, FLOAT32_UNIT)

    def prepare(self, allow_float32: bool = True) -> None:
        """Make the factor that blocks will ask for, before several threads each do."""
        _ = self.factor32 if allow_float32 and self.suits_float32 else self.factor64

    def float32_block(
        self, rows: Array, columns: slice | Array, out: Array, source: Self
    ) -> Array:
        """Return float32 distances, in their own unit and within ``error_bound``."""
        matrix = self.factor32.matrix
        right = (
            matrix[columns]
            if isinstance(columns, slice)
            else matrix.take(columns, axis=0)
        )
        return np.matmul(source.factor32.left(rows), right.T, out=out)

    def error_bound(self, rows: Array, distances: Array) -> Array:
        """Return the gap within which float32 distances may be out of order."""
        norms, width = self.factor32.matrix[rows, -2], self.factor32.matrix.shape[1]
        farther = np.square(np.sqrt(norms) + np.sqrt(np.abs(distances)))  # bounds |b|²
        # Relative to |a|² + |b|². Rounding errors add up like a random walk (Higham
        # and Mary, 2019), and this is dozens of its standard deviations.
        error = (7 + min(width, 4 * width**0.5)) * 2.0**-24
        return 2 * error * (norms + farther) + self.factor32.tolerance[rows] + 1e-30

    def block(
        self,
        rows: Array,
        columns: slice | Array,
        out: Array | None = None,
        source: Self | None = None,
    ) -> Array:
        """Return the distances from ``rows`` (of ``source``) to ``columns``.

        The columns of a sparse space must be a slice.
        """
        source = self if source is None else source
        left = source.factor64.left(rows, self.gain)
        return self._product(left, rows, columns, out, source)

    def tiles(self, rows: Array, spans: list[slice]) -> Iterator[Array]:
        """Yield the distances from ``rows`` to each span, each over the last."""
        left = self.factor64.left(rows, self.gain)
        buffer = np.empty(len(rows) * max(span.stop - span.start for span in spans))
        for span in spans:
            out = buffer[: len(rows) * (span.stop - span.start)].reshape(len(rows), -1)
            yield self._product(left, rows, span, out, self)

    def _product(
        self,
        left: Array,
        rows: Array,
        columns: slice | Array,
        out: Array | None,
        source: Self,
    ) -> Array:
        D = np.matmul(left, self.factor64.matrix[columns].T, out=out)
        if self.is_sparse and isinstance(columns, slice):
            first, factor = columns.start or 0, -2 * self.gain
            add_sparse_products(
                source.tail, rows, self.transposed_tail, first, factor, D
            )
        # Entries that cancelled, or that may be of equal rows, come from differences.
        limit = np.maximum(
            CANCELLED * left[:, -1], self.gain * source.factor64.tolerance[rows]
        )
        at = np.flatnonzero(D < limit[:, None])
        i, j = np.divmod(at, D.shape[1])
        j = j + (columns.start or 0) if isinstance(columns, slice) else columns[j]
        D.reshape(-1)[at] = self.pairs(rows, i, j, source)
        return D

    def _dense_pairs(self, left: Array, i: Array, j: Array, out: Array) -> None:
        """Compute the distance from each ``left[i]`` to the row ``j`` of this space."""
        X = dense(self.X)
        origin = np.zeros(X.shape[1])
        rounding = ROUNDINGS * self.epsilon / 2
        # The kernel reads X in place, if it can and 2**exponent does not overflow.
        is_float = X.dtype in (np.float32, np.float64)
        if (
            is_float
            and X.flags.c_contiguous
            and X.flags.aligned
            and self.exponent < 1000
        ):
            origin[self.constants.columns] = self.constants.values
            j, scales = self.order[j], np.full(len(j), 2.0**self.exponent)
            if self.factors is not None:
                scales *= self.factors[j]
            dense_pairs(left, i, read_only(X), j, origin, scales, rounding, out)
            return
        for part in slices(len(j), CHUNK // X.shape[1]):  # converted a few at a time
            right = read_only(np.ascontiguousarray(self.rows(j[part])))
            each, ones = np.arange(len(right)), np.ones(len(right))
            dense_pairs(left, i[part], right, each, origin, ones, rounding, out[part])

    def pairs(
        self, rows: Array, i: Array, j: Array, source: Self | None = None
    ) -> Array:
        """Return the distance from each ``rows[i]`` (of ``source``) to its row ``j``.

        They come from differences, in which nothing cancels.
        """
        source = self if source is None else source
        i, j, exact = np.ascontiguousarray(i), np.ascontiguousarray(j), np.empty(len(i))
        if self.is_sparse:
            rounding = ROUNDINGS * self.epsilon / 2
            sparse_pairs(source.whole, rows[i], self.whole, j, rounding, exact)
        elif len(i):
            self._dense_pairs(np.ascontiguousarray(source.rows(rows)), i, j, exact)
        if self.offset is not None and source.offset is not None:
            exact += source.offset[rows[i]] + self.offset[j]
        return exact * self.gain

    def within(self, groups: Array) -> Array:
        """Return the distances within each row of ``groups``, in the order of pdist."""
        i, j = np.triu_indices(groups.shape[1], 1)
        return np.concatenate([self.pairs(rows, i, rows[j]) for rows in groups])
