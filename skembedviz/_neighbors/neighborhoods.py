"""Comparing each row's neighborhood in two spaces, block by block."""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._utils import Array, run_blocks, slices
from .mirror import MIN_COLUMNS, Mirror
from .ranks import MAX_COUNTED, Block, Buffers, rows_per_block
from .spaces import Space
from .ties import are_tied
from .windows import SortedMap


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
    shown, distances = on_map.nearest(k + 1)
    n_tied = are_tied(distances[:, :k], distances[:, k:]).sum(axis=1)
    shown = shown[:, :k]
    is_missed, is_false = ~are_among(true, shown), ~are_among(shown, true)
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
    mirror = Mirror(blocks) if is_symmetric and x.X.shape[1] >= MIN_COLUMNS else None
    sorted_map = SortedMap.of(y) if k <= MAX_COUNTED else None
    shared = (x, y, *(new or (None, None)), k, Buffers(), mirror, sorted_map)
    parts = run_blocks(
        _compare, blocks, *shared, n_jobs=n_jobs, verbose=verbose, label="Scores"
    )
    fields = zip(*parts, strict=True)
    return Comparison(*(np.concatenate(field)[places] for field in fields))
