"""Computing a distance once for both of its rows."""

from .._utils import Array
from .euclidean import EuclideanSpace

MIN_COLUMNS = 200  # below which a product is as cheap as a copy
REACH = 6144  # rows ahead for which distances are kept: at most 2 * REACH**2 bytes


class Mirror:
    """Float32 distances that a block of rows has computed, kept for later blocks.

    The distances from one block to another are a *tile*, and its transpose holds those
    back. ``blocks`` are runs of consecutive rows, which cover a space in order. A block
    computes whatever has not been left for it when it starts, so threads never wait.
    """

    def __init__(self, blocks: list[Array]) -> None:
        self.stops = {int(rows[0]): int(rows[-1]) + 1 for rows in blocks}
        # waiting[later][earlier] is the tile that one block left for another that has
        # not started. A block goes by its first row.
        self.waiting: dict[int, dict[int, Array]] = {start: {} for start in self.stops}

    def __reduce__(self) -> tuple:
        return type(self), ([],)  # a worker of a cluster sees only some of the blocks

    def block(self, space: EuclideanSpace, rows: Array, out: Array) -> Array:
        """Fill ``out`` with the distances from one of the blocks to all rows."""
        start, filled = int(rows[0]), 0
        # A copy, for another thread may be about to add a tile.
        for earlier, tile in sorted(self.waiting.pop(start, {}).copy().items()):
            if filled < earlier:
                missing = slice(filled, earlier)
                space.coarse_block(rows, missing, out[:, missing], space)
            filled = earlier + len(tile)
            out[:, earlier:filled] = tile.T
        space.coarse_block(rows, slice(filled, None), out[:, filled:], space)
        self._leave_tiles(start, out)
        return out

    def _leave_tiles(self, start: int, distances: Array) -> None:
        """Keep a block's tiles for the blocks within ``REACH`` not yet started."""
        later = start + len(distances)
        while later in self.stops and later < start + REACH:
            stop, tiles = self.stops[later], self.waiting.get(later)
            if tiles is not None:
                tiles[start] = distances[:, later:stop].copy()
            later = stop
