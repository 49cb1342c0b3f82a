"""Small patches of a map, each of which is most likely all one thing."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._utils import Array

MIN_ROWS = 6
MAX_PATCHES = 400
LINKS = 8  # neighbors on the map that a spot may be joined to


def _spanning_tree(spots: Array, n_threads: int) -> list[tuple[int, int]]:
    """Return the edges of the least tree by mutual reachability, short ones first."""
    n = len(spots)
    k = min(LINKS, n - 1)
    distances, neighbors = KDTree(spots).query(
        spots, np.arange(2, k + 2), workers=n_threads
    )
    core = distances[:, min(1, k - 1)]
    reach = np.maximum(distances, np.maximum(core[:, None], core[neighbors]))
    reach += 1e-3 * distances + 1e-300  # which breaks its ties, and is never "no edge"
    ends = np.arange(n, dtype=np.int32).repeat(k), neighbors.ravel().astype(np.int32)
    tree = minimum_spanning_tree(sp.csr_array((reach.ravel(), ends), (n, n))).tocoo()
    order = np.argsort(tree.data, kind="stable")
    return list(zip(tree.row[order].tolist(), tree.col[order].tolist(), strict=True))


def find_patches(points: Array, n_threads: int) -> Array:
    """Return the patch of each point, from 0. The points are of about unit size.

    Patches grow along the shortest links until they are large enough. So they follow a
    thin arm, and end where the points are sparse.
    """
    spots, spot_of, counts = np.unique(
        points, axis=0, return_inverse=True, return_counts=True
    )
    least = max(MIN_ROWS, len(points) / MAX_PATCHES)
    parents = list(range(len(spots)))
    sizes = counts.tolist()

    def root(spot: int) -> int:
        while parents[spot] != spot:
            spot = parents[spot]
        return spot

    for edge in _spanning_tree(spots, n_threads) if len(spots) > 1 else ():
        smaller, larger = sorted(map(root, edge), key=sizes.__getitem__)
        if sizes[smaller] < least:
            parents[smaller] = larger
            sizes[larger] += sizes[smaller]
    roots = [root(spot) for spot in range(len(spots))]
    return np.unique(roots, return_inverse=True)[1][spot_of.ravel()]


def are_adjacent(centers: Array) -> Array:
    """Tell for each two patches whether no third lies between their ``centers``.

    This is Gabriel's graph, which is connected in any number of dimensions.
    """
    squared = cdist(centers, centers, "sqeuclidean")
    return np.array([(own + squared).min(axis=1) >= own for own in squared])


def halve_largest(points: Array, labels: Array, count: int) -> Array:
    """Halve the largest group by 2-means, while there are fewer than ``count``."""
    labels = labels.copy()
    sizes = np.bincount(labels).tolist()
    while max(sizes) > 1 and len(sizes) < count:
        group = int(np.argmax(sizes))
        rows = np.flatnonzero(labels == group)
        centered = points[rows] - points[rows].mean(axis=0)
        side = centered @ np.linalg.eigh(centered.T @ centered)[1][:, -1] > 0
        if side.all() or not side.any():  # its rows are all in one place
            sizes[group] = 0
            continue
        for _ in range(10):
            first = centered[side].mean(axis=0)
            second = centered[~side].mean(axis=0)
            side = (centered - (first + second) / 2) @ (first - second) > 0
        labels[rows[side]] = len(sizes)
        sizes[group] -= int(side.sum())
        sizes.append(int(side.sum()))
    return labels
