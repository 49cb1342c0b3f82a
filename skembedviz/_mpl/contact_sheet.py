"""Sheets of single rows: chosen ones, or one beside its neighbors."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .._scene import MapOptions, Scene, excerpt
from .drawing import ReturnedFigure, new_figure
from .style import ALERT, MIN_FONT_SIZE, ink, is_dark, legible, literal

IMAGE_INCHES = 0.95
TEXT_INCHES = (2.3, 1.25)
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


def _fill(ax: Axes, card: Card, style: Mapping) -> None:
    """Show one row in a cell: its image, else its text, its features or its label."""
    scene, row = card.scene, card.row
    color = scene.colorings["y" if scene.target else scene.color_by].rgba([row])[0]
    label = scene.target.describe(row) if scene.target else ""
    image = scene.images.load([row], is_dark(ax), style)[0] if scene.images else None
    width = 32 if card.has_words() else 14
    lines = [*textwrap.wrap(label, width)[:2], f"row {row}", *card.notes]
    common: dict[str, Any] = {
        "transform": ax.transAxes,
        "va": "center",
        "clip_on": True,
    }
    if image is not None:
        ax.imshow(np.asarray(image), interpolation=style.get("interpolation"))
    elif card.has_words():
        text = scene.texts[row] if scene.texts else ""
        words = excerpt(text, width, 5) or "\n".join(card.features) or "(no text)"
        ax.text(
            0.04,
            0.5,
            words,
            size=MIN_FONT_SIZE,
            color=ink(ax, 0.9),
            **common,
            **literal([words]),
        )
    else:
        text = textwrap.fill(label, 11) if label.strip() else label
        shade = legible(color, ax)
        ax.text(
            0.5,
            0.5,
            text,
            ha="center",
            size="small",
            color=shade,
            **common,
            **literal([label]),
        )
        lines = [f"row {row}", *card.notes]
    if card.has_words():
        lines = [
            " · ".join(filter(None, [excerpt(label, 22, 1), f"row {row}"])),
            *card.notes,
        ]
    else:
        ax.set(box_aspect=1, adjustable="datalim")
    ax.set(xticks=[], yticks=[], gid=f"row {row}")
    ax.set_xlabel(
        "\n".join(lines), size=MIN_FONT_SIZE, color=ink(ax, 0.7), **literal(lines)
    )
    flag = "\n".join(textwrap.wrap(card.flag, width + 2))
    alert = legible(ALERT, ax)
    ax.set_title(
        flag,
        size=MIN_FONT_SIZE,
        color=alert,
        weight="bold",
        pad=3,
        loc="center",
        **literal([flag]),
    )
    for spine in ax.spines.values():
        spine.set(visible=True, edgecolor=color, lw=1.8, linestyle=":" if flag else "-")


def _grid(cards: Sequence[Card]) -> tuple[tuple[int, int], tuple[float, float]]:
    """Return the rows and columns of a grid for these cards, and its size in inches."""
    has_words = cards[0].has_words()
    width, height = TEXT_INCHES if has_words else (IMAGE_INCHES, IMAGE_INCHES + 0.3)
    if cards[0].notes:
        width, height = width + 0.3 * (not has_words), height + 0.4
    height += LINE_INCHES * max(len(card.notes) for card in cards)
    n_rows = math.ceil(len(cards) / (5 if has_words else 10))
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
    (_, _), (width, height) = _grid(cards[:2])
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
    (n_lines, _), (width, height) = _grid(max(strips.values(), key=len) or [sample])
    widths = [TEXT_INCHES[0] + 0.3 if sample.has_words() else 1.5, max(width, 3.6)]
    figure = new_figure((sum(widths), len(strips) * (height + 0.5)), ReturnedFigure)
    left, right = figure.subfigures(
        1, 2, squeeze=False, width_ratios=widths, wspace=0.02
    )[0]
    left.suptitle("Sample", fontsize="medium")
    n_cells = len(strips) * n_lines if sample.has_words() else 1
    _fill(left.add_subplot(n_cells, 1, 1), sample, style)
    parts = right.subfigures(len(strips), 1, squeeze=False)[:, 0]
    for part, (title, cards) in zip(parts, strips.items(), strict=True):
        part.suptitle(title, fontsize="medium", x=0.005, ha="left", **literal([title]))
        if cards:
            _fill_grid(part, cards, style)
    return figure
