"""The title of a Display, and the quiet lines under it."""

from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy

from .drawing import Drawing, root_figure
from .style import background, ink, literal

GAP = 4  # points between the axes, the caption and the title


class Caption(Text):
    """Text that shrinks, when drawn, to the width of its axes.

    With a ``title_pad``, it also keeps the title that many points above the axes.
    """

    title_pad = 0.0
    axes: Axes
    full_size: float
    _fitted_to: tuple | None = None

    def _hold_up_titles(self) -> None:
        """Undo what ``set_title`` does to the place of a title: it resets the pad."""
        ax = self.axes
        above = offset_copy(
            ax.transAxes, root_figure(ax), y=self.title_pad, units="points"
        )
        for title in set(ax.get_children()) - set(ax.texts):
            if isinstance(title, Text) and self.title_pad:
                height = title.get_transform().transform(title.get_position())[1]
                if height < above.transform((0, 1))[1] - 1:
                    title.set(transform=above, y=1.0)

    def _fit(self, renderer: RendererBase | None) -> None:
        self._hold_up_titles()
        available = self.axes.bbox.width
        state = (available, self.get_text(), self.figure.dpi)
        if state == self._fitted_to:
            return
        self._fitted_to, size = state, self.full_size
        for _ in range(4):  # hinting makes the width jump with the size
            self.set_fontsize(size)
            width = super().get_window_extent(renderer).width
            if width <= available:
                break
            size = max(size * 0.98 * available / width, 1)

    def get_window_extent(
        self, renderer: RendererBase | None = None, dpi: float | None = None
    ) -> Bbox:
        self._fit(renderer)
        return super().get_window_extent(renderer, dpi)

    def draw(self, renderer: RendererBase) -> None:
        self._fit(renderer)
        super().draw(renderer)


def _add(
    ax: Axes, lines: list[str], y: float, points: float, **properties: Any
) -> Caption:
    size = 0.9 * FontProperties().get_size_in_points()
    place = offset_copy(ax.transAxes, root_figure(ax), y=points, units="points")
    caption = Caption(
        y=y,
        text="\n".join(lines),
        transform=place,
        color=ink(ax, 0.62),
        verticalalignment="bottom",
        linespacing=1.3,
        clip_on=False,
        **literal(lines),
        **properties,
    )
    caption.full_size = size
    ax.add_artist(caption)
    return caption


def set_heading(ax: Axes, name: str | None, lines: list[str]) -> Caption:
    """Title the axes with ``name``, and return the caption under it."""
    side = mpl.rcParams["axes.titlelocation"]
    x = {"left": 0.0, "center": 0.5, "right": 1.0}[side]
    caption = _add(ax, lines, 1.0, GAP, x=x, horizontalalignment=side)
    title = ax.get_title(side) if name is None else str(name)
    pad = caption.title_pad = 2 * GAP + 1.3 * caption.full_size * len(lines)
    # Not through ax, for 3-D axes would lower the title into the caption.
    Axes.set_title(ax, title, pad=pad, y=1.0, **literal([title]))
    return caption


def add_footnote(drawing: Drawing, lines: list[str], n_earlier: int) -> Caption:
    """Return a caption at the bottom, clear of ``n_earlier`` lines of other such.

    It goes under the axes if the figure makes room there, and else inside them.
    """
    ax, height = drawing.ax, 1.3 * FontProperties().get_size_in_points()
    box = {"facecolor": background(ax), "alpha": 0.8, "linewidth": 0, "pad": 1}
    points = 2 + n_earlier * height
    if drawing.has_live_layout():
        points = -points - height * (len(lines) + 2.7 * bool(ax.get_xlabel()))
    return _add(ax, lines, 0.0, points, x=0.5, ha="center", zorder=9, bbox=box)
