"""Gaps in many dimensions: dips in the count of rows along a straight axis.

In many dimensions every ball holds about as many rows, and a gap shows only along the
one direction in which two sides differ. Along it, the rows are counted in windows of
1, 2, 4 and more rows between the sides, and in the middle half of each side.
"""

import numpy as np

from .._neighbors import squared_norms
from .._utils import Array, median
from .evidence import (
    DEEP,
    HINT,
    LEVEL,
    NO_GAP,
    Evidence,
    Gap,
    chance_of_thinning,
)

N_FOLDS = 5
MIN_VARIANCE = 1e-14  # as a share of the squared distance between the two sides
# Only rows within so many links of the other side count. Farther on, the data may bend
# away from the axis, and its rows would pile up there as if it had a peak.
DEPTH_IN_LINKS = 3
# Times as many links must cross the middle of each side as cross the dip. The lanes of
# a lattice are empty too, and so is a slight bend, but as many links run across those.
NECK = 1.5


def _without_each_fold(rows: Array) -> tuple[Array, Array, Array]:
    """Return the count, mean and scatter matrix of the rows, less each fold in turn.

    Row ``i`` is in fold ``i % N_FOLDS``. Each result has one entry for each fold.
    """
    center = rows.mean(axis=0)
    # With a column of ones, the products hold the sums and the count as well.
    padded = np.column_stack([rows - center, np.ones(len(rows))])
    folds = (padded[fold::N_FOLDS] for fold in range(N_FOLDS))
    products = np.array([fold.T @ fold for fold in folds])
    others = products.sum(axis=0) - products
    counts, sums = others[:, -1, -1], others[:, -1, :-1]
    shifts = sums / counts[:, None]
    scatters = others[:, :-1, :-1] - sums[:, :, None] * shifts[:, None]
    return counts, center + shifts, scatters


def _discriminants(scatters: Array, counts: Array, differences: Array) -> Array:
    """Return Fisher's axis for each fold, under a shrunken covariance.

    ``scatters`` and ``counts`` are of both sides together, and ``differences`` lead
    from the mean of one side to that of the other.
    """
    d = differences.shape[1]
    shrinkage = d / (counts + d)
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


def _near_the_border(evidence: Evidence, sides: Array, touching: Array) -> Array:
    """Return the ``sides`` of the rows near those ``touching``, and -1 elsewhere."""
    is_near = np.zeros(len(sides), dtype=bool)
    is_near[touching] = True
    for _ in range(DEPTH_IN_LINKS - 1):
        is_near[evidence.links[np.flatnonzero(is_near)].indices] = True
        is_near &= sides >= 0
    return np.where(is_near & evidence.is_tame, sides, -1)


def emptiest_windows(places: Array, n_first: int) -> tuple[Array, Array, Array, Array]:
    """Return the emptiest window between two sides, of each size.

    ``places`` are sorted, and the ``n_first`` lowest count as the first side. The
    result is the rows in each window, its middle, how many times thinner it is than the
    sparser side, and the p-value of that at one given place.
    """
    n, n_second = len(places), len(places) - n_first
    quartiles = np.array(
        [
            [n_first // 4, n_first - 1 - n_first // 4],
            [n_first + n_second // 4, n - 1 - n_second // 4],
        ]
    )
    in_peaks = np.diff(quartiles).ravel()
    spacings = np.diff(places[quartiles]).ravel() / in_peaks + MIN_VARIANCE
    between = places[quartiles[0, 1] : quartiles[1, 0] + 1]
    sizes = 2 ** np.arange((len(between) - 1).bit_length())
    starts = np.array([(between[k:] - between[:-k]).argmax() for k in sizes])
    lows, highs = between[starts], between[starts + sizes]
    ratios = ((highs - lows) / sizes)[:, None] / spacings
    p_values = chance_of_thinning(ratios, sizes[:, None], in_peaks).max(axis=1)
    return sizes, (lows + highs) / 2, ratios.min(axis=1), p_values


def _is_a_neck(evidence: Evidence, rows: Array, places: Array, middle: float) -> bool:
    """Tell whether fewer links cross the ``middle`` than cross the sides at 0 and 1."""
    of_all = np.full(len(evidence), np.nan)
    of_all[rows] = places
    starts, ends = places[:, None], of_all[evidence.neighbors[rows]]
    lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)
    first, between, second = (
        np.sum((lows < at) & (at < highs)) for at in (0, middle, 1)
    )
    return bool(min(first, second) > NECK * (between + 1))


def find_dip(evidence: Evidence, sides: Array, touching: Array) -> Gap:
    """Return the clearest dip between two sides, around the rows ``touching`` there.

    ``sides`` is 0 or 1 for each row of the evidence, or -1 for neither.
    """
    near = _near_the_border(evidence, sides, touching)
    first, second = np.flatnonzero(near == 0), np.flatnonzero(near == 1)
    if min(len(first), len(second)) < N_FOLDS:
        return NO_GAP
    places = _along_the_axis(evidence.points[first], evidence.points[second])
    sizes, middles, ratios, p_values = emptiest_windows(np.sort(places), len(first))
    by_chance = p_values * evidence.n_places(sizes)
    best = by_chance.argmin()
    if by_chance[best] > HINT:
        return NO_GAP
    depth = float(1 - 1 / ratios[best])
    if _is_a_neck(evidence, np.append(first, second), places, middles[best]):
        return float(by_chance[best]), depth
    # An empty band that neighbors reach across is no gap, but it leaves a doubt.
    return (HINT, depth) if by_chance[best] <= LEVEL and depth >= DEEP else NO_GAP
