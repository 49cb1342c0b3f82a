"""Random splits of pooled rows into an old and a new set, and tests on such splits.

Without drift, the true split is one more random split. So any statistic of a split has
an exact p-value: the share of the splits in which it is as large. In every array here,
the last axis runs over the splits, and the true one comes first.
"""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from .._utils import Array

LEVEL = 0.05
BATCH = 50  # splits that are measured at a time
N_BATCHES = 10
N_SPLITS = BATCH * N_BATCHES
MIN_BURSTS = 3  # in each set, before bursts of copies count as usual
LARGEST_BURST = 3  # times the usual large one
ROUNDING = 1e-5  # of a statistic, which is summed in single precision


def _burst_size(stacks: Array, is_new: Array) -> int:
    """Return how many copies of a row usually arrive together, in both sets.

    Copies that arrive one by one, as common combinations of categories do, fall on both
    sides. Those of a retry or a join fall on one, and are a single observation.
    """
    sizes, n_new = np.bincount(stacks), np.bincount(stacks, is_new)
    sizes, n_new = sizes[sizes > 1], n_new[sizes > 1]
    one_sided = [np.sort(sizes[n_new == n]) for n in (0, sizes)]
    share = is_new.mean()
    chances = share**sizes + (1 - share) ** sizes
    excess = sum(map(len, one_sided)) - chances.sum()
    is_chance = excess <= 3 * np.sqrt(np.sum(chances * (1 - chances)))
    if is_chance or min(map(len, one_sided)) < MIN_BURSTS:
        return 1
    return int(min(own[-MIN_BURSTS] for own in one_sided))


class Splits:
    """The splits of some *units*: single rows, or rows that stay together.

    Attributes
    ----------
    is_new, units : ndarray of shape (n_rows,)
        The set of each row, and its unit, from 0. No unit has rows of both sets.
    """

    def __init__(self, is_new: Array, groups: Array, seed: int) -> None:
        self.is_new, self.seed = is_new, seed
        self.units = np.unique(2 * groups + is_new, return_inverse=True)[1]
        self.n_units = int(self.units.max()) + 1
        self.n_new_units = len(np.unique(self.units[is_new]))

    @classmethod
    def of_copies(cls, is_new: Array, stacks: Array, seed: int) -> Self:
        """Return the splits of rows whose copies have one number in ``stacks``.

        A burst stays together. A far larger stack is cut into bursts of the usual size,
        so that a flood is many of them.
        """
        keys = 2 * stacks + is_new
        order = np.argsort(keys, kind="stable")
        places = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
        size = _burst_size(stacks, is_new)
        is_cut = (size == 1) | (np.bincount(keys)[keys[order]] > LARGEST_BURST * size)
        bursts = np.empty(len(keys), dtype=np.intp)
        bursts[order] = np.cumsum(np.where(is_cut, places % size, places) == 0)
        return cls(is_new, bursts, seed)

    @property
    def are_of_rows(self) -> bool:
        """Whether each row is a unit of its own."""
        return self.n_units == len(self.units)

    @property
    def are_too_few(self) -> bool:
        """Whether no split of so few units can be significant."""
        n_fewer = min(self.n_new_units, self.n_units - self.n_new_units, 10)
        # A split into equal halves is as uneven as its mirror image.
        n_alike = 1 + (2 * self.n_new_units == self.n_units)
        return LEVEL * math.comb(self.n_units, n_fewer) <= n_alike

    def batch(self, number: int) -> Array:
        """Return a column for each split of a batch, with 1 for a new row."""
        rng = np.random.default_rng([self.seed, number])
        splits = np.zeros((BATCH, self.n_units), dtype=np.float32)
        for split in splits:
            split[rng.choice(len(split), self.n_new_units, False, shuffle=False)] = 1
        splits = splits.T[self.units]
        if number == 0:
            splits[:, 0] = self.is_new
        return np.ascontiguousarray(splits)


def log_likelihood_ratio(
    n_new: ArrayLike, size: ArrayLike, n_all_new: ArrayLike, n_all: ArrayLike
) -> Array:
    """Return how unlikely it is that ``n_new`` of some ``size`` rows are new.

    That is half the G statistic of their 2 by 2 table, so about z**2 / 2.
    """

    def log_likelihood(hits: ArrayLike, n: ArrayLike) -> Array:
        hits, n = np.asarray(hits, dtype=float), np.asarray(n, dtype=float)
        share = (hits / np.maximum(n, 1e-9)).clip(0, 1)
        # Several times faster than SciPy's xlogy; the addend makes 0 log 0 zero.
        return n * sum(p * np.log(p + 1e-300) for p in (share, 1 - share))

    rest = np.subtract(n_all_new, n_new), np.subtract(n_all, size)
    apart = log_likelihood(n_new, size) + log_likelihood(*rest)
    return (apart - log_likelihood(n_all_new, n_all)).clip(0)


def standardized(statistics: Array) -> Array:
    """Return each line as z-scores over the splits; zeros where it does not vary."""
    centered = statistics - statistics.mean(axis=-1, keepdims=True)
    spreads = centered.std(axis=-1, keepdims=True)
    return centered / np.where(spreads > ROUNDING, spreads, np.inf)


def combined_p_value(statistics: Array, weights: Array) -> float:
    """Return the p-value of the most extreme of some lines, allowing for all of them.

    Lines are compared by their ranks, for their tails differ; and where those tie, as
    at the top, by their z-scores. Each gets a share of the level by its weight.
    """
    scores = standardized(statistics).round(4)
    n_above = rankdata(-scores, method="max", axis=1) - 1
    evidence = (scores / (2 * N_SPLITS) - n_above // weights[:, None]).max(axis=0)
    return float(np.mean(evidence >= evidence[0]))


def adjusted_p_values(statistics: Array) -> Array:
    """Return the p-values of many lines on one scale, each allowing for the others.

    This is the step-down max-T of Westfall and Young (1993). It bounds the chance of
    any false discovery, and so their rate, however the lines are correlated.
    """
    order = np.argsort(statistics[:, 0], kind="stable")
    rising = statistics[order]
    largest = np.maximum.accumulate(rising, axis=0)
    p_values = np.mean(largest >= rising[:, :1] * (1 - ROUNDING) - ROUNDING, axis=1)
    return np.maximum.accumulate(p_values[::-1])[::-1][order.argsort()]
