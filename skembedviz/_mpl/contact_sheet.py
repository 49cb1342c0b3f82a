"""Sheets of single rows: chosen ones, or one beside its neighbors."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .._analysis import excerpt
from .._scene import MapOptions, Scene
from .drawing import ReturnedFigure, new_figure
from .style import (
    ALERT,
    LEAST_FONT_SIZE,
    ink,
    is_dark,
    legible,
    literal,
    printable,
    scaled,
)

IMAGE_INCHES = 0.95
TEXT_INCHES = (2.3, 1.0)
IMAGE_LETTERS, TEXT_LETTERS = 14, 32  # in a line
LETTER_INCHES = 0.072
MARGIN = 0.12  # inches
PAIR_GAP = 0.3  # inches
LINE_INCHES = 0.135  # of the small print under a cell


class Card(NamedTuple):
    """One row as a cell shows it."""

    scene: Scene
    row: int
    features: Sequence[str] = ()  # shown if it has neither an image nor a text
    notes: Sequence[str] = ()
    flag: str = ""  # a warning above the cell

    def has_words(self) -> bool:
        """Tell whether the cell holds lines of text, and so must be wide."""
        return self.scene.images is None and bool(self.scene.texts or self.features)

    def label(self) -> str:
        """Return the row's label or value; empty if the map has none."""
        return self.scene.target.describe(self.row) if self.scene.target else ""

    def lines_below(self) -> list[str]:
        """Return the small print under the cell."""
        row = f"row {self.row}"
        if self.has_words():
            return [
                " · ".join(filter(None, [excerpt(self.label(), 22, 1), row])),
                *self.notes,
            ]
        label = excerpt(self.label(), IMAGE_LETTERS, 2) if self.scene.images else ""
        return [*label.splitlines(), row, *self.notes]

    def lines_above(self) -> list[str]:
        """Return the flag, in lines as wide as the cell."""
        width = TEXT_LETTERS if self.has_words() else IMAGE_LETTERS
        return excerpt(self.flag, width, 3).splitlines()


def _fill(ax: Axes, card: Card, style: Mapping) -> None:
    """Show one row in a cell: its image, else its text, its features or its label."""
    scene, row = card.scene, card.row
    color = (scene.y_coloring if scene.target else scene.coloring).rgba([row])[0]
    image = scene.images.load([row], is_dark(ax), style)[0] if scene.images else None
    size = scaled(LEAST_FONT_SIZE)
    common: dict[str, Any] = {
        "transform": ax.transAxes,
        "va": "center",
        "clip_on": True,
    }
    if image is not None:
        ax.imshow(np.asarray(image), interpolation=style.get("interpolation"))
    elif card.has_words():
        text = scene.texts[row] if scene.texts else ""
        words = (
            excerpt(text, TEXT_LETTERS, 5) or "\n".join(card.features) or "(no text)"
        )
        ax.text(
            0.04,
            0.5,
            words,
            size=size,
            color=ink(ax, 0.9),
            **common,
            **literal([words]),
        )
    else:
        label = card.label()
        text = textwrap.fill(label, 11) if label.strip() else label
        common |= {"ha": "center", "size": "small", "color": legible(color, ax)}
        ax.text(0.5, 0.5, printable(text), **common, **literal([label]))
    if not card.has_words():
        ax.set(box_aspect=1, adjustable="datalim")
    ax.set(xticks=[], yticks=[], gid=f"row {row}")
    below, above = card.lines_below(), card.lines_above()
    ax.set_xlabel("\n".join(below), size=size, color=ink(ax, 0.7), **literal(below))
    alert: dict[str, Any] = {
        "color": legible(ALERT, ax),
        "weight": "bold",
        "pad": scaled(4),
        "loc": "center",
    }
    ax.set_title("\n".join(above), size=size, **alert, **literal(above))
    for spine in ax.spines.values():
        spine.set(
            visible=True, edgecolor=color, lw=1.8, linestyle=":" if above else "-"
        )


