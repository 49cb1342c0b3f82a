"""The axes around a map: limits, aspect, ticks, and who else draws on them."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from .._utils.validation import Array
from .base import OWN_FIGURE, Drawing, new_figure
from .caption import Caption, add_footnote, set_heading
from .colors import Coloring
from .style import ink

PAD = 0.055
MAP_INCHES, KEY_INCHES, HEADING_INCHES = 6.8, 1.2, 0.5
FENCE = 2.0  # a far outlier is this many widths of the bulk outside the bulk


class Footprint(Artist):
    """Marks axes as holding a map, so that another Display can join it."""

    def __init__(self, extent: Array, coloring: Coloring, is_host: bool) -> None:
        super().__init__()
        self.extent, self.coloring, self.is_host = extent, coloring, is_host
        self.set_in_layout(is_host)

    def get_tightbbox(self, renderer: Any = None) -> Bbox | None:
        """Return the room that the axes would need if they filled their cell.

        An equal aspect leaves slack, in which constrained layout believes the title
        and the keys to fit. It then takes the slack away, and they are cut off.
        """
        ax: Any = self.axes
        if ax.figure.figure.get_layout_engine() is None or ax.name == "3d":
            return None
        cell = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        self.set_in_layout(False)
        overhang = ax.get_tightbbox(renderer).extents - ax.bbox.extents
        self.set_in_layout(True)
        return Bbox.from_extents(*(cell.extents + overhang))


def footprints(ax: Any, ignoring: list[Any]) -> list[Footprint]:
    """Return the footprints on ``ax``, less those among ``ignoring``."""
    artists = [] if ax is None else ax.artists
    return [a for a in artists if isinstance(a, Footprint) and a not in ignoring]


def data_extent(points: Array, robust: bool) -> Array:
    """Return the lowest and highest coordinates, of shape (2, n_dimensions)."""
    if robust:
        probe = points[:: len(points) // 100_000 + 1]
        low = np.nanquantile(probe, 0.1, axis=0, method="higher")
        high = np.nanquantile(probe, 0.9, axis=0, method="lower")
        if (reach := FENCE * (high - low).max()) > 0:
            points = points[is_within(points, np.array([low - reach, high + reach]))]
    # Wide rows reduce many times faster than two or three columns do.
    d, whole = points.shape[1], len(points) - len(points) % 512
    wide = points[:whole].reshape(-1, 512 * d)
    ends = [f.reduce(wide, initial=np.nan).reshape(-1, d) for f in (np.fmin, np.fmax)]
    rest = np.vstack([*ends, points[whole:]])
    return np.array([np.fmin.reduce(rest), np.fmax.reduce(rest)], dtype=float)


def is_within(points: Array, extent: Array) -> Array:
    """Tell which points lie inside ``extent``."""
    inside = np.ones(len(points), dtype=bool)
    for column, (low, high) in zip(points.T, extent.T, strict=True):
        inside &= (column >= low) & (column <= high)
    return inside


def natural_shape(extent: Array) -> float:
    """Return a width over height that suits the data and a page."""
    width, height = np.diff(extent, axis=0)[0, :2]
    if extent.shape[1] == 3 or width == height:
        return 1.0
    return float(np.clip(width / max(height, width / 2), 0.8, 1.5))


def padded_limits(extent: Array, shape: float) -> Array:
    """Return limits around ``extent`` whose width over height is ``shape``."""
    center, half = extent.mean(axis=0), (extent[1] - extent[0]) / 2
    proportions = np.array([shape, 1.0]) if len(half) == 2 else np.ones(3)
    unit = (half / proportions).max() or max(np.abs(center).max() * 0.01, 1.0)
    half = unit * proportions * (1 + 2 * PAD)
    return np.array([center - half, center + half])


def set_limits(ax: Any, limits: Array) -> None:
    """Show ``limits``, with one unit equally long on every axis."""
    for name, pair in zip(("xlim", "ylim", "zlim"), limits.T, strict=False):
        ax.set(**{name: tuple(pair)})
    if ax.name != "3d":
        ax.set_aspect("equal", adjustable="box")


def dress_axes(ax: Any, axis_labels: list[str] | None, boxed: bool) -> None:
    """Show ticks only with ``axis_labels``, which say what coordinates mean."""
    ax.grid(False)
    axes = [ax.xaxis, ax.yaxis, *([ax.zaxis] if ax.name == "3d" else [])]
    for i, axis in enumerate(axes):
        locator = MaxNLocator(5, steps=[1, 2, 5, 10]) if axis_labels else NullLocator()
        axis.set_major_locator(locator)
        axis.set_minor_locator(NullLocator())
        axis.set_label_text(
            axis_labels[i] if axis_labels else "", fontsize="small", color=ink(ax, 0.7)
        )
        if axis_labels:
            axis.set_tick_params(
                labelsize="small", color=ink(ax, 0.3), labelcolor=ink(ax, 0.62)
            )
        if ax.name == "3d":
            axis.set_pane_color((*ink(ax, 0.04 + 0.02 * i), 1.0))
            axis.line.set_color(ink(ax, 0.25))
    if ax.name == "3d":
        ax.set_box_aspect((1, 1, 1), zoom=0.88 if axis_labels else 1.0)
    else:
        for side, spine in ax.spines.items():
            shown = boxed or bool(axis_labels and side in ("left", "bottom"))
            spine.set(visible=shown, edgecolor=ink(ax, 0.22))


class Stage:
    """The part of the plane that a map needs, and the maps already on its axes."""

    def __init__(self, points: Array, robust: bool, others: list[Footprint]) -> None:
        self.points, self.robust, self.others = points, robust, others
        self.extent = data_extent(points, robust)
        self.host = next((other for other in others if other.is_host), None)
        if any(other.extent.shape != self.extent.shape for other in others):
            raise ValueError(
                "Maps on the same axes need the same number of components."
            )

    def set(
        self,
        drawing: Drawing,
        coloring: Coloring,
        name: str | None,
        lines: list[str],
        axis_labels: list[str] | None,
        boxed: bool,
    ) -> Caption:
        """Frame and title the axes, or join a map that has; return the caption."""
        ax = drawing.ax
        corners = np.vstack([self.extent, *(other.extent for other in self.others)])
        extent = data_extent(corners, robust=False)
        if ax.figure.get_gid() == OWN_FIGURE:
            shape = 1.0 if boxed else natural_shape(extent)
        else:
            width, height = ax.get_position(original=True).size * ax.figure.bbox.size
            shape = width / height
        limits = padded_limits(extent, shape)
        set_limits(ax, limits)
        if self.robust:
            shown = is_within(self.points, limits) | np.isnan(self.points[:, 0])
            if n := np.count_nonzero(~shown):
                lines = [*lines, f"{n:,} {'row' if n == 1 else 'rows'} out of view"]
        footprint = Footprint(self.extent, coloring, self.host is None)
        drawing.add(ax.add_artist(footprint)).set_clip_on(False)
        if self.host is None:
            dress_axes(ax, axis_labels, boxed)
            return drawing.add(set_heading(ax, name, lines))
        text = ": ".join(filter(None, [name and str(name), " · ".join(lines)]))
        return drawing.add(add_footnote(ax, text, len(self.others) - 1))


def axes_for(ax: Any, stage: Stage, has_side_key: bool) -> Any:
    """Return ``ax``, new axes if it is None, or its like in the right dimension."""
    projection = "3d" if stage.points.shape[1] == 3 else None
    if ax is None:
        stretch = natural_shape(stage.extent) ** 0.5
        width = MAP_INCHES * stretch + KEY_INCHES * has_side_key
        figure = new_figure((width, MAP_INCHES / stretch + HEADING_INCHES))
        return figure.add_subplot(projection=projection)
    if (ax.name == "3d") == (projection == "3d"):
        return ax
    figure, place = ax.figure, ax.get_subplotspec()
    if place is None:
        raise ValueError(
            "These axes cannot change between 2-D and 3-D: pass another ax."
        )
    ax.remove()
    return figure.add_subplot(place, projection=projection)
