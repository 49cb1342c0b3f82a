"""Arrows that show which way each feature grows on a linear map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from .._scene import Arrows, Scene
from .._utils import Array
from .screen import Layer, clear_of, to_pixels, to_screen
from .style import background, draw_with_halo, ink, literal

LONGEST = 0.62  # of the way from the middle of the axes to their edge
SHAFT_POINTS = 24  # along each arrow, which a name keeps clear of
HEAD_POINTS = 3  # the last of those, which matter most
MAX_GAP = 5  # points between a tip and its name, beyond which a line joins them


def _gaps(centers: Array, half: Array, points: Array) -> Array:
    """Return the distance from each box with these centers to each point."""
    outside = np.maximum(np.abs(centers[:, None] - points) - half, 0)
    return np.hypot(outside[..., 0], outside[..., 1])


class Loadings(Layer):
    """An arrow from the middle of the rows for each feature, with its name.

    Attributes
    ----------
    vectors : ndarray of shape (n_arrows, 2 or 3)
        How far a row moves as each feature grows by one standard deviation. The
        arrows are these, all stretched by one factor.
    leaders : list of Line2D
        The lines to the names that are not at their tips, in display coordinates.
    """

    def __init__(self, ax: Axes, scene: Scene, arrows: Arrows, extent: Array) -> None:
        super().__init__()
        self.set_zorder(9)
        self.vectors, self.origin = arrows.vectors, np.nanmean(scene.points, axis=0)
        margins = np.where(
            self.vectors > 0, extent[1] - self.origin, self.origin - extent[0]
        )
        stretch = LONGEST / (np.abs(self.vectors) / np.maximum(margins, 1e-300)).max()
        self.tips = self.origin + stretch * self.vectors
        common: dict[str, Any] = {
            "figure": ax.figure,
            "transform": IdentityTransform(),
            "color": ink(ax, 0.85),
        }
        self.texts = [
            Text(text=name, ha="center", va="center", **common, **literal([name]))
            for name in arrows.names
        ]
        self.arrows = [
            FancyArrowPatch((0, 0), (0, 0), arrowstyle="-|>", shrinkA=0, **common)
            for _ in arrows.names
        ]
        self.leader_style: dict = common | {"linewidth": 0.8, "linestyle": ":"}
        self.leaders: list[Line2D] = []

    def get_texts(self) -> list[Text]:
        """Return the names of the features, that of the longest arrow first."""
        return list(self.texts)

    def _place(self, text: Text, tip: Array, renderer: RendererBase) -> Bbox:
        """Put a name just past the tip of its arrow, or as near as there is room.

        If it can, it stays nearer to that tip than to any other, and off all shafts.
        """
        half = np.divide(text.get_window_extent(renderer).size, 2) + to_pixels(
            renderer, 1
        )
        way = (tip - self.start) / (np.hypot(*(tip - self.start)) or 1)
        ideal = tip + half * way / (np.abs(way).max() or 1)
        steps = np.mgrid[-12:13, -12:13].reshape(2, -1).T * half[1] / 2
        steps = steps[np.argsort(np.hypot(*steps.T) - 0.5 * steps @ way, kind="stable")]
        centers = ideal + steps

        shafts = np.linspace(self.start, self.ends, SHAFT_POINTS)
        heads = np.tile(shafts[-HEAD_POINTS:].reshape(-1, 2), 2)
        taken = np.reshape([box.extents for box in self.bboxes], (-1, 4))
        taken = np.vstack([taken, self.obstacles(renderer), heads])
        is_free = clear_of(centers, half, self.axes.bbox, taken)
        nearest_tip = _gaps(centers, half, self.ends).min(axis=1)
        is_own = is_free & (_gaps(centers, half, tip[None])[:, 0] <= nearest_tip)
        to_shafts = _gaps(centers[is_own], half, shafts.reshape(-1, 2))
        is_best = is_own.copy()
        is_best[is_own] = to_shafts.min(axis=1) > 0
        center = centers[np.sum([is_free, is_own, is_best], axis=0).argmax()]
        text.set_position(tuple(center))
        return Bbox([center - half, center + half])

    def _lead(self, tip: Array, box: Bbox, renderer: RendererBase) -> None:
        """Join a name to its tip with a dotted line, if it had to move away."""
        edge = np.clip(tip, box.min, box.max)
        if np.hypot(*(edge - tip)) > to_pixels(renderer, MAX_GAP):
            self.leaders.append(Line2D(*np.transpose([tip, edge]), **self.leader_style))
            self.leaders[-1].draw(renderer)

    def draw(self, renderer: RendererBase) -> None:
        self.bboxes, self.leaders = [], []
        if not self.get_visible():
            return
        ax = self.axes
        ends = np.column_stack(to_screen(ax, np.vstack([self.origin, self.tips])))
        self.start, self.ends = ends[0], ends[1:]
        for arrow, tip in zip(self.arrows, self.ends, strict=True):
            arrow.set_positions(tuple(self.start), tuple(tip))
            arrow.set(mutation_scale=11, linewidth=1.1, clip_box=ax.bbox)
            arrow.draw(renderer)
        for text, tip in zip(self.texts, self.ends, strict=True):
            text.set_visible(ax.bbox.contains(*tip))
            if text.get_visible():
                self.bboxes.append(self._place(text, tip, renderer))
                self._lead(tip, self.bboxes[-1], renderer)
        for text in self.texts:
            if text.get_visible():
                draw_with_halo(text, background(ax), renderer)
        self.stale = False
