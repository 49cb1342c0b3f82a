"""The approximate search: each row's nearest among the cells that it probes.

All rows that probe one cell meet it in one float32 product, and each keeps a shortlist
of the nearest that it has met. Those are then measured exactly. A row whose shortlist
rounding leaves in doubt, as among masses of ties, is searched again in a ``Block``.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .._utils import Array, slices
from .cells import Cells
from .euclidean import COARSE_UNIT, EuclideanSpace
from .kernels import extend_shortlists
from .ranks import Block, Buffers, rows_per_block
from .ties import sorted_columns

CACHED_DISTANCES = 2**17  # that are computed at a time
ROUGH = 0.01  # the most by which a rough distance may err, in gaps between neighbors
SPARE = 8  # entries that a shortlist keeps beyond the k nearest, to see past rounding


def _room(k: int) -> int:
    return 2 * k + 96


def rows_per_task(n_columns: int, k: int, n_probes: int) -> int:
    """Return enough rows that many probe each cell, within about 30 MB."""
    return max(min(int(16 * n_columns**0.5), 2**21 // (_room(k) + 3 * n_probes)), 64)


def _by_cell(cells: Array) -> Iterator[tuple[int, Array]]:
    """Yield each cell in this 2-D array, with the rows that name it."""
    entries = np.argsort(cells, axis=None, kind="stable")
    named, firsts = np.unique(cells.ravel()[entries], return_index=True)
    rows = np.split(entries // max(cells.shape[1], 1), firsts)[1:]
    return zip(named.tolist(), rows, strict=True)


class Probe:
    """The search for some ``rows``, which start in the cells ``homes``.

    As in a ``Block``, they are rows of ``source`` if it is given. Otherwise they belong
    to ``space``, and no row is its own neighbor.

    A row's shortlist holds all that it has met below its entry in ``limits``:
    ``counts`` float32 ``values``, and their ``places`` in ``cells.order``.
    """

    def __init__(
        self,
        space: EuclideanSpace,
        cells: Cells,
        rows: Array,
        homes: Array,
        source: EuclideanSpace | None,
        k: int,
        buffers: Buffers,
    ) -> None:
        self.space, self.cells, self.rows, self.homes = space, cells, rows, homes
        self.source, self.skips_own = source or space, source is None
        self.k, self.buffers = k, buffers
        self.values = buffers.get("values", (len(rows), _room(k)), np.float32)
        self.places = buffers.get("places", (len(rows), _room(k)), np.int32)
        self.counts = np.zeros(len(rows), dtype=np.intp)
        self.limits = np.full(len(rows), np.inf, dtype=np.float32)

    def _meet(self, left: Array, cells: Array, skips_own: bool) -> None:
        """Extend each row's shortlist from its ``cells``, of shape (n_rows, any)."""
        shortlists = self.values, self.places, self.counts, self.limits
        for cell, visitors in _by_cell(cells):
            span = self.cells.span(cell)
            members = self.cells.order[span]
            right = self.space.coarse.matrix.take(members, axis=0).T
            for part in slices(len(visitors), max(CACHED_DISTANCES // len(members), 8)):
                at = visitors[part]
                D = self.buffers.get("distances", (len(at), len(members)), np.float32)
                np.matmul(left.take(at, axis=0), right, out=D)
                if skips_own:
                    D[np.arange(len(at)), members.searchsorted(self.rows[at])] = np.inf
                extend_shortlists(D, at, span.start, self.k + SPARE, *shortlists)

    def _sorted(self, part: slice) -> tuple[Array, Array]:
        """Return these rows' ``values`` in order, padded with inf, and ``places``."""
        counts = self.counts[part, None]
        width = max(counts.max(), self.k)
        # The bits of a positive float rise with it, so one sort orders both.
        keys = self.values[part, :width].clip(0).view(np.int32).astype(np.int64)
        np.copyto(
            keys, np.float32(np.inf).view(np.int32), where=np.arange(width) >= counts
        )
        keys <<= 32
        keys |= self.places[part, :width].view(np.uint32)
        keys.sort(axis=1)
        return (keys >> 32).astype(np.int32).view(np.float32), keys.astype(np.int32)

    def _are_fine_enough(self, at: Array, values: Array) -> Array:
        """Tell which rows' nearest are far apart, beside the rounding of float32."""
        first, kth = values[:, 0], values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            gap = np.minimum(first, values[:, self.k // 4] - first)
            return self.source.doubt(self.rows[at], kth) < ROUGH * gap

    def _measured(
        self, at: Array, values: Array, places: Array
    ) -> tuple[Array, Array, Array]:
        """Return those of the rows ``at`` that are in no doubt, and their nearest."""
        k, kth = self.k, values[:, self.k - 1]
        with np.errstate(invalid="ignore"):
            reach = kth + self.source.doubt(self.rows[at], kth)
        is_sure = reach < self.limits[at]
        at, is_near = at[is_sure], values[is_sure] <= reach[is_sure, None]
        counts = is_near.sum(axis=1)
        is_real = np.arange(counts.max(initial=k)) < counts[:, None]
        found = np.full(is_real.shape, len(self.space))
        found[is_real] = self.cells.order[places[is_sure][is_near]]
        found.sort(axis=1)  # for a tie goes to the earlier row
        distances = np.full(found.shape, np.inf)
        i = np.arange(len(at)).repeat(counts)
        distances[is_real] = self.space.pairs(
            self.rows[at], i, found[is_real], self.source
        )
        best = np.arange(len(at))[:, None], sorted_columns(distances)[:, :k]
        return at, found[best], distances[best]

    def _from_blocks(
        self, doubtful: Array, probes: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield some of the ``doubtful`` rows at a time, and their nearest."""
        allocate = partial(self.buffers.get, "distances")
        source = None if self.skips_own else self.source
        for home, among in _by_cell(self.homes[doubtful, None]):
            columns = self.cells.rows_around(home, probes[doubtful[among]], 2 * self.k)
            for part in slices(len(among), rows_per_block(len(columns))):
                at = doubtful[among[part]]
                block = Block(self.space, self.rows[at], source, allocate, columns)
                yield at, *block.nearest(self.k)

    def nearest(self, n_probes: int, rough: bool = False) -> tuple[Array, Array]:
        """Return the ``k`` nearest to each row in order, and how far they are.

        If ``rough``, a row keeps its float32 distances where those are fine enough.
        """
        n, factor = len(self.rows), self.source.coarse
        probes = self.cells.probes(factor.matrix[self.rows], self.homes, n_probes)
        left = factor.left(self.rows)
        # At home first, after which most of what a row meets is above its limit.
        self._meet(left, self.homes[:, None], self.skips_own)
        self._meet(left, probes, skips_own=False)

        found, distances = np.full((n, self.k), -1), np.empty((n, self.k))
        for part in slices(n, CACHED_DISTANCES // _room(self.k)):
            at = np.arange(part.start, part.stop)
            values, places = self._sorted(part)
            if rough:
                found[part] = self.cells.order.take(places[:, : self.k], mode="clip")
                distances[part] = values[:, : self.k]
                distances[part] *= self.space.gain / COARSE_UNIT**2
                left_over = ~self._are_fine_enough(at, values)
                at, values, places = at[left_over], values[left_over], places[left_over]
                found[at] = -1
            at, *nearest = self._measured(at, values, places)
            found[at], distances[at] = nearest
        for at, *nearest in self._from_blocks(np.flatnonzero(found[:, 0] < 0), probes):
            found[at], distances[at] = nearest
        return found, distances
