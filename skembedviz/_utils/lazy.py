"""Dask arrays, which may be larger than memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .rows import dense, is_lazy, output_dtype, take_rows

MAX_LOADED = 10**9  # bytes of a Dask array that a Display reads whole by default
PROBED_ROWS = 10_000


def check_lazy_shape(X: Any) -> None:
    """Raise unless a Dask array is a table of known size."""
    if X.ndim != 2 or np.isnan(X.shape).any():
        raise ValueError(
            f"X must be a 2-D Dask array of known shape; got {X.shape}. For an "
            "unknown length, call X.compute_chunk_sizes()."
        )


def stays_on_disk(X: Any) -> bool:
    """Tell whether ``X`` is a Dask array that is too large to be read unasked."""
    return is_lazy(X) and X.nbytes > MAX_LOADED


def probed_rows(X: Any) -> Any:
    """Return evenly spaced rows of an array that ``stays_on_disk``, or else all."""
    if not stays_on_disk(X):
        return X
    return take_rows(X, np.arange(0, X.shape[0], X.shape[0] // PROBED_ROWS + 1))


def map_lazily(function: Callable, X: Any, n_columns: int) -> Any:
    """Return the Dask array that applies ``function`` to each chunk of rows."""
    X = X.rechunk({1: -1})
    meta: Any = np.empty((0, n_columns), dtype=output_dtype(X))

    def apply(chunk: Any) -> Any:
        return (
            dense(function(chunk)).astype(meta.dtype, copy=False)
            if chunk.shape[0]
            else meta
        )

    return X.map_blocks(apply, chunks=(X.chunks[0], (n_columns,)), meta=meta)
