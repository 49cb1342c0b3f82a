"""The columns of the rows, and by how much a group differs in them from the rest."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from .._reducers import is_id, labels_identify
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    declared_classes,
    dense,
    exact_array,
    factorize,
    format_share,
    is_missing,
    is_sparse,
    plain_value,
    row_blocks,
    slices,
    table_columns,
)
from .statements import Statement

N_EFFECTS = 5  # that are kept of each group
N_CANDIDATES = 12  # categories, of which several often say the same
MIN_EFFECT = 0.5  # Cohen's medium effect; a smaller difference names no group
SMALL_EFFECT = 0.2  # Cohen's small effect; a smaller one sets nothing apart
EFFECTS_AT_ONCE = 2**18  # groups times columns
ENTRIES_AT_ONCE = 2**23  # of a sparse matrix, which are copied
DOMINANT = 0.95  # share of the variance, with which a column drowns the others

MAX_CATEGORIES = 100  # of a column; the most frequent
MAX_LENGTH = 40  # characters of a category, past which it is free text


class Category(NamedTuple):
    """One value of a column, as a feature that a row has or not."""

    column: str
    value: str | None  # None is a missing one

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.column} missing"
        return f"{self.column}={self.value}"


class Features(NamedTuple):
    """A matrix that may hold NaN, and the names of its columns if they have any."""

    matrix: Matrix
    names: Sequence[str] | None
    is_named: bool = True  # in words that tell a reader something, unlike "x3"
    has_shares: bool = False  # a row has a feature or not, as a category or a gene
    categories: Sequence[Category] | None = None  # if that is what the columns are

    def name(self, column: int) -> str:
        """Return the name of a column, or else one like scikit-learn's."""
        return f"x{column}" if self.names is None else self.names[column]

    def without_ids(self) -> "Features | None":
        """Return the columns that can describe a group, if any can."""
        if self.names is None or not self.is_named or is_sparse(self.matrix):
            return self
        with np.errstate(invalid="ignore"):  # for the remainder of infinity
            named = enumerate(self.names)
            kept = [i for i, name in named if not is_id(name, self.matrix[:, i])]
        if len(kept) == len(self.names):
            return self
        names = [self.names[i] for i in kept]
        return self._replace(matrix=self.matrix[:, kept], names=names) if kept else None


