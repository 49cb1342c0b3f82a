"""The regions and clusters of a map, and how well the regions hold together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._neighbors import NeighborGraph, NeighborSearch
from .._utils import (
    Array,
    ConstantColumns,
    check_count,
    count_threads,
    dense,
    largest_first,
    magnitude,
    make_rng,
    most_common,
    sample_groups,
    single_threaded_blas,
    times_power_of_two,
)
from .evidence import MAX_EVIDENCE, Evidence
from .gaps import gap_table, tally
from .islands import MIN_ROWS, find_islands, find_patches, halve_largest
from .merging import cut_by_data, cut_into, grow_tree
from .saddles import find_saddles
from .verdicts import Clusters, cluster_fields, find_clusters, no_gaps

MAX_REGIONS = 200
STRAY_NEIGHBORS = 8  # of which over two thirds in another cluster take a row there
COHESION_NEIGHBORS = 10
COHESION_ROWS = 100  # of each region, on a map of more than MAX_EVIDENCE rows


def _means(points: Array, groups: Array, n_groups: int) -> Array:
    """Return the mean of each group; zeros for one without rows."""
    sums = np.transpose([np.bincount(groups, axis, n_groups) for axis in points.T])
    return sums / np.maximum(np.bincount(groups, minlength=n_groups), 1)[:, None]


def _cohesion(graph: NeighborGraph, labels: Array) -> Array:
    """Return, by region, the share of its rows' input neighbors that lie in it."""
    regions = labels[graph.order]
    n_regions = labels.max() + 1
    k = min(COHESION_NEIGHBORS, graph.k)
    if k == 0:
        return np.full(n_regions, np.nan)
    is_large = len(graph) > MAX_EVIDENCE
    size = COHESION_ROWS if is_large else len(graph)
    places = sample_groups(regions, size, make_rng(graph.search.seed))
    found = graph.nearest_to(places, k) if is_large else graph.found.indices[places, :k]
    inside = (regions[found] == regions[places, None]).mean(axis=1)
    totals = np.bincount(regions[places], inside, n_regions)
    with np.errstate(invalid="ignore"):  # for a region of nothing but empty rows
        return totals / np.bincount(regions[places], minlength=n_regions)


def _touching(evidence: Evidence, labels: Array) -> Array:
    """Return the pairs of regions that are linked, and the nearest where none is."""
    regions = labels[evidence.rows]
    n_regions = labels.max() + 1
    is_linked = evidence.count_links(regions, n_regions) > 0
    is_linked |= is_linked.T
    centers = _means(evidence.points, regions, n_regions)
    distances = cdist(centers, centers)
    lengths = np.where(is_linked, 1, 2 + distances / (distances.max() or 1))
    is_judged = np.bincount(regions, minlength=n_regions) > 0
    tree = minimum_spanning_tree(lengths * np.outer(is_judged, is_judged)).toarray()
    return np.argwhere(np.triu(is_linked | (tree + tree.T > 0), 1))


def _split_patches(evidence: Evidence, patches: Array, parts: Array) -> Array:
    """Return the leaf of each row of the evidence, from 0.

    That is its patch, unless the map has put it with rows from which a saddle parts it,
    or it stands for a far stack of copies. On a border, where a row has neighbors on
    both sides, the map is the better judge.
    """
    usual = most_common(patches, parts)[patches]
    is_astray = (parts[evidence.neighbors] != usual[:, None]).all(axis=1)
    n_copies = np.bincount(evidence.originals)
    is_near = evidence.is_near(evidence.lengths[:, 0], evidence.neighbors[:, 0])
    # A lone outlier is no group, and stays in its patch.
    is_astray &= is_near
    # Too few of one part are no group either, and go with their nearest neighbors.
    is_group = np.bincount(parts, is_astray)[parts] >= MIN_ROWS
    homes = np.where(
        is_group, patches.max() + 1 + parts, patches[evidence.neighbors[:, 0]]
    )
    leaves = np.where(is_astray, homes, patches)
    stacks = np.flatnonzero(~is_near & (n_copies >= MIN_ROWS))
    leaves[stacks] = leaves.max() + 1 + np.arange(len(stacks))
    return np.unique(leaves, return_inverse=True)[1]


def _without_strays(evidence: Evidence, leaves: Array, clusters: Array) -> Array:
    """Return the leaves, with each row that lies among another cluster moved there.

    A flat map lays some rows of one cluster over another, and so into its patches.
    ``clusters`` has that of each leaf.
    """
    near = evidence.neighbors[:, :STRAY_NEIGHBORS]
    for _ in range(2):  # for strays that had each other for neighbors
        own = clusters[leaves]
        votes = own[near]
        support = (votes[:, :, None] == votes[:, None]).sum(axis=2)
        hosts = near[np.arange(len(near)), support.argmax(axis=1)]
        is_stray = (3 * support.max(axis=1) > 2 * STRAY_NEIGHBORS) & (own[hosts] != own)
        # A small cluster lists other rows for want of its own, and no leaf may empty.
        is_stray &= np.bincount(own)[own] > STRAY_NEIGHBORS
        is_stray &= np.bincount(leaves, ~is_stray)[leaves] > 0
        leaves = np.where(is_stray, leaves[hosts], leaves)
    return leaves


