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
MIN_OUTLIER_ROWS = 50  # distinct ones
MAX_SHARE = 0.05  # of the rows; more are a cluster
FALSE_ALARMS = 0.005
MIN_LEAP = 1.2  # a smaller one is of no interest, however sure
# The leaps of discrete data are ties and steps, which tell nothing of its tail.
MIN_DISCRETE_LEAP = 2


class Outliers(NamedTuple):
    """The positions of some rows, the farthest first, and how far they are."""

    rows: Array
    distances: Array  # to their neighbors, as multiples of the usual distance


def find_outliers(graph: NeighborGraph) -> Outliers:
    """Return the outliers among the rows of a graph. Copies stand or fall together."""
    distinct, places = graph.distinct
    n = len(distinct)
    if n < MIN_OUTLIER_ROWS:
        return Outliers(np.zeros(0, dtype=np.intp), np.zeros(0))
    farthest = distinct.found.distances[:, min(OUTLIER_NEIGHBORS, distinct.k) - 1]
    radii = np.maximum(true_distances(farthest, graph.search.metric), 1e-300)
    most = max(int(MAX_SHARE * n), 5)
    logs = np.log(-np.sort(-radii)[: max(4 * most, 30) + 1])
    leaps = -np.diff(logs)
    scaled = leaps * np.arange(1, len(leaps) + 1)
    # Each leap is held against those below it, which no outlier above can inflate.
    n_below = np.arange(len(leaps))[::-1][:most]
    usual = (scaled.sum() - scaled.cumsum())[:most] / n_below
    p_values = fdtrc(2, 2 * n_below, scaled[:most] / np.maximum(usual, 1e-12))
    least = MIN_DISCRETE_LEAP if np.mean(leaps < 1e-9) > 0.2 else MIN_LEAP
    # The first leaps get most of the level, for few outliers are the common case.
    ranks = np.arange(1, most + 1)
    is_clear = p_values * ranks * np.sum(1 / ranks) < FALSE_ALARMS
    cuts = np.flatnonzero(is_clear & (leaps[:most] > np.log(least)))
    limit = np.exp(logs[cuts[-1] : cuts[-1] + 2].mean()) if len(cuts) else np.inf
    own = np.flatnonzero(radii[places] > limit)
    own = own[np.lexsort((graph.order[own], -radii[places[own]]))]
    return Outliers(graph.order[own], radii[places[own]] / np.median(radii))
