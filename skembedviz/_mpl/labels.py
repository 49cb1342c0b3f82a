"""Class names on the data, each where its class is most concentrated."""

import re
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform
from matplotlib.typing import ColorType

from .._analysis import Classes
from .._scene import MAX_NAMED, ZOOM_SLACK, Scene
from .._utils import Array
from .keywords import merged
from .label_places import LabelLayout
from .legends import dot_handles
from .novel import NovelMarks
from .screen import Layer, axes_side, rows_in_view, rows_within, to_pixels
from .sizes import LEAST_FONT_SIZE, font_size, scaled
from .style import background, draw_with_halo, ink, legible, literal

LINE_LENGTH = 16  # characters of a name that we gave, past which it takes two lines
MAX_COVERED = 0.45  # share of the axes that names may take
CROWDED = 0.33  # the same, from which some are likely to find no place
FEW_NAMES = 15
BOX_PAD = 0.15  # of the font size, around a name in a box
MANY_POINTS = 10_000  # among more, a halo is too little to set a name off


def _label_colors(ax: Axes, scene: Scene, target: Classes) -> dict[int, ColorType]:
    """Return, by code, the color of the name of each class that gets one."""
    is_finer = target is not scene.groups  # of which a zoom shows only a few
    codes = target.largest(len(target.classes) if is_finer else MAX_NAMED).tolist()
    if target.counts[-1] and not target.is_generated:
        codes.append(len(target.classes))
    colored, holders = scene.coloring.target, codes
    if target.is_generated and colored is not target and isinstance(colored, Classes):
        shown = (np.unique(colored.codes[target.codes == code]) for code in codes)
        holders = [own[0] if len(own) == 1 else None for own in shown]
    colors = [
        None if own is None else scene.coloring.class_color(own) for own in holders
    ]
    return {
        code: ink(ax, 0.85) if color is None else legible(color, ax)
        for code, color in zip(codes, colors, strict=True)
    }


def _wrapped(name: str) -> str:
    """Return a long name in two lines, broken after the comma nearest its middle."""
    breaks = [match.end() for match in re.finditer(", ", name)]
    if len(name) <= LINE_LENGTH or not breaks:
        return name
    at = min(breaks, key=lambda at: abs(2 * at - len(name) - 1))
    return f"{name[: at - 1]}\n{name[at:]}"


