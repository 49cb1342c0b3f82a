"""Whether groups of rows differ from the rest by more than chance."""

import numpy as np
from scipy import stats

from .._utils import Array


def _q_values(lower: Array, upper: Array, is_tested: Array) -> Array:
    """Return false discovery rates from the two tails; NaN for what was not tested."""
    q = np.full(len(is_tested), np.nan)
    if is_tested.any():
        p = np.minimum(2 * np.minimum(lower, upper), 1)
        q[is_tested] = stats.false_discovery_control(p[is_tested])
    return q


def q_values(values: Array, groups: Array, n_groups: int) -> Array:
    """Test each group against all other rows; NaN values and group -1 are left out.

    Of two values this is Fisher's exact test, and of more the rank-sum test.
    """
    is_known = ~np.isnan(values) & (groups >= 0)
    values, groups = values[is_known], groups[is_known]
    n, sizes = len(values), np.bincount(groups, minlength=n_groups)
    is_tested = (sizes > 0) & (sizes < n)
    levels = np.unique(values)
    if len(levels) <= 2:
        hits = np.bincount(groups[values == levels[-1:]], minlength=n_groups)
        draws = stats.hypergeom(n, hits.sum(), sizes)
        return _q_values(draws.cdf(hits), draws.sf(hits - 1), is_tested)
    ranks = stats.rankdata(values)
    excess = np.bincount(groups, ranks - ranks.mean(), n_groups)
    deviations = np.sqrt(sizes * (n - sizes) / (n - 1) * ranks.var())
    z = excess / np.where(is_tested, deviations, 1)
    return _q_values(stats.norm.cdf(z), stats.norm.sf(z), is_tested)
