"""Frames and dicts of columns: their names, columns of vectors, and two sets as one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import scipy.sparse as sp

from .labels import as_column, declared_classes, exact_array, is_list
from .rows import dense
from .validation import Array, Matrix, is_sparse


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
    if nw.dependencies.is_pandas_dataframe(table):  # whose names may repeat
        for name, column in table.items():
            yield name, as_column(column, allows_lists=True)
    else:
        for name in column_names(table) or []:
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


def _stacked(cells: Any) -> Array:
    """Return the cells as rows, or name the first that is no vector like the others."""
    width = next(len(cell) for cell in cells if is_list(cell))
    for row, cell in enumerate(cells):
        if not is_list(cell) or len(cell) != width:
            found = f"{len(cell):,} numbers" if is_list(cell) else f"{cell!r:.40}"
            raise ValueError(
                f"X is a column of vectors of length {width:,}, but row {row:,} has "
                f"{found}. Drop or fix such rows."
            )
    rows = np.array(list(cells))
    return rows.astype(float) if rows.dtype == object else rows


def as_vectors(X: Any) -> Any:
    """Return a column of vectors, or a frame of only that, as a matrix; else ``X``."""
    column = X
    if nw.dependencies.is_into_dataframe(X) and X.shape[1] == 1:
        column = nw.from_native(X, eager_only=True)[:, 0].to_native()
    pa = nw.dependencies.get_pyarrow()
    if pa is not None and isinstance(column, pa.Array | pa.ChunkedArray):
        cells = column.to_numpy(zero_copy_only=False)
    elif nw.dependencies.is_into_series(column):
        cells = column.to_numpy()
    elif isinstance(column, np.ndarray) and column.ndim == 1:
        cells = column
    else:
        return X
    if cells.ndim == 2:  # polars makes one of a column of arrays
        return cells
    lists = (
        (cell for cell in cells[:1000] if is_list(cell))
        if cells.dtype == object
        else iter(())
    )
    first = next(lists, ())
    return (
        _stacked(cells)
        if len(first) and not isinstance(next(iter(first)), str | dict)
        else X
    )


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
    is_alike = len(kinds) == 1 or kinds <= {"b", "i", "f"}  # True is 1 in another file
    return np.concatenate([a if is_alike else a.astype(object) for a in arrays])


def stack_tables(first: Any, second: Any, name: str) -> dict[Any, Any]:
    """Return two frames or dicts of the same columns as one dict."""
    matched_columns(second, first, name)
    return {
        key: stack_columns(table_column(first, key), table_column(second, key))
        for key in column_names(first) or []
    }


def _with_common_dtypes(X: Any, X_new: Any) -> tuple[Any, Any]:
    """Return two pandas frames, with one dtype for each column.

    A column that is empty in one frame has no dtype of its own, and takes the other's.
    """
    frames = [X.copy(deep=False), X_new.copy(deep=False)]
    for place in np.flatnonzero(X.dtypes.to_numpy() != X_new.dtypes.to_numpy()):
        parts = [frame.iloc[:, place] for frame in frames]
        known = [part for part in parts if part.notna().any()] or parts
        kinds = {part.dtype.kind for part in known}
        dtype: Any = object
        if kinds <= {"b", "i", "u", "f"} and (len(known) == 1 or "b" in kinds):
            dtype = float
        elif len(known) == 1:
            dtype = known[0].dtype
        elif kinds != {"O"}:
            continue
        for frame, part in zip(frames, parts, strict=True):
            cells = part.astype(object).where(part.notna(), np.nan)
            frame.isetitem(place, cells.astype(dtype))
    return frames[0], frames[1]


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
        if frames[0].implementation.is_pandas():
            X, X_new = _with_common_dtypes(X, X_new)
            return nw.dependencies.get_pandas().concat([X, X_new])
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
