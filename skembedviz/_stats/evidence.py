"""What the tests of a gap share: the rows that they read, and their one statistic.

Where rows fall at random with an even density, the volumes that hold k rows and m rows
are independent gamma variables, in any dimension. So the ratio of two densities has an
F distribution. ``saddles.py`` takes those volumes to be balls, and ``dips.py`` takes
them to be slices across an axis.
"""

import math
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.special import fdtrc

from .._neighbors import EuclideanSpace, NeighborGraph, Space, landmark_axes
from .._utils import Array, dense, run_blocks, slices
from .duplicates import without_near_copies

LEVEL = 0.05  # the false discovery rate of the gaps that are called apart
# A fall in density that chance is expected to make more often than this, anywhere in
# the data, is no hint of a gap. The count is an upper bound, and so exceeds 1 here.
HINT = 4
DEEP = 0.75  # the fall in density that "joined" rules out
MAX_BALL_SHARE = 1 / 12  # of the rows; a larger ball reaches around bends and edges

MIN_GAP_ROWS = 100  # distinct rows; among fewer, hardly a gap can stand out from chance
MIN_SIDE = 4  # rows; fewer have no quartiles, and so no density to compare
WILD = 30  # times as far from its neighbors as nine rows in ten are

# These bound the cost.
MAX_EVIDENCE = 10_000  # rows, of a larger input
GAP_NEIGHBORS = 15  # by which a row is linked to others
MAX_SCALE = 256  # rows in the largest ball
MAX_PAIRS = 20_000_000  # distances from which the large balls are measured
MAX_AXES = 50
N_LANDMARKS = 500

# The evidence for a gap. "by_chance" is how many as clear are expected by chance, over
# all places and scales, which bounds the p-value (Bonferroni). "depth" is the share by
# which the density falls.
GAP = np.dtype([("by_chance", float), ("depth", float)])
Gap = tuple[float, float]
NO_GAP = (math.inf, 0.0)


def chance_of_thinning(ratio: ArrayLike, k: ArrayLike, m: ArrayLike) -> Array:
    """Return how often ``k`` rows lie ``ratio`` times as thin as ``m`` others do."""
    return np.asarray(fdtrc(2 * np.asarray(k), 2 * np.asarray(m), ratio))


def link_shares(counts: Array, sizes: Array) -> Array:
    """Return the links between each two groups, over what two well-mixed ones have.

    ``counts`` holds how many lead from each group to each.
    """
    inside = counts.diagonal()
    between = counts + counts.T
    both = sizes[:, None] + sizes
    crossing = 2 * np.outer(sizes, sizes) / np.maximum(both * (both - 1), 1)
    expected = crossing * (between + inside[:, None] + inside)
    return np.minimum(between / np.where(expected > 0, expected, np.inf), 1)


def _ranked_block(
    rows: Array, space: Space, ranks: Array, starts: Array
) -> tuple[Array, Array]:
    """Return the values from some rows to those of these ranks, and to each part.

    The rows of a part stand together in ``space``, from its place in ``starts`` on.
    """
    values = space.block(rows, slice(None))
    values[np.arange(len(rows)), rows] = np.inf
    to_parts = np.minimum.reduceat(values, starts, axis=1)
    values.partition(ranks[-1] - 1)
    return np.sort(values[:, : ranks[-1]])[:, ranks - 1], to_parts


def _bridges(to_parts: Array, parts: Array) -> tuple[Array, Array]:
    """Return the ends and the values of the shortest links that connect all parts."""
    members = [np.flatnonzero(parts == part) for part in range(to_parts.shape[1])]
    nearest = np.array([rows[to_parts[rows].argmin(axis=0)] for rows in members])
    values = np.take_along_axis(to_parts, nearest, axis=0)
    # Ranks in place of the values, of which SciPy would take a zero for no link.
    ranks = 1 + values.argsort(axis=None).argsort().reshape(values.shape)
    a, b = minimum_spanning_tree(ranks).nonzero()
    return np.array([nearest[a, b], nearest[b, a]]), values[a, b]


