"""Which rows get a thumbnail, and where each stands. All is in display coordinates."""

from typing import cast

import numpy as np
from matplotlib.transforms import BboxBase
from scipy import ndimage
from scipy.spatial import KDTree

from .._analysis import Classes, Target
from .._scene import Scene
from .._utils import Array
from .screen import clear_of

CANDIDATES = 1500
SPACING = 1.6  # between thumbnails, in their own size, when their number is free
MAX_HIDDEN = 1 / 3  # of the rows of an island
MIN_ISLAND = 5  # rows; fewer are scattered points, which their thumbnail may replace
CLUMP = 0.6  # of the rows in a box twice as wide; at the corner of a cloud it is 0.45
SMALL_ISLAND = 0.005  # of the rows in view; a smaller one is not sure of a thumbnail
MAX_SURE = 40  # classes, and islands, that each get one
POOL = 50  # rows around a spot, among which the usual ones are sought
USUAL = 0.4  # the share of them that count as usual

# The places beside a row, in thumbnails from it: squares of 16 places each.
_TURNS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2)
_SQUARE = _TURNS / np.abs(_TURNS).max(axis=1, keepdims=True)
OFFSETS = np.vstack([reach * _SQUARE for reach in (0.8, 1.05, 1.3, 1.6, 2.0, 2.5)])


def _typicality(target: Target, rows: Array, neighbors: Array) -> Array:
    """Return, from 0 to 1, how much each row is like its neighbors on the screen."""
    if target is None:
        return np.ones(len(rows))
    if isinstance(target, Classes):
        return (target.codes[neighbors] == target.codes[rows, None]).mean(axis=1)
    values = np.nan_to_num(target.values[neighbors], posinf=0, neginf=0)
    gap = np.abs(target.values[rows] - np.median(values, axis=1))
    return np.nan_to_num(1 / (1 + 4 * gap / (values.std() or 1)))


def _covered(xy: Array, centers: Array, size: float) -> Array:
    """Return about how many points a thumbnail at each center would cover."""
    cell = ((np.vstack([centers, xy]) - xy.min(axis=0)) * 3 / size).astype(int) + 1
    width = cell[:, 1].max() + 2
    flat = cell[:, 0] * width + cell[:, 1]
    counts = np.bincount(flat[len(centers) :], minlength=flat.max() + width + 2)
    around = np.add.outer([-width, 0, width], [-1, 0, 1]).ravel()
    return counts[flat[: len(centers), None] + around].sum(axis=1)


