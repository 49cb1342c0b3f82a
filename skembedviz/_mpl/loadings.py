"""Arrows that show which way each feature grows on a linear map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from .._scene import Arrows, Scene
from .._utils import Array
from .screen import Layer, clear_of, to_pixels, to_screen
from .style import background, draw_with_halo, ink, literal

LONGEST = 0.62  # of the way from the middle of the axes to their edge


class Loadings(Layer):
    """An arrow from the middle of the rows for each feature, with its name.

    Attributes
    ----------
    vectors : ndarray of shape (n_arrows, 2 or 3)
        How far a row moves as each feature grows by one standard deviation. The
        arrows are these, all stretched by one factor.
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

    def get_texts(self) -> list[Text]:
        """Return the names of the features, that of the longest arrow first."""
        return list(self.texts)

    def _place(
        self, text: Text, start: Array, tip: Array, renderer: RendererBase
    ) -> None:
        """Put a name just past the tip of its arrow, or as near as there is room."""
        half = np.divide(text.get_window_extent(renderer).size, 2) + to_pixels(
            renderer, 1
        )
        way = (tip - start) / (np.hypot(*(tip - start)) or 1)
        ideal = tip + way * (half / np.maximum(np.abs(way), 1e-9)).min()
        steps = np.mgrid[-12:13, -12:13].reshape(2, -1).T * half[1] / 2
        steps = steps[np.argsort(np.hypot(*steps.T) - 0.5 * steps @ way, kind="stable")]
        taken = np.reshape([box.extents for box in self.bboxes], (-1, 4))
        taken = np.vstack([taken, self.obstacles(renderer), np.tile(self.ends, 2)])
        center = (
            ideal + steps[clear_of(ideal + steps, half, self.axes.bbox, taken).argmax()]
        )
        text.set_position(tuple(center))
        self.bboxes.append(Bbox([center - half, center + half]))

    def draw(self, renderer: RendererBase) -> None:
        self.bboxes = []
        if not self.get_visible():
            return
        ax = self.axes
        ends = np.column_stack(to_screen(ax, np.vstack([self.origin, self.tips])))
        start, self.ends = ends[0], ends[1:]
        for arrow, tip in zip(self.arrows, self.ends, strict=True):
            arrow.set_positions(tuple(start), tuple(tip))
            arrow.set(mutation_scale=11, linewidth=1.1, clip_box=ax.bbox)
            arrow.draw(renderer)
        for text, tip in zip(self.texts, self.ends, strict=True):
            text.set_visible(ax.bbox.contains(*tip))
            if text.get_visible():
                self._place(text, start, tip, renderer)
                draw_with_halo(text, background(ax), renderer)
        self.stale = False
