"""One tree over the patches of a map, of which regions and clusters are cuts.

Patches merge by Ward's rule in the input: first within an island of the map, then
within what is joined, then across undecided gaps, and last across real ones. Within
what is joined the map counts too, and adjacent ones go first, so that a region is
compact and in one piece.
"""

import heapq
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._neighbors import squared_norms
from .._utils import Array
from ._clusters import Clusters
from ._patches import are_adjacent

# By the input alone, all that is nondescript would be one region over most of the map.
MAP_WEIGHT = 0.2
SLIVER = 1 / 3  # of an island; a smaller part that a gap cuts off is no region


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
