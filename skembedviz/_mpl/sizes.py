"""Sizes that follow the rcParams, and are our own under matplotlib's defaults."""

from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties

DEFAULT_FONT_SIZE = 10  # points, which all our other sizes are given for
LEAST_FONT_SIZE = 8


def scaled(size: float) -> float:
    """Return a size that grows with ``font.size``."""
    return size * mpl.rcParams["font.size"] / DEFAULT_FONT_SIZE


def setting(key: Any, ours: Any) -> Any:
    """Return one of the rcParams if the user has changed it, and else ``ours``."""
    return ours if mpl.rcParams[key] == mpl.rcParamsDefault[key] else mpl.rcParams[key]


def font_size(key: str, ours: str | float) -> float:
    """Return the points of a kind of text, such as "legend.fontsize"."""
    size = ours if isinstance(ours, str) else scaled(ours)
    return FontProperties(size=setting(key, size)).get_size_in_points()


def figure_size(width: float, height: float) -> tuple[float, float]:
    """Return the inches of a grid: as wide as ``figure.figsize``, if that was set."""
    own = setting("figure.figsize", (width, height))[0]
    return own, height * own / width
