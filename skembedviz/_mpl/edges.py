"""Lines between the linked groups of a map, and their key."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from .._scene import Edges
from .._utils import Array
from .drawing import Drawing
from .style import ink

# In line widths, as matplotlib scales them.
DASHES = {"joined": "solid", "undecided": (0, (3, 1.5)), "apart": (0, (1, 1.4))}
KEY_LINKS = (0.01, 0.1, 0.5)


def _widths(links: Array | Sequence[float]) -> Array:
    """Return points that rise with the links, and leave the weakest still visible."""
    return 0.6 + 6 * np.sqrt(links)


def add_edges(drawing: Drawing, edges: Edges) -> LineCollection:
    """Draw a line for each of the edges, over the points and under their names."""
    ax = drawing.ax
    strength = np.sqrt(edges.links / edges.links.max(initial=1e-9))
    # Among many lines the weak ones fade, or they would hide the map.
    faintest = np.clip(12 / max(len(strength), 1), 0.12, 0.7)
    alphas = faintest + (0.8 - faintest) * strength**2
    lines = (Line3DCollection if ax.name == "3d" else LineCollection)(
        list(edges.ends),
        linewidths=_widths(edges.links) if len(alphas) else None,
        linestyles=[DASHES[verdict] for verdict in edges.verdicts] or "solid",
        colors=[(*ink(ax, 0.85), alpha) for alpha in alphas] or None,
        zorder=2.5,
    )
    ax.add_collection(lines, autolim=False)
    return drawing.add(lines)


def edge_key(ax: Axes) -> tuple[list[Line2D], list[str]]:
    """Return the handles and the words that explain the style and width of a line."""
    color = ink(ax, 0.75)
    handles = [
        Line2D([], [], ls=dashes, lw=1.8, color=color) for dashes in DASHES.values()
    ]
    handles += [
        Line2D([], [], lw=width, color=color, solid_capstyle="butt")
        for width in _widths(KEY_LINKS)
    ]
    return handles, [*DASHES, *(f"links {links:g}" for links in KEY_LINKS)]
