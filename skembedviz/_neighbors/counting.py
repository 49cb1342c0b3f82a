"""Holding rows of distances against limits, to find or count what lies below.

Counting ranks an entry at the same cost however far it is. Near entries are cheaper
to rank by sorting all that lies below them.
"""

import math
from collections.abc import Iterator

import numpy as np

from .._utils import Array, slices

PROBE = 256  # columns that tell about how far an entry is; their order is random
PROBE_STEP = 4  # of the probe's entries, every so many are tried as a limit
SORT_COST = 50  # of sorting a whole row, in units of counting for one entry
FLAGS_AT_ONCE = 2**22
LANE = 255  # flags that one byte can add up


def _flags(shape: tuple[int, ...], n: int) -> Array:
    """Return room for rows of ``n`` flags, padded as ``_count`` needs them."""
    n_groups = math.ceil(n / (8 * LANE))
    flags = np.empty((*shape, 8 * n_groups * math.ceil(n / (8 * n_groups))), dtype=bool)
    flags[..., n:] = False
    return flags


def _count(flags: Array) -> Array:
    """Sum flags along the last axis, eight to a word: ten times faster than sum."""
    n_groups = math.ceil(flags.shape[-1] / (8 * LANE))
    words = flags.view(np.uint64).reshape(*flags.shape[:-1], n_groups, -1)
    return words.sum(axis=-1).view(np.uint8).sum(axis=-1, dtype=np.intp)


def at_most(D: Array, limit: Array) -> Array:
    """Return the flat positions where ``D <= limit``; fastest if there are few."""
    flags = _flags((), D.size)
    np.less_equal(D, limit, out=flags[: D.size].reshape(D.shape))
    words = flags.view(np.uint64)
    hits = np.flatnonzero(words != 0)
    within = np.flatnonzero(words.take(hits).view(bool))
    return hits.take(within >> 3) * 8 + (within & 7)


def choose_far(D: Array, high: Array, wanted: Array) -> Array:
    """Tell which wanted entries to count, so that the rest are cheap to sort."""
    probe = np.sort(D[:, :PROBE], axis=1)
    steps = np.arange(0, probe.shape[1], PROBE_STEP)
    limits, asked = probe.T[steps], np.where(wanted, high, -np.inf)
    beyond = np.ascontiguousarray(asked.T)[:, None] > np.ascontiguousarray(limits)
    n_beyond = beyond.sum(axis=0, dtype=np.min_scalar_type(len(beyond)))
    best = np.argmin(n_beyond + steps[:, None] * (SORT_COST / probe.shape[1]), axis=0)
    return asked > limits[best, np.arange(len(D)), None]


def count_below(
    D: Array, low: Array, high: Array, far: Array
) -> Iterator[tuple[Array, Array, Array, Array, Array]]:
    """Hold the rows of ``D`` against the bands ``[low, high]`` of their far entries.

    Yields, a few entries at a time: their rows and places in ``far``; how many
    distances lie below each band; which bands hold more than one distance; and
    for each of those a row of flags that marks them.
    """
    n, n_far = D.shape[1], far.sum(axis=1)
    bounds = np.stack([low, np.nextafter(high, np.inf)], axis=-1)
    room = _flags((max(FLAGS_AT_ONCE // (2 * n), n_far.max()), 2), n)
    # Rows with equally many far entries make one array.
    for size in np.unique(n_far[n_far > 0]):
        alike = np.flatnonzero(n_far == size)
        for part in slices(len(alike), len(room) // size):
            rows = alike[part]
            i, q = rows.repeat(size), np.nonzero(far[rows])[1]
            flags = room[: len(i)]
            np.less(
                D[rows, None],
                bounds[i, q].reshape(len(rows), -1, 1),
                out=flags.reshape(len(rows), 2 * size, -1)[..., :n],
            )
            n_below, n_up_to = _count(flags).T
            shared = np.flatnonzero(n_up_to - n_below > 1)
            inside = flags[shared, 1, :n] > flags[shared, 0, :n]
            yield i, q, n_below, shared, inside
