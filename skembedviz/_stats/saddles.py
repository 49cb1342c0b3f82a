"""Gaps of any shape: saddles of the density, sought at every scale.

At the scale k, the density at a row is read from the ball that holds k others. In the
minimum spanning tree of mutual reachability, each link is the best path between two
sides, and its length is the radius of the ball at the thinnest point of that path. The
test counts how many rows a ball of that radius holds within each side. So it needs no
estimate of the dimension. See Chaudhuri and Dasgupta (2010) for the tree, and Chazal
and others (2013) for keeping the peaks that stand out.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from .._neighbors import squared_norms
from .._utils import Array, run_blocks
from .evidence import (
    GAP,
    GAP_NEIGHBORS,
    HINT,
    LEVEL,
    MIN_SIDE,
    Evidence,
    chance_of_thinning,
)
from .kernels import grow_spanning_tree

# The null hypothesis allows the density to fall by this share, for a ball also holds
# fewer rows where it lies near an edge, or away from a bend.
SHALLOW = 0.15
SIDE_ROWS = 64  # that stand for a side, which bounds the cost


class Saddles(NamedTuple):
    """The parts of the rows that hints of saddles leave, and the gaps between them."""

    parts: Array  # of each row, from 0
    ends: Array  # of shape (n_gaps, 2): two parts. The gaps make a tree of those.
    gaps: Array  # of the type GAP


class _Tree:
    """The minimum spanning tree at one scale, and the evidence on each of its links."""

    def __init__(self, evidence: Evidence, ends: Array, lengths: Array, k: int) -> None:
        n = len(evidence)
        self.evidence, self.k = evidence, k
        cores = evidence.radii[:, evidence.ranks.searchsorted(k)]
        cores = np.maximum(cores[ends[:, 0]], cores[ends[:, 1]])
        reach = np.maximum(lengths, cores)
        # The earlier link wins a tie. Nudging is much faster than a stable sort.
        order = np.argsort(reach * np.linspace(1, 1 + 1e-9, len(reach)))
        merges = np.zeros((n - 1, 5), dtype=np.intp)
        offsets = np.zeros(n, dtype=np.intp)
        grow_spanning_tree(ends[order], np.arange(n), offsets + 1, offsets, merges)
        links = order[merges[:, 0]]
        self.ends, self.reach = ends[links], reach[links]
        self.is_empty = lengths[links] > cores[links] * (1 + 1e-9)
        self.order = offsets.argsort()
        self.points = evidence.points[self.order]  # in which each side is one run
        self.norms = squared_norms(self.points)
        self.starts, self.sizes = offsets[merges[:, 1:3]], merges[:, 3:]
        self.gaps = np.zeros(n - 1, GAP)
        self.by_chance = self.gaps["by_chance"]
        self.by_chance[:] = np.inf
        self._test(np.flatnonzero(self.sizes[:, 1] >= MIN_SIDE))

    def _peak_counts(self, links: Array) -> Array:
        """Return how many rows the ball of each link holds on each of its sides.

        That is around a typical row of the denser half of the side, less the luck by
        which such a row exceeds the mean of a Poisson count.
        """
        steps = (np.arange(SIDE_ROWS) + 0.5) / SIDE_ROWS
        within = (steps * self.sizes[links, :, None]).astype(np.intp)
        rows = self.order[self.starts[links, :, None] + within]
        radii = np.sort(self.evidence.radii[rows], axis=2)[:, :, SIDE_ROWS // 4]
        counts = self.evidence.count_within(radii, self.reach[links, None])
        return (counts - ndtri(0.75) * np.sqrt(counts)).clip(1e-9)

    def _width(self, link: int, counts: Array) -> float:
        """Return at how many disjoint places the two sides of a link face each other.

        At one place, half a ball of each side lies within twice the reach of the other.
        """
        points, norms = self.points, self.norms
        (start, other), (size, n_smaller) = self.starts[link], self.sizes[link]
        larger = slice(start, start + size)
        sample = slice(other, other + n_smaller, n_smaller // (2 * SIDE_ROWS) + 1)
        squares = -2 * points[sample] @ points[larger].T
        squares += norms[larger]
        squares += norms[sample, None]
        faces = squares <= (2 * self.reach[link] * self.evidence.point_unit) ** 2
        facing = faces.any(axis=0).sum(), faces.any(axis=1).mean() * n_smaller
        return max(float((facing / (counts / 2)).min()), 1.0)

    def _test(self, links: Array) -> None:
        k = self.k
        counts = self._peak_counts(links)
        n_rows = np.maximum(counts, self.sizes[links] / 2)  # that a count rests on
        p_values = chance_of_thinning((1 - SHALLOW) * counts / k, k, n_rows)
        # Of a link that is longer than the balls at its ends, we know only that the
        # half of a ball that faces the other side is empty.
        if_empty = (
            chance_of_thinning(counts / 2, 1, n_rows) * self.is_empty[links, None]
        )
        p_values, if_empty = p_values.max(axis=1), if_empty.max(axis=1)
        n_places = self.evidence.n_places
        by_chance = np.maximum(p_values * n_places(k), if_empty * n_places(1))
        p_values = np.maximum(p_values, if_empty)
        # The link is the best of all places at which the sides face each other, so each
        # of those is as thin. But a border can go on in many ways, and so a further
        # place counts only by how far it is below the level (a Peierls argument).
        # A gap that is already far below the level is spared the search.
        for i in np.flatnonzero((p_values < LEVEL) & (by_chance > LEVEL**3)):
            width = self._width(links[i], counts[i])
            by_chance[i] *= (p_values[i] / LEVEL) ** (width - 1)
        self.by_chance[links] = by_chance
        self.gaps["depth"][links] = (1 - k / counts.min(axis=1)).clip(0)

    def merit(self) -> tuple[int, int, float]:
        """Return how many gaps hold, how many are hinted at, and how clearly."""
        hints = self.by_chance[self.by_chance <= HINT]
        clarity = -np.log(hints + 1e-300).sum()
        return int(np.sum(hints <= LEVEL)), int(np.sum(hints <= 1)), float(clarity)

    def saddles(self) -> Saddles:
        """Return what is left of the tree without the links that hint at a gap."""
        is_cut = self.by_chance <= HINT
        a, b = self.ends[~is_cut].T
        kept = sp.csr_matrix((np.ones(len(a)), (a, b)), shape=(len(self.order),) * 2)
        parts = connected_components(kept, directed=False)[1]
        ends = parts[self.ends[is_cut]]
        return Saddles(parts, ends, self.gaps[is_cut])


def find_saddles(evidence: Evidence) -> Saddles:
    """Return the saddles at the scale at which most of them hold."""
    starts = np.arange(len(evidence)).repeat(GAP_NEIGHBORS)
    ends = np.hstack([[starts, evidence.neighbors.ravel()], evidence.bridges]).T
    lengths = np.append(evidence.lengths, evidence.bridge_lengths)
    order = np.argsort(lengths, kind="stable")  # which settles the ties of the reach
    ends, lengths = ends[order], lengths[order]

    def at_scale(k: int) -> tuple[tuple, Saddles]:
        tree = _Tree(evidence, ends, lengths, k)
        return tree.merit(), tree.saddles()

    n_jobs = evidence.graph.search.n_jobs
    found = run_blocks(at_scale, evidence.scales.tolist(), n_jobs=n_jobs)
    return max(found, key=lambda each: each[0])[1]
