"""Rows, and small groups of them, that lie far from all others.

Some row is always the farthest, and in skewed data it is very far. So what counts is a
leap in the sorted distances. Under a Pareto tail, the heaviest that data commonly has,
the i-th leap of their logarithms is exponential with a mean in proportion to 1 / i
(Hill, 1975). A leap far beyond that cuts off the outliers.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from .._neighbors import NeighborGraph, true_distances
from .._utils import Array

OUTLIER_NEIGHBORS = 15  # a group of fewer rows is as far from others as one row is
MIN_OUTLIER_ROWS = 20  # distinct ones
MAX_SHARE = 0.05  # of the rows; more are a cluster
FALSE_ALARMS = 0.005
MIN_LEAP = 1.2  # a smaller one is of no interest, however sure
# The leaps of discrete data are ties and steps, which tell nothing of its tail. So one
# must span this many usual steps, or else double the distance.
MIN_STEPS = 20
MIN_DISCRETE_LEAP = 2
MIN_WILD_LEAP = 4  # in one column
GROSS_LEAP = 10  # so rare in any data that it need not allow for the other columns
N_PROBED = 2000  # rows, whose quantiles rule out most columns


class Outliers(NamedTuple):
    """The positions of some rows, the farthest first, and how far they are."""

    rows: Array
    distances: Array  # to their neighbors, as multiples of the usual distance


def _limit(distances: Array, level: float, min_leap: float) -> float:
    """Return the distance past the last clear leap; infinity if there is none."""
    if len(distances) < MIN_OUTLIER_ROWS:
        return np.inf
    most = max(int(MAX_SHARE * len(distances)), 5)
    logs = np.log(
        -np.sort(-distances)[: min(max(4 * most, 30), len(distances) // 2) + 1]
    )
    leaps = -np.diff(logs)
    scaled = leaps * np.arange(1, len(leaps) + 1)
    # Each leap is held against those below it, which no outlier above can inflate.
    n_below = np.arange(len(leaps))[::-1][:most]
    usual = (scaled.sum() - scaled.cumsum())[:most] / n_below
    p_values = fdtrc(2, 2 * n_below, scaled[:most] / np.maximum(usual, 1e-12))
    if np.mean(is_tie := leaps < 1e-9) > 0.2:
        step = np.median(leaps[~is_tie]) if not is_tie.all() else np.inf
        least = np.exp(min(MIN_STEPS * step, np.log(MIN_DISCRETE_LEAP)))
        min_leap = max(min_leap, least)
    # The first leaps get most of the level, for few outliers are the common case.
    ranks = np.arange(1, most + 1)
    is_clear = p_values * ranks * np.sum(1 / ranks) < level
    is_clear |= (p_values * ranks < FALSE_ALARMS) & (leaps[:most] > np.log(GROSS_LEAP))
    cuts = np.flatnonzero(is_clear & (leaps[:most] > np.log(min_leap)))
    return np.exp(logs[cuts[-1] : cuts[-1] + 2].mean()) if len(cuts) else np.inf


def find_outliers(graph: NeighborGraph) -> Outliers:
    """Return the outliers among the rows of a graph. Copies stand or fall together."""
    distinct, places = graph.distinct
    farthest = distinct.found.distances[:, min(OUTLIER_NEIGHBORS, distinct.k) - 1]
    radii = np.maximum(true_distances(farthest, graph.search.metric), 1e-300)
    own = np.flatnonzero(radii[places] > _limit(radii, FALSE_ALARMS, MIN_LEAP))
    own = own[np.lexsort((graph.order[own], -radii[places[own]]))]
    return Outliers(graph.order[own], radii[places[own]] / np.median(radii))


def wild_values(X: Array) -> dict[int, Array]:
    """Return, by column, the rows whose values lie far beyond all others of it.

    Scaling by the standard deviation would hide these, for they inflate it themselves.
    """
    probe = X[:: len(X) // N_PROBED + 1].astype(float)
    is_used = np.isfinite(probe).any(axis=0)
    probe[:, ~is_used] = 0
    probe[np.isinf(probe)] = np.nan
    quantile = np.nanquantile if np.isnan(probe).any() else np.quantile
    low, middle, high = quantile(probe, [MAX_SHARE, 0.5, 1 - MAX_SHARE], axis=0)
    reach = np.fmax(np.fmax.reduce(X) - middle, middle - np.fmin.reduce(X))
    found = {}
    for column in np.flatnonzero(is_used & (reach > MIN_WILD_LEAP * (high - low) / 2)):
        distances = np.abs(X[:, column] - middle[column])
        known = distances[np.isfinite(distances) & (distances > 0)]
        limit = _limit(known, FALSE_ALARMS / X.shape[1], MIN_WILD_LEAP)
        if len(rows := np.flatnonzero(distances > limit)):
            found[int(column)] = rows[np.argsort(-distances[rows], kind="stable")]
    return found
