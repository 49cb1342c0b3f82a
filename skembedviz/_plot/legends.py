"""The keys to the colors that stand beside the axes."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from .base import Drawing
from .colors import GRAY, ClassColors, ValueColors
from .style import ink, literal
from .targets import FEW_CLASSES

LARGEST = 10  # classes listed when there are more than FEW_CLASSES
RANK_TICKS = [0, 0.5, 0.8, 0.9, 0.95, 0.99, 1]


def class_entries(coloring: ClassColors) -> list[tuple[str, Any]]:
    """Return the name and color of each line of a legend; None is no marker."""
    target = coloring.target
    n = len(target.present)
    listed = target.largest(n if n <= FEW_CLASSES else LARGEST)
    entries = [(target.name(code), coloring.palette[code]) for code in listed]
    if n > len(listed):
        entries.append((f"and {n - len(listed):,} more", None))
    if target.counts[-1]:
        entries.append((target.name(len(target.classes)), GRAY))
    return entries


def missing_entries(coloring: ValueColors) -> list[tuple[str, Any]]:
    """Return the line for the rows that have no value, if there are any."""
    n = np.count_nonzero(np.isnan(coloring.target.values))
    return [(f"{coloring.missing_name} ({n:,})", GRAY)] if n else []


def add_legend(drawing: Drawing, entries: list[tuple[str, Any]], low: bool) -> Legend:
    """Put a legend to the right of the axes, at the top or else at the bottom."""
    ax = drawing.ax
    handles = [
        Line2D(
            [], [], ls="", marker="" if color is None else "o", color=color, ms=6, mew=0
        )
        for _, color in entries
    ]
    room = ax.bbox.height * 72 / ax.figure.dpi
    size = float(np.clip(room / (1.4 * len(entries) + 1), 6, 9.5))
    place: dict[str, Any] = {
        "loc": "lower left" if low else "upper left",
        "bbox_to_anchor": (1.11 if ax.name == "3d" else 1.01, 0 if low else 1),
        "ncols": int(np.ceil(1.4 * size * len(entries) / max(room, 1.4 * size))),
        "fontsize": size,
        "frameon": False,
        "borderaxespad": 0,
        "handlelength": 1,
        "handletextpad": 0.4,
        "labelspacing": 0.35,
        "columnspacing": 0.8,
        "numpoints": 1,
    }
    # The names come later, for matplotlib drops those that start with "_".
    placeholders = ["x"] * len(entries)
    if ax.get_legend() is None:
        legend = ax.legend(handles, placeholders, **place)
    else:
        legend = ax.add_artist(Legend(ax, handles, placeholders, **place))
        legend.set_clip_on(False)
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, **literal([name]))
    return drawing.add(legend)


def add_colorbar(drawing: Drawing, coloring: ValueColors) -> Any:
    """Put a colorbar to the right of the axes; that of a score marks chance."""
    ax, target = drawing.ax, coloring.target
    cax = drawing.add(
        ax.inset_axes([1.11 if ax.name == "3d" else 1.03, 0.2, 0.03, 0.7])
    )
    colorbar = ax.figure.colorbar(coloring.scale, cax=cax)
    colorbar.outline.set_visible(False)
    cax.tick_params(labelsize="small")
    colorbar.set_label(target.name, **literal([target.name]))
    if target.is_date:
        locator = dates.AutoDateLocator()
        colorbar.set_ticks(locator)
        colorbar.formatter = dates.AutoDateFormatter(locator)
    if coloring.chance is not None:
        ticks = np.linspace(0, 1, 6) if target.name == "recall" else RANK_TICKS
        named = {t: f"{t:g}" for t in ticks if abs(t - coloring.chance) > 0.04}
        named[coloring.chance] = "chance"
        colorbar.set_ticks(sorted(named), labels=[named[t] for t in sorted(named)])
        cax.axhline(coloring.chance, color=ink(ax), linewidth=1.2, clip_on=False)
    return colorbar