def _cell(cards: Sequence[Card]) -> tuple[float, float]:
    """Return the inches of a cell that holds any of these cards and its small print."""
    width, height = (
        TEXT_INCHES if cards[0].has_words() else (IMAGE_INCHES, IMAGE_INCHES)
    )
    below, above = zip(
        *((c.lines_below(), c.lines_above()) for c in cards), strict=True
    )
    longest = max(len(line) for lines in (*below, *above) for line in lines)
    n_lines = max(map(len, below)) + max(map(len, above))
    width = max(width, LETTER_INCHES * longest + MARGIN)
    height = height if cards[0].has_words() else width
    return scaled(width), scaled(height + LINE_INCHES * n_lines + MARGIN)


def _grid(cards: Sequence[Card]) -> tuple[tuple[int, int], tuple[float, float]]:
    """Return the rows and columns of a grid for these cards, and its size in inches."""
    width, height = _cell(cards)
    n_rows = math.ceil(len(cards) / (5 if cards[0].has_words() else 10))
    n_columns = math.ceil(len(cards) / n_rows)
    return (n_rows, n_columns), (n_columns * width, n_rows * height)


def _fill_grid(
    parent: Figure | SubFigure, cards: Sequence[Card], style: Mapping
) -> None:
    grid = parent.add_gridspec(*_grid(cards)[0])
    for place, card in enumerate(cards):
        _fill(parent.add_subplot(grid[place]), card, style)


def draw_samples(cards: Sequence[Card], options: MapOptions) -> Figure:
    """Return a figure of these rows, in their order."""
    figure = new_figure(_grid(cards)[1], ReturnedFigure)
    _fill_grid(figure, cards, options.image_kwargs)
    return figure


def draw_pairs(cards: Sequence[Card], options: MapOptions) -> Figure:
    """Return a figure in which each two of these rows stand side by side."""
    width, height = _cell(cards)
    width *= 2
    n_pairs = len(cards) // 2
    n_columns = min(n_pairs, 2 if cards[0].has_words() else 4)
    n_rows = math.ceil(n_pairs / n_columns)
    size = n_columns * (width + PAIR_GAP), n_rows * height
    figure = new_figure(size, ReturnedFigure)
    widths = ([1, 1, 2 * PAIR_GAP / width] * n_columns)[:-1]
    grid = figure.add_gridspec(n_rows, len(widths), width_ratios=widths)
    for place, card in enumerate(cards):
        row, column = divmod(place // 2, n_columns)
        ax = figure.add_subplot(grid[row, 3 * column + place % 2])
        _fill(ax, card, options.image_kwargs)
    return figure


def draw_strips(
    sample: Card, strips: Mapping[str, Sequence[Card]], options: MapOptions
) -> Figure:
    """Return a figure of the sample beside some titled strips of other rows."""
    style = options.image_kwargs
    grids = [_grid(cards or [sample]) for cards in strips.values()]
    (n_lines, _), (width, height) = np.max(grids, axis=0)
    left_width = TEXT_INCHES[0] + 0.3 if sample.has_words() else 1.5
    widths = [scaled(left_width), max(width, scaled(3.6))]
    size = sum(widths), len(strips) * (height + scaled(0.35))
    figure = new_figure(size, ReturnedFigure)
    left, right = figure.subfigures(
        1, 2, squeeze=False, width_ratios=widths, wspace=0.02
    )[0]
    left.suptitle("Sample", fontsize="medium")
    n_cells = len(strips) * int(n_lines) if sample.has_words() else 1
    _fill(left.add_subplot(n_cells, 1, 1), sample, style)
    parts = right.subfigures(len(strips), 1, squeeze=False)[:, 0]
    for part, (title, cards) in zip(parts, strips.items(), strict=True):
        part.suptitle(
            printable(title), fontsize="medium", x=0.005, ha="left", **literal([title])
        )
        if cards:
            _fill_grid(part, cards, style)
    return figure
