"""Confidence intervals for a mean over sampled rows."""

import numpy as np
from scipy.special import betaincinv

from .._utils import Array


def mean_margins(values: Array, population: int) -> tuple[float, float]:
    """Return how far below and above the mean of ``values`` its 95% interval ends.

    Scores lie in [0, 1] and are so skewed that a normal interval covers too
    seldom. This is Gaffke's (2005) bound: the mean under Dirichlet weights, with one
    more row at the extreme, which stands for rows that the sample missed. A beta
    distribution with the same two moments gives its quantile. For values of 0 and
    1 it is the Clopper-Pearson interval.
    """
    margins = []
    for extreme, level in ((0.0, 0.025), (1.0, 0.975)):
        padded = np.append(values, extreme)
        mean, variance = padded.mean(), padded.var() / (len(padded) + 1)
        bound = mean
        if variance > 0:
            weight = mean * (1 - mean) / variance - 1
            bound = betaincinv(mean * weight, (1 - mean) * weight, level)
        unsampled = 1 - len(values) / population
        margins.append(float(abs(bound - values.mean()) * np.sqrt(unsampled)))
    return margins[0], margins[1]


def mean_interval(values: Array, population: int) -> tuple[float, float]:
    """Return the 95% interval of a mean; a point if every row was scored."""
    mean = float(values.mean())
    below, above = mean_margins(values, population)
    return max(mean - below, 0.0), min(mean + above, 1.0)
