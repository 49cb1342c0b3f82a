"""Whether the count of rows dips between two sides, along the axis that parts them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from .._neighbors import squared_norms
from .._utils import Array, median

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
