"""The push between all pairs, in which far groups of rows act as one.

Van der Maaten, "Accelerating t-SNE using tree-based algorithms" (2014). Here a few
dozen nearby rows share one walk of the tree, so that their sums run on vectors.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from .._utils import Array, slices
from .kernels import repel_by_tree, summarize_tree

LEAF_SIZE = 8  # at most
GROUP_LEVELS = 2  # above the leaves, where the nodes are whose rows share a walk
STEPS_PER_ORDER = 10  # a stale order costs time, not accuracy


class TreeRepulsion:
    """A balanced binary tree over the rows, each node a run of them in k-d order."""

    def __init__(self, n: int) -> None:
        depth = max(math.ceil(math.log2(n / LEAF_SIZE)), 0)
        self.bounds = np.zeros((2 ** (depth + 1), 2), dtype=np.intp)
        self.bounds[1] = 0, n
        for level in range(depth):
            first, last = self.bounds[2**level : 2 ** (level + 1)].T
            middle = (first + last) // 2
            halves = np.column_stack([first, middle, middle, last]).reshape(-1, 2)
            self.bounds[2 ** (level + 1) : 2 ** (level + 2)] = halves
        self.n_groups = 2 ** max(depth - GROUP_LEVELS, 0)
        self.nodes = np.zeros((len(self.bounds), 3, 3), dtype=np.float32)
        self.points = np.zeros((3, n), dtype=np.float32)
        self.sums = np.zeros(n, dtype=np.float32)
        self.n_calls = 0

    def jobs(self, y: Array, angle: float, push: Array, n_jobs: int) -> list[Callable]:
        """Return the calls that together compute the ``push`` on each row."""
        if self.n_calls % STEPS_PER_ORDER == 0:
            self.order = KDTree(y, leafsize=LEAF_SIZE).indices.astype(np.intp)
        self.n_calls += 1
        summarize_tree(y, self.order, self.bounds, self.points, self.nodes)

        def repel(groups: slice) -> None:
            sources = np.zeros((4, len(y) + 64), dtype=np.float32)
            tree = self.points, self.order, self.bounds, self.nodes
            repel_by_tree(
                *tree, angle, groups.start, groups.stop, sources, push, self.sums
            )

        size = math.ceil(self.n_groups / n_jobs)
        return [
            partial(repel, part)
            for part in slices(2 * self.n_groups, size, self.n_groups)
        ]

    def total(self) -> float:
        """Return the sum of w over all pairs, once the jobs have run."""
        return max(float(self.sums.sum(dtype=np.float64)), 1e-12)
