"""The tree over the patches of a map, of which the regions are a cut.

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
from .islands import are_adjacent
from .verdicts import Clusters

# By the input alone, all that is nondescript would be one region over most of the map.
MAP_WEIGHT = 0.2
SLIVER = 1 / 3  # of an island; a smaller part that a gap cuts off is no region
# Parts that neighbors link so many times more than random links would are one topic:
# the resolution of modularity (Reichardt and Bornholdt, 2006). It takes many small
# parts to get there, such as the clumps of paraphrases among texts.
RESOLUTION = 3
SPECK = 1 / 200  # of the rows; a gap that cuts off fewer gets no region before its turn


class Level(IntEnum):
    """What a merge reaches across."""

    NOTHING = 0
    ISLANDS = 1
    UNDECIDED = 2
    APART = 3


class Node(NamedTuple):
    """Some patches, and the two nodes that they were merged from."""

    patches: tuple[int, ...]
    share: float  # of the rows
    children: tuple["Node", ...] = ()
    level: int = Level.NOTHING
    cost: float = 0.0  # the highest of any merge in it
    has_island: bool = False  # it holds the main part of one
    modularity: float = 0.0  # what it adds to that of a cut, as one region


def _modularity(links: Array, part: int) -> float:
    """Return the share of all links that lie in a part, less that of random ones."""
    total = links.sum() or 1
    return (links[part, part] - RESOLUTION * links[part].sum() ** 2 / total) / total


def _merge_links(links: Array, kept: int, gone: int) -> None:
    links[kept] += links[gone]
    links[:, kept] += links[:, gone]
    links[gone] = links[:, gone] = 0


def _communities(clusters: Array, links: Array) -> Array:
    """Return a number for each patch that closely linked ``clusters`` share."""
    members = np.eye(clusters.max() + 1)[clusters]
    links = members.T @ links @ members
    while True:
        degrees = links.sum(axis=1)
        ratios = np.triu(links, 1) * degrees.sum() / np.outer(degrees, degrees).clip(1)
        kept, gone = divmod(int(ratios.argmax()), len(ratios))
        if ratios[kept, gone] <= RESOLUTION:
            return clusters
        _merge_links(links, kept, gone)
        clusters = np.where(clusters == gone, kept, clusters)


def _levels(islands: Array, clusters: Clusters, links: Array) -> Array:
    """Return the level of a merge of each two patches.

    The gaps within a community do not count, or each of its clumps would be a region.
    """
    communities = _communities(clusters.sure, links)
    is_joint = np.isin(communities, communities[communities != clusters.sure])
    parts = np.where(is_joint, -1 - communities, clusters.most)
    levels = np.zeros((len(islands), len(islands)))
    for level, labels in enumerate((islands, parts, communities), start=1):
        levels[labels[:, None] != labels] = level
    return levels


def _leaves(sizes: Array, islands: Array, levels: Array, links: Array) -> list[Node]:
    part_sizes = (levels == Level.NOTHING) @ sizes
    is_main = part_sizes >= SLIVER * np.bincount(islands, sizes)[islands]
    return [
        Node((i,), share, has_island=bool(is_main[i]), modularity=_modularity(links, i))
        for i, share in enumerate(sizes / sizes.sum())
    ]


def _of_unit_spread(centers: Array, sizes: Array) -> Array:
    centered = centers - np.average(centers, axis=0, weights=sizes)
    spread = np.sqrt(np.average(squared_norms(centered), weights=sizes))
    return centered / (spread or 1)


def grow_tree(
    centers: Array,
    places: Array,
    sizes: Array,
    islands: Array,
    clusters: Clusters,
    links: Array,
) -> Node:
    """Merge patches two at a time until one node holds all, and return that.

    Each argument has a line for each patch: its mean in the input and on the map, its
    number of rows, the island that it lies on, the clusters that it is in, and its
    links to each patch among the input neighbors.
    """
    is_adjacent = are_adjacent(places)
    centers = _of_unit_spread(centers, sizes)
    places = _of_unit_spread(places, sizes)
    sizes, links = sizes.astype(float), links.astype(float)
    degrees = links.sum(axis=1)
    levels = _levels(islands, clusters, links)
    nodes = _leaves(sizes, islands, levels, links)

    def costs_from(a: int) -> Array:
        on_map = squared_norms(places - places[a]) * (levels[a] < Level.UNDECIDED)
        squared = squared_norms(centers - centers[a]) + MAP_WEIGHT * on_map
        # Two parts cost more the fewer of their links lead to each other.
        looseness = (np.minimum(degrees[a], degrees) + 1) / (links[a] + 1)
        return sizes[a] * sizes / (sizes[a] + sizes) * squared * np.sqrt(looseness)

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
        cost = max(float(costs_from(a)[b]), first.cost, second.cost)
        _merge_links(links, a, b)
        degrees[a] += degrees[b]
        nodes[a] = Node(
            patches=first.patches + second.patches,
            share=first.share + second.share,
            children=(first, second),
            level=int(levels[a, b]),
            cost=cost,
            has_island=first.has_island or second.has_island,
            modularity=_modularity(links, a),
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
        is_gap = (
            node.level == Level.APART and min(c.share for c in node.children) > SPECK
        )
        order = not node.children, not is_gap, -node.cost
        return *order, node.patches[0], node

    heap = [entry(root)]
    while len(heap) < count and heap[0][-1].children:
        for child in heapq.heappop(heap)[-1].children:
            heapq.heappush(heap, entry(child))
    return _labels([each[-1] for each in heap])


def _is_several_islands(node: Node) -> bool:
    if node.level != Level.ISLANDS:
        return node.level > Level.ISLANDS
    return all(child.has_island for child in node.children) or any(
        child.level == Level.ISLANDS for child in node.children
    )


def cut_by_data(root: Node) -> Array:
    """Return the region of each patch, in as many regions as the data suggests.

    That is the cut of highest modularity in which no island is cut but along a gap.
    """
    nodes = [root]
    for node in nodes:  # which grows, so that each node comes before its children
        nodes += node.children if _is_several_islands(node) else ()
    best: dict[tuple[int, ...], list[Node]] = {}
    for node in reversed(nodes):
        parts = [p for child in node.children for p in best.get(child.patches, ())]
        is_whole = not parts or node.modularity > sum(p.modularity for p in parts)
        best[node.patches] = [node] if is_whole else parts
    return _labels(best[root.patches])
