"""Arrows that show which way each feature grows on a linear map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from .._analysis import Arrows
from .._scene import Scene
from .._utils import Array
from .screen import Layer, clear_of, to_pixels, to_screen
from .style import background, draw_with_halo, ink, literal, printable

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
            Text(
                text=printable(name),
                ha="center",
                va="center",
                **common,
                **literal([name]),
            )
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

    def _best_box(
        self, index: int, shafts: Array, taken: Array, renderer: RendererBase
    ) -> Bbox:
        """Return where a name goes: just past its tip, or as near as there is room.

        It keeps off the extents that are ``taken``. If it can, it also stays nearer to
        its own tip than to any other, and off the ``shafts``: points along all arrows,
        of shape (SHAFT_POINTS, n_arrows, 2).
        """
        size = self.texts[index].get_window_extent(renderer).size
        half = np.divide(size, 2) + to_pixels(renderer, 1)
        start, tip = shafts[0, index], self.ends[index]
        way = (tip - start) / (np.hypot(*(tip - start)) or 1)
        ideal = tip + half * way / (np.abs(way).max() or 1)
        steps = np.mgrid[-12:13, -12:13].reshape(2, -1).T * half[1] / 2
        steps = steps[np.argsort(np.hypot(*steps.T) - 0.5 * steps @ way, kind="stable")]
        centers = ideal + steps

        is_free = clear_of(centers, half, self.axes.bbox, taken)
        to_tips = _gaps(centers, half, self.ends)
        is_own = is_free & (to_tips[:, index] <= to_tips.min(axis=1))
        to_shafts = _gaps(centers[is_own], half, shafts.reshape(-1, 2))
        is_best = is_own.copy()
        is_best[is_own] = to_shafts.min(axis=1) > 0
        # The first of those that meet the most conditions.
        center = centers[np.sum([is_free, is_own, is_best], axis=0).argmax()]
        return Bbox([center - half, center + half])

    def _lay_out(self, start: Array, renderer: RendererBase) -> None:
        """Place each name whose tip is in view, with a leader if it had to move."""
        shafts = np.linspace(start, self.ends, SHAFT_POINTS)
        heads = np.tile(shafts[-HEAD_POINTS:].reshape(-1, 2), 2)
        taken = np.vstack([self.obstacles(renderer), heads])
        for index, (text, tip) in enumerate(zip(self.texts, self.ends, strict=True)):
            text.set_visible(self.axes.bbox.contains(*tip))
            if not text.get_visible():
                continue
            box = self._best_box(index, shafts, taken, renderer)
            text.set_position(tuple(box.get_points().mean(axis=0)))
            self.bboxes.append(box)
            taken = np.vstack([taken, box.extents])
            edge = np.clip(tip, box.min, box.max)
            if np.hypot(*(edge - tip)) > to_pixels(renderer, MAX_GAP):
                line = Line2D(*np.transpose([tip, edge]), **self.leader_style)
                self.leaders.append(line)

    def draw(self, renderer: RendererBase) -> None:
        self.bboxes, self.leaders = [], []
        if not self.get_visible():
            return
        ax = self.axes
        ends = np.column_stack(to_screen(ax, np.vstack([self.origin, self.tips])))
        start, self.ends = ends[0], ends[1:]
        for arrow, tip in zip(self.arrows, self.ends, strict=True):
            arrow.set_positions(tuple(start), tuple(tip))
            arrow.set(mutation_scale=11, linewidth=1.1, clip_box=ax.bbox)
            arrow.draw(renderer)
        self._lay_out(start, renderer)
        for line in self.leaders:
            line.draw(renderer)
        for text in self.texts:
            if text.get_visible():
                draw_with_halo(text, background(ax), renderer)
        self.stale = False
