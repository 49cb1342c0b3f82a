"""Numeric columns, and by how much a group of rows differs in them from the rest."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from .._utils import (
    Array,
    Matrix,
    as_column,
    column_names,
    declared_classes,
    dense,
    format_share,
    is_missing,
    is_sparse,
    row_blocks,
)

N_TELLING = 5
MIN_EFFECT = 0.5  # standard deviations; a smaller difference tells nothing
DOMINANT = 0.95  # share of the variance


class Features(NamedTuple):
    """A matrix that may hold NaN, and the names of its columns if they have any."""

    matrix: Matrix
    names: Sequence[str] | None

    def name(self, column: int) -> str:
        """Return the name of a column, or else one like scikit-learn's."""
        return f"x{column}" if self.names is None else self.names[column]


class Effect(NamedTuple):
    """By how many standard deviations some rows differ from others in one feature."""

    feature: str
    size: float

    def __str__(self) -> str:
        return f"{self.feature} {'high' if self.size > 0 else 'low'}"


def numeric_columns(table: Any) -> Features | None:
    """Return the columns of a frame or a dict that hold numbers, if any does."""
    found = {}
    for name in column_names(table) or []:
        column = table[name]
        if getattr(column, "ndim", 1) != 1:
            continue
        column = as_column(column)
        if declared_classes(column):
            continue
        values = np.asarray(column)
        if values.dtype.kind == "O":
            known = [np.nan if is_missing(value) else value for value in values]
            if all(isinstance(value, Real | Decimal) for value in known):
                values = np.array(known, dtype=float)
        if values.dtype.kind in "biuf":
            found[str(name)] = values
    if not found:
        return None
    return Features(np.column_stack(list(found.values())), list(found))


class Moments(NamedTuple):
    """For each group and column, the count, sum and sum of squares of known values.

    The values are taken from ``origin`` and in units of ``unit``, so that the squares
    neither cancel nor overflow.
    """

    counts: Array
    sums: Array
    squares: Array
    origin: Array
    unit: Array

    @classmethod
    def of(cls, X: Matrix, groups: Array, n_groups: int) -> Self:
        """Add up the rows of ``X`` by their group, from 0."""
        origin, unit = _origin_and_unit(X)
        counts, sums, squares = np.zeros((3, n_groups, X.shape[1]))
        start = 0
        for block in row_blocks(X):
            n = block.shape[0]
            places = groups[start : start + n], np.arange(n)
            add = sp.csr_array((np.ones(n), places), shape=(n_groups, n))
            counts += add.sum(axis=1)[:, None]
            if is_sparse(block):
                block = sp.csr_array(block, dtype=float, copy=True)
                block.data /= unit[block.indices]
            else:
                block = (block - origin) / unit
                if (is_unknown := ~np.isfinite(block)).any():
                    block[is_unknown] = 0
                    counts -= add @ is_unknown
            sums += dense(add @ block)
            squares += dense(add @ (block * block))
            start += n
        return cls(counts, sums, squares, origin, unit)

    def mean_and_deviation(self) -> tuple[Array, Array]:
        """Return those of each column, over all groups."""
        n = np.maximum(self.counts.sum(axis=0), 1)
        mean = self.sums.sum(axis=0) / n
        squares = self.squares.sum(axis=0) / n
        variance = np.where(squares > (1 + 1e-12) * mean**2, squares - mean**2, 0)
        return self.origin + mean * self.unit, np.sqrt(variance) * self.unit

    def effect_sizes(self) -> Array:
        """Return Cohen's d of each group against all other rows, for each column."""
        own = self.counts, self.sums, self.squares
        rest = [part.sum(axis=0) - part for part in own]
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = own[1] / own[0] - rest[1] / rest[0]
            scatter = sum(squares - sums**2 / n for n, sums, squares in (own, rest))
            # What is left of a scatter that should be zero is rounding.
            scatter = np.where(scatter > 1e-12 * (own[2] + rest[2]), scatter, 0)
            sizes = gap / np.sqrt(scatter / (own[0] + rest[0] - 2))
        is_constant = self.mean_and_deviation()[1] == 0
        return np.where(np.isnan(sizes) | is_constant, 0, sizes)


