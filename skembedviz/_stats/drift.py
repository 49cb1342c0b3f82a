"""Whether two sets of rows come from one distribution: several tests, one p-value.

Each test is a statistic of a split, and sees one kind of change. ``splits.py`` combines
them, so that the p-value holds its level however many there are.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .._neighbors import NeighborGraph
from .._utils import Array, run_blocks
from .drift_columns import LOCATION, ColumnTests, are_missing, share_changed, unchanged
from .splits import (
    LEVEL,
    N_BATCHES,
    ROUNDING,
    Splits,
    combined_p_value,
    log_likelihood_ratio,
    standardized,
)

DRIFT_NEIGHBORS = 15
N_SMOOTHINGS = 3
MIN_DRIFT_ROWS = 10  # of each set
N_NOISE_BATCHES = 3
N_FOLDS = 5
# The share of the level that each test gets. A small new topic shows in one test alone,
# and faintly; what the lightest tests find is seldom faint.
WEIGHTS = {
    "flood": 0.5,  # the most lopsided stack of copies
    "repeats": 0.25,  # how many stacks lie in one set alone
    "mixing": 1,  # how unevenly the sets mix, over all neighborhoods
    "topic": 3,  # the most lopsided neighborhood
    "column": 1.5,  # the clearest change in one column
    "shift": 1,  # a slight shift of many columns
    "remoteness": 0.5,  # how far the rows are from their neighbors
}
MIN_FLOOD = 5  # copies
FLOOD_RATIO = 5  # of a row's share of one set to its share of the other
DRIFT_NEEDS_ROWS = (
    'Drift needs the rows themselves: metric="precomputed" has no distances among the '
    "new ones."
)
TOO_FEW_FOR_DRIFT = (
    f"Drift cannot be told with fewer than {MIN_DRIFT_ROWS} rows in a set, or with so "
    "few groups that no split of them is rare: p_value is None."
)


def _averaging(neighbors: Array) -> sp.csr_array:
    """Return the matrix that gives each row the mean of its neighbors' values."""
    n, k = neighbors.shape
    weights = np.full(n * k, 1 / k, dtype=np.float32)
    return sp.csr_array(
        (weights, neighbors.ravel(), np.arange(0, n * k + 1, k)), (n, n)
    )


class Stacks:
    """The stacks of copies among pooled rows, and the tests of how often rows repeat.

    Attributes
    ----------
    of_rows : ndarray of shape (n_rows,)
        The place of each row's original in the distinct graph. Empty rows under the
        cosine, which are in no graph, make one more stack.
    """

    def __init__(self, graph: NeighborGraph) -> None:
        self.distinct, places = graph.distinct
        n = graph.X.shape[0]
        self.of_rows = np.full(n, len(self.distinct))
        self.of_rows[graph.order] = places
        self.sizes = np.bincount(self.of_rows)[:, None]
        self.members = sp.csr_array(
            (np.ones(n, np.float32), (self.of_rows, np.arange(n)))
        )

    def shares(self, counts: Array) -> Array:
        """Return the share of new rows in each stack of the graph."""
        return (counts / self.sizes.astype(np.float32))[: len(self.distinct)]

    def evidence(self, counts: Array) -> Array:
        """Return how lopsided each stack is that has at least ``MIN_FLOOD`` rows."""
        are_large = self.sizes[:, 0] >= MIN_FLOOD
        totals = counts.sum(axis=0), len(self.of_rows)
        return log_likelihood_ratio(counts[are_large], self.sizes[are_large], *totals)

    def measure(self, counts: Array) -> dict[str, Array]:
        """Return the statistics of some splits, from the new rows in each stack."""
        repeated = self.sizes[:, 0] > 1
        are_pure = counts[repeated] % self.sizes[repeated] == 0
        flood = self.evidence(counts).max(axis=0, initial=0)
        return {"flood": flood, "repeats": are_pure.sum(axis=0)}


