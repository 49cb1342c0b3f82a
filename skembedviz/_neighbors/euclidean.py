"""Blocks of squared Euclidean distances: a matrix product, mended where it cancels."""

import copy
from collections.abc import Iterator
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from .._utils import (
    Array,
    Constants,
    Matrix,
    aligned_empty,
    dense,
    magnitude,
    slices,
    times_power_of_two,
)

# |a|² + |b|² - 2ab errs by a few epsilons of |a|² + |b|². An entry below this
# share of |a|² is recomputed from a - b, which leaves every entry 12 digits.
CANCELLED = 2.0**-10
# The largest entry is scaled to 2**HEADROOM: squares cannot overflow, and those
# of entries 1e200 times smaller do not underflow.
HEADROOM = 200
CHUNK = 2**16  # numbers handled at a time where temporaries should stay in cache
ROUNDINGS = 4  # epsilons by which two computations of one number may differ
EPSILON = float(np.finfo(np.float64).eps)


def squared_norms(X: Matrix) -> Array:
    """Return the squared length of each row."""
    if sp.issparse(X):
        return np.asarray(X.multiply(X).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


def are_equal(A: Matrix, B: Matrix, epsilon: float) -> Array:
    """Tell which rows of ``A`` and ``B`` agree to rounding in every coordinate.

    This is the one rule by which two rows count as the same. Each coordinate is held
    to its own size, so that one large column excuses no difference in another.
    """
    excess = abs(A - B) - (ROUNDINGS * epsilon / 2) * (abs(A) + abs(B))
    return np.ravel((excess > 0).sum(axis=1)) == 0


class EuclideanSpace:
    """The rows ``X[order]``, prepared for blocks of squared distances.

    Distances are in units of ``1 / (gain * 4**exponent)``. Rows that ``are_equal``
    within ``epsilon`` are at distance zero. ``offset`` is added to each distance from
    its row.

    Dense columns (the head) go through BLAS, centered, with the norms folded in as
    two more columns. Of sparse input only the most frequent columns are in the
    head, and the rest (the tail) go through a sparse product.
    """

    def __init__(
        self,
        X: Matrix,
        order: Array,
        *,
        epsilon: float = EPSILON,
        offset: Array | None = None,
    ) -> None:
        self.epsilon = epsilon
        self.gain = 1.0
        self.constants = Constants.of(X)
        self.exponent = HEADROOM - magnitude(X, self.constants)
        self.head_columns = self.tail_columns = None
        if sp.issparse(X):
            used, counts = np.unique(X.indices, return_counts=True)
            width = max(64, 2 * X.nnz // len(order))
            frequent = np.argsort(-counts, kind="stable")[:width]
            frequent = frequent[counts[frequent] * 32 >= len(order)]
            self.head_columns = used[frequent]
            self.tail_columns = np.delete(used, frequent)
        # A median that is one of the values: outliers do not move it, and
        # subtracting it keeps whole numbers whole.
        probe = self._head(self._scaled(X[order[:: len(order) // 64 + 1]]))
        self.center = np.sort(probe, axis=0)[len(probe) // 2]
        self._load(X, order, offset)

    def __len__(self) -> int:
        return len(self.order)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.augmented.nbytes

    def _scaled(self, X: Matrix) -> Matrix:
        return times_power_of_two(self.constants.subtracted_from(X), self.exponent)

    def rows(self, at: Array | slice) -> Matrix:
        """Return these rows, uncentered, in the units of this space."""
        chosen = self.order[at]
        # take is far faster on few columns, but copies an array with gaps whole.
        is_plain = not sp.issparse(self.X) and self.X.flags.c_contiguous
        return self._scaled(self.X.take(chosen, axis=0) if is_plain else self.X[chosen])

    def _head(self, X: Matrix) -> Array:
        return dense(X if self.head_columns is None else X[:, self.head_columns])

    def _load(self, X: Matrix, order: Array, offset: Array | None) -> None:
        self.X, self.order = X, order
        self.offset = (
            None if offset is None else np.ldexp(offset[order], 2 * self.exponent)
        )
        n, width = len(order), len(self.center)
        self.augmented = np.empty((n, width + 2))
        self.norms = np.empty(n)  # before centering
        tails = []
        for part in slices(n, 2**14 if sp.issparse(X) else CHUNK // width):
            rows = self.rows(part)
            self.norms[part] = squared_norms(rows)
            head = self.augmented[part, :width]
            np.subtract(self._head(rows), self.center, out=head)
            self.augmented[part, width] = squared_norms(head)
            if self.head_columns is not None:
                in_tail = ~np.isin(rows.indices, self.head_columns)
                rows.data *= in_tail
                self.augmented[part, width] += squared_norms(rows)
                tails.append(rows[:, self.tail_columns])
        self.tail = sp.vstack(tails, format="csr") if tails else None
        if self.offset is not None:
            self.augmented[:, width] += self.offset
        self.augmented[:, width + 1] = 1.0

    def duplicate_tolerance(self, norms: Array) -> Array:
        """Return the farthest that equal rows of such squared norms can be apart."""
        return (ROUNDINGS * self.epsilon) ** 2 * norms

    def with_rows(self, X: Matrix, offset: Array | None = None) -> Self:
        """Return other rows in the same frame, to be the ``source`` of a block."""
        other = copy.copy(self)
        X = sp.csr_array(X) if sp.issparse(self.X) else dense(X)
        with np.errstate(over="ignore", invalid="ignore"):
            other._load(X, np.arange(X.shape[0]), offset)
        if not (other.norms < 2.0**1000).all():
            raise ValueError("X has values over 1e90 times those seen in fit.")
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
        return self._product(self._left(source, rows), source, rows, columns, out)

    def tiles(self, rows: slice, spans: list[slice]) -> Iterator[Array]:
        """Yield the distances from ``rows`` to each span, each over the last."""
        left = self._left(self, rows)
        buffer = aligned_empty((len(left) * max(s.stop - s.start for s in spans),))
        for span in spans:
            out = buffer[: len(left) * (span.stop - span.start)].reshape(len(left), -1)
            yield self._product(left, self, rows, span, out)

    def _left(self, source: Self, rows: slice | Array) -> Array:
        """Return the factor whose product with the augmented rows is a distance."""
        chosen = source.augmented[rows]
        left = chosen * (-2 * self.gain)
        left[:, -2] = self.gain
        left[:, -1] = self.gain * chosen[:, -2]
        return left

    def _product(
        self,
        left: Array,
        source: Self,
        rows: slice | Array,
        columns: slice,
        out: Array | None,
    ) -> Array:
        D = np.matmul(left, self.augmented[columns].T, out=out)
        if self.tail is not None and source.tail is not None:
            whole = D.shape[1] == len(self)
            right = self.tail if whole else self.tail[columns]
            products = (right @ source.tail[rows].T).tocoo()
            at = products.col.astype(np.intp) * D.shape[1] + products.row
            np.add.at(D.reshape(-1), at, products.data * (-2 * self.gain))
        cancelled = CANCELLED * source.augmented[rows, -2]
        limit = np.maximum(cancelled, 2 * self.duplicate_tolerance(source.norms[rows]))
        doubtful = D < self.gain * limit[:, None]
        if doubtful.any():
            positions = (
                np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
            )
            self._mend(D, doubtful, source, positions, columns.start)
        return D

    def _mend(
        self, D: Array, doubtful: Array, source: Self, rows: Array, first: int
    ) -> None:
        """Recompute the doubtful entries of a block from differences."""
        at = np.flatnonzero(doubtful)
        i, j = np.divmod(at, D.shape[1])
        if self.tail is None and len(at) * 16 > D.size:
            # So many that whole strips are cheaper than gathering pair by pair.
            left = source.rows(rows)
            strips = slices(first + D.shape[1], CHUNK // self.X.shape[1], first)
            parts = [cdist(left, self.rows(strip), "sqeuclidean") for strip in strips]
            exact = np.hstack(parts).ravel()[at]
            D.reshape(-1)[at] = self._finish(exact, source, rows[i], j + first)
        else:
            D.reshape(-1)[at] = self.pairs(rows[i], j + first, source)

    def _pairs_at_once(self) -> int:
        width = self.X.size // self.X.shape[0]  # of sparse rows, the stored entries
        return CHUNK // (width + 1)

    def pairs(self, i: Array, j: Array, source: Self | None = None) -> Array:
        """Return the distance from each row ``i`` (of ``source``) to its row ``j``."""
        source = self if source is None else source
        exact = np.zeros(len(i))
        apart = np.flatnonzero(i != j) if source is self else np.arange(len(i))
        for part in slices(len(apart), self._pairs_at_once()):
            at = apart[part]
            exact[at] = squared_norms(source.rows(i[at]) - self.rows(j[at]))
        return self._finish(exact, source, i, j)

    def entries(self, rows: Array, columns: Array) -> Array:
        """Return the distances from each of ``rows`` to its row of ``columns``."""
        i = rows.repeat(columns.shape[1])
        return self.pairs(i, columns.ravel()).reshape(columns.shape)

    def _finish(self, exact: Array, source: Self, i: Array, j: Array) -> Array:
        norms = np.maximum(source.norms[i], self.norms[j])
        close = np.flatnonzero((exact > 0) & (exact <= self.duplicate_tolerance(norms)))
        for part in slices(len(close), self._pairs_at_once()):
            at = close[part]
            exact[at] *= ~are_equal(source.rows(i[at]), self.rows(j[at]), self.epsilon)
        if self.offset is not None and source.offset is not None:
            exact += source.offset[i] + self.offset[j]
        return exact * self.gain
