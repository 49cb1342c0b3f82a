"""The evidence on a gap: how two groups touch, and whether the density dips there."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra
from scipy.special import xlogy

from .._neighbors import (
    EuclideanSpace,
    NeighborGraph,
    Space,
    landmark_axes,
    squared_norms,
)
from .._utils import Array, dense, median

MAX_EVIDENCE = 10_000  # rows, of a larger input
MIN_GAP_ROWS = 100  # distinct rows; among fewer, no dip can stand out from chance
GAP_NEIGHBORS = 15  # input neighbors by which a row ties its group to others
SADDLE_SIZES = (3, 7, GAP_NEIGHBORS)  # of the neighborhoods by which density is told
WILD = 30  # times as far from its neighbors as nine rows in ten are
N_LANDMARKS = 500
MAX_AXES = 50

SHRINKAGE = 0.1
N_FOLDS = 5
OTHER_FOLDS = 1 - np.eye(N_FOLDS)
MIN_VARIANCE = 1e-14  # as a share of the squared distance between the two sides
# The axis is cut into bins, of which 20 lead from one side's median to the other's.
EDGES = np.arange(-9, 30) / 20
PEAK_BINS = 6
STARTS, WIDTHS = np.transpose(  # of the valleys that are tried, in bins
    [
        (start, width)
        for width in (4, 6, 10, 14)
        for start in range(PEAK_BINS, len(EDGES) - PEAK_BINS - width)
    ]
)
MIN_VALLEY_ROWS = 4  # to lay a tube around
TUBE_SHARE = 0.6  # of the valley's rows, that lie in the tube


def principal_axes(space: Space, is_squared: bool) -> Array:
    """Return coordinates whose Euclidean distances follow those of any ``space``.

    The landmarks are the first rows, which are shuffled.
    """
    if isinstance(space, EuclideanSpace) and space.X.shape[1] <= MAX_AXES:
        points = dense(space.rows(slice(None)))
        points -= np.median(points, axis=0)
        return points / (np.abs(points).max() or 1)
    landmarks = np.arange(min(len(space), N_LANDMARKS))
    return landmark_axes(space, is_squared, landmarks, MAX_AXES)


def _log_distances(graph: NeighborGraph, is_squared: bool) -> Array:
    distances = graph.found.distances[:, :GAP_NEIGHBORS]
    distances = distances - min(distances.min(), 0)  # a function may give any number
    return np.log(np.maximum(distances, 1e-300)) / (2 if is_squared else 1)


class Contact(NamedTuple):
    """Where two sides touch."""

    place: Array  # of their best link, among the ``points`` of the evidence
    rows: Array  # that have a link across
    n_links: int
    width: int  # how many of those rows the side with fewer of them has
    dimension: float  # that the rows of the two sides fill, close up
    # By how many standard errors the rows lie thinner on the best link than is usual in
    # the sparser side, for each of ``SADDLE_SIZES``.
    saddles: Array


class Evidence:
    """Distinct input rows, their neighbors, and coordinates for any metric.

    Attributes
    ----------
    rows : ndarray
        Their positions in ``X``. All other arrays are in this order.
    neighbors, log_distances : ndarray of shape (n_rows, GAP_NEIGHBORS)
        The nearest to each, and the logarithm of how far they are.
    """

    def __init__(self, graph: NeighborGraph) -> None:
        self.is_squared = (
            graph.index.space.is_squared or graph.index.metric == "hamming"
        )
        radii = _log_distances(graph, self.is_squared)[:, -1]
        # A wild value, such as 99999 for "unknown", would drown every spread it is in.
        is_tame = radii <= np.quantile(radii, 0.9) + np.log(WILD)
        self.graph = graph.among(np.flatnonzero(is_tame), GAP_NEIGHBORS)
        self.rows = self.graph.order
        self.neighbors = self.graph.found.indices[:, :GAP_NEIGHBORS]
        self.log_distances = _log_distances(self.graph, self.is_squared)

    @classmethod
    def of(cls, graph: NeighborGraph) -> "Evidence | None":
        """Return the evidence in a graph, or None if its distinct rows are too few."""
        if len(graph) > MAX_EVIDENCE:
            sample = graph.index.among(np.arange(MAX_EVIDENCE))
            graph = NeighborGraph(sample, graph.search, GAP_NEIGHBORS)
        # Copies are no further evidence, and would use up all of a row's links.
        distinct = graph.distinct.graph
        return cls(distinct) if len(distinct) >= MIN_GAP_ROWS else None

    @cached_property
    def points(self) -> Array:
        """The rows, in at most ``MAX_AXES`` Euclidean coordinates."""
        return principal_axes(self.graph.index.space, self.is_squared)

    @cached_property
    def _spreads(self) -> Array:
        """For each row, one over the dimension (Levina and Bickel, 2004)."""
        ranks = np.arange(5, GAP_NEIGHBORS)  # the very nearest see only noise
        expected = np.mean(
            [np.sum(1 / np.arange(rank, GAP_NEIGHBORS)) for rank in ranks]
        )
        logs = self.log_distances
        return (logs[:, -1:] - logs[:, ranks - 1]).mean(axis=1) / expected

    @cached_property
    def _radii(self) -> Array:
        """For each of ``SADDLE_SIZES``, the logarithm of each row's radius."""
        return self.log_distances[:, np.array(SADDLE_SIZES) - 1].T.copy()

    @cached_property
    def _arrivals(self) -> tuple[Array, Array]:
        """The numbers of all links by the row they end at; where each row's start."""
        ends = self.neighbors.ravel()
        counts = np.bincount(ends, minlength=len(self.rows))
        return np.argsort(ends, kind="stable"), np.append(0, np.cumsum(counts))

    def _links_of(self, rows: Array) -> Array:
        """Return the numbers of the links that start or end at these rows."""
        numbers, starts = self._arrivals
        counts = starts[rows + 1] - starts[rows]
        shifts = (starts[rows + 1] - np.cumsum(counts)).repeat(counts)
        arriving = numbers[np.arange(len(shifts)) + shifts]
        return np.append(
            rows[:, None] * GAP_NEIGHBORS + np.arange(GAP_NEIGHBORS), arriving
        )

    def count_links(self, groups: Array, n_groups: int, by_rank: bool = False) -> Array:
        """Return how many links join each two groups, or stay in one.

        ``by_rank`` weighs each by how short it is, and how dense its two ends are.
        """
        weights = np.ones(self.neighbors.shape)
        if by_rank:
            radii = self.log_distances[:, GAP_NEIGHBORS // 2]
            wider = np.maximum(radii[:, None], radii[self.neighbors])
            weights = np.exp(np.median(radii) - wider) / np.arange(1, GAP_NEIGHBORS + 1)
        pairs = groups[:, None] * n_groups + groups[self.neighbors]
        counts = np.bincount(pairs.ravel(), weights.ravel(), n_groups**2)
        counts = counts.reshape(n_groups, n_groups)
        return counts + counts.T - np.diag(counts.diagonal())

    def cross_section(self, side: Array, contact: Contact) -> float:
        """Return how many links a side is across, on the way from a contact inward.

        The way is along its links, so that a bend does not matter.
        """
        n = len(side)
        place = np.full(len(self.rows), -1, dtype=np.int32)
        place[side] = np.arange(n)
        listed = place[self.neighbors[side]]
        starts, slots = np.nonzero(listed >= 0)
        ends = listed[starts, slots]
        lengths = self.log_distances[side[starts], slots]
        lengths = np.exp(lengths - lengths.max(initial=-700)) + 1e-300
        links = sp.csr_array((lengths, (starts.astype(np.int32), ends)), shape=(n, n))
        touching = np.flatnonzero(np.isin(side, contact.rows))
        depths = dijkstra(links, directed=False, indices=touching, min_only=True)
        ranks = np.argsort(np.argsort(depths, kind="stable"))
        opened = np.bincount(np.minimum(ranks[starts], ranks[ends]), minlength=n)
        closed = np.bincount(np.maximum(ranks[starts], ranks[ends]), minlength=n)
        return float(np.median(np.cumsum(opened - closed)))

    def contact(self, first: Array, second: Array) -> Contact:
        """Return where two linked sets of rows touch."""
        smaller, larger = sorted((first, second), key=len)
        is_larger = np.zeros(len(self.rows), dtype=bool)
        is_larger[larger] = True
        starts, slots = np.divmod(self._links_of(smaller), GAP_NEIGHBORS)
        ends = self.neighbors[starts, slots]
        crosses = is_larger[starts] | is_larger[ends]
        starts, slots, ends = np.array([starts, slots, ends])[:, crosses]
        touching = np.unique(np.append(starts, ends))
        n_larger = np.count_nonzero(is_larger[touching])

        spread = (self._spreads[first].mean() + self._spreads[second].mean()) / 2
        dimension = 1 / max(spread, 1 / MAX_AXES)
        radii = self._radii
        reach = np.maximum(radii[:, starts], radii[:, ends])
        reach = np.maximum(reach, self.log_distances[starts, slots])
        usual = np.maximum(median(radii[:, first]), median(radii[:, second]))
        best = reach[1].argmin()
        return Contact(
            place=(self.points[starts[best]] + self.points[ends[best]]) / 2,
            rows=touching,
            n_links=len(starts),
            width=int(min(n_larger, len(touching) - n_larger)),
            dimension=float(dimension),
            saddles=np.sqrt(SADDLE_SIZES) * dimension * (reach.min(axis=1) - usual),
        )


def link_shares(counts: Array, sizes: Array) -> Array:
    """Return the links between each two groups, over what two well-mixed ones have."""
    both = sizes[:, None] + sizes
    crossing = 2 * np.outer(sizes, sizes) / np.maximum(both * (both - 1), 1)
    expected = crossing * (counts + counts.diagonal()[:, None] + counts.diagonal())
    return np.minimum(counts / np.where(expected > 0, expected, np.inf), 1)


def _without_each_fold(rows: Array) -> tuple[Array, Array, Array]:
    """Return the count, mean and scatter matrix of the rows, less each fold in turn.

    Row ``i`` is in fold ``i % N_FOLDS``. Each result has one entry for each fold.
    """
    n, d = rows.shape
    center = np.ones(n) @ rows / n  # faster than a mean over narrow rows
    # Rows of zeros fill the folds to one length. With a column of ones for the real
    # rows, the products hold their sums and their count as well.
    padded = np.zeros((N_FOLDS * math.ceil(n / N_FOLDS), d + 1))
    np.subtract(rows, center, out=padded[:n, :d])
    padded[:n, d] = 1
    folds = padded.reshape(-1, N_FOLDS, d + 1).swapaxes(0, 1)
    products = folds.swapaxes(1, 2) @ folds
    others = (OTHER_FOLDS @ products.reshape(N_FOLDS, -1)).reshape(products.shape)
    counts, sums = others[:, d, d], others[:, d, :d]
    shifts = sums / counts[:, None]
    scatters = others[:, :d, :d] - sums[:, :, None] * shifts[:, None]
    return counts, center + shifts, scatters


def _discriminants(scatters: Array, counts: Array, differences: Array) -> Array:
    """Return Fisher's axis for each fold, under a shrunken covariance.

    ``scatters`` and ``counts`` are of both sides together, and ``differences`` lead
    from the mean of one side to that of the other.
    """
    d = differences.shape[1]
    shrinkage = np.maximum(SHRINKAGE, d / (counts + d))
    # Where each side is one point, the scatter is rounding alone and has no shape.
    least = MIN_VARIANCE * counts * squared_norms(differences)
    spheres = np.maximum(np.trace(scatters, axis1=1, axis2=2) / d, least)
    shrunken = (1 - shrinkage)[:, None, None] * scatters
    ridges = np.where(spheres > 0, shrinkage * spheres, 1)
    shrunken.reshape(N_FOLDS, -1)[:, :: d + 1] += ridges[:, None]  # the diagonals
    return np.linalg.solve(shrunken, differences[:, :, None])[:, :, 0]


def _along_the_axis(A: Array, B: Array) -> Array:
    """Place the rows on the axis that best parts ``A`` (at 0) from ``B`` (at 1).

    Each fold of the rows is placed on an axis fitted to the others. An axis fitted to
    the very rows that it shows would make a gap out of any noise.
    """
    a_counts, a_means, a_scatters = _without_each_fold(A)
    b_counts, b_means, b_scatters = _without_each_fold(B)
    differences = b_means - a_means
    axes = _discriminants(a_scatters + b_scatters, a_counts + b_counts, differences)
    starts, lengths = (a_means * axes).sum(axis=1), (differences * axes).sum(axis=1)
    lengths[lengths == 0] = 1

    def placed(rows: Array) -> Array:
        each = np.arange(len(rows))
        folds = each % N_FOLDS
        return ((rows @ axes.T)[each, folds] - starts[folds]) / lengths[folds]

    first, second = placed(A), placed(B)
    start = median(first)
    end = median(second)
    if end > start:
        return (np.concatenate([first, second]) - start) / (end - start)
    return np.full(len(A) + len(B), 0.5)


def _valleys(places: Array) -> tuple[Array, Array]:
    """Return how sure and how deep each valley is, against the lower of its peaks.

    The first is in standard errors: the root of the deviance from an even count.
    """
    below = np.sort(places).searchsorted(EDGES)
    peaks = below[PEAK_BINS:] - below[:-PEAK_BINS]
    left = np.maximum.accumulate(peaks)[STARTS - PEAK_BINS]
    right = np.maximum.accumulate(peaks[::-1])[::-1][STARTS + WIDTHS]
    in_peak = np.minimum(left, right)
    in_valley = below[STARTS + WIDTHS] - below[STARTS]
    per_bin = np.maximum(in_valley + in_peak, 1) / (WIDTHS + PEAK_BINS)
    deviance = 2 * xlogy(in_valley, in_valley / (per_bin * WIDTHS))
    deviance += 2 * xlogy(in_peak, in_peak / (per_bin * PEAK_BINS))
    depths = 1 - (in_valley / WIDTHS) / (np.maximum(in_peak, 1) / PEAK_BINS)
    errors = np.sqrt(np.maximum(deviance, 0)) * (depths > 0) * (in_peak > 0)
    return errors, depths * (errors > 0)


class Dip(NamedTuple):
    """The surest dip between the two sides of some ``points``."""

    errors: float  # by how many standard errors it is more than chance
    depth: float  # as a share of the lower peak
    points: Array
    places: Array  # of the points, on the axis
    valley: int  # which of those that were tried

    @property
    def in_valley(self) -> Array:
        """Whether each of the points lies in the dip."""
        start = STARTS[self.valley]
        stop = start + WIDTHS[self.valley]
        return (self.places >= EDGES[start]) & (self.places < EDGES[stop])

    def in_a_tube(self) -> tuple[float, float]:
        """Return the errors and the depth in a tube along the axis, around the valley.

        Sides that are only bent, or only wider than their link, have no dip there. The
        tube is narrow in the two directions in which the points spread most.
        """
        in_valley = self.in_valley
        if in_valley.sum() < MIN_VALLEY_ROWS:
            return self.errors, self.depth
        along = self.places - self.places.mean()
        across = self.points - self.points.mean(axis=0)
        across -= np.outer(along, along @ across / (along @ along))
        across = across @ np.linalg.eigh(across.T @ across)[1][:, -2:]
        offsets = squared_norms(across - np.median(across[in_valley], axis=0))
        is_inside = offsets <= np.quantile(offsets[in_valley], TUBE_SHARE)
        errors, depths = _valleys(self.places[is_inside])
        return float(errors[self.valley]), float(depths[self.valley])


def find_dip(first: Array, second: Array) -> Dip:
    """Return the dip between two sets of points; there is none among too few."""
    points = np.vstack([first, second])
    places = np.full(len(points), 0.5)
    if min(len(first), len(second)) >= N_FOLDS:
        places = _along_the_axis(first, second)
    errors, depths = _valleys(places)
    surest = int(errors.argmax())
    return Dip(float(errors[surest]), float(depths[surest]), points, places, surest)
