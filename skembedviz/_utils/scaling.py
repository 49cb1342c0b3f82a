"""The scale of a matrix at any magnitude, found without a copy of the whole of it."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from .parallel import slices
from .rows import dense
from .validation import Array, Matrix, is_sparse

VALUES_AT_ONCE = 2**20


class ConstantColumns(NamedTuple):
    """The columns that hold one value other than zero in every row, and those values.

    They add nothing to a distance, but a large one would drown the other columns in
    its rounding. So they are subtracted before anything is multiplied.
    """

    columns: Array
    values: Array

    @classmethod
    def of(cls, X: Matrix) -> Self:
        """Find those of ``X``."""
        if is_sparse(X):
            columns, values = X[:1].indices, X[:1].data
        else:
            columns, values = np.arange(X.shape[1]), X[0]
        columns, values = columns[values != 0], values[values != 0]
        start, size = 0, 64  # the first rows nearly always settle it
        while len(columns) and start < X.shape[0]:
            is_equal = dense(X[start : start + size][:, columns]) == values
            columns, values = (
                columns[is_equal.all(axis=0)],
                values[is_equal.all(axis=0)],
            )
            start, size = start + size, VALUES_AT_ONCE // (len(columns) + 1) + 1
        return cls(columns, values.astype(np.float64))

    @classmethod
    def none(cls) -> Self:
        """Return those of rows from which nothing is to be subtracted."""
        return cls(np.zeros(0, dtype=np.intp), np.zeros(0))

    def subtracted_from(self, X: Matrix) -> Matrix:
        """Return ``X`` less these constants; ``X`` itself if there are none."""
        n, width = X.shape[0], len(self.columns)
        if width == 0:
            return X
        if is_sparse(X):
            entries = np.tile(self.values, n), np.tile(self.columns, n)
            return X - sp.csr_array((*entries, np.arange(n + 1) * width), shape=X.shape)
        X = X.astype(np.float64)
        X[:, self.columns] -= self.values
        return X


def row_blocks(X: Matrix) -> Iterator[Matrix]:
    """Yield ``X`` in runs of rows that are small enough to copy."""
    for rows in slices(X.shape[0], VALUES_AT_ONCE // (X.size // X.shape[0] + 1)):
        yield X[rows]


def magnitude(X: Matrix, constants: ConstantColumns) -> int:
    """Return the exponent of the least power of two above all that varies in ``X``."""
    largest = 0.0
    for block in row_blocks(X):
        block = constants.subtracted_from(block)
        values = block.data if is_sparse(block) else block
        high, low = float(values.max(initial=0)), float(values.min(initial=0))
        largest = max(largest, high, -low)
    return int(np.frexp(largest)[1])


def times_power_of_two(X: Matrix, exponent: int) -> Matrix:
    """Return ``X * 2**exponent`` as a new matrix of float64, with no digit lost."""
    if is_sparse(X):
        values = times_power_of_two(X.data, exponent)
        return sp.csr_array((values, X.indices, X.indptr), shape=X.shape)
    first = min(exponent, 1000)  # 2**exponent itself may overflow
    scaled = np.multiply(X, 2.0**first, dtype=np.float64)
    if first < exponent:
        scaled *= 2.0 ** (exponent - first)
    return scaled


def log_spread(X: Matrix) -> float:
    """Return log2 of the root mean squared distance of the rows from their mean.

    As a logarithm it overflows at no scale. It is minus infinity for equal rows.
    """
    constants, n = ConstantColumns.of(X), X.shape[0]
    exponent = magnitude(X, constants)

    def blocks() -> Iterator[Matrix]:
        for block in row_blocks(X):
            yield times_power_of_two(constants.subtracted_from(block), -exponent)

    mean = sum(np.ravel(block.sum(axis=0)) for block in blocks()) / n
    squares = 0.0
    for block in blocks():
        if is_sparse(block):
            n_zeros = block.shape[0] - np.bincount(block.indices, minlength=X.shape[1])
            squares += np.square(block.data - np.take(mean, block.indices)).sum()
            squares += n_zeros @ np.square(mean)
        else:
            squares += np.square(block - mean).sum()
    return exponent + math.log2(squares / n) / 2 if squares else -math.inf