class Evidence:
    """The distinct rows of a sample of the input, and how densely they lie.

    Copies are no further evidence: they would make chance clumps look real.

    Attributes
    ----------
    rows : ndarray
        Their positions in ``X``. All other arrays are in this order.
    sample, originals : ndarray
        The positions in ``X`` of the sample with its copies, and which of the distinct
        rows each one is.
    neighbors, lengths : ndarray of shape (n_rows, GAP_NEIGHBORS)
        The nearest to each row, and how far they are.
    ranks, radii : ndarray of shapes (n_ranks,) and (n_rows, n_ranks)
        Rising counts, and the radius of the ball around each row that holds so many.
    links : sparse matrix of shape (n_rows, n_rows)
        Whether either of two rows lists the other.
    scales : ndarray
        The counts of rows over which a density is read: 1, 2, 4 and so on.
    bridges, bridge_lengths : ndarray of shapes (2, n_bridges) and (n_bridges,)
        The shortest further links that leave no part of the rows unconnected.
    is_projected : bool
        Whether the ``points`` only approximate the distances.
    """

    def __init__(
        self, graph: NeighborGraph, sample: Array, originals: Array, n_jobs: int | None
    ) -> None:
        self.graph, self.sample, self.originals = graph, sample, originals
        self.rows = graph.order
        n = len(graph)
        space = graph.index.space
        self.is_squared = space.is_squared or graph.index.metric == "hamming"
        self.is_projected = (
            not isinstance(space, EuclideanSpace) or space.X.shape[1] > MAX_AXES
        )
        self.neighbors = graph.found.indices[:, :GAP_NEIGHBORS]
        values = graph.found.distances[:, :GAP_NEIGHBORS]
        self._least = min(values.min(), 0)  # a function may give any number
        self.lengths = self._lengths(values)
        largest = min(MAX_SCALE, MAX_BALL_SHARE * n)
        self.scales = 2 ** np.arange(int(math.log2(largest)) + 1)
        # Counts between two ranks are interpolated. Those past the last, at which even
        # the largest ball is clearly thin, need not be known.
        ranks = np.sqrt(2) ** np.arange(2 * math.log2(4 * MAX_SCALE) + 1)
        self.ranks = np.unique(ranks.round().astype(int).clip(max=n - 1))

        starts = np.arange(0, self.neighbors.size + 1, GAP_NEIGHBORS)
        is_link = np.ones(self.neighbors.size, dtype=bool)
        links = sp.csr_matrix((is_link, self.neighbors.ravel(), starts), shape=(n, n))
        self.links = links + links.T
        self._measure_balls(n_jobs)

    @classmethod
    def of(cls, graph: NeighborGraph) -> "Evidence | None":
        """Return the evidence in a graph, or None if its distinct rows are too few."""
        if len(graph) > MAX_EVIDENCE:
            sample = graph.index.among(np.arange(MAX_EVIDENCE))
            graph = NeighborGraph(sample, graph.search, GAP_NEIGHBORS)
        distinct, originals = without_near_copies(graph)
        if len(distinct) < MIN_GAP_ROWS:  # so few stacks are better called clusters
            distinct, originals = graph.distinct
        if len(distinct) < MIN_GAP_ROWS:
            return None
        return cls(distinct, graph.order, originals, graph.search.n_jobs)

    def __len__(self) -> int:
        return len(self.rows)

    def _lengths(self, values: Array) -> Array:
        """Return what is in proportion to the distances, and never zero."""
        values = np.maximum(values - self._least, 1e-300)
        return np.sqrt(values) if self.is_squared else values

    def _measure_balls(self, n_jobs: int | None) -> None:
        """Set the radii and the bridges, by one search from each of the centers.

        A ball that holds many rows is much the same around rows that are neighbors. So
        where not all rows can be centers, a row takes the radii that its own list does
        not reach from the nearest center on that list.
        """
        each = np.arange(len(self))
        listed = np.column_stack([each, self.neighbors])
        # The first rows are a random sample. A row that lists none is a center too.
        nearest = listed[each, (listed < MAX_PAIRS / len(self)).argmax(axis=1)]
        centers, center_of = np.unique(nearest, return_inverse=True)

        parts = connected_components(self.links, directed=False)[1]
        order = np.argsort(parts, kind="stable")
        starts = np.unique(parts[order], return_index=True)[1]
        space = self.graph.index.space.among(order)
        space.prepare(allow_float32=False)
        places = order.argsort()[centers]
        blocks = [places[part] for part in slices(len(places), 128)]
        shared = space, self.ranks, starts
        found = run_blocks(_ranked_block, blocks, *shared, n_jobs=n_jobs)
        values, to_parts = map(np.vstack, zip(*found, strict=True))

        self.radii = np.maximum(self._lengths(values)[center_of], self.lengths[:, -1:])
        is_listed = self.ranks <= GAP_NEIGHBORS
        self.radii[:, is_listed] = self.lengths[:, self.ranks[is_listed] - 1]
        ends, values = _bridges(to_parts, parts[centers])
        self.bridges, self.bridge_lengths = centers[ends], self._lengths(values)

    @cached_property
    def is_tame(self) -> Array:
        """Whether each row has no wild value, such as 99999 for "unknown"."""
        radii = self.lengths[:, -1]
        return radii <= WILD * np.quantile(radii, 0.9)

    @cached_property
    def points(self) -> Array:
        """The rows in at most ``MAX_AXES`` coordinates that follow their distances.

        A wild row would drown every spread, so it is put at the edge of the others.
        """
        space = self.graph.index.space
        tame = np.flatnonzero(self.is_tame)
        if self.is_projected:  # the first rows are a random sample
            points = landmark_axes(space, self.is_squared, tame[:N_LANDMARKS], MAX_AXES)
        else:
            assert isinstance(space, EuclideanSpace)
            points = dense(space.rows(slice(None)))
        points = points.clip(points[tame].min(axis=0), points[tame].max(axis=0))
        points -= np.median(points, axis=0)
        return points / (np.abs(points).max() or 1)

    @cached_property
    def point_unit(self) -> float:
        """How long a length of 1 usually is among the ``points``."""
        steps = self.points - self.points[self.neighbors[:, -1]]
        return float(np.median(np.linalg.norm(steps, axis=1) / self.lengths[:, -1]))

    @cached_property
    def contrast(self) -> float:
        """How far a row's neighbors usually are, as a share of how far any row is."""
        values = self.graph.index.space.within(np.arange(MIN_GAP_ROWS)[None])
        return float(np.median(self.lengths[:, -1]) / np.median(self._lengths(values)))

    def n_places(self, k: ArrayLike) -> Array:
        """Return over how many places and scales a thin spot of ``k`` rows is sought.

        Each scale gets an equal share of the error rate, for its n / k disjoint places,
        as in the multiscale test of Dümbgen and Walther (2008).
        """
        return len(self.scales) * len(self) / np.asarray(k)

    def count_within(self, radii: Array, radius: Array) -> Array:
        """Return how many rows lie within each ``radius``, by some lines of ``radii``.

        Those at that very distance, of which a lattice has many, do not count.
        """
        radius = radius[..., None] * (1 - 1e-9)
        inner = np.concatenate([0 * radii[..., :1], radii[..., :-1]], axis=-1)
        filled = (radius - inner).clip(0, radii - inner) / (radii - inner + 1e-300)
        filled[radii <= radius] = 1
        return filled @ np.diff(self.ranks, prepend=0)

    def is_near(self, lengths: Array, rows: Array) -> Array:
        """Tell whether a ball like that of each row, so far away, would touch it."""
        return lengths <= 2 * self.lengths[rows, -1]

    def count_links(
        self, groups: Array, n_groups: int, weights: Array | None = None
    ) -> Array:
        """Return how many links lead from each group to each; they count from 0."""
        pairs = groups[:, None] * n_groups + groups[self.neighbors]
        flat = None if weights is None else weights.ravel()
        return np.bincount(pairs.ravel(), flat, n_groups**2).reshape(n_groups, -1)
