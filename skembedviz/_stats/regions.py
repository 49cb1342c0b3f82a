"""The regions and clusters of a map, which are cuts of one tree over its patches.

Patches merge by Ward's rule in the input: first within an island of the map, then
within what is joined, then across undecided gaps, and last across real ones. Within
what is joined the map counts too, and adjacent ones go first, so that a region is
compact and in one piece.
"""

import heapq
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._neighbors import NeighborGraph, NeighborSearch, squared_norms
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
from .islands import MIN_ROWS, are_adjacent, find_islands, find_patches, halve_largest
from .saddles import find_saddles
from .verdicts import Clusters, cluster_fields, find_clusters, no_gaps

# By the input alone, all that is nondescript would be one region over most of the map.
MAP_WEIGHT = 0.2
SLIVER = 1 / 3  # of an island; a smaller part that a gap cuts off is no region


MAX_REGIONS = 200
COHESION_NEIGHBORS = 10
COHESION_ROWS = 100  # of each region, on a map of more than MAX_EVIDENCE rows


class Level(IntEnum):
    """What a merge reaches across."""

    NOTHING = 0
    ISLANDS = 1
    UNDECIDED = 2
    APART = 3


class Node(NamedTuple):
    """Some patches, and the two nodes that they were merged from."""

    patches: tuple[int, ...]
    children: tuple["Node", ...] = ()
    level: int = Level.NOTHING
    cost: float = 0.0  # the highest of any merge in it
    has_island: bool = False  # it holds the main part of one


def _levels(islands: Array, clusters: Clusters) -> Array:
    """Return the level of a merge of each two patches."""
    levels = np.zeros((len(islands), len(islands)))
    for level, labels in enumerate((islands, clusters.most, clusters.sure), start=1):
        levels[labels[:, None] != labels] = level
    return levels


def _leaves(sizes: Array, islands: Array, levels: Array) -> list[Node]:
    part_sizes = (levels == Level.NOTHING) @ sizes
    is_main = part_sizes >= SLIVER * np.bincount(islands, sizes)[islands]
    return [Node((patch,), has_island=bool(main)) for patch, main in enumerate(is_main)]


def _of_unit_spread(centers: Array, sizes: Array) -> Array:
    centered = centers - np.average(centers, axis=0, weights=sizes)
    spread = np.sqrt(np.average(squared_norms(centered), weights=sizes))
    return centered / (spread or 1)


def grow_tree(
    centers: Array, places: Array, sizes: Array, islands: Array, clusters: Clusters
) -> Node:
    """Merge patches two at a time until one node holds all, and return that.

    Each argument has a line for each patch: its mean in the input and on the map, its
    number of rows, the island that it lies on, and the clusters that it is in.
    """
    is_adjacent = are_adjacent(places)
    centers = _of_unit_spread(centers, sizes)
    places = _of_unit_spread(places, sizes)
    sizes = sizes.astype(float)
    levels = _levels(islands, clusters)
    nodes = _leaves(sizes, islands, levels)

    def costs_from(a: int) -> Array:
        on_map = squared_norms(places - places[a]) * (levels[a] < Level.UNDECIDED)
        squared = squared_norms(centers - centers[a]) + MAP_WEIGHT * on_map
        return sizes[a] * sizes / (sizes[a] + sizes) * squared

    def turns_from(a: int) -> Array:
        """Return when ``a`` would merge with each node; the lowest goes first."""
        # The logarithm of a cost spans under 1,500, so it orders only within a tier.
        tiers = 2 * levels[a] + (~is_adjacent[a] & (levels[a] < Level.UNDECIDED))
        return 1500 * tiers + np.log(costs_from(a) + 1e-300)

    turns = np.array([turns_from(a) for a in range(len(nodes))])
    np.fill_diagonal(turns, np.inf)
    is_gone = np.zeros(len(nodes), dtype=bool)
    a = 0
    for _ in range(len(nodes) - 1):
        a, b = divmod(int(turns.argmin()), len(nodes))
        first, second = nodes[a], nodes[b]
        nodes[a] = Node(
            patches=first.patches + second.patches,
            children=(first, second),
            level=int(levels[a, b]),
            cost=max(float(costs_from(a)[b]), first.cost, second.cost),
            has_island=first.has_island or second.has_island,
        )
        for means in (centers, places):
            means[a] = (sizes[a] * means[a] + sizes[b] * means[b]) / sizes[[a, b]].sum()
        sizes[a] += sizes[b]
        levels[a] = levels[:, a] = np.maximum(levels[a], levels[b])
        is_adjacent[a] = is_adjacent[:, a] = is_adjacent[a] | is_adjacent[b]
        is_gone[b] = True
        turns[a] = turns[:, a] = np.where(is_gone, np.inf, turns_from(a))
        turns[b] = turns[:, b] = turns[a, a] = np.inf
    return nodes[a]


def _labels(nodes: list[Node]) -> Array:
    labels = np.empty(sum(len(node.patches) for node in nodes), dtype=np.intp)
    for label, node in enumerate(nodes):
        labels[list(node.patches)] = label
    return labels


def cut_into(root: Node, count: int) -> Array:
    """Return the region of each patch: ``count`` of them, or one for each patch.

    Real gaps are cut first, and then the costliest merges.
    """

    def entry(node: Node) -> tuple:
        order = not node.children, node.level < Level.APART, -node.cost
        return *order, node.patches[0], node

    heap = [entry(root)]
    while len(heap) < count and heap[0][-1].children:
        for child in heapq.heappop(heap)[-1].children:
            heapq.heappush(heap, entry(child))
    return _labels([each[-1] for each in heap])


def cut_at_islands(root: Node) -> Array:
    """Return the region of each patch: an island, or its part on one side of a gap."""
    waiting = [root]
    regions = []
    while waiting:
        node = waiting.pop()
        are_islands = node.level == Level.ISLANDS and (
            all(child.has_island for child in node.children)
            or any(child.level == Level.ISLANDS for child in node.children)
        )
        if node.level > Level.ISLANDS or are_islands:
            waiting += node.children
        else:
            regions.append(node)
    return _labels(regions)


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
        # A row that is not in the evidence goes with the nearest on the map that is.
        nearest = self._nearest_of(self.points[on_map], self.points[self.landmarks])
        self.leaves = units[nearest][self.nearest]
        self.leaves[self.drawn.searchsorted(evidence.sample)] = units[
            evidence.originals
        ]
        centers = _means(evidence.points, units, len(holds))
        return centers, find_clusters(evidence, units, saddles, holds)

    def _grow(self) -> None:
        places = self.points[self.landmarks]
        self.leaves = find_patches(places, self.n_threads)[self.nearest]
        self.clusters = None
        if self.evidence is None:
            centers = _means(self.points, self.leaves, self.leaves.max() + 1)
            one = np.zeros(len(centers), dtype=int)
            clusters = Clusters(one, one, no_gaps(1, 1))
        else:
            centers, clusters = self._judge(self.evidence, self.leaves)
            self.clusters = clusters.of(self._of_rows(self.leaves))
        spots = _means(self.points, self.leaves, len(centers))
        islands = find_islands(places, self.n_threads)[self.nearest]
        islands = most_common(self.leaves, islands)
        sizes = np.bincount(self.leaves)
        self.root = grow_tree(centers, spots, sizes, islands, clusters)

    def labels(self, n_regions: int | str) -> Array:
        """Return the region of each row, largest first; -1 without coordinates."""
        if isinstance(n_regions, str):
            regions = cut_at_islands(self.root)[self.leaves]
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
