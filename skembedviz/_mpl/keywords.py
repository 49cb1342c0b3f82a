"""The keywords that users give for matplotlib's artists."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from .._scene import MapOptions
from .._utils import Array
from .drawing import projection_for

SCALE_OPTIONS = ("cmap", "norm", "vmin", "vmax")  # these reach the Coloring instead


def merged(
    defaults: Mapping, given: Mapping | None, artist: type[Artist]
) -> dict[str, Any]:
    """Return keywords for an artist, the user's winning under any alias."""
    defaults, given = (
        normalize_kwargs(dict(d or {}), artist) for d in (defaults, given)
    )
    if "color" in given:
        defaults.pop("facecolor", None)
    return defaults | given


def point_style(given: Mapping, rows: Array, n_samples: int) -> dict[str, Any]:
    """Return the user's keywords, those with a value per row cut down to ``rows``."""
    return {
        name: np.asarray(value)[rows] if _is_per_row(value, n_samples) else value
        for name, value in merged({}, given, PathCollection).items()
        if name not in SCALE_OPTIONS or "c" in given
    }


def _is_per_row(value: Any, n_samples: int) -> bool:
    is_sequence = isinstance(value, list) or len(getattr(value, "shape", ())) > 0
    return is_sequence and len(value) == n_samples


def check_keywords(method: str, given: Mapping | None) -> None:
    """Let a method of ``Axes`` refuse bad keywords now, on throwaway axes."""
    if given:
        arguments = ([0], [0, 1]) if method == "stairs" else (0, 1)
        getattr(Figure().add_subplot(), method)(*arguments, **given)


def check_map_keywords(options: MapOptions, n_samples: int) -> None:
    """Let matplotlib refuse a map's bad keywords now, on throwaway artists."""
    if options.text_kwargs:
        Text(**merged({}, options.text_kwargs, Text))
    if options.scatter_kwargs:
        style = point_style(options.scatter_kwargs, np.zeros(1, dtype=int), n_samples)
        n_dimensions = len(options.components)
        ax = Figure().add_subplot(projection=projection_for(n_dimensions))
        ax.scatter(*np.zeros((n_dimensions, 1)), **style)
