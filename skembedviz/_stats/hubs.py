"""Hubness: a few rows that pass for the neighbors of most others."""

import warnings

import numpy as np

from .._neighbors import NeighborGraph
from .._utils import Array

MIN_LISTS = 50
MAX_HUB_SHARE = 0.05  # of all rows; more than that are not a few


def warn_of_hubs(neighbors: Array, n_samples: int) -> None:
    """Warn if a few of so many rows fill over half of these lists of neighbors.

    A few are ten, as many as a list is long, or one for each hundred lists. Leave out
    the lists that hold only copies of their own row, for those are right.
    """
    n_lists, k = neighbors.shape
    n_hubs = max(k, 10, n_lists // 100)
    if k == 0 or n_lists < max(MIN_LISTS, 5 * k) or n_hubs > MAX_HUB_SHARE * n_samples:
        return
    counts = np.bincount(neighbors.ravel())
    share = np.sort(counts)[-n_hubs:].sum() / neighbors.size
    if share > 0.5:
        warnings.warn(
            f"{n_hubs:,} of the {n_samples:,} rows of X are {share:.0%} of all nearest "
            "neighbors, so neighbor scores are unreliable. Empty or very short "
            'rows do that to a Euclidean distance: try metric="cosine". So do many '
            "ties.",
            stacklevel=4,
        )


def warn_of_hubs_in(graph: NeighborGraph) -> None:
    """Warn of hubs among the ten nearest to each row of a graph."""
    if k := min(graph.k, 10):
        found = graph.found
        warn_of_hubs(found.indices[found.distances[:, k - 1] > 0, :k], len(graph))
