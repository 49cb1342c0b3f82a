"""Drawing curves of recall."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from .._scene import Options, RecallScene, default_palette
from .._utils import format_count
from .caption import set_heading
from .drawing import Drawing, new_figure
from .keywords import check_keywords, merged
from .sizes import font_size
from .style import dress_chart, ink, literal

MARKERS = "osD^v<>ph*"


@dataclass(frozen=True)
class RecallOptions(Options):
    """The keywords of ``NeighborRecallDisplay.plot``, with their defaults."""

    line_kwargs: dict | None = None

    def __post_init__(self) -> None:
        check_keywords("plot", self.line_kwargs)


class RecallArtists(NamedTuple):
    """What ``draw_recall`` made."""

    drawing: Drawing
    lines: dict[str, Line2D]
    bands: dict[str, Artist]
    chance_line: Line2D | None
    legend: Legend
    caption: Text


def draw_recall(
    scene: RecallScene,
    ax: Axes | None,
    options: RecallOptions,
    *,
    replacing: Drawing | None = None,
) -> RecallArtists:
    """Draw ``scene`` on ``ax``, or in a new figure, and return the artists."""
    drawing = Drawing(ax or new_figure((7, 5)).add_subplot(), replacing)
    ax, lines, bands = drawing.ax, {}, dict[str, Artist]()
    colors = default_palette(len(scene.curves))
    for position, (name, (x, y)) in enumerate(scene.curves.items()):
        look = {"color": colors[position], "marker": MARKERS[position % 10], "ms": 3.5}
        (line,) = ax.plot(x, y, **merged(look, options.line_kwargs, Line2D))
        lines[name] = drawing.add(line)
        if name in scene.intervals:
            low, high = scene.intervals[name]
            band = ax.fill_between(
                x, low, high, color=line.get_color(), alpha=0.2, lw=0
            )
            bands[name] = drawing.add(band)
    every_x = np.concatenate([x for x, _ in scene.curves.values()])
    first, last = every_x.min(), every_x.max()
    handles, names, chance_line = list(lines.values()), scene.legend_names(), None
    if scene.n_neighbors is None:
        labels = "Neighbors of each row, k", "Share of the k neighbors kept"
        sizes = np.geomspace(first, last, 100)
        chance = sizes / (scene.n_samples - 1)
        chance_line = drawing.add(ax.plot(sizes, chance, "--", color=ink(ax, 0.55))[0])
        handles, names = [*handles, chance_line], [*names, "chance"]
    else:
        labels = (
            "Dimensions",
            f"Share of {format_count(scene.n_neighbors, 'neighbor')} kept",
        )
    dress_chart(ax, *labels, (first / 1.15, last * 1.15), log_x=True)
    if scene.n_neighbors is not None and len(ticks := np.unique(every_x)) <= 10:
        ax.set_xticks(ticks)
        ax.set_xticks([], minor=True)
    ax.set_ylim(0, 1.02)
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.grid(axis="y", color=ink(ax, 0.1))
    # The names come later, for matplotlib drops those that start with "_".
    legend = ax.legend(
        handles,
        ["x"] * len(names),
        fontsize=font_size("legend.fontsize", "small"),
        frameon=False,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **literal([name]))
    caption = drawing.add(set_heading(ax, scene.title, scene.caption()))
    return RecallArtists(
        drawing, lines, bands, chance_line, drawing.add(legend), caption
    )