def _origin_and_unit(X: Matrix) -> tuple[Array, Array]:
    """Return, for each column, a value that it has and the size of its spread."""
    if is_sparse(X):
        origin = np.zeros(X.shape[1])
        unit = dense(abs(X).max(axis=0)).ravel()
    else:
        probe = X[:: len(X) // 1000 + 1].astype(float)
        probe[np.isinf(probe)] = np.nan
        origin = np.nan_to_num(np.fmin.reduce(probe))
        unit = np.fmax.reduce(probe) - origin
    return origin, np.where(unit > 0, unit, 1.0)


def column_spreads(X: Matrix) -> tuple[Array, Array]:
    """Return the mean and the standard deviation of each column."""
    return Moments.of(X, np.broadcast_to(0, X.shape[0]), 1).mean_and_deviation()


def effect_sizes(X: Matrix, groups: Array, n_groups: int) -> Array:
    """Return Cohen's d by group and column. Rows of group -1 count among the rest."""
    return Moments.of(X, groups % (n_groups + 1), n_groups + 1).effect_sizes()[:-1]


def _largest(features: Features, columns: Array, sizes: Array) -> list[Effect]:
    best = np.argsort(-np.abs(sizes), kind="stable")[:N_TELLING]
    return [
        Effect(features.name(columns[i]), float(sizes[i])) for i in best if sizes[i]
    ]


def _used_columns(X: Matrix) -> tuple[Matrix, Array]:
    """Return ``X`` without the columns that are empty if it is sparse; and the rest."""
    if not is_sparse(X) or X.nnz == 0:
        return X, np.arange(X.shape[1])
    columns = np.unique(X.indices)
    return X[:, columns], columns


def telling_features(
    tables: Sequence[Features], groups: Array, n_groups: int
) -> list[list[Effect]]:
    """Return the largest effects of each group, among the columns of all tables."""
    found: list[dict[str, Effect]] = [{} for _ in range(n_groups)]
    for table in tables:
        matrix, columns = _used_columns(table.matrix)
        for own, sizes in zip(
            found, effect_sizes(matrix, groups, n_groups), strict=True
        ):
            own |= {
                effect.feature: effect for effect in _largest(table, columns, sizes)
            }
    return [
        sorted(own.values(), key=lambda effect: -abs(effect.size))[:N_TELLING]
        for own in found
    ]


def unusual_values(features: Features, rows: Array) -> list[list[Effect]]:
    """Return the features in which each of these rows is farthest from the mean."""
    matrix, columns = _used_columns(features.matrix)
    mean, deviation = column_spreads(matrix)
    gaps = np.nan_to_num(dense(matrix[rows]) - mean, posinf=0, neginf=0)
    scores = gaps / np.where(deviation > 0, deviation, np.inf)
    return [_largest(features, columns, row) for row in scores]


def variance_note(features: Features) -> str | None:
    """Say so if one or two of ten or more columns hold nearly all the variance."""
    if features.matrix.shape[1] < 10:
        return None
    matrix, columns = _used_columns(features.matrix)
    deviations = column_spreads(matrix)[1]
    if not deviations.any():
        return None
    variances = np.square(deviations / deviations.max())
    largest = np.argsort(-variances, kind="stable")[:2]
    for count, share in enumerate(np.cumsum(variances[largest]) / variances.sum(), 1):
        if share > DOMINANT:
            which = f"{count} of {features.matrix.shape[1]:,} columns"
            if features.names is not None:
                which = " and ".join(features.name(columns[i]) for i in largest[:count])
            verb = "holds" if count == 1 else "hold"
            return f"{which} {verb} {format_share(share)} of the variance"
    return None
