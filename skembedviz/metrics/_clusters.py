"""Joining the regions of a map across the gaps that the input does not have."""

import numpy as np

from .._neighbors import NeighborGraph, true_distances
from .._utils import Array
from ._gaps import Dip, find_dip, principal_axes

N_LINKS = 15  # input neighbors by which a row ties its region to others
N_LANDMARKS = 500
MAX_SIDE = 800  # rows on each side of a gap, past which no more regions are added
MIN_SIDE = 40  # rows, below which a side takes in any region of its cluster
CLOSE = 0.1  # share of their links that two regions must have to stand on one side


class Evidence:
    """Distinct input rows with their regions, and which regions they link.

    ``regions`` are those of the rows of ``graph``, from 0 to ``n_regions``.
    """

    def __init__(self, graph: NeighborGraph, regions: Array, n_regions: int) -> None:
        landmarks = np.arange(min(len(regions), N_LANDMARKS))  # the rows are shuffled
        index = graph.index
        self.points = principal_axes(index.space, index.metric, landmarks)
        self.radii = true_distances(graph.found.distances[:, N_LINKS - 1], index.metric)
        self.regions, self.sizes = regions, np.bincount(regions, minlength=n_regions)
        links = np.zeros((n_regions, n_regions))
        np.add.at(
            links, (regions[:, None], regions[graph.found.indices[:, :N_LINKS]]), 1
        )
        self.links = links + links.T
        np.fill_diagonal(self.links, 0)

    def touching(self) -> Array:
        """Return the pairs of linked regions, the most tightly linked first."""
        pairs = np.argwhere(np.triu(self.links))
        shares = self.links[tuple(pairs.T)] / self.sizes[pairs].min(axis=1)
        return pairs[np.argsort(-shares, kind="stable")]

    def _side(self, region: int, clusters: Array, min_share: float) -> Array:
        """Return the rows of a region, and of those most tied to it in its cluster.

        One region alone often has too few rows for a dip to stand out from chance.
        """
        is_in = np.arange(len(clusters)) == region
        while (size := self.sizes[is_in].sum()) < MAX_SIDE:
            most = N_LINKS * np.maximum(np.minimum(self.sizes, size), 1)
            shares = self.links[is_in].sum(axis=0) / most
            shares[is_in | (clusters != clusters[region])] = 0
            if shares.max() <= (min_share if size >= MIN_SIDE else 0):
                break
            is_in[shares.argmax()] = True
        return np.flatnonzero(is_in[self.regions])

    def dip(self, pair: Array, clusters: Array, min_share: float) -> Dip:
        """Return the dip between two regions of different ``clusters``."""
        first, second = (self._side(region, clusters, min_share) for region in pair)
        return find_dip(self.points, self.radii, first, second)


def _judge(evidence: Evidence, pair: Array, clusters: Array) -> tuple[Dip, bool]:
    """Return the dip between two regions, and whether it is a real gap."""
    near = evidence.dip(pair, clusters, CLOSE)
    # Regions end where the rows happen to be few, so ordinary significance would not
    # do. On shapes without clusters, chance reaches 4.5 errors and a depth of 0.8.
    is_sure = near.depth >= 0.4 and near.errors >= 4.7
    if is_sure or (near.depth >= 0.9 and near.errors >= 3.5):
        return near, True
    # Wider sides have more rows, but where they bend they make a dip of their own.
    # So that one must be deeper, and the rows in it must truly lie thinner.
    wide = evidence.dip(pair, clusters, 0)
    if wide.depth >= 0.5 and wide.errors >= 5 and wide.thinning >= 1.3:
        return wide, True
    return near, False


def join_regions(evidence: Evidence) -> tuple[Array, dict[str, Array]]:
    """Return a cluster for each region, and the gap between each two that touch."""
    apart = np.arange(len(evidence.sizes))
    clusters, pairs, depths = apart.copy(), evidence.touching(), []
    for pair in pairs:
        first, second = clusters[pair]
        if first == second:
            dip = evidence.dip(pair, apart, CLOSE)
        else:
            dip, holds = _judge(evidence, pair, clusters)
            if not holds:
                clusters[clusters == second] = first
        depths.append(dip.depth)
    return clusters, gap_table(pairs, np.array(depths), clusters)


def gap_table(pairs: Array, depths: Array, clusters: Array) -> dict[str, Array]:
    """Return the ``gaps`` of a report, in the order of the regions."""
    order = np.lexsort(pairs.T[::-1])
    first, second = pairs[order].T
    holds = clusters[first] != clusters[second]
    return {"first": first, "second": second, "depth": depths[order], "holds": holds}
