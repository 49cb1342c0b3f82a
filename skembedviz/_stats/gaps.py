"""The gaps between groups of rows: a table of verdicts, depths and distances."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._neighbors import METRICS, Metric, NeighborGraph, NeighborIndex, in_own_units
from .._utils import (
    Array,
    Matrix,
    dense,
    is_sparse,
    make_rng,
    run_blocks,
    sample_groups,
    single_threaded_blas,
    slices,
)
from .evidence import (
    GAP_NEIGHBORS,
    LEVEL,
    MAX_EVIDENCE,
    Evidence,
    link_shares,
)
from .row_scores import count_votes
from .saddles import find_saddles
from .verdicts import Clusters, cluster_fields, find_clusters, weakest_gaps

VERDICTS = np.array(["joined", "undecided", "apart"])
STRAYS = 0.2  # share of a group that may lie elsewhere, as wrong labels do
COLUMN_ROWS = 150  # of each side, on which a column is tried
FEW_VALUES = 25
MIN_REPEATS = 3  # rows of a side for each of its values
MIXED = 0.2  # links, from which two sides have no gap
MAX_GROUPS = 200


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


def _mixing(rows: Matrix, n_first: int, metric: Metric) -> float:
    """Return the links between the first rows and the rest, over those by chance."""
    order = np.random.default_rng(0).permutation(rows.shape[0])
    is_second = order >= n_first
    index = NeighborIndex(rows, order, metric)
    found = index.neighbors_of(np.arange(len(order)), min(10, len(order) - 1)).indices
    return float(
        (is_second[found] != is_second[:, None]).mean() / (2 * is_second.var())
    )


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
    if np.minimum(*shares).sum() > STRAYS:
        return None
    rows = X[np.concatenate(sides)]
    is_kept = np.arange(X.shape[1]) != column
    without = (
        sp.csr_array(rows.multiply(is_kept))
        if is_sparse(rows)
        else np.where(is_kept, rows, 0)
    )
    try:
        before, after = (
            _mixing(each, len(sides[0]), metric) for each in (rows, without)
        )
    except ValueError:  # without the column, some rows have no distance by this metric
        return None
    # Sides that mix with the column too are not parted by it.
    return column if after >= max(MIXED, 2 * before) else None


def _may_be_parted(evidence: Evidence, clusters: Array) -> Array:
    """Tell which clusters a column of few values may part from another.

    That spares the search for one between most pairs of clusters of texts or vectors.
    """
    X, n_clusters = evidence.graph.X, clusters.max() + 1
    if not is_sparse(X):
        some = np.sort(X[evidence.rows[: 4 * FEW_VALUES]], axis=0)
        n_values = 1 + (np.diff(some, axis=0) > 0).sum(axis=0)
        return np.full(n_clusters, n_values.min() <= FEW_VALUES)
    # Two sides that are both often zero in a column are not parted by it.
    may_be = np.zeros(n_clusters, dtype=bool)
    for cluster in range(n_clusters):
        side = X[evidence.rows[clusters == cluster][:COLUMN_ROWS]]
        columns, counts = np.unique(side.indices, return_counts=True)
        filled = columns[counts >= int((1 - STRAYS) * side.shape[0])]
        values = dense(side[:, filled]).T
        may_be[cluster] = any(
            MIN_REPEATS * len(np.unique(column)) <= len(column) for column in values
        )
    return may_be


def tally(first: Array, second: Array, n_first: int | None = None) -> Array:
    """Return how many rows have each two numbers; rows with a -1 do not count."""
    counts = np.zeros((n_first or first.max() + 1, second.max() + 1), dtype=int)
    are_known = (first >= 0) & (second >= 0)
    np.add.at(counts, (first[are_known], second[are_known]), 1)
    return counts


def gap_table(
    evidence: Evidence | None,
    groups: Array,
    clusters: Clusters | None,
    pairs: Array,
    names: Sequence[str] | None,
    lies_in: Array | None = None,
) -> dict[str, Array]:
    """Return a line for each of some ``pairs`` of groups, which are numbered from 0.

    ``groups`` and ``clusters`` are those of each row of ``X``. Two groups have the
    least gap of any two clusters that they lie in: by default, those of their rows.
    Without evidence every gap is undecided.
    """
    first, second = pairs.reshape(-1, 2).T
    verdicts = np.ones(len(first), dtype=int)
    depths, p_values, links = np.full((3, len(first)), np.nan)
    columns = np.full(len(first), None)
    if evidence is not None and clusters is not None:
        n_groups = groups.max() + 1
        if lies_in is None:
            lies_in = tally(groups, clusters.most) > 0
        gaps = weakest_gaps(clusters.gaps, lies_in)[first, second]
        depths, p_values = gaps["depth"].copy(), np.minimum(gaps["by_chance"], 1)
        verdicts = np.isfinite(gaps["by_chance"]).astype(int) + (p_values <= LEVEL)
        own = groups[evidence.rows]
        counts = evidence.count_links(own, n_groups)
        links = link_shares(counts, np.bincount(own, minlength=n_groups))[first, second]
        most = clusters.most[evidence.rows]
        shares = tally(own, most, n_groups)

        @cache
        def column_between(a: int, b: int) -> str | None:
            found = _column_behind(
                evidence, *(np.flatnonzero(most == c) for c in (a, b))
            )
            if found is None:
                return None
            return f"x{found}" if names is None else names[found]

        main, has_rows = shares.argmax(axis=1), shares.sum(axis=1) > 0
        may_be = _may_be_parted(evidence, most)[main]
        is_tried = has_rows[first] & has_rows[second] & (may_be[first] | may_be[second])
        for line in np.flatnonzero(is_tried & (verdicts > 0)):
            columns[line] = column_between(*sorted(main[[first[line], second[line]]]))
    return {
        "first": first,
        "second": second,
        "depth": depths,
        "p_value": p_values,
        "verdict": VERDICTS[verdicts],
        "direct": (verdicts > 0) | (links > 0),
        "links": links,
        "column": columns,
    }


def _squares_by_group(rows: slice, space: Any, starts: Array) -> Array:
    """Return the sum of the squared distances from each of some rows to each group."""
    own = np.arange(rows.start, rows.stop)
    values = space.block(own, slice(None))
    values[np.arange(len(own)), own] = 0
    return np.add.reduceat(values if space.is_squared else values**2, starts, axis=1)


def _distances_and_spreads(
    graph: NeighborGraph, codes: Array, n_groups: int
) -> tuple[Array, Array]:
    """Return those of the groups' centers, from the distances between their rows."""
    own = codes[graph.order]
    sizes = np.bincount(own, minlength=n_groups)
    most = len(own) if len(own) <= MAX_EVIDENCE else MAX_EVIDENCE // n_groups
    places = sample_groups(own, most, make_rng(graph.search.seed))
    places = places[np.argsort(own[places], kind="stable")]
    present, starts, counts = np.unique(
        own[places], return_index=True, return_counts=True
    )
    space = graph.index.space.among(places)
    space.prepare(allow_float32=False)
    blocks = slices(len(places), 256)
    n_jobs = graph.search.n_jobs
    sums = np.vstack(
        list(run_blocks(_squares_by_group, blocks, space, starts, n_jobs=n_jobs))
    )
    sums = np.add.reduceat(sums, starts, axis=0)
    # Half the mean over pairs of two rows, less what a finite group's own center takes.
    variances = sums.diagonal() / np.maximum(2 * counts * (counts - 1), 1)
    variances *= 1 - 1 / sizes[present]
    between = sums / np.outer(counts, counts) - variances - variances[:, None]
    distances = np.full((n_groups, n_groups), np.nan)
    spreads = np.full(n_groups, np.nan)
    metric = graph.search.metric
    distances[np.ix_(present, present)] = in_own_units(between.clip(0), space, metric)
    spreads[present] = in_own_units(variances, space, metric)
    return distances, spreads


