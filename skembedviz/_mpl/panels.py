"""The axes of several maps in one figure."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._scene import Facet, MapOptions, Scene, figure_lines
from .._utils import Array
from .axes import KEY_INCHES
from .drawing import ReturnedFigure, check_dimensions, new_figure, projection_for
from .legends import add_side_keys, legend_place, needs_side_key
from .map import Panel, draw_map
from .style import figure_size, scaled

PANEL_INCHES = {1: 4.6, 2: 4.2, 3: 3.4}  # by columns: all fit a page at full size
FACET_INCHES = 2.5
LINE_INCHES = 0.2
LETTER_INCHES = 0.07


def check_panel_axes(
    ax: Sequence[Axes] | Array, options: Sequence[MapOptions]
) -> list[Axes]:
    """Return the user's axes as a list, if each suits the options of its panel."""
    axes = np.ravel(np.asarray(ax)).tolist()
    if len(axes) != len(options):
        raise ValueError(
            f"ax must hold {len(options)} axes, one for each map; got {len(axes)}."
        )
    for panel_ax, panel_options in zip(axes, options, strict=True):
        check_dimensions(panel_ax, panel_options)
    return axes


def _key_inches(scene: Scene) -> float:
    if scene.coloring.scale:
        return KEY_INCHES
    if not scene.shares_regions:
        return KEY_INCHES / 2
    longest = max(len(entry.name) for entry in scene.coloring.legend_entries())
    return LETTER_INCHES * (longest + 4)


def new_panel_axes(scenes: Sequence[Scene], shares_key: bool) -> list[Axes]:
    """Return the axes of a new figure that these square maps will fill."""
    n_columns = 2 if len(scenes) == 4 else min(len(scenes), 3)
    n_rows, side = math.ceil(len(scenes) / n_columns), PANEL_INCHES[n_columns]
    keys = [
        _key_inches(scene)
        for scene in scenes
        if needs_side_key(scene, legend_place(scene, is_panel=True))
    ]
    n_labeled = sum(scene.axis_labels is not None for scene in scenes)
    width = side * n_columns + scaled(max(keys, default=0)) * (
        1 if shares_key else n_columns
    )
    width += LINE_INCHES * min(n_labeled, n_columns)
    n_lines = (
        max(
            len(figure_lines(scene.caption)) * scene.options.caption for scene in scenes
        )
        + bool(n_labeled)
        + 1.5
    )
    figure = new_figure(
        figure_size(width, (side + scaled(LINE_INCHES) * n_lines) * n_rows)
    )
    return [
        figure.add_subplot(
            n_rows, n_columns, place, projection=projection_for(scene.points.shape[1])
        )
        for place, scene in enumerate(scenes, start=1)
    ]


def top_right(axes: Sequence[Axes]) -> int:
    """Return the position in ``axes`` of the highest of those farthest to the right."""
    boxes = [ax.get_position(original=True) for ax in axes]
    corners = [(round(box.x0, 3), box.y1) for box in boxes]
    return corners.index(max(corners))


def draw_facets(
    facets: Sequence[Facet], n_columns: int | None, size: tuple[float, float] | None
) -> Figure:
    """Return a figure of small panels, with their keys."""
    if n_columns is None:
        n_rows = math.ceil(len(facets) / (4 if len(facets) <= 16 else 6))
        n_columns = math.ceil(len(facets) / n_rows)
    n_columns = min(n_columns, len(facets))
    n_rows = math.ceil(len(facets) / n_columns)
    has_own_keys = all(facet.key is facet.scene for facet in facets)
    if size is None:
        width = FACET_INCHES * n_columns + 0.7 * (n_columns if has_own_keys else 2)
        height = (FACET_INCHES + (0.35 if has_own_keys else 0.55)) * n_rows
        size = figure_size(width, height)
    figure = new_figure(size, ReturnedFigure)
    projection = projection_for(facets[0].scene.points.shape[1])
    for place, (scene, key) in enumerate(facets, start=1):
        ax = figure.add_subplot(n_rows, n_columns, place, projection=projection)
        artists = draw_map(scene, ax, panel=Panel(shows_side_key=key is scene))
        if key is not None and key is not scene and key.options.legend:
            add_side_keys(artists.drawing, key, [])
    return figure
