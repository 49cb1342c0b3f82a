"""The parts of a map by its own density: islands, and small patches.

An *island* is a peak of the density, with the shallow ones merged into it. A *patch* is
so small that it is most likely all one thing.

Density is read from each row's neighbors and not from a raster, so that the scale of
the map, its outliers and its dimension do not matter. The merging follows Chazal and
others, "Persistence-based clustering in Riemannian manifolds" (2013).
"""

import math

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._neighbors import squared_norms
from .._utils import Array

MAX_ISLANDS = 60
LINKS = 8  # neighbors on the map that a row is joined to
SHALLOW = 0.7  # of the lower peak; a saddle above that parts nothing
MIN_SIZE = 10

MIN_ROWS = 6
MAX_PATCHES = 400


class _Landscape:
    """The density of some points, and the links between those that are close."""

    def __init__(self, points: Array, n_threads: int) -> None:
        n, d = points.shape
        k = min(int(np.clip(0.6 * math.sqrt(n), 15, 60)), n - 1)
        distances, neighbors = KDTree(points).query(
            points, np.arange(1, k + 2), workers=n_threads
        )
        floor = 1e-9 * (np.ptp(points) or 1)  # where rows coincide
        log_density = -d * np.log(np.sqrt(np.square(distances).mean(axis=1)) + floor)
        self.points, self.links = points, neighbors[:, : LINKS + 1]
        self.height = log_density[self.links].mean(axis=1)

    def basins(self) -> Array:
        """Return the peak that each point climbs to, numbered from 0."""
        n = len(self.points)
        rank = np.argsort(np.argsort(self.height, kind="stable"))  # without ties
        around = np.column_stack([np.arange(n), self.links])
        parent = around[np.arange(n), rank[around].argmax(axis=1)]
        for _ in range(n.bit_length()):
            parent = parent[parent]
        return np.unique(parent, return_inverse=True)[1]

    def saddles(self, labels: Array) -> Array:
        """Return the height of the highest link between each two islands."""
        n_islands = labels.max() + 1
        saddles = np.full((n_islands, n_islands), -np.inf)
        ends = labels[:, None].repeat(self.links.shape[1], axis=1), labels[self.links]
        lower = np.minimum(self.height[:, None], self.height[self.links])
        np.maximum.at(saddles, ends, lower)
        np.fill_diagonal(saddles, -np.inf)
        return np.maximum(saddles, saddles.T)


class _Merger:
    """Joins islands one pair at a time."""

    def __init__(self, landscape: _Landscape, labels: Array) -> None:
        self.points, self.labels = landscape.points, labels.copy()
        self.saddles, self.sizes = landscape.saddles(labels), np.bincount(labels)
        self.peaks = np.full(len(self.sizes), -np.inf)
        np.maximum.at(self.peaks, labels, landscape.height)

    def join(self, kept: int, gone: int) -> None:
        self.labels[self.labels == gone] = kept
        self.sizes[kept], self.sizes[gone] = self.sizes[[kept, gone]].sum(), 0
        self.peaks[kept] = self.peaks[[kept, gone]].max()
        self.saddles[kept] = self.saddles[:, kept] = self.saddles[[kept, gone]].max(
            axis=0
        )
        self.saddles[gone] = self.saddles[:, gone] = self.saddles[kept, kept] = -np.inf

    def join_shallow(self) -> None:
        """Join the peaks whose saddle is nearly as high, the highest saddles first."""
        first, second = np.nonzero(np.triu(self.saddles > -np.inf))
        heights, now = self.saddles[first, second], np.arange(len(self.sizes))
        for link in np.argsort(-heights, kind="stable"):
            a, b = now[first[link]], now[second[link]]
            if a != b and heights[link] > self.peaks[[a, b]].min() + math.log(SHALLOW):
                self.join(a, b)
                now[now == b] = a

    def join_smallest(self, min_size: float, max_count: int) -> None:
        """Give the smallest island to its closest, while too small or one too many."""
        while (count := np.count_nonzero(self.sizes)) > 1:
            island = int(np.where(self.sizes > 0, self.sizes, np.inf).argmin())
            if self.sizes[island] >= min_size and count <= max_count:
                return
            closest = self.saddles[island].argmax()
            if self.saddles[island, closest] == -np.inf:  # nothing touches it
                is_own = self.labels == island
                center = self.points[is_own].mean(axis=0)
                distances = squared_norms(self.points - center)
                closest = self.labels[np.where(is_own, np.inf, distances).argmin()]
            self.join(int(closest), island)

    def result(self) -> Array:
        return np.unique(self.labels, return_inverse=True)[1]


def find_islands(points: Array, n_threads: int) -> Array:
    """Return the island of each point, from 0. The points are of about unit size."""
    if len(points) < 2:
        return np.zeros(len(points), dtype=np.intp)
    landscape = _Landscape(points, n_threads)
    merger = _Merger(landscape, landscape.basins())
    merger.join_shallow()
    merger.join_smallest(max(MIN_SIZE, len(points) / 400), MAX_ISLANDS)
    return merger.result()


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