class RegionTree:
    """The patches of a map, their clusters in the input, and the tree over them.

    ``graph`` is of the input rows that are on the map. Without it, or with too few rows
    in it, no gap is judged and the patches merge by their places.

    Attributes
    ----------
    leaves : ndarray
        The leaf of the tree that each drawn row is in: a patch, or a part of one.
    clusters : Clusters or None
        Those of each row, largest first; -1 without coordinates.
    """

    def __init__(
        self, points: Array, graph: NeighborGraph | None, search: NeighborSearch
    ) -> None:
        self.graph = graph
        self.n_samples = len(points)
        self.drawn = np.flatnonzero(np.isfinite(points).all(axis=1))
        self.n_threads = count_threads(search.n_jobs)
        points = points[self.drawn]
        exponent = -magnitude(points, ConstantColumns.of(points)) - 1
        self.points = dense(times_power_of_two(points, exponent))
        self.points -= np.median(self.points, axis=0)
        # These stand for a large map. They are the first rows of the graph, too.
        self.landmarks = np.sort(search.shuffled(np.arange(len(points)))[:MAX_EVIDENCE])
        self.nearest = np.arange(len(points))  # landmark, to each row
        if len(self.landmarks) < len(points):
            self.nearest = self._nearest_of(self.points[self.landmarks], self.points)
        with single_threaded_blas():
            self.evidence = None if graph is None else Evidence.of(graph)
            self._grow()

    def _nearest_of(self, known: Array, points: Array) -> Array:
        return KDTree(known).query(points, workers=self.n_threads)[1]

    def _of_rows(self, labels: Array) -> Array:
        """Return the labels of the drawn rows for all rows, with -1 for the others."""
        of_rows = np.full(self.n_samples, -1)
        of_rows[self.drawn] = labels
        return of_rows

    def _judge(self, evidence: Evidence, patches: Array) -> tuple[Array, Clusters]:
        """Set the leaves, and return their centers in the input and their clusters."""
        saddles = find_saddles(evidence)
        on_map = self.drawn.searchsorted(evidence.rows)
        units = _split_patches(evidence, patches[on_map], saddles.parts)
        counts = tally(units, saddles.parts)
        holds = counts == counts.max(axis=1, keepdims=True)
        clusters = find_clusters(evidence, units, saddles, holds)
        units = _without_strays(evidence, units, clusters.sure)
        # A row that is not in the evidence goes with the nearest on the map that is.
        nearest = self._nearest_of(self.points[on_map], self.points[self.landmarks])
        self.leaves = units[nearest][self.nearest]
        self.leaves[self.drawn.searchsorted(evidence.sample)] = units[
            evidence.originals
        ]
        centers = _means(evidence.points, units, len(holds))
        return centers, clusters

    def _grow(self) -> None:
        places = self.points[self.landmarks]
        self.leaves = find_patches(places, self.n_threads)[self.nearest]
        self.clusters = None
        if self.evidence is None:
            centers = _means(self.points, self.leaves, self.leaves.max() + 1)
            one = np.zeros(len(centers), dtype=int)
            clusters = Clusters(one, one, no_gaps(1, 1))
            links = np.zeros((len(centers), len(centers)))
        else:
            centers, clusters = self._judge(self.evidence, self.leaves)
            own = self.leaves[self.drawn.searchsorted(self.evidence.rows)]
            links = self.evidence.count_links(own, len(centers))
            self.clusters = clusters.of(self._of_rows(self.leaves))
        spots = _means(self.points, self.leaves, len(centers))
        islands = find_islands(places, self.n_threads)[self.nearest]
        islands = most_common(self.leaves, islands)
        sizes = np.bincount(self.leaves)
        self.root = grow_tree(centers, spots, sizes, islands, clusters, links + links.T)

    def labels(self, n_regions: int | str) -> Array:
        """Return the region of each row, largest first; -1 without coordinates."""
        if isinstance(n_regions, str):
            regions = cut_by_data(self.root)[self.leaves]
        else:
            regions = cut_into(self.root, n_regions)[self.leaves]
            regions = halve_largest(self.points, regions, n_regions)
        return self._of_rows(largest_first(regions))

    def cohesion(self, labels: Array) -> Array:
        """Return, by region, the share of its rows' input neighbors that lie in it."""
        assert self.graph is not None
        return _cohesion(self.graph, labels)

    def measure(self, labels: Array, names: Sequence[str] | None) -> dict[str, Any]:
        """Return the fields of a ``RegionReport`` on some of its ``labels``.

        ``names`` are those of the columns.
        """
        assert self.graph is not None
        evidence = self.evidence
        pairs = (
            np.zeros((0, 2), int) if evidence is None else _touching(evidence, labels)
        )
        with single_threaded_blas():
            gaps = gap_table(evidence, labels, self.clusters, pairs, names)
        return {
            "n_samples": self.n_samples,
            "n_regions": int(labels.max()) + 1,
            "exact": len(self.drawn) <= MAX_EVIDENCE,
            "region_labels": labels,
            "cohesion": self.cohesion(labels),
            "gaps": gaps,
            **cluster_fields(self.clusters),
        }


def check_n_regions(n_regions: int | str) -> None:
    """Raise unless ``n_regions`` is "auto" or a count that can be judged."""
    check_count(n_regions, "n_regions", also=("auto",))
    if not isinstance(n_regions, str) and n_regions > MAX_REGIONS:
        raise ValueError(f"n_regions must be at most {MAX_REGIONS}; got {n_regions}.")