def _hosts(evidence: Evidence, own: Array) -> Array:
    """Return the group that each row lies in: its ``own``, unless it is a stray.

    Else a few wrong labels would hide a gap, and a label that is scattered over all the
    data would join everything.
    """
    votes = own[evidence.neighbors]
    suggested = count_votes(own, votes, np.bincount(own)[own] - 1)[1]
    is_near = evidence.is_near(evidence.lengths[:, 0], evidence.neighbors[:, 0])
    return np.where(is_near, suggested, own)


def _clusters_of_groups(evidence: Evidence, codes: Array) -> tuple[Clusters, Array]:
    """Return the clusters of the rows, and in which of its ``most`` each group lies."""
    n_groups = codes.max() + 1
    own = codes[evidence.rows]
    hosts = _hosts(evidence, own)
    # Copies count here, so that a group of nothing else lies with its originals.
    hosted = tally(codes[evidence.sample], hosts[evidence.originals], n_groups)
    hosted = np.pad(hosted, [(0, 0), (0, n_groups - hosted.shape[1])])
    is_scattered = 2 * hosted.diagonal() < hosted.sum(axis=1)
    homes = np.where(is_scattered, hosted.argmax(axis=1), np.arange(n_groups))

    present, units = np.unique(hosts, return_inverse=True)
    saddles = find_saddles(evidence)
    counts = tally(units, saddles.parts)
    holds = counts >= STRAYS * counts.max(axis=1, keepdims=True)
    given = np.where(np.isin(own, present), present.searchsorted(own), units)
    sure, most, gaps = find_clusters(evidence, units, saddles, holds, given)

    # A group with no row in the sample cannot be judged. It is undecided beside the
    # largest cluster, and so no surer of any other gap.
    unseen = np.setdiff1d(homes, present)
    unit_of = np.zeros(n_groups, dtype=np.intp)
    unit_of[np.append(present, unseen)] = np.arange(len(present) + len(unseen))
    sure = np.append(sure, np.full(len(unseen), sure[np.bincount(units).argmax()]))
    most = np.append(most, most.max() + 1 + np.arange(len(unseen)))
    padded = np.full((most.max() + 1,) * 2, np.array((1, np.nan), gaps.dtype))
    padded[: len(gaps), : len(gaps)] = gaps
    clusters = Clusters(sure, most, padded).of(np.append(unit_of[homes], -1)[codes])
    at_home = tally(codes, clusters.most) > 0
    return clusters, at_home | ((hosted > 0) & is_scattered[:, None]) @ at_home