def _islands(xy: Array, tree: KDTree, size: float) -> Array:
    """Return the island of each point: the occupied cells of a grid that touch."""
    probes = xy[:: len(xy) // 300 + 1]
    # Among sparse points it takes a wider gap to part two islands.
    spacing = np.median(tree.query(probes, [min(4, len(xy))])[0])
    cells = ((xy - xy.min(axis=0)) / max(size / 5, 2 * spacing)).astype(int)
    is_occupied = np.zeros(cells.max(axis=0) + 1, dtype=bool)
    is_occupied[tuple(cells.T)] = True
    return ndimage.label(is_occupied, np.ones((3, 3)))[0][tuple(cells.T)] - 1


class Layout:
    """Thumbnails of this ``size`` for the ``rows`` at ``xy``.

    Attributes
    ----------
    chosen : list of int
        The positions in ``rows`` that have one so far.
    centers : ndarray of shape (n_chosen, 2)
        Where each stands: on its row, or beside it.
    """

    def __init__(
        self,
        scene: Scene,
        rows: Array,
        xy: Array,
        size: float,
        bounds: BboxBase,
        obstacles: Array,
    ) -> None:
        self.distances, self.rows, self.xy, self.size = scene.distances, rows, xy, size
        self.groups, self.bounds, self.obstacles = scene.groups, bounds, obstacles
        is_classes = isinstance(self.groups, Classes)
        self.codes = cast(Classes, self.groups).codes[rows] if is_classes else 0 * rows
        self.tree = KDTree(xy, balanced_tree=False, compact_nodes=False)
        self.in_sizes = np.ascontiguousarray(xy.T / size)
        self.is_clear = clear_of(xy, size / 2, bounds, obstacles)
        self.islands = _islands(xy, self.tree, size)
        self.island_sizes = sizes = np.bincount(self.islands)
        # How many more rows of each island may be hidden.
        self.spare = np.where(sizes < MIN_ISLAND, np.inf, MAX_HIDDEN * sizes)
        self.gap = np.full(len(rows), np.inf)  # to the nearest chosen row, in sizes
        self.chosen: list[int] = []
        self.centers = np.zeros((0, 2))

    def _steps_from(self, point: Array) -> Array:
        """Return how far each row is from a point, in thumbnails along either axis."""
        x, y = self.in_sizes
        return np.maximum(
            np.abs(x - point[0] / self.size), np.abs(y - point[1] / self.size)
        )

    def _usual_near(self, spot: int) -> tuple[int, bool]:
        """Return the row to show for a spot, and whether it is a usual one.

        That is the nearest row of its class and island that has room, and whose input
        is closer to the rows around it than theirs mostly is.
        """
        if self.distances is None or len(self.rows) < 8:
            return spot, True
        reach, pool = self.tree.query(self.xy[spot], min(POOL, len(self.rows)))
        is_near = reach <= max(3 * self.size, reach[7])  # and not on another island
        reach, pool = reach[is_near], pool[is_near]
        distances = np.sort(self.distances(self.rows[pool]), axis=1)
        oddness = distances[:, 1:8].mean(axis=1)
        share_below = np.searchsorted(np.sort(oddness), oddness) / len(pool)
        costs = share_below + 0.12 * reach / self.size
        is_eligible = self.gap[pool] >= min(self.gap[spot], 1)
        is_eligible &= self.codes[pool] == self.codes[spot]
        is_eligible &= self.is_clear[pool] | (not self.is_clear[spot])
        is_eligible &= reach <= 2 * self.size
        if self.island_sizes[self.islands[spot]] >= MIN_ISLAND:
            is_eligible &= self.islands[pool] == self.islands[spot]
        if not is_eligible.any():
            return spot, False
        best = np.where(is_eligible, costs, np.inf).argmin()
        return int(pool[best]), bool(share_below[best] <= USUAL)

    def _best_of(self, row: int, offsets: Array) -> tuple[Array, Array] | None:
        """Return the best free one of these places, and what it hides by island."""
        reaches = np.abs(offsets).max(axis=1)
        centers = self.xy[row] + self.size * offsets
        is_free = clear_of(centers, self.size / 2, self.bounds, self.obstacles)
        is_free &= (
            np.abs(centers[:, None] - self.centers).max(axis=2) >= self.size
        ).all(axis=1)
        if not is_free.any():
            return None
        centers, offsets = centers[is_free], offsets[is_free]
        near = np.flatnonzero(self._steps_from(self.xy[row]) < reaches.max() + 1)
        steps = np.abs(centers[:, None] - self.xy[near]).max(axis=2) / self.size
        hides = steps < 0.5
        n_hidden = hides.sum(axis=1)
        # A clump that hangs on a larger island must not vanish either.
        is_clump = (n_hidden >= MIN_ISLAND) & (
            n_hidden > CLUMP * (steps < 1).sum(axis=1)
        )
        # Hiding a few rows is as bad as a line that is longer by one thumbnail.
        costs = np.hypot(*offsets.T) + np.sqrt(n_hidden / (1 + len(near) / 200))
        for best in np.argsort(costs, kind="stable")[:8]:
            hidden = np.bincount(
                self.islands[near[hides[best]]], minlength=len(self.spare)
            )
            if (hidden <= self.spare).all() and not is_clump[best]:
                return centers[best], hidden
        return None

    def _take(self, spot: int, is_needed: bool, is_additive: bool) -> None:
        """Show a usual row at or near ``spot``, or any row if one ``is_needed``.

        Where that ``is_additive``, all thumbnails share what an island can spare.
        """
        row, is_usual = self._usual_near(spot)
        if not (is_usual or is_needed):
            return
        place = self._best_of(row, np.zeros((1, 2)))
        # In a large cloud a line would only add clutter, for there are other rows.
        if place is None and (is_needed or self._is_crowded(row)):
            place = self._best_of(row, OFFSETS)
        if place is not None:
            center, hidden = place
            self.chosen.append(row)
            self.centers = np.vstack([self.centers, center])
            self.spare -= hidden * is_additive
            for point in (self.xy[row], center):
                np.minimum(self.gap, self._steps_from(point), out=self.gap)

    def _is_crowded(self, row: int) -> bool:
        """Tell whether a thumbnail on this row would hide too much of its island."""
        own = self.islands[row]
        is_under = self._steps_from(self.xy[row]) < 0.5
        return bool(np.sum(self.islands[is_under] == own) > self.spare[own])

    def _spots(self) -> Array:
        """Return all rows; of many, one of each class and island in each small cell."""
        if len(self.rows) <= CANDIDATES:
            return np.arange(len(self.rows))
        cell = (self.xy * 2.5 / self.size).astype(np.int64)
        keys = (cell[:, 0] * 2**13 + cell[:, 1]) * 2**13 + self.islands
        return np.sort(np.unique(keys * 2**24 + self.codes, return_index=True)[1])

    def fill(self, count: int | None) -> None:
        """Choose ``count`` thumbnails, or with None as many as leave the map readable.

        Each class gets one where it is most at home, and then each island. After that
        the widest gaps are filled.
        """
        spots, n = self._spots(), len(self.rows)
        covered = _covered(self.xy, self.xy[spots], self.size)
        neighbors = self.tree.query(self.xy[spots], range(1, min(n, 9) + 1))[1]
        typical = _typicality(self.groups, self.rows[spots], self.rows[neighbors])
        # A lone point is not typical of anything, and a crowd should stay visible.
        merit = (0.05 + typical**2) * np.minimum(covered / 6, 1) / (1 + 4 * covered / n)
        merit *= np.where(self.is_clear[spots], 1, 0.2)
        most, is_free = n if count is None else count, count is None

        least_sizes = 1, max(MIN_ISLAND, SMALL_ISLAND * n)
        for labels, least in zip((self.codes, self.islands), least_sizes, strict=True):
            sizes = np.bincount(labels)
            for label in np.argsort(-sizes, kind="stable")[: count or MAX_SURE]:
                if sizes[label] < least or len(self.chosen) == most:
                    break
                worth = merit * np.clip(self.gap[spots], 0.1, SPACING)
                worth *= labels[spots] == label
                for spot in spots[
                    np.argsort(-worth)[: min(3, np.count_nonzero(worth))]
                ]:
                    if label not in labels[self.chosen]:
                        self._take(spot, is_needed=True, is_additive=is_free)

        is_untried = self.is_clear[spots]
        while len(self.chosen) < most:
            gap = self.gap[spots]
            fits = (gap >= 1) & is_untried
            if is_free:
                fits &= gap >= SPACING * np.minimum(0.4 + covered / 5, 1)
                fits &= typical >= 0.4 * np.median(typical)
            worth = merit * np.minimum(gap, 3 * SPACING) * fits
            if not worth.any():
                break
            best = worth.argmax()
            self._take(spots[best], not is_free or gap[best] > 2 * SPACING, is_free)
            is_untried &= self._steps_from(self.xy[spots[best]])[spots] > 0.5 * is_free
