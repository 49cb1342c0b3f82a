"""The title of a Display, and the quiet lines under it."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy

from .drawing import Drawing, root_figure
from .style import LEAST_FONT_SIZE, background, ink, literal, printable, scaled

GAP = 4  # points between the axes, the caption and the title
SEPARATOR = " · "


def _title_pad(size: float, n_lines: int) -> float:
    return 2 * GAP + 1.3 * size * n_lines


class Caption(Text):
    """Text that is fitted to the width of its axes: smaller, then wrapped.

    With a ``title_pad``, it also keeps the title that many points above the axes. The
    captions of one figure's panels are ``peers``, which have one size and one pad.
    """

    title_pad = 0.0
    axes: Axes
    full_size: float
    least_size: float
    full_text: str
    peers: Sequence["Caption"] = ()
    _fitting_size: float
    _fitted_to: tuple | None = None
    _above: object = None  # the transform that it last gave the titles

    def _hold_up_titles(self) -> None:
        """Undo what ``set_title`` does to the place of a title: it resets the pad."""
        ax = self.axes
        above = offset_copy(
            ax.transAxes, root_figure(ax), y=self.title_pad, units="points"
        )
        for title in set(ax.get_children()) - set(ax.texts):
            if isinstance(title, Text) and self.title_pad:
                height = title.get_transform().transform(title.get_position())[1]
                if (
                    height < above.transform((0, 1))[1] - 1
                    or title.get_transform() is self._above
                ):
                    title.set(transform=above, y=1.0)
        self._above = above

    def _width(self, text: str, size: float, renderer: RendererBase | None) -> float:
        self.set(text=text, fontsize=size)
        return super().get_window_extent(renderer).width

    def _wrapped(
        self, line: str, available: float, renderer: RendererBase | None
    ) -> list[str]:
        """Return ``line`` in as many as it needs at the smallest legible size."""

        def packed(parts: list[str], separator: str) -> list[str]:
            lines = parts[:1]
            for part in parts[1:]:
                joined = lines[-1] + separator + part
                if self._width(joined, self.least_size, renderer) > available:
                    lines.append(part)
                else:
                    lines[-1] = joined
            return lines

        by_clause = packed(line.split(SEPARATOR), SEPARATOR)
        return [
            part
            for each in by_clause
            for part in (
                packed(each.split(" "), " ")
                if self._width(each, self.least_size, renderer) > available
                else [each]
            )
        ]

    def _fit_alone(self, renderer: RendererBase | None) -> None:
        available, text = self.axes.bbox.width, self.get_text()
        if (available, text, self.figure.dpi) != self._fitted_to:
            if self._fitted_to is None or text != self._fitted_to[1]:
                self.full_text = text  # which the user may have set
            lines = self.full_text.splitlines()
            lines = [
                p for line in lines for p in self._wrapped(line, available, renderer)
            ]
            text, size = "\n".join(lines), self.full_size
            for _ in range(6):  # hinting makes the width jump with the size
                width = self._width(text, size, renderer)
                if width <= available:
                    break
                floor = self.least_size if size > self.least_size else 1
                size = max(size * 0.98 * available / width, floor)
            self._fitted_to = available, text, self.figure.dpi
            self._fitting_size = float(self.get_fontsize())

    def _fit(self, renderer: RendererBase | None) -> None:
        # A peer that has been erased has no axes.
        captions = [self, *(each for each in self.peers if each.axes is not None)]
        for each in captions:
            each._fit_alone(renderer if each.figure is self.figure else None)
        if self.peers:
            self.set_fontsize(min(each._fitting_size for each in captions))
        if self.title_pad:
            n_lines = max(len(each.get_text().splitlines()) for each in captions)
            self.title_pad = _title_pad(self.full_size, n_lines)
        self._hold_up_titles()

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
        text=printable("\n".join(lines)),
        transform=place,
        color=ink(ax, 0.62),
        verticalalignment="bottom",
        linespacing=1.3,
        clip_on=False,
        **literal(lines),
        **properties,
    )
    caption.full_size = size
    caption.least_size = scaled(LEAST_FONT_SIZE)
    ax.add_artist(caption)
    return caption


def match_captions(captions: Sequence[Text]) -> None:
    """Give the captions of some panels one size."""
    peers = [each for each in captions if isinstance(each, Caption)]
    for caption in peers:
        caption.peers = peers


def set_heading(ax: Axes, name: str | None, lines: list[str]) -> Caption:
    """Title the axes with ``name``, and return the caption under it."""
    side = mpl.rcParams["axes.titlelocation"]
    x = {"left": 0.0, "center": 0.5, "right": 1.0}[side]
    caption = _add(ax, lines, 1.0, GAP, x=x, horizontalalignment=side)
    title = ax.get_title(side) if name is None else str(name)
    pad = caption.title_pad = _title_pad(caption.full_size, len(lines))
    # Not through ax, for 3-D axes would lower the title into the caption.
    Axes.set_title(ax, printable(title), pad=pad, y=1.0, **literal([title]))
    return caption


def add_footnote(drawing: Drawing, lines: list[str], n_earlier: int) -> Caption:
    """Return a caption at the bottom, clear of ``n_earlier`` lines of other such.

    It goes under the axes if the figure makes room there, and else inside them.
    """
    ax, height = drawing.ax, 1.3 * FontProperties().get_size_in_points()
    box = {"facecolor": background(ax), "alpha": 0.8, "linewidth": 0, "pad": 1}
    points = 2 + n_earlier * height
    if drawing.has_live_layout():
        points = -points - height * (0.2 + 2.7 * bool(ax.get_xlabel()))
    caption = _add(ax, lines, 0.0, points, x=0.5, ha="center", zorder=9, bbox=box)
    if drawing.has_live_layout():  # so that it grows away from the map if it wraps
        caption.set_verticalalignment("top")
    return caption
