"""The options of an embedding's ``plot``, checked before anything is computed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text

from .._utils.validation import check_choice, check_count, check_positive
from .base import Options, merged
from .colors import SCORES
from .points import point_style
from .thumbnails import IMAGE_OPTIONS

MAX_MARKERS = 50_000  # more rows are drawn as a density


@dataclass(frozen=True)
class MapOptions(Options):
    """The keywords of ``EmbeddingDisplay.plot``, with their defaults."""

    kind: str = "auto"
    color_by: str = "y"
    y_type: str = "auto"
    display_labels: Any = None
    colors: Any = None
    legend: str | bool = "auto"
    components: Any = (0, 1)
    limits: str = "full"
    max_thumbnails: Any = "auto"
    thumbnail_size: Any = "auto"
    hover: bool = True
    scatter_kwargs: Any = None
    image_kwargs: Any = None
    text_kwargs: Any = None

    def __post_init__(self) -> None:
        check_choice(self.kind, "kind", ("auto", "scatter", "text", "density"))
        check_choice(self.color_by, "color_by", ("y", *SCORES))
        check_choice(self.y_type, "y_type", ("auto", "categorical", "continuous"))
        check_choice(self.legend, "legend", ("auto", "on_data", "side", False))
        check_choice(self.limits, "limits", ("full", "robust"))
        check_choice(self.hover, "hover", (True, False))
        check_count(self.max_thumbnails, "max_thumbnails", least=0, also=("auto",))
        check_positive(self.thumbnail_size, "thumbnail_size", also=("auto",))
        components = np.asarray(self.components)
        if not (
            components.shape in ((2,), (3,))
            and components.dtype.kind in "iu"
            and len(set(components)) == len(components)
            and components.min() >= 0
        ):
            raise ValueError(
                "components must be two or three different column positions, such as "
                f"(0, 1); got {self.components!r}."
            )
        for name in ("scatter_kwargs", "image_kwargs", "text_kwargs"):
            value = getattr(self, name)
            if not isinstance(value, Mapping | None):
                raise TypeError(f"{name} must be a dict or None; got {value!r}.")
            object.__setattr__(self, name, dict(value or {}))
        for name in self.image_kwargs:
            check_choice(name, "Each key of image_kwargs", IMAGE_OPTIONS)
        mpl.colormaps.get_cmap(self.image_kwargs.get("cmap"))
        to_rgba(self.image_kwargs.get("edgecolor", "none"))

    def resolved_kind(self, n_samples: int) -> str:
        """Return the kind that is drawn for this many rows."""
        if self.kind != "auto":
            return self.kind
        return "density" if n_samples > MAX_MARKERS else "scatter"

    def rehearse(self, n_samples: int) -> None:
        """Let matplotlib refuse bad keywords now, on an artist that is thrown away."""
        if self.text_kwargs:
            Text(**merged({}, self.text_kwargs, Text))
        if self.scatter_kwargs:
            style = point_style(self.scatter_kwargs, np.zeros(1, dtype=int), n_samples)
            three_d = len(self.components) == 3
            ax = Figure().add_subplot(projection="3d" if three_d else None)
            ax.scatter(*np.zeros((len(self.components), 1)), **style)
