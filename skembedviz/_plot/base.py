"""What every Display shares: it owns one drawing, and remembers its options."""

import dataclasses
import difflib
import enum
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from matplotlib.cbook import normalize_kwargs
from matplotlib.figure import Figure

T = TypeVar("T")
OWN_FIGURE = "skembedviz"  # the gid of figures whose size the package chose


class Keep(enum.Enum):
    """The default of every option of ``plot``: as in the last call."""

    KEEP = enum.auto()

    def __repr__(self) -> str:
        return "<unchanged>"


KEEP: Any = Keep.KEEP


class Options:
    """Base of the dataclasses that hold, and validate, the options of ``plot``."""

    def updated(self, **changes: Any) -> Self:
        """Return these options with the changes that are not ``KEEP``."""
        names = [field.name for field in dataclasses.fields(self)]  # type: ignore[arg-type]
        for name in changes.keys() - names:
            close = difflib.get_close_matches(name, names, 1)
            hint = (
                f"Did you mean {close[0]!r}?" if close else f"The options are {names}."
            )
            raise TypeError(f"{name!r} is not an option of this Display. {hint}")
        given = {name: value for name, value in changes.items() if value is not KEEP}
        return dataclasses.replace(self, **given)  # type: ignore[type-var]

    def check_artists(self, **methods: str) -> None:
        """Let matplotlib refuse bad keywords now, on axes that are thrown away."""
        for name, method in methods.items():
            if given := getattr(self, name):
                arguments = ([0], [0, 1]) if method == "stairs" else (0, 1)
                getattr(Figure().add_subplot(), method)(*arguments, **given)


def merged(defaults: Mapping, given: Mapping | None, artist: type) -> dict[str, Any]:
    """Return keywords for an artist, the user's winning under any alias."""
    defaults, given = (
        normalize_kwargs(dict(d or {}), artist) for d in (defaults, given)
    )
    if "color" in given:
        defaults.pop("facecolor", None)
    return defaults | given


def new_figure(size: tuple[float, float] | None = None) -> Any:
    """Return a pyplot figure that makes room for its own labels."""
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=size, layout="constrained")
    figure.set_gid(OWN_FIGURE)
    return figure


def check_axes(ax: Any) -> None:
    """Raise unless ``ax`` is None or one matplotlib axes."""
    if ax is not None and not hasattr(ax, "scatter"):
        raise TypeError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")


class Drawing:
    """The axes that a Display drew on, and what it put there."""

    def __init__(self, ax: Any) -> None:
        self.ax = ax
        self.figure = ax.figure.figure  # past any subfigure
        self.had_window = self.figure.canvas.manager is not None
        self.artists: list[Any] = []
        self.position: Any = None  # of the axes, before they made room for a key

    def add(self, artist: T) -> T:
        """Note an artist, to be removed when the Display draws again."""
        self.artists.append(artist)
        return artist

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

    def make_room(self, pixels: float) -> None:
        """Free this much space to the right, unless a layout engine will."""
        if self.figure.get_layout_engine() is not None or not self.ax.get_subplotspec():
            return
        box = self.position = self.ax.get_position(original=True)
        width = max(box.width - pixels / self.ax.figure.bbox.width, box.width / 2)
        self._move([box.x0, box.y0, width, box.height])

    def _move(self, position: Any) -> None:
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
            self._move(self.position)
            self.position = None


class Display:
    """Base of the Displays that draw on one axes."""

    _drawing: Drawing | None = None

    def _own_axes(self, ax: Any) -> Any:
        """Return ``ax``, or else the axes of the last drawing if they are open."""
        check_axes(ax)
        if ax is None and self._drawing and self._drawing.is_open():
            return self._drawing.ax
        return ax

    def _begin(self, ax: Any) -> Drawing:
        """Start a drawing on ``ax``, in place of the last one if that was there."""
        if self._drawing and self._drawing.ax is ax:
            self._drawing.erase()
        self._drawing = Drawing(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self._drawing
