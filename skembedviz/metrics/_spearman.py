"""How well the order of all distances is kept."""

import numpy as np

from .._neighbors import TIE, Space
from .._utils import single_threaded_blas, slices

SPEARMAN_PAIRS = 50_000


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
        counts = np.bincount(levels[inverse])
        sides.append((np.cumsum(counts) - counts / 2)[levels[inverse]])  # mean ranks
    return float(np.corrcoef(sides)[0, 1])
