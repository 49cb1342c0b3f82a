"""Computing a distance once for both of its rows."""

from .._utils import Array
from .euclidean import EuclideanSpace

MIN_COLUMNS = 200  # below which a product is as cheap as a copy
REACH = 6144  # rows ahead for which distances are kept: at most 2 * REACH**2 bytes


class Mirror:
    """Float32 distances that a block of rows has computed, kept for later blocks.

    ``blocks`` are runs of consecutive rows, which cover a space in order. A block
    computes whatever has not been left for it when it starts, so threads never wait.
    """

    def __init__(self, blocks: list[Array]) -> None:
        self.stops = {int(rows[0]): int(rows[-1]) + 1 for rows in blocks}
        # By the first row of a block yet to start, then by the first of the columns.
        self.waiting: dict[int, dict[int, Array]] = {start: {} for start in self.stops}

    def __reduce__(self) -> tuple:
        return type(self), ([],)  # a worker of a cluster sees only some of the blocks

    def block(self, space: EuclideanSpace, rows: Array, out: Array) -> Array:
        """Return the ``coarse_block`` of one of the blocks, to all rows."""
        start, done = int(rows[0]), 0
        for first, tile in sorted(self.waiting.pop(start, {}).copy().items()):
            if done < first:
                space.coarse_block(rows, slice(done, first), out[:, done:first], space)
            done = first + len(tile)
            out[:, first:done] = tile.T
        space.coarse_block(rows, slice(done, None), out[:, done:], space)

        for later, tiles in self.waiting.copy().items():
            if start < later < start + REACH:
                tiles[start] = out[:, later : self.stops[later]].copy()
        return out
