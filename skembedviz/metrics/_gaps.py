"""The table of the gaps between groups, which both reports of them hold."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import scipy.sparse as sp

from .._neighbors import METRICS, NeighborIndex
from .._utils import Array, Matrix, dense, is_sparse
from ._clusters import Clusters
from ._dips import find_dip
from ._evidence import Evidence, link_shares

VERDICTS = np.array(["joined", "undecided", "apart"])
DEPTH_ROWS = 150  # of each side
MIN_ERRORS = 2  # of a dip whose depth is worth stating
COLUMN_ROWS = 150  # of each side, on which a column is tried
FEW_VALUES = 25
MIN_REPEATS = 3  # rows of a side for each of its values
MAX_OVERLAP = 0.2  # share of each side that may have the other's values
MIXED = 0.2  # links, from which two sides have no gap


def _most_parting_column(first: Matrix, second: Matrix) -> int:
    """Return the column whose means differ most, for its spread within the sides."""
    columns = np.arange(first.shape[1])
    if is_sparse(first) and is_sparse(second):
        columns = np.unique(np.r_[0, first.indices, second.indices])
    a, b = (
        np.nan_to_num(dense(side[:, columns]).astype(float)) for side in (first, second)
    )
    unit = np.abs(np.vstack([a, b]) - a[0]).max(axis=0) + 1e-300
    a, b = (a - a[0]) / unit, (b - a[0]) / unit
    gaps = np.abs(a.mean(axis=0) - b.mean(axis=0))
    return int(columns[(gaps / (a.std(axis=0) + b.std(axis=0) + 1e-9)).argmax()])


def _column_behind(evidence: Evidence, first: Array, second: Array) -> int | None:
    """Return the column of few values without which two sides would mix, if any."""
    X = evidence.graph.X
    metric = evidence.graph.search.metric
    if metric not in METRICS or metric in ("precomputed", "haversine"):
        return None
    sides = [evidence.rows[side[:COLUMN_ROWS]] for side in (first, second)]
    column = _most_parting_column(X[sides[0]], X[sides[1]])
    values = dense(X[:, [column]]).ravel()
    if len(np.unique(values[evidence.rows])) > FEW_VALUES:
        return None
    # The weight of a rare word has few values too, but only for want of rows.
    if any(MIN_REPEATS * len(np.unique(values[side])) > len(side) for side in sides):
        return None
    levels = np.unique(values[np.concatenate(sides)])
    shares = [(values[side, None] == levels).mean(axis=0) for side in sides]
    if np.minimum(*shares).sum() > MAX_OVERLAP:
        return None
    rows = X[np.concatenate(sides)]
    is_kept = np.arange(X.shape[1]) != column
    rows = (
        sp.csr_array(rows.multiply(is_kept))
        if is_sparse(rows)
        else np.where(is_kept, rows, 0)
    )
    order = np.random.default_rng(0).permutation(rows.shape[0])
    is_second = order >= len(sides[0])
    try:
        index = NeighborIndex(rows, order, metric)
        found = index.neighbors_of(
            np.arange(len(order)), min(10, len(order) - 1)
        ).indices
    except ValueError:  # without the column, some rows have no distance by this metric
        return None
    crossing = (is_second[found] != is_second[:, None]).mean()
    return column if crossing >= MIXED * 2 * is_second.var() else None


def _depth(evidence: Evidence, first: Array, second: Array) -> float:
    dip = find_dip(*(evidence.points[side[:DEPTH_ROWS]] for side in (first, second)))
    return dip.depth if dip.errors >= MIN_ERRORS else 0.0


def gap_table(
    evidence: Evidence | None,
    groups: Array,
    clusters: Clusters | None,
    pairs: Array,
    names: Sequence[str] | None,
) -> dict[str, Array]:
    """Return a line for each of some ``pairs`` of groups, which are numbered from 0.

    ``groups`` and ``clusters`` are those of each row of ``X``. Two groups are apart if
    they share no cluster. Without evidence every gap is undecided.
    """
    first, second = pairs.reshape(-1, 2).T
    verdicts = np.ones(len(first), dtype=int)
    depths = np.full(len(first), np.nan)
    links = np.full(len(first), np.nan)
    columns = np.full(len(first), None)
    if evidence is not None and clusters is not None:
        n_groups = groups.max() + 1
        own = groups[evidence.rows]
        sides = [np.flatnonzero(own == group) for group in range(n_groups)]
        sizes = np.bincount(own, minlength=n_groups)
        links = link_shares(evidence.count_links(own, n_groups), sizes)[first, second]
        parted = _are_parted(groups, clusters.sure) + _are_parted(groups, clusters.most)
        verdicts = parted[first, second]
        most = clusters.most[evidence.rows]

        @cache
        def column_between(a: int, b: int) -> str | None:
            found = _column_behind(
                evidence, *(np.flatnonzero(most == c) for c in (a, b))
            )
            if found is None:
                return None
            return f"x{found}" if names is None else names[found]

        for line, (a, b) in enumerate(zip(first, second, strict=True)):
            depths[line] = _depth(evidence, sides[a], sides[b])
            if verdicts[line] and sizes[a] and sizes[b]:
                parts = (int(np.bincount(most[sides[g]]).argmax()) for g in (a, b))
                columns[line] = column_between(*sorted(parts))
    return {
        "first": first,
        "second": second,
        "depth": depths,
        "holds": verdicts == 2,
        "verdict": VERDICTS[verdicts],
        "links": links,
        "column": columns,
    }


def _are_parted(groups: Array, clusters: Array) -> Array:
    """Return 1 for each two groups that have no cluster in common, and else 0."""
    has = np.zeros((groups.max() + 1, clusters.max() + 1))
    has[groups[groups >= 0], clusters[groups >= 0]] = 1
    return (has @ has.T == 0).astype(int)