def _percent(share: float) -> str:
    """Return a share, which is 0% or 100% only if it truly is."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.01 else ">99%"
    return f"{share:.0%}"


class Effect(NamedTuple):
    """By how many standard deviations some rows differ from others in one feature."""

    feature: str
    size: float
    column: Any = None  # its values, as they are stored
    shares: tuple[float, float] | None = None  # of the rows that have it, and elsewhere
    category: Category | None = None

    def is_of_column(self, name: str | None) -> bool:
        """Tell whether the feature is this column, or one of its categories."""
        return name == (self.feature if self.category is None else self.category.column)

    def is_category(self, value: str) -> bool:
        """Tell whether the feature is this value of some column."""
        return self.category is not None and self.category.value == value

    def __str__(self) -> str:
        if self.shares is not None:
            return self.feature
        return f"{self.feature} {'high' if self.size > 0 else 'low'}"

    def in_full(self) -> str:
        """Return the effect with its size."""
        if self.shares is not None:
            own, elsewhere = map(_percent, self.shares)
            return f"{self} {own}, {elsewhere} elsewhere"
        return f"{self} (d={self.size:+.1f})"

    def is_absence(self) -> bool:
        """Tell whether it is only the want of something that few rows have."""
        return self.size < 0 and is_sparse(self.column)

    def holds(self) -> Array:
        """Tell which rows have the feature, or lie on that side of its mean."""
        values = dense(self.column).ravel().astype(float)
        if self.shares is not None:
            return values > 0
        return np.sign(self.size) * (values - values[np.isfinite(values)].mean()) > 0


def as_numbers(column: ColumnLike) -> Array | None:
    """Return a column of quantities as an array; None for any other."""
    if declared_classes(column):
        return None
    values = exact_array(column)
    if values.dtype.kind == "O":
        is_flag = any(isinstance(v, bool) for v in values[:100])
        if is_flag or not all(
            isinstance(v, Real | Decimal) or is_missing(v) for v in values
        ):
            return None
        return np.array([np.nan if is_missing(v) else v for v in values], dtype=float)
    return values if values.dtype.kind in "iuf" else None


def numeric_columns(table: Any, beside: Features | None = None) -> Features | None:
    """Return the columns of a frame or a dict that hold numbers, if any does.

    One that is named as a column ``beside`` it gets "_data" after its name, or is left
    out if it only repeats that column.
    """
    taken = {}
    if beside is not None and table is not None:
        taken = {beside.name(i): i for i in range(beside.matrix.shape[1])}
    found: dict[str, Array] = {}
    for key, column in table_columns(table):
        values = as_numbers(column)
        name = str(key)
        if values is None:
            continue
        if beside is not None and name in taken:
            theirs = dense(beside.matrix[:, [taken[name]]]).ravel()
            if np.array_equal(values, theirs, equal_nan=True):
                continue
        while name in taken or name in found:
            name += "_data"
        found[name] = values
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
                block.data -= origin[block.indices]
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
        # Only a column that has no zero can be moved, and only such a one needs it.
        low = dense(X.min(axis=0)).ravel().astype(float)
        high = dense(X.max(axis=0)).ravel().astype(float)
        origin = np.where((low > 0) | (high < 0), low, 0.0)
        unit = high - low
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
    best = np.argsort(-np.abs(sizes), kind="stable")[:N_EFFECTS]
    return [
        Effect(features.name(columns[i]), float(sizes[i])) for i in best if sizes[i]
    ]


def _used_columns(X: Matrix) -> tuple[Matrix, Array]:
    """Return ``X`` without the columns that are empty if it is sparse; and the rest."""
    if not is_sparse(X) or X.nnz == 0:
        return X, np.arange(X.shape[1])
    is_used = np.zeros(X.shape[1], dtype=bool)
    is_used[X.indices] = True
    columns = np.flatnonzero(is_used)
    return X if is_used.all() else X[:, columns], columns


def _largest_in_table(
    table: Features, groups: Array, n_groups: int
) -> list[list[Effect]]:
    """Return those of each group in one table, read a few columns at a time."""
    matrix, used = _used_columns(table.matrix)
    most = N_CANDIDATES if table.has_shares else N_EFFECTS
    columns = np.zeros((n_groups, 0), dtype=np.intp)
    sizes = np.zeros((n_groups, 0))
    width = EFFECTS_AT_ONCE // (n_groups + 1)
    if is_sparse(matrix):
        width = min(width, ENTRIES_AT_ONCE * len(used) // (matrix.nnz + 1))
    for part in slices(len(used), width):
        new = effect_sizes(matrix[:, part], groups, n_groups)
        sizes = np.hstack([sizes, new.clip(0) if table.has_shares else new])
        columns = np.hstack([columns, np.broadcast_to(used[part], new.shape)])
        best = np.argsort(-np.abs(sizes), axis=1, kind="stable")[:, :most]
        sizes = np.take_along_axis(sizes, best, axis=1)
        columns = np.take_along_axis(columns, best, axis=1)
    picked, places = np.unique(columns, return_inverse=True)
    if is_sparse(table.matrix):  # whose columns are slow to take one by one
        by_column = sp.csc_array(table.matrix[:, picked])
        values = [by_column[:, [place]] for place in range(len(picked))]
    else:
        values = [table.matrix[:, column] for column in picked]

    def effect(group: int, place: int, size: float) -> Effect:
        found = Effect(table.name(picked[place]), float(size), values[place])
        if not table.has_shares:
            return found
        has_it, is_own = dense(found.column).ravel() > 0, groups == group
        return found._replace(
            shares=(has_it[is_own].mean(), has_it[~is_own].mean()),
            category=table.categories[picked[place]] if table.categories else None,
        )

    lines = zip(places.reshape(columns.shape), sizes, strict=True)
    return [
        [effect(group, *each) for each in zip(*line, strict=True) if each[1]]
        for group, line in enumerate(lines)
    ]


def largest_effects(
    tables: Sequence[Features], groups: Array, n_groups: int
) -> list[list[Effect]]:
    """Return the largest effects of each group in each table, the largest first."""
    found: list[list[Effect]] = [[] for _ in range(n_groups)]
    for table in tables:
        effects = _largest_in_table(table, groups, n_groups)
        found = [own + more for own, more in zip(found, effects, strict=True)]
    return [sorted(own, key=lambda e: -abs(e.size)) for own in found]


def unusual_values(
    features: Features, rows: Array, usual: Features
) -> list[list[Effect]]:
    """Return the features in which each of these rows is farthest from the ``usual``.

    Those are the same columns, matched by name, of these or of other rows.
    """
    own = features.matrix[rows]
    known = usual.matrix
    if features.names != usual.names:
        names = [name for name in usual.names or () if name in (features.names or ())]
        own = own[:, [list(features.names or ()).index(name) for name in names]]
        known = known[:, [list(usual.names or ()).index(name) for name in names]]
        usual = Features(known, names)
    columns = np.union1d(_used_columns(own)[1], _used_columns(known)[1])
    mean, deviation = column_spreads(known[:, columns] if is_sparse(known) else known)
    gaps = np.nan_to_num(dense(own[:, columns]) - mean, posinf=0, neginf=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.where(gaps == 0, 0, gaps / deviation)
    return [_largest(usual, columns, row) for row in scores]


def explained_variance(X: Matrix, points: Array) -> Array:
    """Return the share of the variance of ``X`` that each column of a map accounts for.

    That is the R² of a regression on the column, which for a PCA is its own ratio.
    """
    mean, deviation = column_spreads(X)
    unit = deviation.max() or 1.0
    axes = np.nan_to_num(points - np.nanmean(points, axis=0, dtype=float))
    axes /= np.maximum(np.abs(axes).max(axis=0), np.finfo(float).tiny)
    products = np.zeros((X.shape[1], axes.shape[1]))
    start = 0
    for block in row_blocks(X):
        centered = block if is_sparse(block) else block - mean
        products += centered.T @ axes[start : start + block.shape[0]] / unit
        start += block.shape[0]
    total = len(axes) * np.square(deviation / unit).sum() * np.square(axes).sum(axis=0)
    return np.square(products).sum(axis=0) / np.where(total > 0, total, 1)


def projected_variance(X: Matrix, points: Array) -> Array:
    """Return the share of the variance of ``X`` in each column of its projection."""
    deviation = column_spreads(X)[1]
    unit = deviation.max() or 1.0
    total = np.square(deviation / unit).sum() or 1.0
    return np.nanvar(points / unit, axis=0, dtype=float) / total


def dominance_statements(features: Features) -> list[Statement]:
    """Say so if one or two of ten or more columns hold nearly all the variance."""
    if features.matrix.shape[1] < 10:
        return []
    matrix, columns = _used_columns(features.matrix)
    deviations = column_spreads(matrix)[1]
    if not deviations.any():
        return []
    variances = np.square(deviations / deviations.max())
    largest = np.argsort(-variances, kind="stable")[:2]
    for count, share in enumerate(np.cumsum(variances[largest]) / variances.sum(), 1):
        if share > DOMINANT:
            names = [features.name(columns[i]) for i in largest[:count]]
            which = f"{count} of {features.matrix.shape[1]:,} columns"
            if features.is_named:
                which = " and ".join(names)
            verb = "holds" if count == 1 else "hold"
            return [
                Statement(
                    "dominant_columns",
                    f"{which} {verb} {format_share(share)} of the variance",
                    "The other columns have hardly any say in which rows lie close.",
                    {"columns": names, "share": share},
                )
            ]
    return []


def _classes(column: Any) -> tuple[list[Any], np.ndarray] | None:
    if declared := declared_classes(column):
        return declared[:2]
    values = exact_array(column)
    if values.dtype.kind in "Mm" or as_numbers(column) is not None:
        return None
    try:
        classes, codes = factorize(values)
    except ValueError:  # its cells are lists
        return None
    are_times = any(isinstance(value, date | timedelta) for value in classes[:1])
    return None if are_times else (classes, codes)


def _missing_rows(column: Any) -> Array:
    values = exact_array(column)
    if values.dtype.kind == "O":
        return np.flatnonzero([is_missing(value) for value in values.tolist()])
    return np.flatnonzero(values != values)  # NaN and NaT


def category_rows(
    table: Any, earlier: Mapping[Category, Array] = {}
) -> dict[Category, Array]:
    """Return the rows of each category that several have, such as "sex=female".

    A missing value is a category of any column, of numbers too. They follow the
    ``earlier`` ones, which win where a name repeats.
    """
    found = dict(earlier)
    for key, column in table_columns(table):
        classes, codes = _classes(column) or ([], np.zeros(0, dtype=np.intp))
        counts = np.bincount(codes, minlength=len(classes))[: len(classes)]
        are_ids = labels_identify(str(key), int(np.sum(counts > 0)), counts.sum())
        most = 0 if are_ids else MAX_CATEGORIES
        for code in np.argsort(-counts, kind="stable")[:most].tolist():
            label = str(plain_value(classes[code]))
            if counts[code] > 1 and 0 < len(label.strip()) <= MAX_LENGTH:
                found.setdefault(
                    Category(str(key), label), np.flatnonzero(codes == code)
                )
        if len(missing := _missing_rows(column)) > 1:
            found.setdefault(Category(str(key), None), missing)
    return found


class Comparable(NamedTuple):
    """How one column describes groups, besides by its missing values."""

    is_quantity: bool
    categories: frozenset[str]

    @classmethod
    def of(cls, name: str, column: ColumnLike) -> Self:
        """Read a column of ``data``."""
        numbers = numeric_columns({name: column})
        values = (category.value for category in category_rows({name: column}))
        is_quantity = numbers is not None and numbers.without_ids() is not None
        return cls(is_quantity, frozenset(v for v in values if v is not None))


def as_indicators(categories: Mapping[Category, Array], n_rows: int) -> Features | None:
    """Return a column of 0 and 1 for each category."""
    if not categories:
        return None
    rows = np.concatenate(list(categories.values()))
    ends = np.cumsum([0, *map(len, categories.values())])
    shape = n_rows, len(categories)
    matrix = sp.csc_array((np.ones(len(rows), np.float32), rows, ends), shape)
    names = list(map(str, categories))
    return Features(matrix.tocsr(), names, has_shares=True, categories=list(categories))
