"""The neighbors that two spaces share, at many sizes of a neighborhood.

That needs the distance at which each neighborhood ends, and no rank of any entry.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._utils import Array, run_blocks, slices
from .kernels import N_BUCKETS, count_in_both, cut_ties, narrow_down
from .ranks import Buffers, rows_per_block
from .spaces import Space
from .ties import all_ranks, tie_margin

MAX_SIZES = 64  # beyond which it is cheaper to sort each row


class Nested(NamedTuple):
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


def _nest(D: Array, sizes: Array) -> Nested:
    """Find where the neighborhoods of these rising ``sizes`` end."""
    ranks = np.column_stack([sizes - 1, sizes]).ravel()
    parts = slices(len(D), 2**16 // D.shape[1])
    values = np.vstack([_order_statistics(D[part], ranks) for part in parts])
    last_inside, first_outside = values[:, ::2], values[:, 1::2]
    margin = tie_margin(last_inside)
    cuts = np.full(last_inside.shape, D.shape[1])  # all of a tie is in, until it is cut
    nested = Nested(D, last_inside - margin, last_inside + margin, cuts)
    cut_ties(nested, sizes, first_outside <= nested.high)
    return nested


def _shared_by_ends(first: Nested, second: Nested) -> Array:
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
        nested = _nest(in_input, sizes)
        counts = [_shared_by_ends(nested, _nest(D, sizes)) for D in on_maps]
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
        space.prepare(may_be_coarse=False)
    blocks = [rows[part] for part in slices(len(rows), rows_per_block(4 * len(x)))]
    shared = (sizes, Buffers(), x, *maps)
    parts = run_blocks(
        _count_shared, blocks, *shared, n_jobs=n_jobs, verbose=verbose, label="Recall"
    )
    return np.concatenate(list(parts))
