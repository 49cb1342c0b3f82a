"""The keys to the colors and to the edges: where they go, and those beside the axes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import Transform, offset_copy
from mpl_toolkits.mplot3d.art3d import Line3DCollection
from scipy.spatial import KDTree

from .._analysis import Classes
from .._scene import MAX_NAMED, Coloring, Edges, LegendEntry, Scene
from .._utils import Array
from .drawing import Drawing
from .style import LEAST_FONT_SIZE, font_size, ink, literal, printable, scaled

# In line widths, as matplotlib scales them.
DASHES = {"joined": "solid", "undecided": (0, (3, 1.5))}
KEY_LINKS = (0.01, 0.1, 0.5)

COLORBAR_INCHES = 0.9
LABELED_BAR_INCHES = 1.3  # that another key stays clear of, for "chance" and a label
MAX_LABEL_LENGTH = 28  # characters of a name that can stand on the data


def _widths(links: Array | Sequence[float]) -> Array:
    """Return points that rise with the links, and leave the weakest still visible."""
    return 0.6 + 6 * np.sqrt(links)


def add_edges(drawing: Drawing, edges: Edges) -> LineCollection:
    """Draw a line for each of the edges, over the points and under their names."""
    ax = drawing.ax
    strength = np.sqrt(edges.links / edges.links.max(initial=1e-9))
    # Among many lines the weak ones fade, or they would hide the map.
    faintest = np.clip(12 / max(len(strength), 1), 0.12, 0.7)
    alphas = faintest + (0.8 - faintest) * strength**2
    lines = (Line3DCollection if ax.name == "3d" else LineCollection)(
        list(edges.ends),
        linewidths=_widths(edges.links) if len(alphas) else None,
        linestyles=[DASHES[verdict] for verdict in edges.verdicts] or "solid",
        colors=[(*ink(ax, 0.85), alpha) for alpha in alphas] or None,
        zorder=2.5,
    )
    ax.add_collection(lines, autolim=False)
    return drawing.add(lines)


def edge_key(ax: Axes) -> tuple[list[Line2D], list[str]]:
    """Return the handles and the words that explain the style and width of a line."""
    color = ink(ax, 0.75)
    handles = [
        Line2D([], [], ls=dashes, lw=1.8, color=color) for dashes in DASHES.values()
    ]
    handles += [
        Line2D([], [], lw=width, color=color, solid_capstyle="butt")
        for width in _widths(KEY_LINKS)
    ]
    return handles, [*DASHES, *(f"links {links:g}" for links in KEY_LINKS)]


class SideKeys(NamedTuple):
    """What one map has put beside the axes."""

    legend: Legend | None = None
    colorbar: Colorbar | None = None
    lines: Sequence[tuple] = ()  # the name and the color of each entry of the legend
    low_inches: float = 0.0  # of height that the legend takes, if it is at the bottom
    bar_inches: float = 0.0  # from the axes to the right of the colorbar's label


def _classes_are_apart(scene: Scene, target: Classes) -> bool:
    """Tell whether nearly every class has a region of its own to be labelled in."""
    rows = scene.sample[:2000]
    if len(rows) < 2:
        return False
    codes, points = target.codes[rows], scene.points[rows].astype(float)
    points = points / max(np.abs(points).max(), 1e-300)
    neighbors = KDTree(points).query(points, min(6, len(rows)))[1][:, 1:]
    agreement = (codes[neighbors] == codes[:, None]).mean(axis=1)
    sizes = np.bincount(codes)
    by_class = np.bincount(codes, agreement)[sizes > 0] / sizes[sizes > 0]
    above_chance = by_class - sizes[sizes > 0] / len(rows)
    return bool(agreement.mean() > 0.55 and np.mean(above_chance > 0.1) >= 0.85)


def legend_place(scene: Scene, is_panel: bool) -> str | bool:
    """Return what ``legend="auto"`` stands for, or else the user's choice."""
    options = scene.options
    target = scene.groups
    if options.legend != "auto":
        return options.legend
    if scene.shares_regions:
        return "side"
    if scene.base is not None and scene.is_explained:
        return False
    if isinstance(target, Classes) and target.is_generated and options.kind != "text":
        return "on_data"
    if is_panel and options.kind != "text":
        return "side"
    if scene.is_overlay:
        return False if scene.is_explained else "side"
    if not isinstance(target, Classes) or target.counts[-1]:
        return "side"
    if options.kind == "text":  # every point already bears its name
        return "side" if scene.coloring.target is not target else False
    names = [target.names[code].strip() for code in target.present]
    fits = 1 < len(names) <= MAX_NAMED and all(
        0 < len(name) <= MAX_LABEL_LENGTH for name in names
    )
    return "on_data" if fits and _classes_are_apart(scene, target) else "side"


def needs_side_key(scene: Scene, place: str | bool) -> bool:
    """Tell whether a legend in this place leaves something to say beside the axes."""
    if not place:
        return False
    if scene.coloring.scale is not None:
        return True
    entries = scene.coloring.legend_entries()
    has_unnamed_classes = any(entry.color is None for entry in entries)
    is_unnamed = place == "side" or scene.coloring.target is not scene.groups
    return has_unnamed_classes or (is_unnamed and bool(entries))


def dot_handles(colors: Sequence[Any], scale: float) -> list[Line2D]:
    """Return a dot of each color for a legend; None gets a blank."""
    return [
        Line2D(
            [], [], ls="", marker="" if c is None else "o", color=c, ms=6 * scale, mew=0
        )
        for c in colors
    ]


