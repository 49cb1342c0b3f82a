"""Choosing which rows get a thumbnail, from where the rows are on the screen."""

from typing import cast

import numpy as np
from scipy.spatial import KDTree

from .._analysis import Classes, Target
from .._scene import Scene
from .._utils import Array

CANDIDATES = 1500
SPACING = 1.6  # between thumbnails, in their own size, when their number is free
MAX_HIDDEN = 0.4  # share of the points that thumbnails may then cover
POOL = 50  # rows around a spot, among which the usual ones are sought
USUAL = 0.4  # the share of them that count as usual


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


class _Choice:
    """The thumbnails so far, and how much room they leave each row."""

    def __init__(
        self,
        scene: Scene,
        rows: Array,
        xy: Array,
        clear: Array,
        size: float,
    ) -> None:
        self.likeness, self.rows, self.xy, self.size = scene.likeness, rows, xy, size
        groups = scene.groups
        is_classes = isinstance(groups, Classes)
        self.codes = cast(Classes, groups).codes[rows] if is_classes else 0 * rows
        self.tree = KDTree(xy, balanced_tree=False, compact_nodes=False)
        self.covered = _covered(xy, xy, size)
        self.gap = np.where(clear, np.inf, 0)  # to the nearest chosen, in sizes
        self.in_sizes = np.ascontiguousarray(xy.T / size)
        self.chosen: list[int] = []
        self.n_hidden = 0

    def steps_from(self, row: int) -> Array:
        """Return how far each row is from this one, in thumbnails along either axis."""
        x, y = self.in_sizes
        return np.maximum(np.abs(x - x[row]), np.abs(y - y[row]))

    def _usual_near(self, spot: int) -> tuple[int, bool]:
        """Return the row to show for a spot, and whether it is a usual one.

        That is the nearest row of its class that has room, and whose input is closer
        to the rows around it than theirs mostly is.
        """
        if self.likeness is None or len(self.rows) < 8:
            return spot, True
        reach, pool = self.tree.query(self.xy[spot], min(POOL, len(self.rows)))
        is_near = reach <= max(3 * self.size, reach[7])  # and not on another island
        reach, pool = reach[is_near], pool[is_near]
        distances = np.sort(self.likeness(self.rows[pool]), axis=1)
        oddness = distances[:, 1:8].mean(axis=1)
        share_below = np.searchsorted(np.sort(oddness), oddness) / len(pool)
        costs = share_below + 0.12 * reach / self.size
        is_eligible = (self.gap[pool] >= 1) & (self.codes[pool] == self.codes[spot])
        is_eligible &= reach <= 2 * self.size
        if not is_eligible.any():
            return spot, False
        best = np.where(is_eligible, costs, np.inf).argmin()
        return int(pool[best]), bool(share_below[best] <= USUAL)

    def take(self, spot: int, at_any_rate: bool) -> None:
        """Show a usual row at or near ``spot``; any row if it must have one."""
        row, is_usual = self._usual_near(spot)
        if is_usual or at_any_rate:
            self.chosen.append(row)
            self.n_hidden += self.covered[row] - 1
            np.minimum(self.gap, self.steps_from(row), out=self.gap)


def _spots(xy: Array, clear: Array, codes: Array, size: float) -> Array:
    """Return the rows that are clear; of many, one of each class in each small cell."""
    spots = np.flatnonzero(clear)
    if len(spots) <= CANDIDATES:
        return spots
    cell = (xy[spots] * 2.5 / size).astype(np.int64)
    keys = (cell[:, 0] * 2**16 + cell[:, 1]) * 2**24 + codes[spots]
    return spots[np.sort(np.unique(keys, return_index=True)[1])]


def choose_thumbnails(
    scene: Scene, rows: Array, xy: Array, clear: Array, size: float, count: int | None
) -> list[int]:
    """Return positions in ``rows`` whose boxes of this ``size`` do not overlap.

    Only rows that are ``clear`` qualify. Each class gets one where it is most at home.
    Then the widest gaps are filled, which reaches every island, until there are
    ``count`` or, without a count, until the map would look crowded.
    """
    if not clear.any() or count == 0:
        return []
    choice = _Choice(scene, rows, xy, clear, size)
    spots = _spots(xy, clear, choice.codes, size)
    codes, covered = choice.codes[spots], choice.covered[spots]
    neighbors = choice.tree.query(xy[spots], range(1, min(len(rows), 9) + 1))[1]
    typical = _typicality(scene.groups, rows[spots], rows[neighbors])
    # A lone point is not typical of anything, and a crowd should stay visible.
    merit = (0.05 + typical**2) * np.minimum(covered / 6, 1)
    merit /= 1 + 4 * covered / len(rows)
    allowed = MAX_HIDDEN * len(rows)

    sizes = np.bincount(codes)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    for code in largest[: count or 40]:
        gap = choice.gap[spots]
        worth = merit * np.minimum(gap, SPACING) * ((codes == code) & (gap >= 1))
        if worth.any() and (count or choice.n_hidden <= 1.5 * allowed):
            choice.take(spots[worth.argmax()], at_any_rate=True)
    is_untried = np.ones(len(spots), dtype=bool)
    while count is None or len(choice.chosen) < count:
        gap = choice.gap[spots]
        fits = (gap >= 1) & is_untried
        if count is None:
            fits &= gap >= SPACING * np.minimum(0.4 + covered / 5, 1)
            fits &= covered <= allowed - choice.n_hidden + 1
            fits &= typical >= 0.4 * np.median(typical)
        worth = merit * np.minimum(gap, 3 * SPACING) * fits
        if not worth.any():
            break
        best = worth.argmax()
        choice.take(spots[best], at_any_rate=bool(count) or gap[best] > 2 * SPACING)
        if count is None:
            is_untried &= choice.steps_from(spots[best])[spots] > 0.5
    return choice.chosen
