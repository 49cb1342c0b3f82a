"""Class names on the data: on their rows, or beside them on a leader line."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxBase, IdentityTransform
from matplotlib.typing import ColorType
from scipy.ndimage import gaussian_filter, uniform_filter
from scipy.spatial import KDTree

from .._analysis import Classes
from .._scene import MAX_NAMED, ZOOM_SLACK, Scene
from .._utils import Array
from .drawing import merged
from .legends import dot_handles
from .novel import NovelMarks
from .screen import Layer, axes_side, clear_of, rows_in_view, rows_within, to_pixels
from .style import (
    LEAST_FONT_SIZE,
    background,
    draw_with_halo,
    font_size,
    ink,
    legible,
    literal,
    printable,
    scaled,
)

GRID = 64
SMOOTHING = 1.8  # cells
MAX_HIDDEN = 0.4  # share of its class that a name may cover
LEAST_PURITY = 0.55  # of that at the heart of its class, around a name without a line
REACH = 2.0  # pixels of margin around the end of a leader line

LINE_LENGTH = 16  # characters of a name that we gave, past which it takes two lines
MAX_COVERED = 0.45  # share of the axes that names may take
CROWDED = 0.33  # the same, from which some are likely to find no place
FEW_NAMES = 15
BOX_PAD = 0.15  # of the font size, around a name in a box
MANY_POINTS = 10_000  # among more, a halo is too little to set a name off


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
            text = Text(
                text=printable(name), **merged(defaults | literal([name]), style, Text)
            )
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
            text.set(text=printable(name), **literal([name]))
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
