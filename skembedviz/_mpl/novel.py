"""Marks on the added rows that are unlike any fitted row."""

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform
from matplotlib.typing import ColorType
from scipy.spatial import KDTree

from .._scene import Scene
from .._utils import Array
from .screen import Layer, clear_of, rows_within, to_pixels, to_screen
from .style import ALERT, background, draw_with_halo, ink, legible, scaled

RING = 11  # points across
LEAST_RING = 4.5
FEW_RINGS = 30  # in view; more get smaller, and the names no longer keep clear of them
MAX_COUNTS = 8  # that are shown, of the fullest spots
MIN_STACK = 5  # ordinary rows on one spot, from which their count is shown


class NovelMarks(Layer):
    """A ring around each novel row, and the count of the rows that share a spot.

    Attributes
    ----------
    indices : ndarray
        The positions of the novel rows.
    """

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.set_zorder(
            12 if len(scene.novel) <= FEW_RINGS else 9
        )  # or under the names
        self.points, self.indices = scene.points, scene.novel
        self.ring = scaled(RING)
        self.font_size = FontProperties(size="small").get_size_in_points()
        self.texts: list[Text] = []

    def get_texts(self) -> list[Text]:
        """Return the counts of the last draw."""
        return list(self.texts)

    def _rings(self, renderer: RendererBase) -> tuple[Array, float]:
        """Return where the rings in view are, one for each spot, and their size."""
        xy = np.column_stack(to_screen(self.axes, self.points[self.indices]))
        xy = xy[clear_of(xy, 0, self.axes.bbox, np.empty((0, 4)))]
        spots = xy // to_pixels(renderer, scaled(LEAST_RING) / 2)
        xy = xy[np.sort(np.unique(spots, axis=0, return_index=True)[1])]
        shrunk = self.ring * np.sqrt(FEW_RINGS / max(len(xy), FEW_RINGS))
        return xy, max(shrunk, scaled(LEAST_RING))

    def ring_extents(self, renderer: RendererBase) -> Array:
        """Return the extents of the rings in view, or of none if they are many."""
        xy, size = self._rings(renderer)
        if not self.get_visible() or len(xy) > FEW_RINGS:
            return np.empty((0, 4))
        radius = to_pixels(renderer, size / 2)
        return np.hstack([xy - radius, xy + radius])

    def _stacks(self, rows: Array, reach: float, least: int) -> list[tuple[Array, int]]:
        """Return each spot with ``least`` of ``rows`` in ``reach``, and how many."""
        rows = (
            rows[rows_within(self.axes, self.points[rows], self.axes.bbox)]
            if len(rows)
            else rows
        )
        xy = np.column_stack(to_screen(self.axes, self.points[rows]))
        spots, counts = np.unique((xy * 2).round() / 2, axis=0, return_counts=True)
        tree, stacks = KDTree(spots), []
        for at in np.argsort(-counts, kind="stable")[:2000]:
            near = tree.query_ball_point(spots[at], reach)
            if counts[at] and counts[near].sum() >= least:
                stacks.append((spots[at], int(counts[near].sum())))
                counts[near] = 0
        return sorted(stacks, key=lambda stack: -stack[1])[:MAX_COUNTS]

    def _add_count(
        self, spot: Array, count: int, color: ColorType, renderer: RendererBase
    ) -> None:
        text = Text(
            text=f"×{count:,}", color=color, weight="bold", ha="center", va="center"
        )
        text.set(
            figure=self.figure, transform=IdentityTransform(), fontsize=self.font_size
        )
        half = np.divide(text.get_window_extent(renderer).size, 2)
        sides = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        centers = spot + sides * (half + to_pixels(renderer, self.ring / 2 + 2))
        taken = np.reshape([box.extents for box in self.bboxes], (-1, 4))
        is_inside = clear_of(centers, half, self.axes.bbox, taken)
        is_free = clear_of(centers, half, self.axes.bbox, self.obstacles(renderer))
        if is_inside.any():
            center = centers[(is_inside * (1 + is_free)).argmax()]
            text.set_position(tuple(center))
            self.texts.append(text)
            self.bboxes.append(Bbox([center - half, center + half]))

    def draw(self, renderer: RendererBase) -> None:
        self.texts, self.bboxes = [], []
        if not self.get_visible():
            return
        ax, alert = self.axes, legible(ALERT, self.axes)
        xy, size = self._rings(renderer)
        for color, width in ((tuple(background(ax)), 3.2), (ALERT, 1.6)):
            rings = Line2D(
                *xy.T,
                ls="",
                marker="o",
                ms=size,
                mfc="none",
                mec=color,
                mew=width * size / self.ring,
            )
            rings.set(
                figure=self.figure, transform=IdentityTransform(), clip_box=ax.bbox
            )
            rings.draw(renderer)
        # Among many rings, a count is only for a spot that holds a good part of them.
        least = 2 if len(xy) <= FEW_RINGS else max(MIN_STACK, len(self.indices) // 20)
        for spot, count in self._stacks(
            self.indices, to_pixels(renderer, size / 2), least
        ):
            self._add_count(spot, count, alert, renderer)
        ordinary = np.setdiff1d(np.arange(len(self.points)), self.indices)
        least = max(MIN_STACK, len(ordinary) // 50)
        for spot, count in self._stacks(ordinary, to_pixels(renderer, 1), least):
            self._add_count(spot, count, ink(ax), renderer)
        for text in self.texts:
            draw_with_halo(text, background(ax), renderer)
        self.stale = False
