"""The rows as markers or as glyphs, in one collection."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextToPath
from matplotlib.transforms import IdentityTransform

from .._analysis import Classes
from .._scene import MapOptions, Scene
from .._utils import Array
from .drawing import merged, point_style
from .screen import marker_diameter, to_plane
from .style import ink, is_filled, literal, printable, scaled

MAX_VECTOR_POINTS = 5000  # more are a raster inside SVG and PDF


def add_markers(
    ax: Axes, scene: Scene, rows: Array, options: MapOptions, outlined: bool
) -> PathCollection:
    """Scatter these rows; ``outlined`` sets them off from a map underneath."""
    points, coloring = scene.points, scene.coloring
    style = point_style(options.scatter_kwargs, rows, len(points))
    size = max(marker_diameter(ax, len(rows)), scaled(1.3)) ** 2
    defaults: dict[str, Any] = {
        "s": size,
        "alpha": 0.8,
        "rasterized": len(rows) > MAX_VECTOR_POINTS,
    }
    missing = coloring.is_missing(rows)
    if coloring.has_backdrop and missing.any():
        colored = max(marker_diameter(ax, int((~missing).sum())), scaled(1.3)) ** 2
        defaults["s"] = np.where(
            missing, size / 2, min(colored, max(4 * size, scaled(scaled(12))))
        )
    if len(rows) < len(points) and not coloring.is_missing(slice(None)).any():
        defaults["s"] = min(
            size, max(marker_diameter(ax, len(points)), scaled(2.4)) ** 2
        )
    has_face = is_filled(style.get("marker"))
    if "marker" not in style and has_face:
        defaults["linewidth"] = 0
    if outlined and has_face:
        defaults |= {
            "alpha": 1.0,
            "linewidth": 0.11 * size**0.5,
            "edgecolor": [ink(ax)],
            "zorder": 2,
        }
    elif "edgecolor" in style:
        defaults.pop("linewidth", None)
    if points.shape[1] == 3:
        defaults["depthshade"] = False
    if not {"c", "color", "facecolor"} & style.keys():
        if points.shape[1] == 3:  # 3-D axes drop the points whose value is NaN
            defaults["c"] = coloring.rgba(rows)
        else:
            defaults |= coloring.scatter_keywords(rows)
    return ax.scatter(*points[rows].T, **defaults | style)


def _glyph(name: str, font: FontProperties) -> Path:
    """Return the outline of ``name``, centered, for a font size of 1."""
    converter = TextToPath()
    vertices, codes = converter.get_text_path(
        font, " ".join(name.splitlines()), ismath=False
    )
    if not len(vertices):
        return Path.circle(radius=0.15)
    outline = np.asarray(vertices)[np.asarray(codes) != Path.CLOSEPOLY]
    center = (outline.min(axis=0) + outline.max(axis=0)) / 2
    return Path((np.asarray(vertices) - center) / converter.FONT_SCALE, codes)


class Glyphs(PathCollection):
    """Each row as the outline of its label."""

    axes: Axes
    points: Array

    def do_3d_projection(self) -> float:
        """Follow the rotation of 3-D axes, which call this before each draw."""
        self.set_offsets(np.column_stack(to_plane(self.axes, self.points)))
        return 0.0


def add_glyphs(
    ax: Axes, scene: Scene, target: Classes, rows: Array, options: MapOptions
) -> PathCollection:
    """Draw each of these rows as its label; a missing or blank one is a dot."""
    points, text_style = scene.points, options.text_kwargs
    size = np.clip(2 * marker_diameter(ax, len(rows)), scaled(4), scaled(11))
    defaults = {"fontsize": size, "fontweight": "bold"} | literal(target.names)
    text = Text(**merged(defaults, text_style, Text))
    names, codes = [*map(printable, target.names), ""], target.codes[rows]
    paths = {
        code: _glyph(names[code], text.get_fontproperties())
        for code in np.unique(codes)
    }
    style = point_style(options.scatter_kwargs, rows, len(points))
    style.pop("marker", None)
    if {"c", "color"} & (style.keys() | text_style.keys()):
        style["facecolor"] = style.pop("c", style.pop("color", text.get_color()))
    glyphs = Glyphs(
        [paths[code] for code in codes],
        sizes=np.atleast_1d(style.pop("s", float(text.get_fontsize()) ** 2)),
        offsets=points[rows, :2],
        offset_transform=ax.transData,
        transform=IdentityTransform(),
        facecolor=scene.coloring.rgba(rows),
        linewidth=0,
        alpha=text.get_alpha(),
        snap=False,
        rasterized=len(rows) > MAX_VECTOR_POINTS,
    )
    glyphs.points = points[rows]
    glyphs.set(**style)
    ax.add_artist(glyphs)
    return glyphs
