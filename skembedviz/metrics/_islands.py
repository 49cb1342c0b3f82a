"""The islands of a map: the peaks of its density, with the shallow ones merged.

Density is read from each row's neighbors and not from a raster, so that the scale of
the map, its outliers and its dimension do not matter. The merging follows Chazal and
others, "Persistence-based clustering in Riemannian manifolds" (2013).
"""

import math

import numpy as np
from scipy.spatial import KDTree

from .._neighbors import squared_norms
from .._utils import Array

MAX_ISLANDS = 60
LINKS = 8  # neighbors on the map that a row is joined to
SHALLOW = 0.7  # of the lower peak; a saddle above that parts nothing
MIN_SIZE = 10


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
