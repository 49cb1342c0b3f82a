"""Rows that are copies of each other, or nearly.

``NeighborGraph.distinct`` knows the rows that differ only by rounding. A *stack* is a
wider notion: rows that have only each other near, and lie far closer together than
neighbors usually do. Left as they are, stacks fill each other's lists of neighbors,
so that the usual distance between rows would be that within a stack.
"""

import warnings

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.stats import false_discovery_control

from .._neighbors import (
    Distinct,
    Metric,
    NeighborGraph,
    Space,
    in_own_units,
    lacks_direction,
)
from .._utils import Array, Matrix, dense, format_share, is_sparse, slices

DUPLICATE_NEIGHBORS = 10
USUAL_RANK = 5  # a nearer neighbor may itself be a near copy
FAR_CLOSER = 0.2  # of the usual distance to that neighbor
# The same for a stack too large for a list of neighbors, lest a tight cluster be one.
FAR_CLOSER_IF_LARGE = 0.05
CHANCE_PAIRS = 0.2  # that rows of few dimensions may have so close by chance
CHANCE_COPIES = 0.002  # the same, for what is reported unasked
FALSE_STACKS = 0.001  # the false discovery rate of the stacks within a list
N_PROBED = 5000  # rows, which tell whether the data is discrete
MIN_DISTINCT = 30  # rows, among which a distance can be usual
ROUNDING = 1e-14  # of a correlation


def _lengths(values: Array, space: Space) -> Array:
    """Return what is in proportion to the distances, from the values of a space."""
    return np.sqrt(values) if space.is_squared else np.abs(values)


def _nearest_lengths(graph: NeighborGraph) -> Array:
    return _lengths(graph.found.distances[:, :DUPLICATE_NEIGHBORS], graph.index.space)


def _reach_within_stack(lengths: Array) -> Array:
    """Return how far each row's list goes before it leaps, or else to its end.

    Among random rows of d dimensions, ``(r[j] / r[j + 1]) ** (j * d)`` is uniform, for
    the distance ``r[j]`` to the j-th neighbor. That gives each leap a p-value.
    """
    n, k = lengths.shape
    leaps = np.diff(np.log(np.maximum(lengths, 1e-300)), axis=1)
    surprises = leaps * np.arange(1, k)
    dimension = np.log(2) / max(np.median(surprises), 1e-9)
    is_wide = leaps >= -np.log(FAR_CLOSER)
    rows = np.flatnonzero(is_wide.any(axis=1))
    ranks = (surprises[rows] * is_wide[rows]).argmax(axis=1)
    p_values = np.ones(n)
    p_values[rows] = np.minimum(
        (k - 1) * np.exp(-dimension * surprises[rows, ranks]), 1
    )
    is_leap = false_discovery_control(p_values)[rows] <= FALSE_STACKS
    reach = lengths[:, -1].copy()
    reach[rows[is_leap]] = lengths[rows[is_leap], ranks[is_leap]]
    return reach


def _closed_sets(graph: NeighborGraph) -> Array:
    """Return the first row of each row's set: rows that have only each other near."""
    lengths = _nearest_lengths(graph)
    neighbors = graph.found.indices[:, :DUPLICATE_NEIGHBORS]
    reach = _reach_within_stack(lengths)
    # A row that only looks at a stack from afar is no part of it.
    is_near = (lengths <= reach[:, None]) & (FAR_CLOSER * lengths <= reach[neighbors])
    starts = np.append(0, np.cumsum(is_near.sum(axis=1)))
    links = sp.csr_matrix(
        (np.ones(starts[-1]), neighbors[is_near], starts), shape=(len(graph),) * 2
    )
    sets = connected_components(links, directed=False)[1]
    return np.unique(sets, return_index=True)[1][sets]


def _extents(space: Space, first: Array) -> Array:
    """Return how far each row is from the farthest row whose ``first`` it is."""
    members = np.flatnonzero(first != np.arange(len(first)))
    members = members[np.argsort(first[members], kind="stable")]
    heads, owners = np.unique(first[members], return_inverse=True)
    extents = np.zeros(len(first))
    values = space.pairs(heads, owners, members)
    np.maximum.at(extents, first[members], _lengths(values, space))
    return extents


