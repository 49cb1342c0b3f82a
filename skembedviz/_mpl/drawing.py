"""Figures, the record of what a Display drew in them, and the user's keywords."""

from collections.abc import Mapping
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from .._scene import MapOptions
from .._utils import Array

ArtistT = TypeVar("ArtistT", bound=Artist)
OWN_FIGURE = "skembedviz"  # the gid of figures whose size the package chose

SCALE_OPTIONS = ("cmap", "norm", "vmin", "vmax")  # these reach the Coloring instead


class ReturnedFigure(Figure):
    """A figure that a method returns, which a notebook would otherwise show twice."""

    def _repr_html_(self) -> None:
        # A cell shows its value, and then every figure that pyplot still has open.
        if "inline" in mpl.get_backend():
            import matplotlib.pyplot as plt

            plt.close(self)


def new_figure(
    size: tuple[float, float] | None = None, cls: type[Figure] = Figure
) -> Figure:
    """Return a pyplot figure that makes room for its own labels."""
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=size, layout="constrained", FigureClass=cls)
    figure.set_gid(OWN_FIGURE)
    return figure


def root_figure(ax: Axes) -> Figure:
    """Return the figure that holds ``ax``, past any subfigure."""
    return ax.figure.figure


def projection_for(n_dimensions: int) -> str | None:
    """Return the ``projection`` of axes that show this many components."""
    return "3d" if n_dimensions == 3 else None


def check_axes(ax: object) -> None:
    """Raise unless ``ax`` is None or one matplotlib axes."""
    if ax is not None and not hasattr(ax, "scatter"):
        raise TypeError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")


class Drawing:
    """The axes that a Display drew on, and what it put there.

    It takes the place of the drawing ``replacing``, if that is on the same axes.
    """

    def __init__(self, ax: Axes, replacing: "Drawing | None" = None) -> None:
        if replacing is not None and replacing.ax is ax:
            replacing.erase()
        self.ax: Axes = ax
        self.figure = root_figure(ax)
        self.had_window = self.figure.canvas.manager is not None
        self.artists: list[Artist] = []
        self.position: Bbox | None = (
            None  # of the axes, before they made room for a key
        )

    def add(self, artist: ArtistT) -> ArtistT:
        """Note an artist, to be removed when the Display draws again."""
        self.artists.append(artist)
        return artist

    def add_artist(self, artist: ArtistT) -> ArtistT:
        """Put an artist on the axes, and note it."""
        self.ax.add_artist(artist)
        return self.add(artist)

    def is_open(self) -> bool:
        """Tell whether the axes are still in a figure that has not been closed."""
        figure, manager = self.figure, self.figure.canvas.manager
        if not any(self.ax is ax or self.ax in ax.child_axes for ax in figure.axes):
            return False
        if not self.had_window:
            return True
        import matplotlib.pyplot as plt

        if manager is None or not plt.fignum_exists(manager.num):
            return False
        current = plt.gcf()  # pyplot gives the number of a closed figure to a new one
        is_same = plt.figure(manager.num) is figure
        plt.figure(current)
        return is_same

    def has_live_layout(self) -> bool:
        """Tell whether the figure lays itself out at every draw.

        ``tight_layout()`` works once, and leaves behind an engine that does nothing.
        """
        engine = self.figure.get_layout_engine()
        return not isinstance(engine, PlaceHolderLayoutEngine | None)

    def make_room(self, pixels: float) -> None:
        """Free this much space to the right, unless a layout engine will."""
        if self.has_live_layout() or not self.ax.get_subplotspec():
            return
        now = self.ax.get_position(original=True)
        box = self.position = self.position or now  # a second key shares the room
        width = max(box.width - pixels / self.ax.figure.bbox.width, box.width / 3)
        width = min(width, now.width)
        self.narrowed = Bbox.from_bounds(box.x0, box.y0, width, box.height)
        self._move(self.narrowed)

    def _move(self, position: Bbox) -> None:
        self.ax.set_position(position)
        self.ax.set_in_layout(True)

    def erase(self) -> None:
        """Remove what the Display drew, and nothing else."""
        children = set(self.ax.get_children())  # the user may have cleared the axes
        for artist in reversed(self.artists):
            if artist in children:
                artist.remove()
        self.artists = []
        if self.position is not None:
            now = self.ax.get_position(original=True)
            if now.bounds == self.narrowed.bounds:  # else the user has moved them since
                self._move(self.position)
            self.position = None


def check_dimensions(ax: Axes | None, options: MapOptions) -> None:
    """Raise unless ``ax``, if given, has one dimension for each component."""
    check_axes(ax)
    if ax is not None and (ax.name == "3d") != (len(options.components) == 3):
        raise ValueError(
            f"components={tuple(options.components)} does not fit ax: three components "
            'need axes made with projection="3d", and two need ordinary ones.'
        )


def merged(
    defaults: Mapping, given: Mapping | None, artist: type[Artist]
) -> dict[str, Any]:
    """Return keywords for an artist, the user's winning under any alias."""
    defaults, given = (
        normalize_kwargs(dict(d or {}), artist) for d in (defaults, given)
    )
    if "color" in given:
        defaults.pop("facecolor", None)
    return defaults | given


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


def check_keywords(method: str, given: Mapping | None) -> None:
    """Let a method of ``Axes`` refuse bad keywords now, on throwaway axes."""
    if given:
        arguments = ([0], [0, 1]) if method == "stairs" else (0, 1)
        getattr(Figure().add_subplot(), method)(*arguments, **given)


def check_map_keywords(options: MapOptions, n_samples: int) -> None:
    """Let matplotlib refuse a map's bad keywords now, on throwaway artists."""
    if options.text_kwargs:
        Text(**merged({}, options.text_kwargs, Text))
    if options.scatter_kwargs:
        style = point_style(options.scatter_kwargs, np.zeros(1, dtype=int), n_samples)
        n_dimensions = len(options.components)
        ax = Figure().add_subplot(projection=projection_for(n_dimensions))
        ax.scatter(*np.zeros((n_dimensions, 1)), **style)