def _smoothed(values: Array, averaging: sp.csr_array) -> Array:
    for _ in range(N_SMOOTHINGS):
        values = averaging @ values
    return values


def _among_mutual(averaging: sp.csr_array) -> sp.csr_array:
    """Return the mean over each row and those neighbors that have it for one too."""
    links = (averaging > 0).multiply(averaging.T > 0).astype(np.float32)
    links += sp.csr_array(sp.identity(links.shape[0], np.float32))
    return sp.csr_array(links.multiply(1 / links.sum(axis=1)[:, None]))


class Neighborhoods:
    """The tests of how evenly the sets mix among neighbors. A stack is one neighbor.

    The rows of a small new topic list older rows for want of their own, but those do
    not list them back. So such a topic shows best among mutual neighbors.
    """

    def __init__(self, stacks: Stacks, splits: Splits) -> None:
        self.stacks = stacks
        neighbors = stacks.distinct.found.indices[:, :DRIFT_NEIGHBORS]
        # In this order neighbors stand together, and so are in the processor's cache.
        self.order = reverse_cuthill_mckee(sp.csr_matrix(_averaging(neighbors)))
        self.places = self.order.argsort().astype(np.int32)
        self.averaging = _averaging(self.places[neighbors[self.order]])
        self.mutual = _among_mutual(self.averaging)

        def variances(number: int) -> Array:
            noise = self._excesses(stacks.members @ splits.batch(number))
            return np.array([np.einsum("ij,ij->i", e, e) / e.shape[1] for e in noise])

        # Batches that are not tested tell how much each row's share varies by chance.
        numbers = range(N_BATCHES, N_BATCHES + N_NOISE_BATCHES)
        found = run_blocks(variances, numbers, n_jobs=stacks.distinct.search.n_jobs)
        self.scales = np.sqrt(np.mean(list(found), axis=0) + 1e-12)[:, :, None]

    def smoothed(self, values: Array) -> Array:
        """Return the mean over each row's neighbors, over theirs, and over theirs."""
        return _smoothed(values[self.order], self.averaging)[self.places]

    def _excesses(self, counts: Array) -> list[Array]:
        shares = self.stacks.shares(counts)[self.order]
        shares -= shares.mean(axis=0, dtype=float).astype(np.float32)
        return [_smoothed(shares, each) for each in (self.averaging, self.mutual)]

    def measure(self, counts: Array) -> dict[str, Array]:
        """Return the statistics of some splits, from the new rows in each stack."""
        wide, close = self._excesses(counts)
        for excess, scales in zip((wide, close), self.scales, strict=True):
            excess /= scales
            excess *= excess
        return {"mixing": wide.mean(axis=0, dtype=float), "topic": close.max(axis=0)}

    def held_out_scores(self, splits: Splits) -> Array:
        """Return the share of new rows around each row, without its own fold."""
        stacks = self.stacks
        folds = np.random.default_rng(splits.seed).permutation(splits.n_units) % N_FOLDS
        are_known = folds[splits.units, None] != np.arange(N_FOLDS)
        new, known = (
            self.smoothed(stacks.shares(stacks.members @ each))
            for each in (are_known & splits.is_new[:, None], are_known)
        )
        scores = np.vstack([new / (known + 1e-9), np.full(N_FOLDS, np.nan)])
        return scores[stacks.of_rows, folds[splits.units]]