def _without_stacks(graph: NeighborGraph) -> Distinct:
    """Return the graph of the first row of each stack, and of all other rows."""
    each = np.arange(len(graph))
    if len(graph) <= MIN_DISTINCT:
        return Distinct(graph, each)
    first = _closed_sets(graph)
    sizes = np.bincount(first)
    # The first rows of the sets that may be stacks. The bulk of the data is none.
    heads = np.flatnonzero((sizes > 1) & (2 * sizes <= len(graph)))

    def collapsed(heads: Array) -> Distinct:
        originals = np.where(np.isin(first, heads), first, each)
        kept, places = np.unique(originals, return_inverse=True)
        return Distinct(graph.among(kept, graph.k), places)

    extents = _extents(graph.index.space, np.where(np.isin(first, heads), first, each))
    shares = np.where(sizes > DUPLICATE_NEIGHBORS, FAR_CLOSER_IF_LARGE, FAR_CLOSER)
    # No usual distance exceeds the width of the data, which spares clusters a search.
    width = 2 * _extents(graph.index.space, 0 * each)[0]
    heads = heads[extents[heads] <= shares[heads] * width]
    while len(heads):
        if len(graph) - (sizes[heads] - 1).sum() < MIN_DISTINCT:
            heads = np.delete(heads, extents[heads].argmax())
            continue
        thinned, places = collapsed(heads)
        usual = np.median(_nearest_lengths(thinned)[:, USUAL_RANK - 1])
        is_stack = extents[heads] <= shares[heads] * usual
        if is_stack.all():
            return Distinct(thinned, places)
        # Where most rows are in sets that are no stacks, theirs is the usual distance,
        # and the other sets must be held against that.
        n_ordinary = sizes[heads[~is_stack]].sum()
        heads = heads[is_stack]
        if n_ordinary <= sizes[heads].sum() and len(heads) >= MIN_DISTINCT:
            break
    return collapsed(heads)


def without_near_copies(graph: NeighborGraph) -> Distinct:
    """Return the graph of the first row of each set of copies, or of near copies."""
    if graph.thinned is None:
        kept, places = graph.distinct
        # Again and again, for a stack may be one of stacks.
        while (fewer := _without_stacks(kept)).graph is not kept:
            kept, places = fewer.graph, fewer.places[places]
        graph.thinned = Distinct(kept, places)
    return graph.thinned


