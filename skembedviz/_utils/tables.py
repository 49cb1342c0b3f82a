"""The named columns of a frame or of a dict."""

from collections.abc import Iterable, Mapping
from typing import Any

import narwhals.stable.v2 as nw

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