class DriftTest:
    """The test of a pooled graph, whose first ``n_old`` rows are the old ones.

    Rows that have one number in ``groups`` are moved together by each random split.
    """

    def __init__(
        self, graph: NeighborGraph, n_old: int, groups: Array | None = None
    ) -> None:
        self.graph, self.n_old = graph, n_old
        self.stacks = Stacks(graph)
        is_new, seed = np.arange(graph.X.shape[0]) >= n_old, graph.search.seed
        if groups is None:
            self.splits = Splits.of_copies(is_new, self.stacks.of_rows, seed)
        else:
            self.splits = Splits(is_new, groups, seed)
        self.n_groups = None if groups is None else self.splits.n_units
        n_fewest = min(n_old, len(is_new) - n_old)
        self.can_tell = n_fewest >= MIN_DRIFT_ROWS and not self.splits.are_too_few

    def _of_all_splits(self, measure: Callable[[Array], Any]) -> list[Any]:
        def of_batch(number: int) -> Any:
            return measure(self.splits.batch(number))

        n_jobs = self.graph.search.n_jobs
        return list(run_blocks(of_batch, range(N_BATCHES), n_jobs=n_jobs))

    def _column_statistics(self, tests: ColumnTests) -> Array:
        return tests.on_one_scale(np.dstack(self._of_all_splits(tests.measure)))

    def column_table(self, columns: Mapping[str, Array]) -> dict[str, Array]:
        """Return the lines of some columns, which have no part in the p-value."""
        tests = ColumnTests(columns if self.can_tell else {}, self.splits)
        return tests.table(self._column_statistics(tests))

    def region_p_values(self, regions: Array, n_regions: int) -> Array:
        """Test each region's share of new rows, on rows that are split in groups."""
        is_in = np.flatnonzero(regions >= 0)
        entries = np.ones(len(is_in), np.float32), (regions[is_in], is_in)
        members = sp.csr_array(entries, shape=(n_regions, len(regions)))
        sizes = members.sum(axis=1)[:, None]
        excess = np.hstack(
            self._of_all_splits(lambda b: members @ b - sizes * b.mean(axis=0))
        )
        # All regions lend their z-scores to one null distribution, as 500 splits alone
        # could not resolve one discovery among many.
        scores = np.abs(standardized(excess))
        null = np.sort(scores[:, 1:], axis=None)
        return 1 - null.searchsorted(scores[:, 0] - ROUNDING) / (len(null) + 1)

    def _remoteness(self) -> Array:
        """Return how far each row is from its neighbors, by which wild rows show."""
        distances = self.stacks.distinct.found.distances[:, :DRIFT_NEIGHBORS]
        remoteness = np.append(distances.mean(axis=1), np.nan)[self.stacks.of_rows]
        # A flood is no evidence on the spread of the rows, and has a test of its own.
        return np.where(
            self.stacks.sizes[self.stacks.of_rows, 0] < MIN_FLOOD, remoteness, np.nan
        )

    def _floods(self, counts: Array, evidence: Array) -> dict[str, Array]:
        """Return the stacks that are far more of one set than of the other.

        ``evidence`` is that of the most lopsided stack in each split.
        """
        sizes, n_new = self.stacks.sizes[:, 0], counts[:, 0].astype(int)
        large = np.flatnonzero(sizes >= MIN_FLOOD)
        own = self.stacks.evidence(counts)[:, 0]
        large, own = large[np.argsort(-own, kind="stable")], -np.sort(-own)
        q_values = np.mean(evidence >= own[:, None] * (1 - ROUNDING), axis=1)
        shares = np.array([sizes - n_new, n_new])[:, large].T
        shares = shares / np.bincount(self.splits.is_new)
        is_lopsided = shares.max(axis=1) >= FLOOD_RATIO * shares.min(axis=1)
        is_flood = (q_values < LEVEL) & is_lopsided
        # Where most stacks are large, they are categories, and the columns tell more.
        is_flood &= 2 * len(large) <= len(sizes) or len(large) == 1
        floods = large[is_flood]
        first_rows = np.unique(self.stacks.of_rows, return_index=True)[1]
        return {
            "row": first_rows[floods],
            "n_old": (sizes - n_new)[floods],
            "n_new": n_new[floods],
            "q_value": q_values[is_flood],
        }

    def _statistics(
        self, near: Neighborhoods | None, tests: ColumnTests
    ) -> dict[str, Array]:
        """Return those of all splits: one for each of ``WEIGHTS``, and "by_column"."""
        stacks = self.stacks
        of_rows = {} if near is None else {"remoteness": self._remoteness()}
        remote = ColumnTests(of_rows, self.splits)

        def measure(batch: Array) -> dict[str, Array]:
            counts = stacks.members @ batch
            lines = stacks.measure(counts) | (near.measure(counts) if near else {})
            return lines | {
                "by_column": tests.measure(batch),
                "remoteness": remote.measure(batch),
            }

        batches = self._of_all_splits(measure)
        lines = {k: np.concatenate([b[k] for b in batches], -1) for k in batches[0]}
        by_column = tests.on_one_scale(lines["by_column"])
        remoteness = remote.on_one_scale(lines["remoteness"])
        return lines | {
            "by_column": by_column,
            "column": by_column.max(axis=(0, 1), initial=0),
            "shift": by_column[LOCATION].sum(axis=0),
            "remoteness": remoteness.max(axis=(0, 1), initial=0),
        }

    def _sizes(
        self, near: Neighborhoods | None, floods: dict[str, Array]
    ) -> list[float]:
        """Return bounds on the share of the rows that changed, from no one column."""
        stacks, splits = self.stacks, self.splits
        # A flood has the sign of its set, or those of both sets would cancel.
        signs = np.zeros(len(stacks.sizes))
        signs[stacks.of_rows[floods["row"]]] = np.sign(
            floods["n_new"] / splits.is_new.sum() - floods["n_old"] / self.n_old
        )
        scores = [signs[stacks.of_rows]]
        if near is not None:
            scores += [self._remoteness(), near.held_out_scores(splits)]
        return [share_changed(each, splits) for each in scores]

    def _tested(
        self, near: Neighborhoods | None, columns: Mapping[str, Array], counts: Array
    ) -> dict[str, Any]:
        """Return the fields that rest on the random splits."""
        tests = ColumnTests(columns, self.splits, self.graph.search.n_jobs)
        lines = self._statistics(near, tests)
        table = tests.table(lines.pop("by_column"))
        floods = self._floods(counts, lines["flood"])
        # Rows that differed only in a column that went missing are no flood.
        for name in table["column"][table["change"] == "missing"]:
            is_known = ~are_missing(columns[name][floods["row"]])
            floods = {key: each[is_known] for key, each in floods.items()}
        weights = np.array([WEIGHTS[name] for name in lines])
        p_value = combined_p_value(np.array(list(lines.values())), weights)
        if p_value < LEVEL:
            size = float(max([*self._sizes(near, floods), *table["effect_size"]]))
        else:  # one verdict: no part differs where the whole does not
            size, table = 0.0, unchanged(table, p_value)
            floods = {key: each[:0] for key, each in floods.items()}
        return {
            "p_value": p_value,
            "effect_size": size,
            "columns": table,
            "floods": floods,
        }

    def measure(self, columns: Mapping[str, Array]) -> dict[str, Any]:
        """Return the fields of a ``DriftReport``, with tests of these columns."""
        stacks, is_new, n_old = self.stacks, self.splits.is_new, self.n_old
        distinct = stacks.distinct
        counts = stacks.members @ is_new[:, None].astype(float)
        shares = stacks.shares(counts)[:, 0]
        near = Neighborhoods(stacks, self.splits) if distinct.k else None
        scores = np.full(len(is_new), np.nan)
        if near is not None:
            scores = np.append(near.smoothed(shares).clip(0, 1), np.nan)[stacks.of_rows]
        has_old = (counts < stacks.sizes)[: len(distinct), 0]
        fields = {
            "n_samples": n_old,
            "n_new": len(is_new) - n_old,
            "n_copies": len(self.graph) - len(distinct),
            "p_value": None,
            "new_share": float(shares.mean()) if len(shares) else np.nan,
            "exact": distinct.found.recall == 1,
            "neighbor_recall": distinct.found.recall,
            "scores": scores[:n_old],
            "new_scores": scores[n_old:],
            "n_shared": int(counts[: len(distinct)][has_old].sum()),
            "n_groups": self.n_groups,
        }
        return fields | (self._tested(near, columns, counts) if self.can_tell else {})