def _automatic_limits(distinct: NeighborGraph, chance: float = CHANCE_PAIRS) -> Array:
    """Return for each row the length below which another is far too close to it."""
    if distinct.k < 2:
        return np.zeros(len(distinct))
    lengths = _nearest_lengths(distinct)
    own = lengths[:, lengths.shape[1] // 2 - 1]
    usual, wide = np.median(own), np.median(lengths[:, -1])
    # Within a share s of that distance lie s**dimension times as many rows.
    spread = np.log2(wide / usual)  # one over the dimension
    by_chance = (chance / (USUAL_RANK * len(distinct))) ** spread
    # Within a tight cluster, what is usual is less.
    return np.minimum(own, usual) * min(FAR_CLOSER, by_chance)


def _in_metric_units(values: Array, space: Space, metric: Metric) -> Array:
    return in_own_units(values if space.is_squared else values**2, space, metric)


def _remeasured(
    values: Array, graph: NeighborGraph, first: Array, others: Matrix, second: Array
) -> Array:
    """Return the values of some pairs, without the rounding of scikit-learn's metrics.

    Two of those expand a square, which cancels just where rows are near copies.
    """
    if graph.search.metric == "correlation":
        return np.where(values > ROUNDING, values, 0.0)
    if graph.search.metric != "nan_euclidean":
        return values
    exact = np.empty(len(values))
    for part in slices(len(values), 4096):
        differences = dense(graph.X[first[part]]).astype(float) - others[second[part]]
        mean_squares = np.nanmean(np.square(differences), axis=1)
        exact[part] = np.sqrt(mean_squares * graph.X.shape[1])
    return exact


def _warn_of_lost_digits(X: Matrix) -> None:
    if X.dtype.kind in "iu" and max(int(X.max()), -int(X.min())) > 2**53:
        warnings.warn(
            "The rows have integers beyond 2**53, whose last digits are lost in a "
            "distance. Rows that differ only in those count as duplicates.",
            stacklevel=4,
        )


def _among_own(graph: NeighborGraph) -> tuple[Array, Array, Array]:
    """Return the shortest pairs that join near rows, and their values."""
    distinct, places = graph.distinct
    place_of = np.empty(graph.X.shape[0], dtype=np.intp)
    place_of[graph.order] = np.arange(len(graph))
    originals = np.full(len(distinct), graph.X.shape[0])
    np.minimum.at(originals, places, graph.order)  # the first row of each stack
    copies = graph.order[originals[places] != graph.order]
    first, second = [originals[places[place_of[copies]]]], [copies]
    if distinct.k:
        n, (neighbors, distances) = len(distinct), distinct.found[:2]
        ends = np.arange(n, dtype=np.int32).repeat(distinct.k), neighbors.ravel()
        tree = minimum_spanning_tree(sp.csr_array((distances.ravel(), ends), (n, n)))
        for side, end in zip((first, second), tree.nonzero(), strict=True):
            side.append(originals[end])
    low, high = np.sort([np.concatenate(first), np.concatenate(second)], axis=0)
    values = np.empty(len(low))
    for part in slices(len(low), 4096):
        rows = place_of[low[part]]
        values[part] = graph.index.space.pairs(
            rows, np.arange(len(rows)), place_of[high[part]]
        )
    return low, high, values


def _with_others(
    graph: NeighborGraph, others: Matrix
) -> tuple[Array, Array, Array, float]:
    """Return each other row's nearest in the graph, their values, and the recall."""
    rows = np.flatnonzero(~lacks_direction(others, graph.search.metric))
    if len(rows) == 0:
        return rows, rows, np.zeros(0), 1.0
    found = graph.index.query(others[rows], 1, **graph.search.keywords())
    return graph.order[found.indices[:, 0]], rows, found.distances[:, 0], found.recall


def find_duplicates(
    graph: NeighborGraph, others: Matrix | None, tolerance: float | None
) -> tuple[Array, Array, Array]:
    """Return the two rows and the distance of each close pair, the closest first.

    The pairs are within the graph, or else lead from it to ``others``. A ``tolerance``
    of None is chosen from the graph.
    """
    if len(graph) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    if others is None:
        (first, second, values), recall = _among_own(graph), graph.found.recall
    else:
        first, second, values, recall = _with_others(graph, others)
    partners = graph.X if others is None else others
    _warn_of_lost_digits(partners)
    values = _remeasured(values, graph, first, partners, second)
    distances = _in_metric_units(values, graph.index.space, graph.search.metric)
    if tolerance is None:
        distinct, places = without_near_copies(graph)
        stacks = np.full(graph.X.shape[0], -1)
        stacks[graph.order] = places
        limits = _automatic_limits(distinct)[stacks[first]]
        is_close = _lengths(values, graph.index.space) <= limits
        if others is None:
            is_close |= stacks[first] == stacks[second]
    else:
        is_close = distances <= tolerance
    if recall < 1:
        warnings.warn(
            f"The approximate search found {format_share(recall)} of the nearest rows, "
            'so a pair may be missing. neighbors="exact" finds all.',
            stacklevel=3,
        )
    kept = np.flatnonzero(is_close)
    kept = kept[np.lexsort((second[kept], first[kept], distances[kept]))]
    return first[kept], second[kept], distances[kept]


def near_copies(graph: NeighborGraph) -> tuple[Array, Array]:
    """Return the positions of pairs of rows that join all copies and near copies."""
    distinct, places = without_near_copies(graph)
    exact, exact_places = graph.distinct
    place_of = np.empty(graph.X.shape[0], dtype=np.intp)
    place_of[graph.order] = np.arange(len(graph))
    first, second = [exact.order], [distinct.order[places[place_of[exact.order]]]]
    if distinct.k:
        lengths = _nearest_lengths(distinct)
        limits = _automatic_limits(distinct, CHANCE_COPIES)
        rows, ranks = np.nonzero(lengths <= limits[:, None])
        first.append(distinct.order[rows])
        second.append(distinct.order[distinct.found.indices[rows, ranks]])
    a, b = np.concatenate(first), np.concatenate(second)
    a, b = a[a != b], b[a != b]
    if len(a) and graph.search.metric != "precomputed":
        # Rows of the same categories are close in the few columns that are left. There
        # chance brings them near as it does in so few dimensions, or in one less if the
        # columns are correlated.
        lengths = np.empty(len(a))
        n_differing = np.empty(len(a))
        space = graph.index.space
        for part in slices(len(a), 4096):
            ends = place_of[a[part]], place_of[b[part]]
            values = space.pairs(ends[0], np.arange(len(ends[0])), ends[1])
            lengths[part] = _lengths(values, space)
            differ = graph.X[a[part]] != graph.X[b[part]]
            n_differing[part] = np.ravel(differ.sum(axis=1))
        usual = np.median(_nearest_lengths(distinct)[:, :USUAL_RANK].max(axis=1))
        chance = CHANCE_COPIES / (USUAL_RANK * len(distinct))
        is_rare = lengths <= usual * chance ** (1 / np.maximum(n_differing - 1, 1))
        is_kept = is_rare | (n_differing == graph.X.shape[1])
        a, b = a[is_kept], b[is_kept]
    return np.append(a, graph.order), np.append(b, exact.order[exact_places])


def are_copies_chance(graph: NeighborGraph) -> bool:
    """Tell whether the rows have so few possible values that some must be equal.

    Among such rows, more differ in only one or two columns than in none. And no column
    is continuous, for rows would not agree in that by chance.
    """
    distinct, places = graph.distinct
    sizes = np.bincount(places)
    n_stacks = np.count_nonzero(sizes > 1)
    if n_stacks == 0 or graph.search.metric == "precomputed":
        return False
    if distinct.k == 0:
        return True
    n, d = min(len(distinct), N_PROBED), graph.X.shape[1]
    own = graph.X[distinct.order[:n]]
    if not is_sparse(own):
        n_values = 1 + (np.diff(np.sort(own, axis=0), axis=0) != 0).sum(axis=0)
        if n_values.max() > 0.9 * n >= MIN_DISTINCT:
            return False
    nearest = graph.X[distinct.order[distinct.found.indices[:n, 0]]]
    n_differing = np.ravel((own != nearest).sum(axis=1))
    return bool(np.mean(n_differing <= 2) * len(distinct) >= n_stacks or d <= 2)
