"""The rows as markers or as glyphs, in one collection."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextToPath
from matplotlib.transforms import IdentityTransform

from .._utils.validation import Array
from .base import merged
from .colors import Coloring, ValueColors
from .screen import marker_diameter, to_plane
from .style import ink, literal
from .targets import Classes

MAX_VECTOR_POINTS = 5000  # more are a raster inside SVG and PDF
SCALE_OPTIONS = ("cmap", "norm", "vmin", "vmax")  # these reach the Coloring instead


def point_style(given: Mapping, rows: Array, n_samples: int) -> dict[str, Any]:
    """Return the user's keywords, those with a value per row cut down to ``rows``."""
    return {
        name: np.asarray(value)[rows] if _is_per_row(value, n_samples) else value
        for name, value in merged({}, given, PathCollection).items()
        if name not in SCALE_OPTIONS or "c" in given
    }


def _is_per_row(value: Any, n_samples: int) -> bool:
    is_sequence = isinstance(value, list) or len(getattr(value, "shape", ())) > 0
    return is_sequence and len(value) == n_samples


def drawing_order(rows: Array, coloring: Coloring) -> Array:
    """Shuffle ``rows``, so that no class hides another; the gray ones go below."""
    rows = np.random.default_rng(0).permutation(rows)
    return rows[np.argsort(~coloring.is_missing(rows), kind="stable")]


def _paint(coloring: Coloring, rows: Array, style: Mapping) -> dict[str, Any]:
    if {"c", "color", "facecolor"} & style.keys():
        return {}
    if isinstance(coloring, ValueColors):
        scale = coloring.scale
        return {
            "c": coloring.target.values[rows],
            "cmap": scale.cmap,
            "norm": scale.norm,
            "plotnonfinite": True,
        }
    return {"c": coloring.rgba(rows)}


def add_markers(
    ax: Any,
    points: Array,
    rows: Array,
    coloring: Coloring,
    given: Mapping,
    outlined: bool,
) -> PathCollection:
    """Scatter these rows; ``outlined`` sets them off from a map underneath."""
    style = point_style(given, rows, len(points))
    size = max(marker_diameter(ax, len(rows)), 1.3) ** 2
    defaults: dict[str, Any] = {
        "s": size,
        "alpha": 0.8,
        "rasterized": len(rows) > MAX_VECTOR_POINTS,
    }
    missing = coloring.is_missing(rows)
    if isinstance(coloring, ValueColors) and coloring.chance and missing.any():
        scored = max(marker_diameter(ax, int((~missing).sum())), 1.3) ** 2
        defaults["s"] = np.where(missing, size / 2, min(scored, 4 * size))
    if "marker" not in style:
        defaults["linewidth"] = 0
    if outlined:
        defaults |= {
            "alpha": 1.0,
            "linewidth": 0.11 * size**0.5,
            "edgecolor": [ink(ax)],
            "zorder": 2,
        }
    elif "edgecolor" in style:
        defaults.pop("linewidth", None)
    paint = _paint(coloring, rows, style)
    if points.shape[1] == 3:
        defaults["depthshade"] = False
        if paint:  # 3-D axes drop the points whose value is NaN
            paint = {"c": coloring.rgba(rows)}
    return ax.scatter(*points[rows].T, **defaults | paint | style)


def _glyph(name: str, font: Any) -> Path:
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

    points: Array

    def do_3d_projection(self) -> float:
        """Follow the rotation of 3-D axes, which call this before each draw."""
        self.set_offsets(np.column_stack(to_plane(self.axes, self.points)))
        return 0.0


def add_glyphs(
    ax: Any,
    points: Array,
    rows: Array,
    target: Classes,
    coloring: Coloring,
    given: Mapping,
    text_style: Mapping,
) -> PathCollection:
    """Draw each of these rows as its label; a missing or blank one is a dot."""
    size = np.clip(2 * marker_diameter(ax, len(rows)), 4, 11)
    defaults = {"fontsize": size, "fontweight": "bold"} | literal(target.names)
    text = Text(**merged(defaults, text_style, Text))
    names, codes = [*target.names, ""], target.codes[rows]
    paths = {
        code: _glyph(names[code], text.get_fontproperties())
        for code in np.unique(codes)
    }
    style = point_style(given, rows, len(points))
    style.pop("marker", None)
    if {"c", "color"} & (style.keys() | text_style.keys()):
        style["facecolor"] = style.pop("c", style.pop("color", text.get_color()))
    glyphs = Glyphs(
        [paths[code] for code in codes],
        sizes=np.atleast_1d(style.pop("s", float(text.get_fontsize()) ** 2)),
        offsets=points[rows, :2],
        offset_transform=ax.transData,
        transform=IdentityTransform(),
        facecolor=coloring.rgba(rows),
        linewidth=0,
        alpha=text.get_alpha(),
        snap=False,
        rasterized=len(rows) > MAX_VECTOR_POINTS,
    )
    glyphs.points = points[rows]
    glyphs.set(**style)
    return ax.add_artist(glyphs)