def measure_gaps(
    graph: NeighborGraph,
    classes: Sequence[Any],
    codes: Array,
    names: Sequence[str] | None,
    clusters: Clusters | None = None,
) -> dict[str, Any]:
    """Return the fields of a ``GapReport`` on some groups of a graph's rows.

    -1 in ``codes`` is no group, and ``names`` are those of the columns. The
    ``clusters`` of the rows may be known.
    """
    present, compact = np.unique(codes[codes >= 0], return_inverse=True)
    if not 0 < len(present) <= MAX_GROUPS:
        raise ValueError(
            f"The gaps of 1 to {MAX_GROUPS} groups can be judged, but the labels make "
            f"{len(present):,}. Keep the largest, and set the other labels to None."
        )
    codes = codes.copy()
    codes[codes >= 0] = compact
    groups = np.fromiter((classes[code] for code in present), object, len(present))
    labeled = np.flatnonzero(codes[graph.order] >= 0)
    if len(labeled) == 0:
        raise ValueError("Every row that has a label is empty.")
    graph = graph.among(labeled, GAP_NEIGHBORS)
    pairs = np.transpose(np.triu_indices(len(groups), 1))
    with single_threaded_blas():
        evidence = Evidence.of(graph)
        lies_in = None
        if evidence is not None and clusters is None:
            clusters, lies_in = _clusters_of_groups(evidence, codes)
        gaps = gap_table(evidence, codes, clusters, pairs, names, lies_in)
    distances, spreads = _distances_and_spreads(graph, codes, len(groups))
    gaps["distance"] = distances[gaps["first"], gaps["second"]]
    if len({type(group) for group in groups}) == 1 and np.isscalar(groups[0]):
        groups = np.array(groups.tolist())
    gaps["first"] = groups[gaps["first"]]
    gaps["second"] = groups[gaps["second"]]
    return {
        "n_samples": len(codes),
        "n_groups": len(groups),
        "exact": len(graph) <= MAX_EVIDENCE,
        "groups": groups,
        "spread": spreads,
        "gaps": gaps,
        **cluster_fields(None if evidence is None else clusters),
    }
