"""The axes around a map: their size, limits, aspect and ticks."""

from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from .._scene import natural_shape, padded_limits
from .._utils import Array
from .drawing import OWN_FIGURE, new_figure, projection_for
from .style import font_size, ink, scaled, setting

if TYPE_CHECKING:
    from mpl_toolkits.mplot3d import Axes3D

MAP_INCHES, NAMED_MAP_INCHES = 6.8, 9.0
KEY_INCHES, HEADING_INCHES = 1.2, 0.5


def axes_for(ax: Axes | None, extent: Array, has_side_key: bool, n_names: int) -> Axes:
    """Return ``ax``, new axes if it is None, or its like in the right dimension.

    A new figure is larger if many names are to stand on the map.
    """
    projection = projection_for(extent.shape[1])
    if ax is None:
        stretch = natural_shape(extent) ** 0.5
        side = NAMED_MAP_INCHES if n_names > 20 else MAP_INCHES
        width = side * stretch + scaled(KEY_INCHES) * has_side_key
        height = side / stretch + scaled(HEADING_INCHES)
        figure = new_figure(setting("figure.figsize", (width, height)))
        return figure.add_subplot(projection=projection)
    if (ax.name == "3d") == (projection == "3d"):
        return ax
    parent, place = ax.figure, ax.get_subplotspec()
    if place is None:
        raise ValueError(
            "These axes cannot change between 2-D and 3-D: pass another ax."
        )
    ax.remove()
    return parent.add_subplot(place, projection=projection)


def show_extent(ax: Axes, extent: Array, is_square: bool) -> Array:
    """Bring ``extent`` into view, one unit equally long on every axis.

    Returns the limits, of shape (2, n_dimensions). In a figure of the user's they
    fill the axes; in one of ours they follow the data, unless ``is_square``.
    """
    if ax.figure.get_gid() == OWN_FIGURE:
        shape = 1.0 if is_square else natural_shape(extent)
    else:
        cell = ax.get_position(original=True)
        width, height = np.multiply(cell.size, ax.figure.bbox.size)
        shape = width / height
    limits = padded_limits(extent, shape)
    for name, pair in zip(("xlim", "ylim", "zlim"), limits.T, strict=False):
        ax.set(**{name: tuple(pair)})
    if ax.name != "3d":
        ax.set_aspect("equal", adjustable="box")
    return limits


def _dress_cube(ax: "Axes3D", zoom: float) -> None:
    ax.set_box_aspect((1, 1, 1), zoom=zoom)
    for i, axis in enumerate((ax.xaxis, ax.yaxis, ax.zaxis)):
        axis.set_pane_color((*ink(ax, 0.04 + 0.02 * i), 1.0))
        axis.line.set_color(ink(ax, 0.25))


def style_axes(ax: Axes, axis_labels: list[str] | None, boxed: bool) -> None:
    """Show ticks only with ``axis_labels``, which say what coordinates mean.

    A ``boxed`` panel has none even then, and leaves that room to its map.
    """
    ax.grid(False)
    has_ticks = bool(axis_labels) and not boxed
    axes = [
        ax.xaxis,
        ax.yaxis,
        *([cast("Axes3D", ax).zaxis] if ax.name == "3d" else []),
    ]
    for i, axis in enumerate(axes):
        locator = MaxNLocator(5, steps=[1, 2, 5, 10]) if has_ticks else NullLocator()
        axis.set_major_locator(locator)
        axis.set_minor_locator(NullLocator())
        axis.set_label_text(
            axis_labels[i] if axis_labels else "",
            fontsize=font_size("axes.labelsize", "small"),
            color=ink(ax, 0.7),
        )
        if axis_labels:
            axis.set_tick_params(
                labelsize=font_size("xtick.labelsize", "small"),
                color=ink(ax, 0.3),
                labelcolor=ink(ax, 0.62),
            )
    if ax.name == "3d":
        _dress_cube(ax, zoom=0.88 if axis_labels else 1.0)
    else:
        for side, spine in ax.spines.items():
            shown = boxed or bool(axis_labels and side in ("left", "bottom"))
            spine.set(visible=shown, edgecolor=ink(ax, 0.22))
