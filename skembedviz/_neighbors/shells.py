"""Which of several nested neighborhoods hold each entry of a block of distances."""

import numpy as np

from .._utils import Array, slices
from .kernels import assign_shells, narrow_down
from .ties import TIE, all_ranks

MAX_SIZES = 64  # beyond which it is cheaper to sort each row
N_BUCKETS = 2048


def _order_statistics(D: Array, ranks: Array) -> Array:
    """Return the entries of each row at these ranks, which lie in its lower half.

    The leading bits of a float rise with it. They make 128 buckets to an octave, which
    are counted, and only the few that hold one of the ranks are sorted.
    """
    buckets = np.maximum(D.view(np.int64), 0)
    buckets >>= 45
    probe = np.sort(buckets[:, :: D.shape[1] // 32 + 1], axis=1)
    buckets -= probe[:, probe.shape[1] // 2, None] - (N_BUCKETS - 256)
    buckets = buckets.clip(0, N_BUCKETS - 1, out=buckets).astype(np.uint16)
    kept = np.full((len(D), D.shape[1] + 1), np.inf)
    table, places = (
        np.empty((2, N_BUCKETS), np.intp),
        np.empty((len(D), len(ranks)), np.intp),
    )
    most = narrow_down(D, buckets, ranks, table, kept, places)
    return np.take_along_axis(np.sort(kept[:, :most], axis=1), places, axis=1)


def find_shells(D: Array, sizes: Array) -> Array:
    """Return, for each entry, how many neighborhoods of these sizes leave it out.

    That needs the distance at which each ends, and no rank of any entry. The sizes
    must rise, and ``D`` must be float64.
    """
    if len(sizes) > MAX_SIZES:
        return np.searchsorted(sizes, all_ranks(D))
    shells = np.empty(D.shape, dtype=np.uint8)
    ranks = np.column_stack([sizes - 1, sizes]).ravel()
    for part in slices(len(D), 2**16 // D.shape[1]):
        values = _order_statistics(D[part], ranks)
        last_inside, first_outside = values[:, ::2], values[:, 1::2]
        margin = TIE * np.abs(last_inside)
        low, high = last_inside - margin, last_inside + margin
        assign_shells(D[part], sizes, low, high, first_outside <= high, shells[part])
    return shells
