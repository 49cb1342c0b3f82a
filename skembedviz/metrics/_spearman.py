"""How well the order of all distances is kept."""

from typing import Any

import numpy as np

from .._neighbors import Space, are_tied
from .._utils import Array, single_threaded_blas

SPEARMAN_PAIRS = 50_000


def _mean_ranks(distances: Array) -> Array | None:
    """Return the ranks, ties sharing their mean; None if all are tied."""
    values, inverse = np.unique(distances, return_inverse=True)
    levels = np.append(0, np.cumsum(~are_tied(values[:-1], values[1:])))[inverse]
    counts = np.bincount(levels)
    return (np.cumsum(counts) - counts / 2)[levels] if len(counts) > 1 else None


def _within_groups(space: Space) -> Array:
    """Return the distances within groups of the shuffled rows.

    Many small groups bring in more rows than one large one with as many pairs.
    """
    n = len(space)
    n_groups = int(np.clip(n * n // (2 * SPEARMAN_PAIRS), 1, 25))
    size = min(n // n_groups, int((2 * SPEARMAN_PAIRS / n_groups) ** 0.5) + 1)
    return space.within(np.arange(n_groups * size).reshape(n_groups, size))


def _from_new_rows(space: Space, source: Any) -> Array:
    """Return the distances from evenly spaced new rows to some of the shuffled rows."""
    rows = np.arange(0, len(source), len(source) // 250 + 1)
    return space.block(
        rows, slice(0, SPEARMAN_PAIRS // len(rows)), None, source
    ).ravel()


def distance_spearman(x: Space, y: Space, new: tuple[Space, Space] | None) -> float:
    """Return the rank correlation of distances among the rows, or from new ones."""
    with single_threaded_blas():
        if new is None:
            sides = [_within_groups(x), _within_groups(y)]
        else:
            sides = [_from_new_rows(x, new[0]), _from_new_rows(y, new[1])]
    before, after = map(_mean_ranks, sides)
    if before is None or after is None:
        return float("nan")
    return float(np.corrcoef(before, after)[0, 1])
