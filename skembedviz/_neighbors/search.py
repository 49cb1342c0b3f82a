"""Exact nearest neighbors, from tiles of distances that stay in cache."""

from typing import Any

import numpy as np

from .._utils import Array, run_blocks, slices
from .ranks import TIE, nearest
from .spaces import Space

TILE_ROWS = 256  # numbered by one byte
TILE_PAIRS = 2**18
FIRST_COLUMNS = 2048
GROWTH = 4  # of the columns seen, between two updates of the nearest so far


def _tile(
    space: Any, source: Space | None, rows: Array, columns: slice, buffer: Array
) -> Array:
    shape = len(rows), columns.stop - columns.start
    D = space.block(rows, columns, buffer[: shape[0] * shape[1]].reshape(shape), source)
    if source is None:
        own = np.flatnonzero((rows >= columns.start) & (rows < columns.stop))
        D[own, rows[own] - columns.start] = np.inf
    return D


def _search(
    rows: Array, space: Space, source: Space | None, k: int
) -> tuple[Array, Array]:
    n, n_rows = len(space), len(rows)
    seen = min(n, max(FIRST_COLUMNS, 2 * k))
    buffer = np.empty(max(n_rows * seen, TILE_PAIRS))
    D = _tile(space, source, rows, slice(0, seen), buffer)
    found = nearest(D, k)
    distances = np.take_along_axis(D, found, axis=1)
    while seen < n:
        # Ties go to earlier columns, so only what is clearly nearer can get in.
        bound = distances[:, -1:] * (1 - TIE)
        nearer = []
        for columns in slices(min(n, GROWTH * seen), TILE_PAIRS // n_rows, seen):
            D = _tile(space, source, rows, columns, buffer)
            at = np.flatnonzero(D < bound)
            i, j = np.divmod(at, D.shape[1])
            nearer.append((i.astype(np.uint8), j + columns.start, D.reshape(-1)[at]))
        seen = columns.stop
        i, j, values = map(np.concatenate, zip(*nearer, strict=True))
        by_row, counts = np.argsort(i, kind="stable"), np.bincount(i, minlength=n_rows)
        filled = np.arange(counts.max()) < counts[:, None]
        more = np.zeros(filled.shape, np.intp)
        more_distances = np.full(filled.shape, np.inf)
        more[filled], more_distances[filled] = j[by_row], values[by_row]
        D = np.hstack([distances, more_distances])
        best = nearest(D, k)
        found = np.take_along_axis(np.hstack([found, more]), best, axis=1)
        distances = np.take_along_axis(D, best, axis=1)
    return found, distances


def find_neighbors(
    space: Space,
    k: int,
    rows: Array,
    source: Space | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> tuple[Array, Array]:
    """Return the ``k`` rows of ``space`` nearest to each of ``rows``, and how far.

    ``rows`` belong to ``source`` if it is given. Otherwise they belong to ``space``,
    and no row is its own neighbor.
    """
    tasks = [rows[task] for task in slices(len(rows), TILE_ROWS)]
    results = run_blocks(
        _search,
        tasks,
        space,
        source,
        k,
        n_jobs=n_jobs,
        verbose=verbose,
        label="Neighbors",
    )
    found, distances = zip(*results, strict=True)
    return np.concatenate(found), np.concatenate(distances)