def _add_legend(
    drawing: Drawing, entries: list[LegendEntry], low: bool, frame: Transform
) -> Legend:
    """Put a legend to the right of the ``frame``, at the top or else at the bottom."""
    ax = drawing.ax
    handles = dot_handles([entry.color for entry in entries], scaled(1))
    height = ax.bbox.height * 72 / ax.figure.dpi
    fitting = np.clip(
        height / (1.4 * len(entries) + 1), scaled(LEAST_FONT_SIZE), scaled(9.5)
    )
    size = font_size("legend.fontsize", fitting / scaled(1))
    place: dict[str, Any] = {
        "loc": "lower left" if low else "upper left",
        "bbox_to_anchor": (1.11 if ax.name == "3d" else 1.01, 0 if low else 1),
        "bbox_transform": frame,
        "ncols": int(np.ceil(1.4 * size * len(entries) / max(height, 1.4 * size))),
        "fontsize": size,
        "frameon": False,
        "borderaxespad": 0,
        "handlelength": 1,
        "handletextpad": 0.4,
        "labelspacing": 0.35,
        "columnspacing": 0.8,
        "numpoints": 1,
    }
    # The names come later, for matplotlib drops those that start with "_".
    placeholders = ["x"] * len(entries)
    if ax.get_legend() is None:
        legend = ax.legend(handles, placeholders, **place)
    else:
        legend = Legend(ax, handles, placeholders, **place)
        ax.add_artist(legend).set_clip_on(False)
    for text, entry in zip(legend.get_texts(), entries, strict=True):
        text.set(text=printable(entry.name), **literal([entry.name]))
    return drawing.add(legend)


def _add_colorbar(
    drawing: Drawing, coloring: Coloring, scale: ScalarMappable, frame: Transform
) -> Colorbar:
    """Put a colorbar to the right of the ``frame``; that of a score marks chance."""
    ax = drawing.ax
    bounds = 1.11 if ax.name == "3d" else 1.03, 0.2, 0.03, 0.7
    cax = drawing.add(ax.inset_axes(bounds, transform=frame))
    colorbar = ax.figure.colorbar(scale, cax=cax)
    cax.spines["outline"].set_visible(False)
    cax.tick_params(labelsize=font_size("ytick.labelsize", "small"))
    colorbar.set_label(printable(coloring.label), **literal([coloring.label]))
    if ticks := coloring.ticks():
        colorbar.set_ticks(list(ticks), labels=list(ticks.values()))
        colorbar.minorticks_off()
    if coloring.chance is not None:
        cax.axhline(coloring.chance, color=ink(ax), linewidth=1.2, clip_on=False)
    return colorbar


def add_side_keys(
    drawing: Drawing, scene: Scene, earlier: Sequence[SideKeys]
) -> SideKeys:
    """Add what the colors on show have of a legend and a colorbar, beside the axes.

    They keep clear of the ``earlier`` keys of the maps below, and repeat no line.
    """
    ax = drawing.ax
    coloring = scene.coloring
    dpi = drawing.figure.dpi
    right = max((keys.bar_inches for keys in earlier), default=0.0)
    listed = [line for keys in earlier for line in keys.lines]
    entries = [e for e in coloring.legend_entries() if e[:2] not in listed]
    keys = SideKeys(lines=[entry[:2] for entry in entries])
    width = 0.0
    if coloring.scale is not None:
        for legend in filter(None, (each.legend for each in earlier)):
            right = max(right, (legend.get_window_extent().x1 - ax.bbox.x1) / dpi)
        frame = offset_copy(ax.transAxes, drawing.figure, x=right)
        colorbar = _add_colorbar(drawing, coloring, coloring.scale, frame)
        keys = keys._replace(
            colorbar=colorbar, bar_inches=right + scaled(LABELED_BAR_INCHES)
        )
        width = (right + scaled(COLORBAR_INCHES)) * dpi
    if entries:
        is_low = bool(earlier) or keys.colorbar is not None
        up = 0 if keys.colorbar else sum(each.low_inches for each in earlier)
        frame = offset_copy(ax.transAxes, drawing.figure, x=right, y=up)
        legend = _add_legend(drawing, entries, is_low, frame)
        if scene.base and scene.title and scene.base.color_name != scene.color_name:
            legend.set_title(printable(scene.title))  # whose colors these are
            legend.get_title().set(size="small", **literal([scene.title]))
        box = legend.get_window_extent()
        keys = keys._replace(legend=legend, low_inches=is_low * (box.height + 1) / dpi)
        width = max(width, box.x1 - ax.bbox.x1)
    drawing.make_room(width)
    return keys


def add_edge_key(drawing: Drawing, keys: SideKeys) -> SideKeys:
    """Put the key to the edges low beside the axes, clear of the other ``keys``."""
    ax = drawing.ax
    dpi = drawing.figure.dpi
    right = keys.bar_inches
    if (
        keys.legend
        and keys.legend.get_window_extent().height > ax.bbox.height - scaled(1.3) * dpi
    ):
        right = max(right, (keys.legend.get_window_extent().x1 - ax.bbox.x1) / dpi)
    legend = Legend(
        ax,
        *edge_key(ax),
        loc="lower left",
        bbox_to_anchor=(1.11 if ax.name == "3d" else 1.01, 0),
        bbox_transform=offset_copy(ax.transAxes, drawing.figure, x=right),
        fontsize=font_size("legend.fontsize", "small"),
        frameon=False,
        borderaxespad=0,
        labelspacing=0.35,
        handlelength=2.2,
    )
    drawing.add_artist(legend).set_clip_on(False)
    box = legend.get_window_extent()
    drawing.make_room(box.x1 - ax.bbox.x1)
    return keys._replace(low_inches=max(keys.low_inches, (box.height + 1) / dpi))
