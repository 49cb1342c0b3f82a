"""Comparing each row's neighborhood in the input with that on a map, block by block.

Trustworthiness and continuity need ranks, at one size of a neighborhood. A recall curve
needs many sizes but no ranks: only the distance at which each neighborhood ends.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .._utils import Array, run_blocks, slices
from .kernels import N_BUCKETS, count_in_both, cut_ties, narrow_down
from .ranks import (
    MAX_COUNTED,
    MIN_MIRRORED_COLUMNS,
    Block,
    Buffers,
    Mirror,
    SortedMap,
    all_ranks,
    are_tied,
    rows_per_block,
    tie_margin,
)
from .spaces import Space

MAX_SIZES = 64  # beyond which it is cheaper to sort each row


class Comparison(NamedTuple):
    """For each row, how its ``k`` neighbors in the input and on the map differ."""

    intrusion: Array  # by how much the input ranks of its map neighbors exceed k
    extrusion: Array  # the same the other way round
    n_shared: Array
    n_tied: Array  # map neighbors that are tied with a row that is not one
    input_neighbors: Array
    are_copies: Array  # whether all of those are at distance zero


def are_among(columns: Array, others: Array) -> Array:
    """Tell which of each row's ``columns`` are among that row's ``others``."""
    # With the row in the upper bits, one sort and one search serve all rows.
    offsets = np.arange(len(columns))[:, None] << 32
    known, asked = np.sort(others + offsets, axis=None), columns + offsets
    return known.take(np.searchsorted(known, asked), mode="clip") == asked


def _compare(
    rows: Array,
    x: Space,
    y: Space,
    new_x: Space | None,
    new_y: Space | None,
    k: int,
    buffers: Buffers,
    mirror: Mirror | None,
    sorted_map: SortedMap | None,
) -> Comparison:
    in_input = Block(x, rows, new_x, partial(buffers.get, "input"), mirror=mirror)
    true, true_distances = in_input.nearest(k)
    allocate = partial(buffers.get, "map")
    on_map = Block(y, rows, new_y, allocate, sorted_map=sorted_map, neighbors=true)
    shown, distances = on_map.nearest(k + 1)  # one more, to see a tie at the edge
    n_tied = are_tied(distances[:, :k], distances[:, k:]).sum(axis=1)
    shown = shown[:, :k]
    is_missed, is_false = ~are_among(true, shown), ~are_among(shown, true)
    # A shared neighbor has a rank of at most k in both spaces, so it needs none.
    extrusion = np.maximum(on_map.ranks(true, is_missed) - k, 0).sum(axis=1)
    intrusion = np.maximum(in_input.ranks(shown, is_false) - k, 0).sum(axis=1)
    n_shared = k - is_missed.sum(axis=1)
    are_copies = true_distances[:, -1] == 0
    return Comparison(intrusion, extrusion, n_shared, n_tied, true, are_copies)


def compare_neighborhoods(
    x: Space,
    y: Space,
    rows: Array,
    k: int,
    *,
    new: tuple[Space, Space] | None = None,
    n_jobs: int | None,
    verbose: bool,
) -> Comparison:
    """Compare the ``k`` neighbors of ``rows`` in the input ``x`` and the map ``y``.

    With ``new``, the rows are of those two spaces, and their neighbors still of these.
    """
    for space in (x, y, *(new or ())):
        space.prepare()
    # Each thread holds two blocks, which among this many rows is most of the memory.
    size = rows_per_block(len(x)) if len(x) < 900_000 else 4
    rising, places = np.unique(rows, return_inverse=True)  # as a mirror needs them
    blocks = [rising[part] for part in slices(len(rising), size)]
    is_symmetric = new is None and len(rising) == len(x)
    mirror = (
        Mirror(blocks)
        if is_symmetric and x.X.shape[1] >= MIN_MIRRORED_COLUMNS
        else None
    )
    sorted_map = SortedMap.of(y) if k <= MAX_COUNTED else None
    shared = (x, y, *(new or (None, None)), k, Buffers(), mirror, sorted_map)
    parts = run_blocks(
        _compare, blocks, *shared, n_jobs=n_jobs, verbose=verbose, label="Scores"
    )
    fields = zip(*parts, strict=True)
    return Comparison(*(np.concatenate(field)[places] for field in fields))


class NeighborhoodEnds(NamedTuple):
    """A block of distances, and where each row's neighborhood of each size ends.

    ``D[i, j]`` is in neighborhood ``s`` if it is below ``low[i, s]``; or if it is at
    most ``high[i, s]``, and ``j`` is below ``cuts[i, s]``.
    """

    D: Array
    low: Array
    high: Array
    cuts: Array


def _order_statistics(D: Array, ranks: Array) -> Array:
    """Return the entries of each row at these ranks, which lie in its lower half.

    The entries are counted in buckets by their size, and only the few buckets that hold
    one of the ranks are sorted.
    """
    probe = np.sort(D[:, :: D.shape[1] // 32 + 1], axis=1)
    middles = probe[:, probe.shape[1] // 2].copy()
    scratch = np.empty(D.shape[1], np.uint32), *np.empty((2, N_BUCKETS), np.intp)
    kept = np.full((len(D), D.shape[1] + 1), np.inf)
    places = np.empty((len(D), len(ranks)), np.intp)
    most = narrow_down(D, middles, ranks, scratch, kept, places)
    return np.take_along_axis(np.sort(kept[:, :most], axis=1), places, axis=1)


def _find_ends(D: Array, sizes: Array) -> NeighborhoodEnds:
    """Find where the neighborhoods of these rising ``sizes`` end."""
    ranks = np.column_stack([sizes - 1, sizes]).ravel()
    parts = slices(len(D), 2**16 // D.shape[1])
    values = np.vstack([_order_statistics(D[part], ranks) for part in parts])
    last_inside, first_outside = values[:, ::2], values[:, 1::2]
    margin = tie_margin(last_inside)
    cuts = np.full(last_inside.shape, D.shape[1])  # all of a tie is in, until it is cut
    ends = NeighborhoodEnds(D, last_inside - margin, last_inside + margin, cuts)
    cut_ties(ends, sizes, first_outside <= ends.high)
    return ends


def _shared_by_ends(first: NeighborhoodEnds, second: NeighborhoodEnds) -> Array:
    """Return, by row and size, how many columns both neighborhoods hold."""
    counts = np.empty(first.cuts.shape, dtype=np.intp)
    count_in_both(first, second, np.empty(first.D.shape[1], dtype=np.uint32), counts)
    return counts


def _shared_by_ranks(first: Array, second: Array, sizes: Array) -> Array:
    """Return the same, from the rank of every entry of two blocks."""
    outer = np.maximum(first, second)
    return np.array([np.bincount(row).cumsum()[sizes] for row in outer])


def _count_shared(
    rows: Array, sizes: Array, buffers: Buffers, x: Space, *maps: Space
) -> Array:
    def distances(space: Space, name: str) -> Array:
        D = buffers.get(name, (len(rows), len(space)), np.float64)
        space.block(rows, slice(None), D)
        D[np.arange(len(rows)), rows] = np.inf
        return D

    in_input = distances(x, "input")
    on_maps = (distances(y, "map") for y in maps)  # lazily: each overwrites the last
    if len(sizes) > MAX_SIZES:
        ranks = all_ranks(in_input)
        counts = [_shared_by_ranks(ranks, all_ranks(D), sizes) for D in on_maps]
    else:
        ends = _find_ends(in_input, sizes)
        counts = [_shared_by_ends(ends, _find_ends(D, sizes)) for D in on_maps]
    return np.stack(counts, axis=1)


def shared_neighbors(
    x: Space,
    maps: Sequence[Space],
    rows: Array,
    sizes: Array,
    *,
    n_jobs: int | None,
    verbose: bool,
) -> Array:
    """Return, by row, map and size, how many input neighbors are neighbors on the map.

    The input is ranked once, for all maps.
    """
    for space in (x, *maps):
        space.prepare(allow_float32=False)
    # A thread holds two blocks of float64, or four times the bytes of one of float32.
    blocks = [rows[part] for part in slices(len(rows), rows_per_block(4 * len(x)))]
    shared = (sizes, Buffers(), x, *maps)
    parts = run_blocks(
        _count_shared, blocks, *shared, n_jobs=n_jobs, verbose=verbose, label="Recall"
    )
    return np.concatenate(list(parts))
