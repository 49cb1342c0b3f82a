"""A column whose cells are vectors, as Parquet files and vector stores hold them."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .label_arrays import is_list
from .validation import Array


def _stacked(cells: Any) -> Array:
    """Return the cells as rows, or name the first that is no vector like the others."""
    width = next(len(cell) for cell in cells if is_list(cell))
    for row, cell in enumerate(cells):
        if not is_list(cell) or len(cell) != width:
            found = f"{len(cell):,} numbers" if is_list(cell) else f"{cell!r:.40}"
            raise ValueError(
                f"X is a column of vectors of length {width:,}, but row {row:,} has "
                f"{found}. Drop or mend such rows."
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
