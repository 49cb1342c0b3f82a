"""Counting, sampling and taking the rows of any container, Dask arrays included."""

from collections.abc import Callable
from typing import Any, TypeGuard

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike

from .validation import Array, Matrix, check_container, is_sparse

MAX_LOADED = 10**9  # bytes of a Dask array that a Display reads whole by default
PROBED_ROWS = 10_000


def n_rows(X: Any, name: str = "X") -> int:
    """Return the number of rows of an array, a table or a sequence."""
    if not hasattr(X, "__len__"):
        check_container(X, name)
    return X.shape[0] if hasattr(X, "shape") else len(X)


def check_positions(rows: Any, n_samples: int, name: str) -> Array:
    """Return a position, some positions or a mask as positions from 0."""
    found = np.atleast_1d(np.asarray(rows))
    if found.size == 0 or (found.dtype == bool and found.shape == (n_samples,)):
        return np.flatnonzero(found)
    is_valid = found.ndim == 1 and found.dtype.kind in "iu"
    if not (is_valid and -n_samples <= found.min() and found.max() < n_samples):
        raise IndexError(
            f"{name} must be row positions below {n_samples:,}, or a mask of that "
            f"length; got {rows!r:.60}."
        )
    return found.astype(np.intp) % n_samples


def is_lazy(X: object) -> TypeGuard[Any]:
    """Tell whether ``X`` is a Dask array, without importing Dask."""
    return hasattr(X, "__dask_graph__") and hasattr(X, "map_blocks")


def sample_rows(n: int, size: int | None, rng: np.random.Generator) -> Array:
    """Return ``size`` distinct positions below ``n`` in order, or all of them."""
    if size is None or size >= n:
        return np.arange(n)
    return np.sort(rng.choice(n, size, replace=False))


def take_rows(X: Any, rows: Array) -> Any:
    """Return the rows at these positions, in memory; a table stays a table."""
    if is_lazy(X):
        return X[rows].compute()
    if nw.dependencies.is_into_dataframe(X):
        return nw.from_native(X, eager_only=True)[rows.tolist()].to_native()
    if isinstance(X, list | tuple) and X and isinstance(X[0], str):
        return [
            X[row] for row in rows.tolist()
        ]  # an array would pad each to the longest
    return X.tocsr()[rows] if is_sparse(X) else np.asarray(X)[rows]


def dense(X: Matrix) -> Array:
    """Return ``X`` as a NumPy array."""
    return X.toarray() if is_sparse(X) else np.asarray(X)


def is_constant(X: Matrix) -> bool:
    """Tell whether all rows of ``X`` are equal."""
    # The first rows nearly always settle it, which spares a pass over the rest.
    return all(
        np.array_equal(dense(part.min(axis=0)), dense(part.max(axis=0)))
        for part in (X[:16], X)
    )


def are_empty(X: Matrix) -> Array:
    """Tell which rows of ``X`` are all zero."""
    if is_sparse(X):
        return np.ravel((X != 0).sum(axis=1)) == 0
    return np.logical_not(X.any(axis=1))


def are_equal(A: Matrix, B: Matrix) -> bool:
    """Tell whether two matrices are of one format, and hold the same values."""
    if A is B:
        return True
    if A.shape != B.shape or is_sparse(A) != is_sparse(B):
        return False
    if is_sparse(A) or is_sparse(B):
        return (A != B).nnz == 0
    return np.array_equal(A, B, equal_nan=True)


def median(values: Array) -> Any:
    """Return the median along the last axis, with less overhead than NumPy's."""
    ordered = np.sort(values)
    n = values.shape[-1]
    return (ordered[..., (n - 1) // 2] + ordered[..., n // 2]) / 2


def read_only(array: Array) -> Array:
    """Return a view that cannot be written, so that one kernel serves both kinds."""
    view = array.view()
    view.flags.writeable = False
    return view


def output_dtype(X: Matrix) -> type:
    """Return float32 for float32 input, else float64."""
    return np.float32 if X.dtype == np.float32 else np.float64


def sample_groups(labels: Array, sizes: ArrayLike, rng: np.random.Generator) -> Array:
    """Return, in order, up to ``sizes[g]`` random positions of each group ``g``.

    Rows labeled -1 are in no group.
    """
    shuffled = rng.permutation(np.flatnonzero(labels >= 0))
    by_group = shuffled[np.argsort(labels[shuffled], kind="stable")]
    groups, counts = labels[by_group], np.bincount(labels[by_group])
    place = np.arange(len(by_group)) - (np.cumsum(counts) - counts)[groups]
    return np.sort(by_group[place < np.broadcast_to(sizes, len(counts))[groups]])


def largest_first(labels: Array) -> Array:
    """Return ``labels`` renumbered from 0, by falling size."""
    _, inverse, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-counts, kind="stable"))[inverse]


def most_common(groups: Array, values: Array) -> Array:
    """Return the value that most rows of each group have; both count from 0."""
    counts = np.zeros((groups.max() + 1, values.max() + 1))
    np.add.at(counts, (groups, values), 1)
    return counts.argmax(axis=1)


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
