"""Showing which sample is under the mouse, and where its true neighbors are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from .._scene import Scene
from .screen import rows_within, to_pixels, to_screen
from .style import background, ink, is_dark, literal
from .thumbnails import Thumbnails, draw_framed

REACH = 6  # points from the mouse
IMAGE_SIZE = 64  # points


class RowFinder(Artist):
    """Finds the row of one Display that is at a place on the screen."""

    axes: Axes

    def __init__(
        self, scene: Scene, thumbnails: Thumbnails | None, image_style: Mapping
    ) -> None:
        super().__init__()
        self.set(visible=False, in_layout=False)
        self.scene, self.thumbnails, self.image_style = scene, thumbnails, image_style

    def find(self, x: float, y: float) -> tuple[float, int] | None:
        """Return the distance to the nearest row within reach, and that row."""
        if self.thumbnails is not None:
            for row, box in zip(
                self.thumbnails.indices, self.thumbnails.bboxes, strict=True
            ):
                if box.contains(x, y):
                    return -1.0, int(row)
        ax, points = self.axes, self.scene.points
        reach = REACH * ax.figure.dpi / 72
        rows = rows_within(ax, points, Bbox([[x, y], [x, y]]).padded(reach))
        if len(rows) == 0:
            return None
        xs, ys = to_screen(ax, points[rows])
        distances = np.hypot(xs - x, ys - y)
        return float(distances.min()), int(rows[distances.argmin()])


def _pointed_at(event: MouseEvent) -> tuple[RowFinder | None, int | None]:
    """Return the map with the row nearest to the mouse, and that row; not in a drag."""
    nearest: tuple[RowFinder | None, int | None] = (None, None)
    shortest = np.inf
    if event.inaxes is None or event.button:
        return nearest
    for finder in event.inaxes.artists:
        if isinstance(finder, RowFinder) and (hit := finder.find(event.x, event.y)):
            distance, row = hit
            if distance < shortest:
                nearest, shortest = (finder, row), distance
    return nearest


class Tooltip(Artist):
    """The one hover box of a figure, which serves every map in it.

    Attributes
    ----------
    index : int or None
        The position of the row under the mouse.
    text : str
        What the box says about it.
    neighbors : ndarray
        The positions of its marked input neighbors.
    """

    figure: Figure

    def __init__(self) -> None:
        super().__init__()
        self.set(zorder=100, in_layout=False)
        self.connection: int | None = None
        self.backdrop: Any = None  # the figure as last drawn, for blitting
        self.is_on_canvas = False  # false once savefig has reused the renderer
        self._point_at(None, None)

    def __getstate__(self) -> dict[str, Any]:
        # Canvas callbacks do not survive a pickle, so the next draw connects again.
        return super().__getstate__() | {"connection": None, "backdrop": None}  # type: ignore[operator]

    def _point_at(self, finder: RowFinder | None, row: int | None) -> None:
        self.finder, self.index = finder, row
        self.text, self.neighbors = "", np.zeros(0, dtype=np.intp)
        if finder is not None and row is not None:
            scene = finder.scene
            self.text = "\n".join(scene.describe(row))
            if scene.neighbors_of is not None:
                self.neighbors = scene.neighbors_of(row)

    def connect(self) -> None:
        """Start to follow the mouse, unless that is already so."""
        if self.connection is None:
            self.connection = self.figure.canvas.mpl_connect(
                "motion_notify_event", self._on_move
            )

    def _on_move(self, event: MouseEvent) -> None:
        canvas: Any = event.canvas  # blitting is a matter of the backend
        finder, row = _pointed_at(event)
        if finder is self.finder and row == self.index:
            return
        if not canvas.supports_blit:
            self._point_at(finder, row)
            canvas.draw_idle()
            return
        if not self.is_on_canvas:
            canvas.draw()
        if self.backdrop is None:
            self.backdrop = canvas.copy_from_bbox(self.figure.bbox)
        self._point_at(finder, row)
        canvas.restore_region(self.backdrop)
        self._paint(canvas.get_renderer())
        canvas.blit(self.figure.bbox)

    def draw(self, renderer: RendererBase) -> None:
        canvas = self.figure.canvas
        self.connect()
        self.backdrop, self.is_on_canvas = None, not canvas.is_saving()
        if canvas.supports_blit or canvas.is_saving():
            self._point_at(None, None)
        self._paint(renderer)

    def _paint(self, renderer: RendererBase) -> None:
        if self.finder is None or self.index is None or self.finder.axes is None:
            return
        ax, scene, row = self.finder.axes, self.finder.scene, self.index
        neighbors = (scene.base or scene).points[self.neighbors]
        x, y = to_screen(ax, np.vstack([scene.points[row], neighbors]))
        common: dict[str, Any] = {
            "figure": self.figure,
            "transform": IdentityTransform(),
            "color": ink(ax),
        }
        spokes = np.outer(np.arange(len(x)), [0, 1]).ravel()  # row to neighbor
        rings: dict[str, Any] = {
            "linestyle": "",
            "marker": "o",
            "markerfacecolor": "none",
        }
        for line in (
            Line2D(x[spokes], y[spokes], linewidth=0.7, alpha=0.7, **common),
            Line2D(x[1:], y[1:], markersize=7, **rings, **common),
            Line2D(x[:1], y[:1], markersize=11, markeredgewidth=2, **rings, **common),
        ):
            line.set_clip_box(ax.bbox)
            line.draw(renderer)

        # The box opens toward the middle of the figure, so that it stays inside.
        unit = to_pixels(renderer, 1)
        right, up = (x[0], y[0]) < np.divide(self.figure.bbox.size, 2)
        frame = {"facecolor": background(ax), "edgecolor": ink(ax, 0.4), "pad": 4}
        text = Text(
            x[0] + (20 if right else -20) * unit,
            y[0] + (20 if up else -20) * unit,
            self.text,
            ha="left" if right else "right",
            va="bottom" if up else "top",
            multialignment="left",
            fontsize="small",
            bbox=frame,
            **common,
            **literal([self.text]),
        )
        text.draw(renderer)
        style = self.finder.image_style
        if scene.images and (image := scene.images.load([row], is_dark(ax), style)[0]):
            box = text.get_window_extent(renderer).padded(4 * unit)
            size = round(IMAGE_SIZE * unit)
            left = round(box.x0 if right else box.x1 - size)
            bottom = round(box.y1 + 2 if up else box.y0 - size - 2)
            place = Bbox.from_bounds(left, bottom, size, size)
            color = scene.coloring.rgba([row])[0]
            draw_framed(renderer, image, place, color, ax, style)


def update_tooltip(figure: Figure) -> Tooltip | None:
    """Give ``figure`` a tooltip if any of its maps wants one, and otherwise none."""
    tooltip = next((a for a in figure.artists if isinstance(a, Tooltip)), None)
    all_axes = [inner for ax in figure.axes for inner in (ax, *ax.child_axes)]
    if any(isinstance(a, RowFinder) for ax in all_axes for a in ax.artists):
        if tooltip is None:
            tooltip = Tooltip()
            figure.add_artist(tooltip)
        tooltip.connect()
        return tooltip
    if tooltip is not None:
        if tooltip.connection is not None:
            figure.canvas.mpl_disconnect(tooltip.connection)
        tooltip.remove()
    return None
