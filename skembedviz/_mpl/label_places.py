"""Where the name of a class goes: on its rows, or beside them on a leader line."""

from typing import NamedTuple, cast

import numpy as np
from matplotlib.transforms import BboxBase
from scipy.ndimage import gaussian_filter, uniform_filter
from scipy.spatial import KDTree

from .._utils import Array
from .screen import clear_of

GRID = 64
SMOOTHING = 1.8  # cells
MAX_HIDDEN = 0.4  # share of its class that a name may cover
LEAST_PURITY = 0.55  # of that at the heart of its class, around a name without a line
REACH = 2.0  # pixels of margin around the end of a leader line


class Place(NamedTuple):
    """The center of a name, and the line from its edge to a row if it needs one."""

    center: Array
    leader: Array | None  # of shape (2, 2), which ends at the row


def _cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def crosses(starts: Array, end: Array, line: Array) -> Array:
    """Tell which of the segments from ``starts`` to ``end`` cross ``line``."""
    along, first, second = line[1] - line[0], line[0] - end, line[1] - end
    parts_ours = _cross(along, starts - line[0]) * _cross(along, end - line[0]) < 0
    return parts_ours & (_cross(starts - end, first) * _cross(starts - end, second) < 0)


class LabelLayout:
    """Places names one at a time, each clear of the earlier ones and of their lines.

    ``xy`` holds the rows in view, in display coordinates, and ``obstacles`` the
    extents of what else is in ``bounds``.
    """

    def __init__(self, xy: Array, bounds: BboxBase, obstacles: Array) -> None:
        self.xy, self.bounds, self.obstacles = xy, bounds, obstacles
        cell = np.minimum(((xy - bounds.p0) / bounds.size * GRID).astype(int), GRID - 1)
        self.cells = cell[:, 0] * GRID + cell[:, 1]
        grid = np.indices((GRID, GRID)).reshape(2, -1).T
        self.centers = (grid + 0.5) / GRID * bounds.size + bounds.p0
        self.total = self._density(self.cells) + 1e-12
        self.leaders: list[Array] = []

    def _counts(self, cells: Array) -> Array:
        return np.bincount(cells, minlength=GRID**2).reshape(GRID, GRID).astype(float)

    def _density(self, cells: Array) -> Array:
        return gaussian_filter(self._counts(cells), SMOOTHING, mode="constant").ravel()

    def _covered(self, center: Array, half: Array) -> Array:
        return (np.abs(self.xy - center) < half).all(axis=1)

    def _on_rows(
        self, merit: Array, is_own: Array, half: Array, purity: float
    ) -> Array | None:
        """Return the center of most merit that covers rows of the class, if few.

        ``purity`` is the class's share of the rows where it is most concentrated.
        """
        for at in np.argsort(-merit)[:12]:
            n_covered = self._covered(self.centers[at], half)[is_own].sum()
            if merit[at] == -np.inf or n_covered > MAX_HIDDEN * is_own.sum():
                break
            # A reader takes it for the name of the rows that lie around it.
            around = self._covered(self.centers[at], half + half[1])
            if n_covered and is_own[around].mean() >= LEAST_PURITY * purity:
                return self.centers[at]
        return None

    def _beside(self, anchor: Array, clear: Array, half: Array) -> Place:
        """Return the nearest clear place that hides little and crosses nothing."""
        centers = self.centers[clear]
        edges = np.clip(anchor, centers - half, centers + half)
        size = np.maximum(2 * half / self.bounds.size * GRID, 1).round().astype(int)
        hidden = uniform_filter(self._counts(self.cells), size + 1, mode="constant")
        lengths = np.hypot(*(edges - anchor).T) / half[1]  # in half heights of a name
        costs = lengths + 0.1 * np.hypot(*(centers - anchor).T) / half[1]
        costs += 5 * np.minimum(hidden.ravel()[clear] * np.prod(size + 1) / 8, 1)
        costs += 50 * (lengths < 0.5)  # it would sit on the very row that it points to
        for line in self.leaders:
            costs += 30 * crosses(edges, anchor, line)
        for x0, y0, x1, y1 in self.obstacles:
            if not (x0 < anchor[0] < x1 and y0 < anchor[1] < y1):
                for diagonal in np.array([[[x0, y0], [x1, y1]], [[x0, y1], [x1, y0]]]):
                    costs += 15 * crosses(edges, anchor, diagonal)
        best = costs.argmin()
        return Place(centers[best], np.array([edges[best], anchor]))

    def _clear(self, half: Array) -> Array:
        """Tell which centers keep a name off the earlier ones and their lines."""
        steps = np.linspace(0, 1, 12)[:, None]
        dots = [line[0] + steps * (line[1] - line[0]) for line in self.leaders]
        clear = clear_of(self.centers, half, self.bounds, self.obstacles)
        if dots:
            tree = KDTree(np.vstack(dots) / (half + REACH))
            clear &= tree.query(self.centers / (half + REACH), p=np.inf)[0] > 1
        return clear

    def place(self, is_own: Array, half: Array) -> Place | None:
        """Place the name of the rows ``is_own``; None if there is no room for it."""
        clear = self._clear(half)
        if not clear.any():
            return None
        # Its density times its share; not where it is sparse, however alone it is.
        crowding = self._density(self.cells[is_own])
        concentration = crowding**2 / self.total * (crowding > crowding.max() / 3)
        peak = self.centers[concentration.argmax()]
        reach = np.hypot(*(self.centers - peak).T) / self.bounds.width
        merit = concentration / concentration.max() - reach
        merit[~clear | (concentration < concentration.max() / 8)] = -np.inf
        purity = (crowding / self.total)[concentration.argmax()]
        if (center := self._on_rows(merit, is_own, half, purity)) is not None:
            place = Place(center, None)
        else:
            own = self.xy[is_own]
            is_free = clear_of(own, 0, self.bounds, self.obstacles)
            distances = np.hypot(*(own - peak).T) + ~is_free * self.bounds.width / 8
            place = self._beside(own[distances.argmin()], clear, half)
            self.leaders.append(cast(Array, place.leader))
        box = np.r_[place.center - half, place.center + half]
        self.obstacles = np.vstack([self.obstacles, box])
        return place
