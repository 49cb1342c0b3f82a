"""Class names on the data, each where its class is most concentrated."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patheffects import Stroke
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform
from matplotlib.typing import ColorType
from scipy.ndimage import gaussian_filter

from .._scene import FEW_CLASSES, Classes, Coloring, Scene
from .._utils import Array
from .keywords import merged
from .screen import Layer, axes_side, clear_of, rows_in_view, to_pixels
from .style import background, ink, legible, literal

GRID = 64
SMOOTHING = 1.8  # cells
MAX_HIDDEN = 0.4  # share of its class that a name may cover
BOX_PAD = 0.15  # of the font size, around a name in a box
MANY_POINTS = 10_000  # among more, a halo is too little to set a name off


def _best_place(
    centers: Array, merit: Array, xy: Array, is_own: Array, half: Array
) -> Array:
    """Return the center of most merit, or one beside it if that would hide the class.

    ``xy`` holds the rows in view, of which ``is_own`` marks those of the class.
    """

    def covered(center: Array) -> Array:
        return (np.abs(xy - center) < half).all(axis=1)

    best = merit.argmax()
    if covered(centers[best])[is_own].mean() <= MAX_HIDDEN:
        return centers[best]
    steps = (np.abs(centers - centers[best]) / half).max(axis=1)  # in half labels
    is_clear = merit > merit[best] - 3
    nearby = np.flatnonzero(is_clear & (steps < 2.5))
    # Of the places that leave the class visible, the nearest that is on no other.
    costs = [
        steps[at] + min(covered(centers[at])[~is_own].sum(), 5) / 5
        if covered(centers[at])[is_own].mean() < MAX_HIDDEN / 4
        else np.inf
        for at in nearby
    ]
    return centers[nearby[np.argmin(costs)] if np.isfinite(min(costs)) else best]


def _label_colors(
    ax: Axes, target: Classes, coloring: Coloring
) -> dict[int, ColorType]:
    """Return, by code, the color of the name of each class that gets one."""
    codes = target.largest(FEW_CLASSES).tolist()
    if target.counts[-1]:
        codes.append(len(target.classes))
    colors = {code: coloring.class_color(code) for code in codes}
    return {
        code: ink(ax, 0.85) if color is None else legible(color, ax)
        for code, color in colors.items()
    }


class ClassLabels(Layer):
    """One text for each class in view; no two overlap."""

    def __init__(self, ax: Axes, scene: Scene, target: Classes, style: Mapping) -> None:
        super().__init__()
        self.set_zorder(10)
        self.scene, self.target = scene, target
        colors = _label_colors(ax, target, scene.coloring)
        self.texts: dict[int, Text] = {}
        self.halo = background(ax)
        style = merged({}, style, Text)
        # One or two characters get lost among the points unless they are on a badge.
        self.is_short = all(len(target.name(code)) <= 2 for code in colors)
        scale = 1.25 if self.is_short else 1.1
        is_sized = {"fontsize", "fontproperties"} & style.keys()
        self.full_size = (
            None if is_sized else scale * FontProperties().get_size_in_points()
        )
        for code, color in colors.items():
            name = target.name(code)
            defaults: dict[str, Any] = {
                "color": color,
                "fontweight": "bold",
                "ha": "center",
                "va": "center",
            }
            if self.is_short:
                defaults["bbox"] = {
                    "boxstyle": f"circle,pad={BOX_PAD}",
                    "fc": self.halo,
                    "ec": color,
                    "lw": 0.8,
                }
            elif len(scene.points) > MANY_POINTS:
                defaults["bbox"] = {
                    "boxstyle": f"round,pad={BOX_PAD},rounding_size=0.4",
                    "fc": self.halo,
                    "alpha": 0.9,
                    "lw": 0,
                }
            text = Text(text=name, **merged(defaults | literal([name]), style, Text))
            text.set(transform=IdentityTransform(), figure=ax.figure, in_layout=False)
            self.texts[code] = text

    def get_texts(self) -> list[Text]:
        """Return the labels in class order, as a ``Legend`` does."""
        return list(self.texts.values())

    def get_children(self) -> list[Artist]:
        return list(self.texts.values())

    def _lay_out(self, renderer: RendererBase) -> None:
        box = self.axes.bbox
        rows, xy = rows_in_view(self.axes, self.scene)
        codes = self.target.codes[rows]
        cell = np.minimum(((xy - box.p0) / box.size * GRID).astype(int), GRID - 1)
        cells = cell[:, 0] * GRID + cell[:, 1]
        grid = np.indices((GRID, GRID)).reshape(2, -1).T
        centers = (grid + 0.5) / GRID * box.size + box.p0

        def density(chosen: Array) -> Array:
            counts = np.bincount(chosen, minlength=GRID**2).reshape(GRID, GRID)
            return gaussian_filter(
                counts.astype(float), SMOOTHING, mode="constant"
            ).ravel()

        total, obstacles = density(cells) + 1e-12, self.obstacles(renderer)
        pad = to_pixels(renderer, 1.5)
        # Small classes go first, for they have the fewest good places.
        for code in sorted(self.texts, key=lambda code: self.target.counts[code]):
            text, own = self.texts[code], cells[codes == code]
            text.set_visible(len(own) > 0)
            if not len(own):
                continue
            if self.full_size:
                share = axes_side(self.axes) / (400 if len(self.texts) <= 15 else 520)
                text.set_fontsize(self.full_size * np.clip(share, 0.55, 1))
            half = np.divide(text.get_window_extent(renderer).size, 2) + pad
            if text.get_bbox_patch():
                half += to_pixels(renderer, BOX_PAD * float(text.get_fontsize()))
            if self.is_short:
                half[:] = half.max()
            # Its density times its share; not where it is sparse, however alone it is.
            crowding = density(own)
            concentration = crowding**2 / total * (crowding > crowding.max() / 3)
            reach = np.hypot(*(centers - centers[concentration.argmax()]).T) / box.width
            merit = concentration / concentration.max() - reach
            clear = clear_of(centers, half, box, obstacles)
            center = _best_place(centers, merit + 10 * clear, xy, codes == code, half)
            text.set_position(tuple(center))
            self.bboxes.append(Bbox([center - half, center + half]))
            obstacles = np.vstack([obstacles, self.bboxes[-1].extents])

    def draw(self, renderer: RendererBase) -> None:
        self.bboxes = []
        if not self.get_visible():
            return
        self._lay_out(renderer)
        for text in self.texts.values():
            # The halo is a pass of its own, or vector formats would lose the text.
            effects = text.get_path_effects()
            if not (effects or text.get_bbox_patch()):
                width = 0.38 * float(text.get_fontsize())
                text.set_path_effects([Stroke(linewidth=width, foreground=self.halo)])
                text.draw(renderer)
                text.set_path_effects([])
            text.draw(renderer)
        self.stale = False
