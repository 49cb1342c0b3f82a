"""Drawing the scene of a map."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colorbar import Colorbar
from matplotlib.legend import Legend
from matplotlib.text import Text

from .._analysis import Classes, Statement
from .._scene import MapOptions, Scene, data_extent, figure_lines, is_within
from .._utils import Array, format_count
from ..metrics import GapReport
from .axes import axes_for, show_extent, style_axes
from .caption import add_footnote, set_heading
from .density import Density, Tint
from .drawing import Drawing
from .footprint import Footprint, linked_maps, other_maps
from .hover import RowFinder, Tooltip, update_tooltip
from .labels import FEW_NAMES, ClassLabels
from .legends import (
    add_edge_key,
    add_edges,
    add_side_keys,
    legend_place,
    needs_side_key,
)
from .loadings import Loadings
from .novel import NovelMarks
from .points import add_glyphs, add_markers
from .thumbnails import Thumbnails


class Panel(NamedTuple):
    """The role of a map among others that are compared with it."""

    shows_side_key: bool
    turn: Array | None = None  # the rotation that aligns it with the first


class MapArtists(NamedTuple):
    """What ``draw_map`` made; None for each that the map does not have."""

    drawing: Drawing
    caption: Text
    statements: list[Statement]
    scatter: PathCollection | None
    density: Density | None
    thumbnails: Thumbnails | None
    legend: ClassLabels | Legend | None
    colorbar: Colorbar | None
    loadings: Loadings | None
    edges: LineCollection | None
    gap_report: GapReport | None
    novel: NovelMarks | None
    tooltip: Tooltip | None
    class_colors: dict[Any, tuple[float, ...]] | None


def _draw_frame(
    drawing: Drawing,
    scene: Scene,
    footprint: Footprint,
    others: list[Footprint],
    is_panel: bool,
) -> Text:
    """Bring all maps on the axes into view, title this one, and return its caption."""
    ax, lines = drawing.ax, figure_lines(scene.caption)
    corners = np.vstack(
        [each.extent for each in (footprint, *others, *linked_maps(ax))]
    )
    limits = show_extent(ax, data_extent(corners, robust=False), is_square=is_panel)
    if scene.options.limits == "robust":
        shown = is_within(scene.points, limits) | np.isnan(scene.points[:, 0])
        if n_hidden := np.count_nonzero(~shown):
            lines.append(f"{format_count(n_hidden, 'row')} out of view")
    drawing.add_artist(footprint)
    has_caption = scene.options.caption
    if not scene.is_overlay:
        style_axes(ax, scene.axis_labels, boxed=is_panel)
        return drawing.add(set_heading(ax, scene.title, lines if has_caption else []))
    lines[:1] = [": ".join(filter(None, [scene.title, *lines[:1]]))]
    lines = lines if has_caption else []
    footprint.n_footnote_lines = len(lines)
    n_earlier = sum(other.n_footnote_lines for other in others)
    return drawing.add(add_footnote(drawing, lines, n_earlier))


def _draw_density(drawing: Drawing, scene: Scene, options: MapOptions) -> Density:
    style = options.scatter_kwargs
    density = drawing.add_artist(Density(scene.points, scene.coloring))
    density.set(**{key: style[key] for key in ("alpha", "zorder") if key in style})
    return density


def _draw_markers(
    drawing: Drawing, scene: Scene, options: MapOptions, kind: str, is_overlay: bool
) -> PathCollection | None:
    """Draw the rows as markers or glyphs; over a density, only a few."""
    rows = scene.rows_over_density() if kind == "density" else scene.drawn_rows()
    if len(rows) == 0:
        return None
    rows = scene.in_drawing_order(rows)
    if kind == "text" and isinstance(scene.groups, Classes):
        return drawing.add(add_glyphs(drawing.ax, scene, scene.groups, rows, options))
    return drawing.add(
        add_markers(drawing.ax, scene, rows, options, outlined=is_overlay)
    )


def draw_map(
    scene: Scene,
    ax: Axes | None,
    *,
    replacing: Drawing | None = None,
    panel: Panel | None = None,
) -> MapArtists:
    """Draw ``scene`` on ``ax``, or in a new figure, and return the artists.

    Its ``layers`` are not drawn: each is a map of its own, for the same axes.
    """
    options = scene.options
    is_overlay = scene.is_overlay
    extent = data_extent(scene.points, options.limits == "robust")
    others = other_maps(ax, [replacing] if replacing else [])
    if any(other.extent.shape != extent.shape for other in others):
        raise ValueError("Maps on the same axes need the same number of components.")

    place = legend_place(scene, is_panel=panel is not None)
    has_side_key = needs_side_key(scene, place) and (not panel or panel.shows_side_key)
    has_lines = scene.edges is not None and len(scene.edges.links) > 0
    has_edge_key = bool(has_lines and place) and (not panel or panel.shows_side_key)
    named = (
        scene.groups
        if place == "on_data" and isinstance(scene.groups, Classes)
        else None
    )
    n_names = 0 if named is None else len(named.present)
    drawing = Drawing(
        axes_for(ax, extent, has_side_key or has_edge_key, n_names), replacing
    )
    footprint = Footprint(extent, scene)
    caption = _draw_frame(drawing, scene, footprint, others, panel is not None)

    kind = options.resolved_kind(len(scene.points))
    density = _draw_density(drawing, scene, options) if kind == "density" else None
    if scene.shows_groups and kind == "scatter" and not is_overlay:
        drawing.add_artist(Tint(scene))
    scatter = _draw_markers(drawing, scene, options, kind, is_overlay)
    edges = None if scene.edges is None else add_edges(drawing, scene.edges)
    thumbnails = labels = loadings = novel = None
    if scene.images is not None:
        thumbnails = drawing.add_artist(Thumbnails(scene, scene.images, options))
    if scene.arrows is not None:
        loadings = drawing.add_artist(Loadings(drawing.ax, scene, scene.arrows, extent))
    if scene.base is not None:
        novel = drawing.add_artist(NovelMarks(scene))
    if named is not None:
        labels = ClassLabels(drawing.ax, scene, named, options.text_kwargs)
        if scene.coloring.target is named and labels.is_crowded(drawing.ax):
            has_side_key |= not panel or panel.shows_side_key
        labels.has_side_key = has_side_key and scene.coloring.target is named
        if labels.has_side_key and options.legend == "auto" and n_names <= FEW_NAMES:
            labels = None  # on so small a map they would hide what the key explains
        else:
            drawing.add_artist(labels)
    if has_side_key:
        earlier = [other.keys for other in others] if is_overlay else []
        footprint.keys = add_side_keys(drawing, scene, earlier)
    if has_edge_key:
        footprint.keys = add_edge_key(drawing, footprint.keys)
    if options.hover:
        drawing.add_artist(RowFinder(scene, thumbnails, options.image_kwargs))
    tooltip = update_tooltip(drawing.figure)
    return MapArtists(
        drawing=drawing,
        caption=caption,
        statements=list(scene.caption),
        scatter=scatter,
        density=density,
        thumbnails=thumbnails,
        legend=labels or footprint.keys.legend,
        colorbar=footprint.keys.colorbar,
        loadings=loadings,
        edges=edges,
        gap_report=None if scene.edges is None else scene.edges.report,
        novel=novel,
        tooltip=tooltip if options.hover else None,
        class_colors=scene.class_colors(),
    )
