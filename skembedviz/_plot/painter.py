"""Putting a scene's artists on the axes."""

from typing import Any

from matplotlib.artist import Artist

from .base import Drawing
from .colors import ClassColors, ValueColors
from .density import Density
from .labels import ClassLabels
from .legends import add_colorbar, add_legend, class_entries, missing_entries
from .points import add_glyphs, add_markers, drawing_order
from .scene import Scene
from .style import ink, legible
from .targets import FEW_CLASSES, Classes
from .thumbnails import Thumbnails

COLORBAR_INCHES = 0.9


def _layer(drawing: Drawing, artist: Artist) -> Any:
    return drawing.add(drawing.ax.add_artist(artist))


def paint_rows(drawing: Drawing, scene: Scene, is_guest: bool) -> tuple[Any, Any]:
    """Draw the rows; return the collection and the density, None where absent."""
    ax, options, coloring = drawing.ax, scene.options, scene.coloring
    style, density = options.scatter_kwargs, None
    if scene.kind == "density":
        density = _layer(drawing, Density(scene.points, coloring))
        density.set(**{key: style[key] for key in ("alpha", "zorder") if key in style})
        if options.color_by == "y" or scene.report is None or scene.report.exact:
            return None, density
        rows = scene.report.sample_indices  # single pixels would be lost in the gray
    else:
        rows = scene.drawn_rows()
    rows = drawing_order(rows, coloring)
    if scene.kind == "text" and isinstance(scene.target, Classes):
        markers = add_glyphs(
            ax, scene.points, rows, scene.target, coloring, style, options.text_kwargs
        )
    else:
        markers = add_markers(
            ax, scene.points, rows, coloring, style, outlined=is_guest
        )
    return drawing.add(markers), density


def paint_thumbnails(drawing: Drawing, scene: Scene) -> Thumbnails | None:
    """Add the thumbnails, if there are images."""
    options = scene.options
    if scene.source is None:
        return None
    count, size = (
        None if v == "auto" else v
        for v in (options.max_thumbnails, options.thumbnail_size)
    )
    layer = Thumbnails(
        scene.cloud, scene.source, scene.coloring, count, size, options.image_kwargs
    )
    return _layer(drawing, layer)


def paint_labels(drawing: Drawing, scene: Scene) -> ClassLabels | None:
    """Name the largest classes on the data."""
    ax, target, coloring = drawing.ax, scene.target, scene.coloring
    if not isinstance(target, Classes):
        return None
    codes = list(target.largest(FEW_CLASSES))
    if target.counts[-1]:
        codes.append(len(target.classes))
    colors = {
        code: legible(coloring.palette[code], ax)
        if isinstance(coloring, ClassColors)
        else ink(ax, 0.85)
        for code in codes
    }
    labels = ClassLabels(ax, scene.cloud, target, colors, scene.options.text_kwargs)
    return _layer(drawing, labels)


def paint_side_keys(drawing: Drawing, scene: Scene, is_guest: bool) -> tuple[Any, Any]:
    """Add the legend and the colorbar beside the axes, and return them."""
    coloring, legend, colorbar = scene.coloring, None, None
    room = 0.0
    if isinstance(coloring, ValueColors):
        colorbar, entries = add_colorbar(drawing, coloring), missing_entries(coloring)
        room = COLORBAR_INCHES * drawing.figure.dpi
    else:
        entries = class_entries(coloring)
    if entries:
        legend = add_legend(drawing, entries, low=is_guest or colorbar is not None)
        if drawing.figure.get_layout_engine() is None:
            room = max(room, legend.get_window_extent().width)
    if room:
        drawing.make_room(room)
    return legend, colorbar
