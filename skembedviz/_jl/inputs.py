"""Taking in arrays that may be larger than memory."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from .._utils import MatrixLike, check_container, dense, is_lazy, output_dtype


def validate_rows(
    estimator: BaseEstimator, X: MatrixLike, *, reset: bool, read: bool = True
) -> Any:
    """Validate ``X`` for ``estimator``, without converting its dtype.

    A Dask array stays lazy, and a memmap is not read unless ``read`` is true. Their
    values are checked where they are used.
    """
    check_container(X, "X")
    if is_lazy(X):
        if X.ndim != 2 or np.isnan(X.shape).any():
            raise ValueError(
                f"X must be a 2-D Dask array of known shape; got {X.shape}. For an "
                "unknown length, call X.compute_chunk_sizes()."
            )
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    with np.errstate(over="ignore", invalid="ignore"):
        return validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            ensure_all_finite=read or not isinstance(X, np.memmap),
        )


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
