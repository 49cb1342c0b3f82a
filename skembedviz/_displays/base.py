"""What the Displays share: each owns one drawing, which ``plot`` replaces."""

from matplotlib.axes import Axes

from .._mpl import Drawing, check_axes


class Display:
    """Base of the Displays that draw on one axes."""

    name: str | None
    _drawing: Drawing | None = None

    def _summary(self) -> list[str]:
        """Return the few facts that stand for this Display in a notebook or a shell."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title = "" if self.name is None else f" {str(self.name)!r}"
        return f"<{type(self).__name__}{title}: {' · '.join(self._summary())}>"

    def _own_axes(self, ax: Axes | None) -> Axes | None:
        """Return ``ax``, or else the axes of the last drawing if they are open."""
        check_axes(ax)
        if ax is None and self._drawing and self._drawing.is_open():
            return self._drawing.ax
        return ax

    def _keep(self, drawing: Drawing) -> None:
        """Make ``drawing`` the one that this Display owns."""
        self._drawing = drawing
        self.ax_, self.figure_ = drawing.ax, drawing.ax.figure
