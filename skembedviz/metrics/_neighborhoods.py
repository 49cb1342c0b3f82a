"""Comparing each row's neighborhood in two spaces, block by block."""

import numpy as np
from scipy.stats import spearmanr

from .._utils.blocks import run_blocks, single_threaded_blas, slices
from .._utils.validation import Array
from ._ranks import TIE, nearest, ranks, rows_per_block
from ._spaces import Space

PAIRS_PER_TASK = 2**23
PAIRS_IN_CACHE = 2**19  # ranked at a time, which also bounds the temporaries
SPEARMAN_PAIRS = 50_000


def _blocks(rows: Array, space: Space, out: Array) -> Array:
    """Return distances from ``rows`` to all of ``space``, each row's own infinite."""
    D = space.block(rows, slice(0, len(space)), out[: len(rows)])
    D[np.arange(len(rows)), rows] = np.inf
    return D


def _compare_block(Dx: Array, Dy: Array, k: int) -> tuple[Array, ...]:
    in_input, on_map = nearest(Dx, k), nearest(Dy, k + 1)
    map_distances = np.take_along_axis(Dy, on_map, axis=1)
    n_tied = (map_distances[:, :k] >= map_distances[:, k:] * (1 - TIE)).sum(axis=1)
    on_map = on_map[:, :k]
    is_neighbor = np.zeros(Dx.shape, dtype=bool)
    rows = np.arange(len(Dx))[:, None]
    is_neighbor[rows, in_input] = True
    false = ~is_neighbor[rows, on_map]
    is_neighbor[rows, on_map] = False
    missed = is_neighbor[rows, in_input]
    intrusion = np.maximum(ranks(Dx, on_map, false) - k, 0).sum(axis=1)
    extrusion = np.maximum(ranks(Dy, in_input, missed) - k, 0).sum(axis=1)
    return intrusion, extrusion, k - missed.sum(axis=1), n_tied, in_input


def _compare_task(rows: Array, x: Space, y: Space, k: int) -> list[tuple[Array, ...]]:
    n = len(x)
    size = min(rows_per_block(n), len(rows))
    buffers = np.empty((2, size, n))
    results = []
    for block in slices(len(rows), size):
        Dx = _blocks(rows[block], x, buffers[0])
        for part in slices(len(Dx), PAIRS_IN_CACHE // n):
            # A map has so few columns that its distances are made where they are used.
            Dy = _blocks(rows[block][part], y, buffers[1])
            results.append(_compare_block(Dx[part], Dy, k))
    return results


def compare_neighborhoods(
    x: Space, y: Space, rows: Array, k: int, n_jobs: int | None, verbose: bool
) -> list[Array]:
    """Compare the ``k`` neighbors of ``rows`` in the input ``x`` and the map ``y``.

    Returns, for each row: by how much the input ranks of its map neighbors exceed
    ``k`` in all; the same the other way round; how many neighbors are shared; how
    many map neighbors are tied with a row that is not one; its input neighbors.
    """
    size = rows_per_block(len(x))
    size *= max(PAIRS_PER_TASK // (size * len(x)), 1)
    tasks = [rows[task] for task in slices(len(rows), size)]
    results = run_blocks(
        _compare_task, tasks, x, y, k, n_jobs=n_jobs, verbose=verbose, label="Scores"
    )
    parts = [part for task in results for part in task]
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def distance_spearman(x: Space, y: Space) -> float:
    """Return the rank correlation of distances, within groups of shuffled rows.

    Many small groups bring in more rows than one large one with as many pairs.
    """
    n = len(x)
    n_groups = int(np.clip(n * n // (2 * SPEARMAN_PAIRS), 1, 25))
    size = min(n // n_groups, int((2 * SPEARMAN_PAIRS / n_groups) ** 0.5) + 1)
    upper = np.triu_indices(size, 1)
    sides = []
    for space in (x, y):
        with single_threaded_blas():
            pairs = [space.block(g, g)[upper] for g in slices(n_groups * size, size)]
        values, inverse = np.unique(np.concatenate(pairs), return_inverse=True)
        levels = np.append(0, np.cumsum(values[1:] > values[:-1] * (1 + TIE)))
        if levels[-1] == 0:
            return float("nan")
        sides.append(levels[inverse])
    return float(spearmanr(*sides).statistic)
