"""What the user says of the rows: labels, texts, an index, and named columns."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from narwhals.stable.v2.dependencies import is_pandas_dataframe, is_pandas_series

from .._utils import (
    Array,
    ColumnLike,
    Table,
    as_column,
    check_same_length,
    column_names,
    dense,
    exact_array,
    is_list,
    is_sparse,
    n_rows,
    name_hint,
    table_column,
)
from .features import Category, Features, as_indicators, category_rows, numeric_columns
from .targets import Classes, Values, read_target
from .texts import read_texts


def check_lengths(
    n_samples: int, of: str, y: ColumnLike | None = None, **others: Any
) -> None:
    """Raise unless ``y`` and the others, where given, have ``n_samples`` rows."""
    others["y"] = None if y is None else as_column(y)
    lengths = {
        name: n_rows(v, name)
        for name, v in others.items()
        if v is not None and not callable(v)
    }
    check_same_length(n_samples, of, **lengths)


def index_of(*candidates: Any) -> Any:
    """Return the index of the first pandas object among ``candidates``."""
    for data in candidates:
        if is_pandas_dataframe(data) or is_pandas_series(data):
            return data.index
    return None


def check_data(data: Any, n_samples: int, of: str) -> None:
    """Raise unless ``data`` is None, or has distinct columns of this length."""
    if data is None:
        return
    names = column_names(data)
    if names is None:
        raise TypeError(
            f"data must be a frame or a dict of columns; got {type(data).__name__}."
        )
    if repeated := [name for name, n in Counter(names).items() if n > 1]:
        raise ValueError(f"data has several columns named {repeated[0]!r}.")
    if isinstance(data, Mapping):
        labels = {name: f"data[{name!r}]" for name in names}
        lengths = {
            labels[n]: n_rows(as_column(data[n], labels[n], allows_lists=True))
            for n in names
        }
    else:
        lengths = {"data": n_rows(data)}
    check_same_length(n_samples, of, **lengths)


def is_name(key: Any) -> bool:
    """Tell whether ``key`` names a column, and is not one."""
    return isinstance(key, str | int | np.integer)


def as_names(columns: Any) -> list[Any]:
    """Return one name of a column, or several, as a list."""
    return [columns] if is_name(columns) else list(columns)


class UserColumn(NamedTuple):
    """One value for each row, under a name."""

    name: str
    values: ColumnLike
    is_feature: bool  # a column of ``X``

    def holds_vectors(self) -> bool:
        """Tell whether the cells are lists of numbers, all of one length above one."""
        values = exact_array(self.values)
        cells = values if values.dtype.kind == "O" else ()
        lists = [cell for cell in cells if is_list(cell) and len(cell)]
        lengths = set(map(len, lists))
        if len(lengths) != 1 or lengths == {1}:
            return False
        parts = (part for cell in lists for part in cell)
        return not isinstance(next((p for p in parts if p is not None), ""), str)

    def _labels(self) -> ColumnLike:
        """Return the values, with lists and records as their text."""
        if self.holds_vectors():
            raise ValueError(
                f"The column {self.name!r} holds vectors, but a row has one color. "
                "Pass one number or label for each row."
            )
        values = exact_array(self.values)
        if values.dtype.kind != "O" or all(isinstance(v, Hashable) for v in values):
            return self.values
        return [text or None for text in read_texts(values)]

    def read(self, y_type: str, prefers_numbers: bool) -> Classes | Values:
        """Return the column as classes, or as a number with its name.

        Whole numbers are classes as they would be in ``y``, unless they are a feature
        or stored as floats, or ``prefers_numbers``.
        """
        values = self._labels()
        target = read_target(values, y_type, None)
        if isinstance(target, Classes) and y_type == "auto" and not target.declared:
            are_whole = all(type(value) is int for value in target.classes)
            # pandas makes floats of integers that have gaps.
            is_float = exact_array(values).dtype.kind == "f" and not target.counts[-1]
            if are_whole and (prefers_numbers or self.is_feature or is_float):
                target = read_target(values, "continuous", None)
        if isinstance(target, Values):
            return dataclasses.replace(target, name=self.name)
        return cast(Classes, target)


@dataclass(frozen=True, eq=False)
class Annotations:
    """What goes with each row, as the user gave it."""

    y: ColumnLike | None = None
    texts: ColumnLike | None = None
    data: Table | None = None
    index: ColumnLike | None = None

    def check(self, n_samples: int, of: str) -> None:
        """Raise unless each has a line for every row."""
        texts = None if self.texts is None else read_texts(self.texts)
        check_lengths(n_samples, of, self.y, texts=texts, index=self.index)
        check_data(self.data, n_samples, of)

    def column_names(self, X: Any) -> list[Any]:
        """Return the names of all the user's columns: of ``data``, and of ``X``."""
        return [*(column_names(self.data) or []), *(column_names(X) or [])]

    def named_column(self, name: Any, X: Any) -> UserColumn | None:
        """Return the column of this name or position; those of ``data`` come first."""
        for table in (self.data, X):
            if name in (column_names(table) or []):
                return UserColumn(str(name), table_column(table, name), table is X)
        is_plain = column_names(X) is None and len(getattr(X, "shape", ())) == 2
        if is_plain and isinstance(name, int | np.integer) and 0 <= name < X.shape[1]:
            column = X.tocsr()[:, [name]] if is_sparse(X) else X[:, name]
            return UserColumn(f"x{name}", as_column(column), True)
        return None

    def column(
        self, key: Any, X: Any, n_samples: int, argument: str, own: Sequence[str]
    ) -> UserColumn:
        """Return the column that ``key`` names or is. An error lists ``own`` too."""
        if not is_name(key):
            values = as_column(key, argument)
            check_same_length(n_samples, "the map", **{argument: n_rows(values)})
            name = getattr(values, "name", None)
            return UserColumn("" if name is None else str(name), values, False)
        column = self.named_column(key, X)
        if column is None:
            hint = name_hint(key, [*own, *map(str, self.column_names(X))])
            raise ValueError(
                f"{argument}={key!r} is not a column of data or of X. {hint}"
            )
        return column

    def tables(
        self, numbers: Features | None, categories: Mapping[Category, Array], n: int
    ) -> list[Features]:
        """Return what describes groups: these columns of ``X``, and ``data``."""
        indicators = as_indicators(category_rows(self.data, categories), n)
        tables = numbers, numeric_columns(self.data, numbers)
        kept = [table.without_ids() for table in tables if table]
        return [table for table in (*kept, indicators) if table]


@dataclass(frozen=True, eq=False, kw_only=True)
class CellAnnotations(Annotations):
    """Those of an AnnData. Each gene is a column, and genes alone describe groups."""

    genes: Features

    def column_names(self, X: Any) -> list[Any]:
        return [*super().column_names(X), *(self.genes.names or ())]

    def named_column(self, name: Any, X: Any) -> UserColumn | None:
        column, symbols = super().named_column(name, X), list(self.genes.names or ())
        if column is not None or name not in symbols:
            return column
        if symbols.count(name) > 1:
            raise ValueError(
                f"Several genes are named {name!r}: call var_names_make_unique()."
            )
        values = dense(self.genes.matrix[:, [symbols.index(name)]]).ravel()
        return UserColumn(name, values, True)

    def tables(
        self, numbers: Features | None, categories: Mapping[Category, Array], n: int
    ) -> list[Features]:
        return [self.genes]
