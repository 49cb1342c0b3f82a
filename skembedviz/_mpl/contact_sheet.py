"""The contact sheet of one sample and its neighbors."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._scene import MapOptions, Scene
from .._utils import Array
from .drawing import ReturnedFigure, new_figure
from .style import ink, is_dark, legible, literal

ALERT = (0.84, 0.1, 0.2, 1.0)
CELL_INCHES = 0.85


def _fill(ax: Axes, scene: Scene, style: Mapping, row: int, flag: str) -> None:
    """Show one row in a cell: its image or else its label, under the word ``flag``."""
    color = scene.colorings["y"].rgba([row])[0]
    label = scene.target.describe(row) if scene.target else ""
    image = scene.images.load([row], is_dark(ax), style)[0] if scene.images else None
    lines = [f"row {row}"]
    if image is None:
        text = textwrap.fill(label, 11) if label.strip() else label
        ax.text(
            0.5,
            0.5,
            text,
            transform=ax.transAxes,
            ha="center",
            va="center",
            fontsize="small",
            color=legible(color, ax),
            clip_on=True,
            **literal([label]),
        )
    else:
        ax.imshow(np.asarray(image), interpolation=style.get("interpolation"))
        lines = textwrap.wrap(label, 13) + lines
    ax.set(xticks=[], yticks=[], box_aspect=1, adjustable="datalim", gid=f"row {row}")
    ax.set_xlabel(
        "\n".join(lines), fontsize="x-small", color=ink(ax, 0.7), **literal(lines)
    )
    ax.set_title(
        flag,
        fontsize="small",
        color=legible(ALERT, ax),
        fontweight="bold",
        pad=3,
        loc="center",
    )
    for spine in ax.spines.values():
        spine.set(
            visible=True, edgecolor=color, linewidth=1.8, linestyle=":" if flag else "-"
        )


def draw_contact_sheet(
    scene: Scene, options: MapOptions, row: int, in_input: Array, on_map: Array
) -> Figure:
    """Return a figure of the sample beside its neighbors in both spaces."""
    k, style = len(in_input), options.image_kwargs
    figure = new_figure((CELL_INCHES * (max(k, 4) + 2), 3.4), ReturnedFigure)
    left, right = figure.subfigures(
        1, 2, squeeze=False, width_ratios=[1.6, max(k, 4)], wspace=0.02
    )[0]
    left.suptitle("Sample", fontsize="medium")
    _fill(left.add_subplot(), scene, style, row, "")
    n_false = np.count_nonzero(~np.isin(on_map, in_input))
    strips = (
        ("Nearest in the input", in_input),
        (f"Nearest on the map: {n_false} of {k} are false", on_map),
    )
    for strip, (title, rows) in zip(
        right.subfigures(2, 1, squeeze=False)[:, 0], strips, strict=True
    ):
        strip.suptitle(title, fontsize="medium", x=0.005, ha="left")
        for ax, neighbor in zip(
            strip.subplots(1, k, squeeze=False)[0], rows, strict=True
        ):
            _fill(
                ax, scene, style, int(neighbor), "" if neighbor in in_input else "false"
            )
    return figure
