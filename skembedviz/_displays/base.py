"""What the Displays share: each owns one drawing, which ``plot`` replaces."""

from matplotlib.axes import Axes

from .._mpl import Drawing, check_axes


def axes_to_draw_on(ax: Axes | None, last: Drawing | None) -> Axes | None:
    """Return ``ax``, or else the axes of the ``last`` drawing if they are open."""
    check_axes(ax)
    return last.ax if ax is None and last and last.is_open() else ax


def summary(kind: str, name: str | None, facts: list[str]) -> str:
    """Return the line that stands for a Display in a notebook or a shell."""
    title = "" if name is None else f" {str(name)!r}"
    return f"<{kind}{title}: {' · '.join(facts)}>"


class Display:
    """Base of the Displays that draw a chart on one axes."""

    name: str | None
    _drawing: Drawing | None = None

    def _summary(self) -> list[str]:
        """Return the few facts that stand for this Display."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return summary(type(self).__name__, self.name, self._summary())

    def _own_axes(self, ax: Axes | None) -> Axes | None:
        return axes_to_draw_on(ax, self._drawing)

    def _keep(self, drawing: Drawing) -> None:
        """Make ``drawing`` the one that this Display owns."""
        self._drawing = drawing
        self.ax_ = drawing.ax
        self.figure_ = drawing.ax.figure
