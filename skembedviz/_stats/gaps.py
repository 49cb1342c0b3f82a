"""The gaps between groups of rows: a table of verdicts, depths and distances."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._neighbors import METRICS, NeighborGraph, NeighborIndex, in_own_units
from .._utils import (
    Array,
    Matrix,
    dense,
    is_sparse,
    largest_first,
    make_rng,
    run_blocks,
    sample_groups,
    single_threaded_blas,
    slices,
)
from .evidence import GAP_NEIGHBORS, MAX_EVIDENCE, Evidence, find_dip, link_shares
from .verdicts import Clusters, cluster_fields, find_clusters

VERDICTS = np.array(["joined", "undecided", "apart"])
DEPTH_ROWS = 150  # of each side
MIN_ERRORS = 2  # of a dip whose depth is worth stating
COLUMN_ROWS = 150  # of each side, on which a column is tried
FEW_VALUES = 25
MIN_REPEATS = 3  # rows of a side for each of its values
MAX_OVERLAP = 0.2  # share of each side that may have the other's values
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
        "verdict": VERDICTS[verdicts],
        "links": links,
        "column": columns,
    }


def _are_parted(groups: Array, clusters: Array) -> Array:
    """Return 1 for each two groups that have no cluster in common, and else 0."""
    has = np.zeros((groups.max() + 1, clusters.max() + 1))
    has[groups[groups >= 0], clusters[groups >= 0]] = 1
    return (has @ has.T == 0).astype(int)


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


def _clusters_of_rows(evidence: Evidence, codes: Array, n_groups: int) -> Clusters:
    own = codes[evidence.rows]
    found = find_clusters(evidence, own, n_groups, are_given=True)
    # A group that has no row in the evidence, such as one of copies, cannot be judged.
    is_unseen = np.bincount(own, minlength=n_groups) == 0
    found.sure[is_unseen] = found.sure[np.bincount(own).argmax()]
    of_rows = np.full((2, len(codes)), -1)
    for labels, clusters in zip(of_rows, found, strict=True):
        labels[codes >= 0] = largest_first(clusters[codes[codes >= 0]])
    return Clusters(*of_rows)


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
        if evidence is not None and clusters is None:
            clusters = _clusters_of_rows(evidence, codes, len(groups))
        gaps = gap_table(evidence, codes, clusters, pairs, names)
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
