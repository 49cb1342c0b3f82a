"""Where the rows of a map are on the screen right now."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist

from .._utils.blocks import slices
from .._utils.validation import Array
from .targets import Classes, Target

POOL = 6000  # rows that stand for the whole map when labels and thumbnails are placed
RARE = 40  # rows of each class that are always among them
CHUNK = 2**16


def to_plane(ax: Any, points: Array) -> tuple[Array, Array]:
    """Return the 2-D data coordinates of points, projecting them if they are 3-D."""
    if points.shape[1] == 2:
        return points[:, 0], points[:, 1]
    matrix = ax.get_proj()
    x, y, _, w = matrix[:, :3] @ points.T + matrix[:, 3:]
    return x / w, y / w


def to_screen(ax: Any, points: Array) -> tuple[Array, Array]:
    """Return the display coordinates of points."""
    x, y = to_plane(ax, points)
    if not ax.transData.is_affine:
        x, y = ax.transData.transform_non_affine(np.column_stack([x, y])).T
    matrix = ax.transData.get_affine().get_matrix()
    x = np.multiply(x, matrix[0, 0], dtype=float)
    y = np.multiply(y, matrix[1, 1], dtype=float)
    x += matrix[0, 2]
    y += matrix[1, 2]
    return x, y


def rows_within(ax: Any, points: Array, box: Any) -> Array:
    """Return the positions of the points that are shown inside ``box``."""
    x0, y0, x1, y1 = box.extents
    found = []
    for part in slices(len(points), CHUNK):
        x, y = to_screen(ax, points[part])
        found.append(
            part.start + np.flatnonzero((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))
        )
    return np.concatenate(found)


def axes_side(ax: Any) -> float:
    """Return the side, in points, of a square as large as the axes."""
    return float(np.sqrt(ax.bbox.width * ax.bbox.height)) * 72 / ax.figure.dpi


def marker_diameter(ax: Any, n_points: int) -> float:
    """Return a size, in points, at which this many markers show their density."""
    return min(0.082 * axes_side(ax) * max(n_points, 1) ** -0.3, 7.0)


class Cloud:
    """The coordinates that are drawn (NaN for rows left out), with their target."""

    def __init__(self, points: Array, target: Target) -> None:
        self.points, self.target = points, target
        self._pool: Array | None = None

    def _thinned(self, rows: Array | None) -> Array:
        """Return about ``POOL`` of these rows (None is all), losing no small class."""
        n = len(self.points) if rows is None else len(rows)
        keep = np.random.default_rng(0).choice(n, min(n, POOL), replace=False)
        if n > POOL and isinstance(self.target, Classes):
            codes = self.target.codes if rows is None else self.target.codes[rows]
            counts = self.target.counts if rows is None else np.bincount(codes)
            is_rare = (counts > 0) & (counts * POOL < RARE * n)
            if 0 < is_rare.sum() <= POOL // RARE:
                rare = np.flatnonzero(is_rare[codes])
                draws = np.random.default_rng(0).random(len(rare))
                keep = np.union1d(keep, rare[draws * counts[codes[rare]] < RARE])
        return keep if rows is None else rows[keep]

    def pool(self) -> Array:
        """Return rows that stand for the whole map."""
        if self._pool is None:
            rows = self._thinned(None)
            self._pool = rows[np.isfinite(self.points[rows, 0])]
        return self._pool

    def in_view(self, ax: Any) -> tuple[Array, Array]:
        """Return rows that stand for what is in view, and where they are shown."""
        rows = self.pool()
        if len(rows):
            rows = rows[rows_within(ax, self.points[rows], ax.bbox)]
        if len(self.points) > POOL and len(rows) < POOL / 2:
            rows = self._thinned(rows_within(ax, self.points, ax.bbox))
        return rows, np.column_stack(to_screen(ax, self.points[rows]))


class Layer(Artist):
    """An artist that lays itself out, in screen space, each time it is drawn."""

    axes: Any

    def __init__(self) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.bboxes: list[Any] = []

    def obstacles(self, renderer: Any) -> Array:
        """Return the extents of what was laid out before, or is fixed, in the axes."""
        boxes = [
            t.get_window_extent(renderer)
            for t in self.axes.texts
            if t.get_visible() and t.get_text()
        ]
        for other in sorted(self.axes.artists, key=Artist.get_zorder):
            if other is self:
                break
            if isinstance(other, Layer) and other.get_visible():
                boxes += other.bboxes
        return np.reshape([box.extents for box in boxes], (-1, 4))


def clear_of(centers: Array, half: Any, bounds: Any, obstacles: Array) -> Array:
    """Tell which boxes with these centers are inside ``bounds`` and hit no obstacle."""
    x, y = centers.T
    dx, dy = np.broadcast_to(half, 2)
    clear = (x >= bounds.x0 + dx) & (x <= bounds.x1 - dx)
    clear &= (y >= bounds.y0 + dy) & (y <= bounds.y1 - dy)
    for x0, y0, x1, y1 in obstacles:
        clear &= (x <= x0 - dx) | (x >= x1 + dx) | (y <= y0 - dy) | (y >= y1 + dy)
    return clear
