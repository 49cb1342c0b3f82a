"""Where the rows of a map are on the screen right now."""

from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox, BboxBase
from numpy.typing import ArrayLike

from .._scene import SAMPLE_SIZE, Scene, representative_rows
from .._utils import Array, slices
from .style import scaled

if TYPE_CHECKING:
    from mpl_toolkits.mplot3d import Axes3D

CHUNK = 2**16


def to_pixels(renderer: RendererBase, points: float) -> float:
    """Return the pixels that a length in points takes in this renderer."""
    return cast(float, renderer.points_to_pixels(points))


def to_plane(ax: Axes, points: Array) -> tuple[Array, Array]:
    """Return the 2-D data coordinates of points, projecting them if they are 3-D."""
    if points.shape[1] == 2:
        return points[:, 0], points[:, 1]
    matrix = cast("Axes3D", ax).get_proj()
    x, y, _, w = matrix[:, :3] @ points.T + matrix[:, 3:]
    return x / w, y / w


def to_screen(ax: Axes, points: Array) -> tuple[Array, Array]:
    """Return the display coordinates of points."""
    x, y = to_plane(ax, points)
    if not ax.transData.is_affine:
        x, y = np.transpose(ax.transData.transform_non_affine(np.column_stack([x, y])))
    matrix = ax.transData.get_affine().get_matrix()
    x = np.multiply(x, matrix[0, 0], dtype=float)
    y = np.multiply(y, matrix[1, 1], dtype=float)
    x += matrix[0, 2]
    y += matrix[1, 2]
    return x, y


def rows_within(ax: Axes, points: Array, box: BboxBase) -> Array:
    """Return the positions of the points that are shown inside ``box``."""
    x0, y0, x1, y1 = box.extents
    found = []
    for part in slices(len(points), CHUNK):
        x, y = to_screen(ax, points[part])
        found.append(
            part.start + np.flatnonzero((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))
        )
    return np.concatenate(found)


def axes_side(ax: Axes) -> float:
    """Return the side, in points, of a square as large as the axes."""
    return float(np.sqrt(ax.bbox.width * ax.bbox.height)) * 72 / ax.figure.dpi


def marker_diameter(ax: Axes, n_points: int) -> float:
    """Return a size, in points, at which this many markers show their density."""
    side = max(axes_side(ax), scaled(scaled(280)))  # small print goes with small panels
    return min(0.082 * side * max(n_points, 1) ** -0.3, scaled(7))


def rows_in_view(ax: Axes, scene: Scene) -> tuple[Array, Array]:
    """Return rows that stand for what is in view, and their display coordinates."""
    rows, points = scene.sample, scene.points
    if len(rows):
        rows = rows[rows_within(ax, points[rows], ax.bbox)]
    if len(points) > SAMPLE_SIZE and len(rows) < SAMPLE_SIZE / 2:
        rows = representative_rows(
            scene.groups, len(points), rows_within(ax, points, ax.bbox)
        )
    return rows, np.column_stack(to_screen(ax, points[rows]))


class Layer(Artist):
    """An artist that lays itself out, in screen space, each time it is drawn."""

    axes: Axes

    def __init__(self) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.bboxes: list[Bbox] = []

    def obstacles(self, renderer: RendererBase) -> Array:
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


def clear_of(
    centers: Array, half: ArrayLike, bounds: BboxBase, obstacles: Array
) -> Array:
    """Tell which boxes with these centers are inside ``bounds`` and hit no obstacle."""
    x, y = centers.T
    dx, dy = np.broadcast_to(half, 2)
    clear = (x >= bounds.x0 + dx) & (x <= bounds.x1 - dx)
    clear &= (y >= bounds.y0 + dy) & (y <= bounds.y1 - dy)
    for x0, y0, x1, y1 in obstacles:
        clear &= (x <= x0 - dx) | (x >= x1 + dx) | (y <= y0 - dy) | (y >= y1 + dy)
    return clear
