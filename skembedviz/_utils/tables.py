"""The named columns of a frame or of a dict."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import narwhals.stable.v2 as nw

from .label_arrays import as_column
from .rows import dense
from .validation import Matrix


def column_names(table: Any) -> list[Any] | None:
    """Return the names of the columns, or None if ``table`` has none."""
    if isinstance(table, Mapping):
        return list(table)
    if nw.dependencies.is_into_dataframe(table):
        is_arrow = nw.dependencies.is_pyarrow_table(table)
        return list(table.column_names if is_arrow else table.columns)
    return None


def check_same_columns(X: Any, X_new: Any) -> None:
    """Raise if both are frames, and their columns differ in name or in order."""
    names, new_names = column_names(X), column_names(X_new)
    if names is not None and new_names is not None and names != new_names:
        raise ValueError(
            "X_new must have the columns of X, in the same order. Pass "
            "X_new[X.columns]."
        )


def as_frame(rows: Matrix, names: Iterable[str]) -> Any:
    """Return ``rows`` under the column names that an estimator was fitted with."""
    backend: Any = "pandas" if nw.dependencies.get_pandas() else "polars"
    return nw.from_numpy(dense(rows), schema=list(names), backend=backend).to_native()


def feature_names(X: Any) -> list[str] | None:
    """Return the names of the columns as text; None if they only count from 0."""
    names = column_names(X)
    if names is None or names == list(range(len(names))):
        return None
    return [str(name) for name in names]


def table_column(table: Any, name: Any) -> Any:
    """Return one column, whose cells may be lists or vectors."""
    return as_column(table[name], repr(name), allows_lists=True)


def table_columns(table: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the name and the values of each column, if ``table`` has named ones."""
    for position, name in enumerate(column_names(table) or []):
        if nw.dependencies.is_pandas_dataframe(table):  # whose names may repeat
            yield name, as_column(table.iloc[:, position], allows_lists=True)
        else:
            yield name, table_column(table, name)


def in_column_order(X_new: Any, X: Any) -> Any:
    """Return a frame with the columns of the frame ``X``, if it has them all."""
    names = column_names(X)
    new_names = column_names(X_new)
    if names is None or new_names is None or isinstance(X_new, Mapping):
        return X_new
    if names == new_names or not set(names) <= set(new_names):
        return X_new
    is_arrow = nw.dependencies.is_pyarrow_table(X_new)
    return X_new.select(names) if is_arrow else X_new[names]


def without_columns(table: Any, names: Iterable[Any]) -> Any:
    """Return a frame or a dict without those of these columns that it has."""
    dropped = [
        name for name in dict.fromkeys(names) if name in (column_names(table) or [])
    ]
    if not dropped:
        return table
    if isinstance(table, Mapping):
        return {name: column for name, column in table.items() if name not in dropped}
    return nw.from_native(table, eager_only=True).drop(dropped).to_native()
