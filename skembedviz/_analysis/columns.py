"""The columns that go with a map: of ``data``, of ``X``, or computed by us."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from narwhals.stable.v2.dependencies import is_pandas_dataframe, is_pandas_series

from .._utils import (
    ColumnLike,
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
from .features import Features
from .targets import Classes, Values, read_target
from .texts import read_texts

SCORES = ("trustworthiness", "continuity", "recall")  # of a report
ROW_SCORES = ("novelty", "label_agreement")
GROUPINGS = ("region", "cluster")
DENSITY = "input_density"  # which gives way to a column of that name
BUILT_IN = ("auto", "y", *GROUPINGS, *SCORES, *ROW_SCORES)  # values of ``color_by``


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


def is_own_column(key: Any, names: Sequence[str], data: Any, X: Any) -> bool:
    """Tell whether ``key`` is one of our ``names``, and no user's column."""
    if not (isinstance(key, str) and key in names):
        return False
    return not any(key in (column_names(table) or []) for table in (data, X))


class Column(NamedTuple):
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
            unit = " (days)" if target.name.endswith("(days)") else ""
            return dataclasses.replace(target, name=self.name + unit)
        return cast(Classes, target)


def find_column(
    key: Any,
    data: Any,
    X: Any,
    n_samples: int,
    argument: str = "color_by",
    genes: Features | None = None,
) -> Column:
    """Return the column that ``key`` names or is; those of ``data`` come first."""
    if not is_name(key):
        values = as_column(key, argument)
        check_same_length(n_samples, "the map", **{argument: n_rows(values)})
        name = getattr(values, "name", None)
        return Column("" if name is None else str(name), values, False)
    known = []
    for table in (data, X):
        names = column_names(table) or []
        if key in names:
            return Column(str(key), table_column(table, key), table is X)
        known += [str(name) for name in names]
    if genes is not None:
        symbols = list(genes.names or ())
        if symbols.count(key) > 1:
            raise ValueError(
                f"Several genes are named {key!r}: call var_names_make_unique()."
            )
        if key in symbols:
            values = dense(genes.matrix[:, [symbols.index(key)]]).ravel()
            return Column(key, values, True)
        known += symbols
    is_plain = column_names(X) is None and len(getattr(X, "shape", ())) == 2
    if is_plain and not isinstance(key, str) and 0 <= key < X.shape[1]:
        column = X.tocsr()[:, [key]] if is_sparse(X) else X[:, key]
        return Column(f"x{key}", as_column(column), True)
    built_in = (*BUILT_IN, DENSITY) if argument == "color_by" else ()
    hint = name_hint(key, [*built_in, *known])
    raise ValueError(f"{argument}={key!r} is no column of data or of X. {hint}")
