"""Whether the mean of a group differs from that of the other rows beyond chance."""

import numpy as np
from scipy import special, stats

from .._utils import Array

N_DRAWS = 10_000  # random groups, enough to resolve one discovery among 200 groups
MAX_SHUFFLED = 10**7  # values in all, which bounds the time on many rows
SHUFFLED_AT_ONCE = 2**20


def _chernoff_bounds(values: Array, sizes: Array, sums: Array) -> Array:
    """Return upper bounds on the chance that so many random values reach these sums.

    Hoeffding (1963, theorem 4) shows that the bound for draws with replacement holds
    without replacement too. Every tilt gives a bound, so a grid of them will do.
    """
    levels, counts = np.unique(values, return_counts=True)
    tilts = np.geomspace(1e-3, 30, 40)  # for values with a standard deviation of 1
    log_mgf = [special.logsumexp(t * levels, b=counts / len(values)) for t in tilts]
    exponents = np.outer(sizes, log_mgf) - np.outer(sums, tilts)
    return np.exp(np.minimum(exponents.min(axis=1), 0))


def _permutation_p_values(values: Array, sizes: Array, sums: Array) -> Array:
    """Return the two-sided chance that random groups of these sizes have such sums.

    ``values`` are standardized. No normal approximation is made, for in a skewed or
    mostly zero column a few rows decide a group's mean.
    """
    n = len(values)
    # A large group is tested by the rest, whose sum is minus its own.
    is_large = 2 * sizes > n
    sizes, sums = np.where(is_large, n - sizes, sizes), np.where(is_large, -sums, sums)
    wanted = -(-N_DRAWS // (n // sizes.max()))
    n_shuffles = min(wanted, max(MAX_SHUFFLED // n, 20))
    rng = np.random.default_rng(0)
    slack = 1e-9 * sizes  # so that rounding does not break a tie
    n_high, n_low = np.zeros((2, len(sizes)))
    batch = max(SHUFFLED_AT_ONCE // n, 1)
    for done in range(0, n_shuffles, batch):
        shuffled = np.tile(values, (min(batch, n_shuffles - done), 1))
        totals = rng.permuted(shuffled, axis=1, out=shuffled).cumsum(axis=1)
        for size in np.unique(sizes):
            # One shuffle, cut into runs of this size, gives many random groups.
            drawn = np.sort(np.diff(totals[:, size - 1 :: size], prepend=0), axis=None)
            own = sizes == size
            n_high[own] += len(drawn) - drawn.searchsorted((sums - slack)[own])
            n_low[own] += drawn.searchsorted((sums + slack)[own], "right")
    n_beyond = np.minimum(n_high, n_low)
    tails = (n_beyond + 1) / (n_shuffles * (n // sizes) + 1)
    for sign in (1, -1):  # where no draw reached a sum, a bound may tell more
        if (own := (n_beyond == 0) & (sign * sums > 0)).any():
            bounds = _chernoff_bounds(sign * values, sizes[own], sign * sums[own])
            tails[own] = np.minimum(tails[own], bounds)
    return np.minimum(2 * tails, 1)


def _welch_p_values(values: Array, groups: Array, sizes: Array, sums: Array) -> Array:
    """Test each group against the rest. A single row has no spread, and gets 0."""
    n = len(values)
    squares = np.bincount(groups, values**2, len(sizes))
    own, rest = (sizes, sums, squares), (n - sizes, -sums, n - squares)
    with np.errstate(divide="ignore", invalid="ignore"):
        sides = [
            (s / m, np.sqrt(np.maximum(q - s**2 / m, 0) / (m - 1)), m)
            for m, s, q in (own, rest)
        ]
        p = stats.ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue
    return np.where(np.minimum(sizes, n - sizes) > 1, np.nan_to_num(p, nan=1.0), 0.0)


def p_values(values: Array, groups: Array, n_groups: int) -> Array:
    """Test each group's mean against that of the others; NaN where none can be made.

    NaN values and the group -1 are left out. Of two values this is Fisher's exact test.
    Of more it is a permutation test, which is exact whatever their distribution. That
    would take a small group's larger spread for a difference in means, so Welch's test
    must agree: the p-value is the larger of the two.
    """
    is_known = ~np.isnan(values) & (groups >= 0)
    values, groups = values[is_known], groups[is_known]
    n, sizes = len(values), np.bincount(groups, minlength=n_groups)
    is_tested = (sizes > 0) & (sizes < n)
    p = np.full(n_groups, np.nan)
    if not is_tested.any() or np.isinf(values).any():
        return p
    levels = np.unique(values)
    if len(levels) <= 2:
        hits = np.bincount(groups[values == levels[-1]], minlength=n_groups)
        draws = stats.hypergeom(n, hits.sum(), sizes[is_tested])
        tails = draws.cdf(hits[is_tested]), draws.sf(hits[is_tested] - 1)
        p[is_tested] = np.minimum(2 * np.minimum(*tails), 1)
        return p
    values = values - np.median(values)
    values = stats.zscore(
        values / np.abs(values).max()
    )  # whose squares cannot overflow
    sums = np.bincount(groups, values, n_groups)
    p[is_tested] = np.maximum(
        _permutation_p_values(values, sizes[is_tested], sums[is_tested]),
        _welch_p_values(values, groups, sizes, sums)[is_tested],
    )
    return p


def q_values(values: Array, groups: Array, n_groups: int) -> Array:
    """Return ``p_values``, adjusted as by Benjamini and Hochberg (1995)."""
    q = p_values(values, groups, n_groups)
    if (is_tested := ~np.isnan(q)).any():
        q[is_tested] = stats.false_discovery_control(q[is_tested])
    return q
