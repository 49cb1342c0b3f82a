"""Which columns differ between an old and a new set of rows, in what, and how much.

Each column is cut into bins. One product then counts the new rows in every bin for a
batch of splits, and each test is a function of those counts.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtri
from scipy.stats import rankdata

from .._utils import Array, format_number, format_share, run_blocks
from .splits import (
    LEVEL,
    Splits,
    adjusted_p_values,
    log_likelihood_ratio,
    standardized,
)

# The quantiles between the bins of numbers, which are finer in the tails. Wild values
# have a further bin at each end, and the missing values have the last.
TAIL = np.array([0.002, 0.01, 0.03, 0.06])
EDGES = np.r_[0, TAIL, np.arange(1, 10) / 10, 1 - TAIL[::-1]]
N_BINS = len(EDGES) + 3
WILD = 5  # times the range of the middle 80% of the values, beyond that range
MAX_CATEGORIES = 1000  # of a column; the rarer ones share a bin
MAX_CELLS = 10**7  # past which the columns are tested on a sample of the rows
TESTS = LOCATION, SPREAD, SHAPE, MISSING = range(4)
CLEAR = 3.5  # standard errors, which the best of some 200 sets seldom reaches by chance
MARGIN = 2  # standard errors, by which a size is lowered to be a bound


def are_missing(values: Array) -> Array:
    """Tell which labels are None, or which numbers are not finite."""
    if values.dtype == object:
        return np.array([label is None for label in values], dtype=bool)
    return ~np.isfinite(values)


def _number_bins(values: Array) -> tuple[Array, Array]:
    """Return the bin of each number, and the normal score of each bin."""
    is_known = np.isfinite(values)
    known = values[is_known].astype(float)
    quantiles = (rankdata(known) - 0.5) / max(len(known), 1)
    own = EDGES.searchsorted(quantiles)
    if len(known):
        low, high = np.quantile(known, [0.1, 0.9])
        own[known < low - WILD * (high - low)] = 0
        own[known > high + WILD * (high - low)] = N_BINS - 2
    bins = np.full(len(values), N_BINS - 1)
    bins[is_known] = own
    sizes = np.bincount(own, minlength=N_BINS - 1)
    return bins, np.bincount(own, ndtri(quantiles), N_BINS - 1) / np.maximum(sizes, 1)


def _category_bins(labels: Array) -> tuple[Array, list[Any]]:
    """Return the bin of each label, and the label of each bin; the last is None."""
    known = [label for label in dict.fromkeys(labels.tolist()) if label is not None]
    code_of = {label: code for code, label in enumerate([*known, None])}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.intp, len(labels))
    counts = np.bincount(codes, minlength=len(code_of))[:-1]
    order = np.argsort(-counts, kind="stable")
    bins = np.append(order.argsort().clip(max=MAX_CATEGORIES), 0)
    names = [known[code] for code in order[:MAX_CATEGORIES]]
    names += ["rare values"] * (len(known) > MAX_CATEGORIES)
    bins[-1] = len(names)
    return bins[codes], [*names, None]


def _bins(values: Array) -> tuple[Array, Any]:
    return (_category_bins if values.dtype == object else _number_bins)(values)


def _trend(counts: Array, sizes: Array, scores: Array) -> Array:
    """Return z**2 / 2 for the mean score of the new rows, by column and split."""
    n, n_new = sizes.sum(axis=1).clip(2), counts.sum(axis=1)
    scores = scores - (scores * sizes).sum(axis=1, keepdims=True) / n[:, None]
    variances = (sizes * scores**2).sum(axis=1) * n_new * (n - n_new) / (n * (n - 1))
    return (counts * scores).sum(axis=1) ** 2 / np.maximum(2 * variances, 1e-9)


def _most_lopsided(counts: Array, sizes: Array, n_new: Array, n: Array) -> Array:
    """Return the evidence of the most lopsided of some sets, less that of a search."""
    ratios = log_likelihood_ratio(counts, sizes, n_new[:, None], n[:, None])
    n_sets = np.sum((sizes > 0) & (sizes < n[:, None]), axis=1)
    return (ratios.max(axis=1, initial=0) - np.log(n_sets.clip(1))).clip(0)


def _test_missing(counts: Array, sizes: Array) -> Array:
    totals = counts.sum(axis=1), sizes.sum(axis=1)
    return log_likelihood_ratio(counts[:, -1], sizes[:, -1], *totals)


def _test_numbers(counts: Array, sizes: Array, scores: Array) -> Array:
    """Return ``TESTS`` by column and split, from arrays by column, bin and split."""
    missing = _test_missing(counts, sizes)
    counts, sizes = counts[:, :-1], sizes[:, :-1]
    # A spike shows in one bin, and a tail in all the bins up to one.
    in_sets, set_sizes = (
        np.hstack([each, each.cumsum(axis=1)[:, 1:-2]]) for each in (counts, sizes)
    )
    totals = counts.sum(axis=1), sizes.sum(axis=1)
    # The wild values are known without a search, so a dozen of them are evidence.
    wild = counts[:, 0] + counts[:, -1], sizes[:, 0] + sizes[:, -1]
    shape = np.maximum(
        _most_lopsided(in_sets, set_sizes, *totals),
        log_likelihood_ratio(*wild, *totals),
    )
    trends = [_trend(counts, sizes, each) for each in (scores, scores**2)]
    return np.array([*trends, shape, missing])


def _test_categories(counts: Array, sizes: Array) -> Array:
    """Return the same of one column; for its spread, a sum over all bins."""
    missing = _test_missing(counts, sizes)
    counts, sizes = counts[:, :-1], sizes[:, :-1]
    totals = counts.sum(axis=1), sizes.sum(axis=1)
    overall = log_likelihood_ratio(counts, sizes, *totals).sum(axis=1)
    return np.array(
        [0 * missing, overall, _most_lopsided(counts, sizes, *totals), missing]
    )


def _bound(old: Array, new: Array, splits: Splits, has_changed: bool) -> float:
    """Return a lower bound on the largest difference between these shares of rows."""
    variances = np.zeros(len(old))
    n_new = splits.n_new_units
    for shares, n in ((old, splits.n_units - n_new), (new, n_new)):
        shrunk = (shares * n + 0.5) / (n + 1)  # a share of 0 has an error too
        variances += shrunk * (1 - shrunk) / n
    differences, errors = np.abs(new - old), np.sqrt(variances)
    z = differences / errors
    is_clear = z >= (min(CLEAR, z.max()) if has_changed else CLEAR)
    return float((differences - MARGIN * errors).max(where=is_clear, initial=0))


def _shares_by_bin(bins: Array, is_new: Array) -> list[Array]:
    """Return the share of the old rows in each bin, and that of the new rows."""
    return [
        np.bincount(bins[own], minlength=bins.max() + 1) / own.sum()
        for own in (~is_new, is_new)
    ]


def share_changed(values: Array, splits: Splits, has_changed: bool = False) -> float:
    """Return a lower bound on the total variation distance, by one column.

    No fewer rows than that must change to make the sets alike. For any set of values,
    it is at least the difference between the shares of old and new rows in that set.
    Unless a test has found that the column ``has_changed``, only clear ones count.
    """
    is_new = splits.is_new
    if values.dtype != object:
        shares = _shares_by_bin(_number_bins(values)[0], is_new)
        # Every run of bins: one shows a shift, a spike, or a change in spread.
        first, last = np.triu_indices(len(shares[0]) + 1, 1)
        old, new = (np.append(0, each.cumsum()) for each in shares)
        runs = old[last] - old[first], new[last] - new[first]
        return _bound(*runs, splits, has_changed)
    bins = _category_bins(values)[0]
    old, new = _shares_by_bin(bins, is_new)
    # The categories that grew are chosen by half of the units, and counted in the rest.
    half = np.random.default_rng(0).permutation(splits.n_units)[splits.units] % 2
    leans = [np.bincount(bins, (is_new - is_new.mean()) * (half == h)) for h in (0, 1)]
    signs = np.sign(np.where(half, leans[0][bins], leans[1][bins]))
    of_one = _bound(old, new, splits, has_changed)
    return max(of_one, share_changed(signs, splits, has_changed))


def telling_rows(values: Array, is_new: Array, share: float) -> Array:
    """Return this share of the new rows: those whose values grew most common."""
    bins = _bins(values)[0]
    old, new = _shares_by_bin(bins, is_new)
    growth = (new / (old + 1 / len(values)))[bins]
    rows = np.flatnonzero(is_new)
    rows = rows[np.argsort(-growth[rows], kind="stable")]
    # A bin is taken whole, for nothing tells its rows apart.
    rows = rows[growth[rows] >= growth[rows[int(share * (len(rows) - 1))]]]
    if values.dtype.kind != "f" or not np.isfinite(values[~is_new]).any():
        return rows
    # Of numbers, the clearest are those farthest from the old ones.
    distances = np.abs(values[rows] - np.nanmedian(values[~is_new]))
    return rows[np.argsort(-np.nan_to_num(distances, nan=np.inf), kind="stable")]


def _from_to(old: float, new: float) -> str:
    """Return two numbers, with digits enough to tell them apart."""
    size, step = max(abs(old), abs(new)), abs(new - old)
    # Three digits, and at least two of the difference.
    digits = max(3, min(2 + math.ceil(math.log10(size / step)), 15)) if step else 3
    first, second = (float(f"{value:.{digits}g}") for value in (old, new))
    return f"from {first:.15g} to {second:.15g}"


def _shares(holds: Array, is_new: Array) -> str:
    old, new = (format_share(holds[own].mean()) for own in (~is_new, is_new))
    return f"{new} of the new rows, against {old}"


def _category_change(labels: Array, is_new: Array) -> str:
    bins, names = _category_bins(labels)
    old, new = (
        np.pad(shares, (0, 1))[: len(names) - 1]
        for shares in _shares_by_bin(bins, is_new)
    )
    most = int(np.abs(new - old).argmax())
    is_unseen = np.append(old == 0, False)[bins]
    # Where many values were replaced, no one of them tells it.
    if new[old == 0].sum() > max(2 * abs(new - old)[most], 0.5):
        share = format_share(is_unseen[is_new].mean())
        return f"has a value that no old row has in {share} of the new rows"
    return f"is {str(names[most])!r:.60} in {_shares(bins == most, is_new)}"


def _number_change(values: Array, is_new: Array, test: int) -> tuple[str, str]:
    is_known = np.isfinite(values)
    old, new = (values[own & is_known] for own in (~is_new, is_new))
    if test == LOCATION:
        medians = np.median(old), np.median(new)
        name = "mean" if medians[0] == medians[1] else "median"
        first, second = (old.mean(), new.mean()) if name == "mean" else medians
        change = "higher" if second > first else "lower"
        return change, f"is {change}: its {name} went {_from_to(first, second)}"
    # Ranks can spread out where the values hardly do; a set of values then tells more.
    if test == SPREAD and abs(new.std() - old.std()) > 0.05 * old.std():
        change = "wider" if new.std() > old.std() else "narrower"
        spreads = _from_to(old.std(), new.std())
        return change, f"is {change}: its standard deviation went {spreads}"
    bins = _number_bins(values)[0]
    runs = [(b, b) for b in range(N_BINS - 1)]
    runs += [run for b in range(N_BINS - 1) for run in ((0, b), (b, N_BINS - 2))]
    sets = np.array([(low <= bins) & (bins <= high) for low, high in runs])
    sizes = sets.sum(axis=1)
    ratios = log_likelihood_ratio(
        sets[:, is_new].sum(1), sizes, len(new), is_known.sum()
    )
    # Of a set and its complement, the smaller tells more.
    holds = sets[np.argmax(ratios * (2 * sizes <= is_known.sum()))]
    levels, counts = np.unique(values[holds], return_counts=True)
    if 2 * counts.max() > holds.sum():  # a spike, in a bin with some other values
        holds, levels = values == levels[counts.argmax()], levels[[counts.argmax()]]
    low, high = (format_number(each) for each in levels[[0, -1]])
    where = low if low == high else f"between {low} and {high}"
    return "values", f"is {where} in {_shares(holds, is_new)}"


def _change(values: Array, is_new: Array, test: int) -> tuple[str, str]:
    """Return the kind of change that a test found, and the rest of a sentence on it."""
    if test == MISSING:
        return "missing", f"is missing in {_shares(are_missing(values), is_new)}"
    if values.dtype == object:
        return "categories", _category_change(values, is_new)
    return _number_change(values, is_new, test)


def unchanged(table: dict[str, Array], p_value: float) -> dict[str, Array]:
    """Return a table of columns as it reads if the whole has this large p-value."""
    return table | {
        "change": np.full_like(table["change"], "same"),
        "effect_size": np.zeros_like(table["effect_size"]),
        "q_value": table["q_value"].clip(p_value),
        "text": np.full_like(table["text"], ""),
    }


class ColumnTests:
    """The tests of some columns, which hold floats, or labels with None for missing."""

    def __init__(
        self, columns: Mapping[str, Array], splits: Splits, n_jobs: int | None = None
    ) -> None:
        self.splits = splits
        self.columns = dict(sorted(columns.items(), key=lambda c: c[1].dtype == object))
        n = len(splits.is_new)
        self.rows: Array | slice = slice(None)
        if n * len(columns) > MAX_CELLS:
            rng = np.random.default_rng(splits.seed)
            n = MAX_CELLS // len(columns)
            self.rows = np.sort(rng.choice(len(splits.is_new), n, replace=False))
        bins = np.empty((len(columns), n), dtype=np.int32)
        scores, self.starts = [], [0]
        taken = [values[self.rows] for values in self.columns.values()]
        for place, (own, told) in enumerate(run_blocks(_bins, taken, n_jobs=n_jobs)):
            are_numbers = isinstance(told, np.ndarray)
            scores += [told] * are_numbers
            bins[place] = self.starts[-1] + own
            self.starts.append(self.starts[-1] + (N_BINS if are_numbers else len(told)))
        cells = bins.T.ravel()
        self.scores = np.reshape(scores, (len(scores), N_BINS - 1, 1))
        entries = np.ones(cells.size, np.float32), cells
        ends = np.arange(n + 1, dtype=np.int32) * len(columns)
        self.members = sp.csc_array((*entries, ends), (self.starts[-1], n))
        self.sizes = np.bincount(cells, minlength=self.starts[-1])[:, None]

    def measure(self, batch: Array) -> Array:
        """Return the statistics of a batch of splits, by test, column and split."""
        counts = (self.members @ batch[self.rows]).astype(float)
        n_numbers = len(self.scores)
        own_counts, own_sizes = (
            each[: n_numbers * N_BINS].reshape(n_numbers, N_BINS, each.shape[1])
            for each in (counts, self.sizes)
        )
        found = [_test_numbers(own_counts, own_sizes, self.scores)]
        for own in map(slice, self.starts[n_numbers:-1], self.starts[n_numbers + 1 :]):
            found.append(_test_categories(counts[None, own], self.sizes[None, own]))
        return np.hstack(found).astype(np.float32)

    def on_one_scale(self, statistics: Array) -> Array:
        """Return those of all splits as z**2 / 2, so that the largest can be taken."""
        statistics = statistics.copy()
        # The cube root of a chi-square is nearly normal (Wilson and Hilferty, 1931).
        overall = statistics[SPREAD, len(self.scores) :]
        overall[:] = standardized(np.cbrt(overall)).clip(0) ** 2 / 2
        if not self.splits.are_of_rows:  # rows that stay together inflate each one
            inflation = 2 * statistics.mean(axis=-1, keepdims=True)
            statistics /= inflation.clip(1)
        return statistics

    def table(self, statistics: Array) -> dict[str, Array]:
        """Return a line for each column, the most changed first."""
        names = list(self.columns)
        q_values = adjusted_p_values(statistics.max(axis=0))
        changes = np.full((len(names), 2), ("same", ""), dtype=object)
        sizes = np.zeros(len(names))
        for place in np.flatnonzero(q_values < LEVEL):
            values, evidence = self.columns[names[place]], statistics[:, place, 0]
            # A shift shows in the shape too, and is the plainer thing to say.
            test = int(np.argmax(evidence * np.where(np.equal(TESTS, SHAPE), 0.3, 1)))
            changes[place] = _change(values, self.splits.is_new, test)
            sizes[place] = share_changed(values, self.splits, has_changed=True)
        order = np.lexsort((-statistics[:, :, 0].max(axis=0), q_values, -sizes))
        lines = {
            "column": np.array(names, dtype=object),
            "change": changes[:, 0],
            "effect_size": sizes,
            "q_value": q_values,
            "text": changes[:, 1],
        }
        return {key: each[order] for key, each in lines.items()}