class ClassLabels(Layer):
    """One text for each class in view that there is room for; no two overlap.

    Attributes
    ----------
    bboxes : list of Bbox
        The room that each visible name took in the last draw.
    key : Legend or None
        In a corner, the classes in view that had no room, unless a side key has them.
    leaders : list of Line2D
        The lines from those that are not on their rows, in display coordinates.
    """

    def __init__(self, ax: Axes, scene: Scene, target: Classes, style: Mapping) -> None:
        super().__init__()
        self.set_zorder(10)
        self.scene = scene
        self.style = merged({}, style, Text)
        self.leaders: list[Line2D] = []
        self.halo = background(ax)
        self.scale = scaled(1)  # for the rcParams may be others when it is drawn
        self.base_size = FontProperties().get_size_in_points()
        self.key_size = font_size("legend.fontsize", LEAST_FONT_SIZE)
        self.has_side_key = False  # which lists all classes
        self.key: Legend | None = None
        self.n_topics = 0  # of the finer level on show, if any
        self._name(ax, target)

    def _name(self, ax: Axes, target: Classes) -> None:
        """Make the texts for these classes."""
        scene, style = self.scene, self.style
        self.target = target
        self.texts: dict[int, Text] = {}
        colors = _label_colors(ax, scene, target)
        # One or two characters get lost among the points unless they are on a badge.
        is_short = all(len(target.name(code)) <= 2 for code in colors)
        scale = 1.25 if is_short else 1.1
        self.has_badges = is_short
        is_sized = {"fontsize", "fontproperties"} & style.keys()
        self.full_size = None if is_sized else scale * self.base_size
        for code, color in colors.items():
            name = (
                _wrapped(target.name(code))
                if target.is_generated
                else target.name(code)
            )
            defaults: dict[str, Any] = {
                "color": color,
                "fontweight": "bold",
                "ha": "center",
                "va": "center",
                "linespacing": 1.0,
            }
            if is_short:
                defaults["bbox"] = {
                    "boxstyle": f"circle,pad={BOX_PAD}",
                    "fc": self.halo,
                    "ec": color,
                    "lw": 0.8,
                }
            elif (
                len(scene.points) > MANY_POINTS
                or len(colors) > FEW_NAMES
                or target.is_generated
            ):
                defaults["bbox"] = {
                    "boxstyle": f"round,pad={BOX_PAD},rounding_size=0.4",
                    "fc": self.halo,
                    "alpha": 0.82 if len(name) > 6 else 1.0,
                    "lw": 0,
                }
            text = Text(text=name, **merged(defaults | literal([name]), style, Text))
            text.set(transform=IdentityTransform(), figure=ax.figure, in_layout=False)
            self.texts[code] = text

    def get_texts(self) -> list[Text]:
        """Return the labels in class order, as a ``Legend`` does."""
        return list(self.texts.values())

    def get_children(self) -> list[Artist]:
        return [*self.texts.values(), *self.leaders, *filter(None, [self.key])]

    def _font_size(self, ax: Axes, full_size: float) -> float:
        """Return a size at which the names leave most of the map to be seen."""
        side = self.scale * (400 if len(self.texts) <= FEW_NAMES else 700)
        size = full_size * min(axes_side(ax) / side, 1)
        least = self.scale * (LEAST_FONT_SIZE + 1.5 * (len(self.texts) <= FEW_NAMES))
        return max(size, min(least, full_size))

    def _half_size(self, text: Text, renderer: RendererBase) -> Array:
        """Return half the width and the height that a name needs, with a margin."""
        half = np.divide(text.get_window_extent(renderer).size, 2)
        half += to_pixels(renderer, 1.5)
        if text.get_bbox_patch():
            half += to_pixels(renderer, BOX_PAD * float(text.get_fontsize()))
        return np.full(2, half.max()) if self.has_badges else half

    def _follow_zoom(self) -> None:
        """Name the finest level that has about as many topics in view as regions."""
        scene = self.scene
        if not scene.finer:
            return
        regions = cast(Classes, scene.groups)
        in_view = rows_within(self.axes, scene.points[scene.sample], self.axes.bbox)
        room = ZOOM_SLACK * len(regions.classes) * len(scene.sample)
        n_topics = max((n for n in scene.finer if n * len(in_view) <= room), default=0)
        if n_topics != self.n_topics:
            self.n_topics = n_topics
            self._name(self.axes, scene.finer[n_topics]() if n_topics else regions)

    def is_crowded(self, ax: Axes) -> bool:
        """Tell whether some names of the user's classes are likely to lack room."""
        if self.target.is_generated:
            return False
        size = (
            self.base_size
            if self.full_size is None
            else self._font_size(ax, self.full_size)
        )
        n_letters = sum(len(text.get_text()) + 1 for text in self.texts.values())
        return n_letters * size**2 > CROWDED * axes_side(ax) ** 2

    def _key_of(self, codes: list[int]) -> Legend | None:
        if not codes or self.has_side_key or self.target.is_generated:
            return None
        colors = [self.scene.coloring.class_color(code) for code in codes]
        names = [self.target.name(code) for code in codes]
        key = Legend(
            self.axes,
            dot_handles(colors, self.scale),
            ["x"] * len(codes),  # matplotlib would drop a name that starts with "_"
            loc="lower left",
            fontsize=self.key_size,
            ncols=len(codes) // 12 + 1,
            handletextpad=0,
            labelspacing=0.2,
        )
        for text, name in zip(key.get_texts(), names, strict=True):
            text.set(text=name, **literal([name]))
        return key

    def _lay_out(self, renderer: RendererBase) -> None:
        ax = self.axes
        self._follow_zoom()
        rows, xy = rows_in_view(ax, self.scene)
        codes = self.target.codes[rows]
        marks = [artist for artist in ax.artists if isinstance(artist, NovelMarks)]
        rings = [each.ring_extents(renderer) for each in marks]  # drawn over the names
        layout = LabelLayout(xy, ax.bbox, np.vstack([self.obstacles(renderer), *rings]))
        needed = {}
        for code, text in self.texts.items():
            text.set_visible(code in codes)
            if text.get_visible():
                if self.full_size:
                    text.set_fontsize(self._font_size(ax, self.full_size))
                needed[code] = self._half_size(text, renderer)
        # The largest classes get a name while there is room. Of those the small ones
        # choose first, for they have the fewest good places.
        by_size = sorted(needed, key=lambda code: -self.target.counts[code])
        areas = np.cumsum([4 * needed[code].prod() for code in by_size])
        n_named = max(int((areas <= MAX_COVERED * np.prod(ax.bbox.size)).sum()), 1)
        for code in reversed(by_size):
            text, half, place = self.texts[code], needed[code], None
            if code in by_size[:n_named]:
                place = layout.place(codes == code, half)
            text.set_visible(place is not None)
            if place is None:
                continue
            text.set_position(tuple(place.center))
            self.bboxes.append(Bbox([place.center - half, place.center + half]))
            if place.leader is not None:
                line = Line2D(*place.leader.T, color=text.get_color(), linewidth=0.8)
                line.set(transform=IdentityTransform(), figure=ax.figure)
                self.leaders.append(line)
        self.key = self._key_of([c for c in needed if not self.texts[c].get_visible()])

    def draw(self, renderer: RendererBase) -> None:
        self.bboxes, self.leaders = [], []
        if not self.get_visible():
            return
        self._lay_out(renderer)
        for line in self.leaders:
            line.draw(renderer)
        for text in self.texts.values():
            draw_with_halo(text, self.halo, renderer)
        if self.key is not None:
            self.key.draw(renderer)
        self.stale = False
