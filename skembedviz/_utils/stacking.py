"""Two sets of rows as one."""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import scipy.sparse as sp

from .label_arrays import as_column, declared_classes, exact_array
from .tables import column_names, in_column_order, table_column
from .validation import is_sparse


def matched_columns(X_new: Any, X: Any, name: str = "X_new") -> Any:
    """Return ``X_new`` in the column order of ``X``; raise if their names differ."""
    names, new_names = column_names(X), column_names(X_new)
    if names is not None and new_names is not None and set(names) != set(new_names):
        lacking = [each for each in names if each not in new_names]
        more = [each for each in new_names if each not in names]
        raise ValueError(
            f"{name} must have the columns of the first set, but it lacks "
            f"{lacking[:10]} and has {more[:10]} besides."
        )
    return in_column_order(X_new, X)


def stack_columns(first: Any, second: Any) -> Any:
    """Return two columns as one, with no digit lost, and pandas' categories kept."""
    parts = [as_column(part, allows_lists=True) for part in (first, second)]
    if all(nw.dependencies.is_pandas_series(p) and declared_classes(p) for p in parts):
        return nw.dependencies.get_pandas().concat(parts, ignore_index=True)
    arrays = [exact_array(part) for part in parts]
    kinds = {array.dtype.kind for array in arrays}
    is_alike = len(kinds) == 1 or kinds == {"i", "f"}
    return np.concatenate([a if is_alike else a.astype(object) for a in arrays])


def stack_tables(first: Any, second: Any, name: str) -> dict[Any, Any]:
    """Return two frames or dicts of the same columns as one dict."""
    matched_columns(second, first, name)
    return {
        key: stack_columns(table_column(first, key), table_column(second, key))
        for key in column_names(first) or []
    }


def stack_rows(X: Any, X_new: Any) -> Any:
    """Return the rows of both in one container that an estimator takes."""
    X_new = matched_columns(X_new, X)
    frames = [
        nw.from_native(each, eager_only=True, pass_through=True) for each in (X, X_new)
    ]
    if all(isinstance(frame, nw.DataFrame) for frame in frames) and type(X) is type(
        X_new
    ):
        if frames[0].implementation.is_polars():
            return nw.dependencies.get_polars().concat(
                [X, X_new], how="vertical_relaxed"
            )
        return nw.concat(frames).to_native()
    is_sequence = not is_sparse(X) and column_names(X) is None
    if is_sequence and isinstance(next(iter(X), None), str | Mapping):
        return [*X, *X_new]
    widths = [np.shape(each)[1:] for each in (X, X_new)]
    if widths[0] != widths[1]:
        raise ValueError(
            f"X_new must have the columns of X, but their shapes are {np.shape(X_new)} "
            f"and {np.shape(X)}."
        )
    if is_sparse(X) or is_sparse(X_new):
        return sp.vstack([sp.csr_matrix(X), sp.csr_matrix(X_new)], format="csr")
    return np.concatenate([np.asarray(X), np.asarray(X_new)])
