"""The options of ``plot``, checked before anything is computed."""

import dataclasses
import difflib
import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgba

from .._analysis import Settings, StopWords, read_stop_words
from .._stats import check_n_regions
from .._utils import check_choice, check_count, check_positive
from .palettes import Colors

MAX_MARKERS = 50_000  # more rows are drawn as a density


IMAGE_OPTIONS = (
    "cmap",
    "norm",
    "vmin",
    "vmax",
    "interpolation",
    "alpha",
    "edgecolor",
    "linewidth",
)


class Keep(enum.Enum):
    """The default of every option of ``plot``: as in the last call."""

    KEEP = enum.auto()

    def __repr__(self) -> str:
        return "<unchanged>"


KEEP: Any = Keep.KEEP


class Options:
    """Base of the dataclasses that hold, and validate, the options of ``plot``."""

    def updated(self, **changes: Any) -> Self:
        """Return these options with the changes that are not ``KEEP``."""
        names = [option.name for option in dataclasses.fields(self)]  # type: ignore[arg-type]
        for name in changes.keys() - names:
            close = difflib.get_close_matches(name, names, 1)
            hint = (
                f"Did you mean {close[0]!r}?" if close else f"The options are {names}."
            )
            raise TypeError(f"{name!r} is not an option of this Display. {hint}")
        given = {name: value for name, value in changes.items() if value is not KEEP}
        return dataclasses.replace(self, **given)  # type: ignore[type-var]


@dataclass(frozen=True)
class MapOptions(Options):
    """The keywords of ``EmbeddingDisplay.plot``, with their defaults."""

    kind: str = "auto"
    color_by: Any = "auto"
    order: str = "auto"
    n_regions: int | str = "auto"
    region_names: Mapping | Callable | None = None
    stop_words: StopWords = None
    loadings: int = 0
    y_type: str = "auto"
    display_labels: Mapping | Sequence | None = None
    colors: Colors = None
    legend: str | bool = "auto"
    components: Sequence[int] = (0, 1)
    limits: str = "full"
    max_thumbnails: int | str = "auto"
    thumbnail_size: float | str = "auto"
    hover: bool = True
    edges: bool = False
    highlight: Any = None
    caption: bool = True
    scatter_kwargs: dict[str, Any] = field(default_factory=dict)
    image_kwargs: dict[str, Any] = field(default_factory=dict)
    text_kwargs: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice(self.kind, "kind", ("auto", "scatter", "text", "density"))
        if self.color_by is None:
            object.__setattr__(self, "color_by", "auto")
        if not (
            hasattr(self.color_by, "__len__") or isinstance(self.color_by, Integral)
        ):
            raise ValueError(
                "color_by must be the name of a column, or one value for each row; "
                f"got {self.color_by!r:.60}."
            )
        check_choice(self.order, "order", ("auto", "random", "high", "low"))
        check_n_regions(self.n_regions)
        if hasattr(self.region_names, "items"):  # such as a column of ``describe``
            object.__setattr__(self, "region_names", dict(self.region_names.items()))  # type: ignore[union-attr]
        elif not (self.region_names is None or callable(self.region_names)):
            raise TypeError(
                "region_names must be a dict from region to name, or a function of a "
                f"region's line in describe(); got {self.region_names!r:.60}."
            )
        object.__setattr__(self, "stop_words", read_stop_words(self.stop_words))
        check_count(self.loadings, "loadings", least=0)
        check_choice(self.y_type, "y_type", ("auto", "categorical", "continuous"))
        check_choice(self.legend, "legend", ("auto", "on_data", "side", False))
        check_choice(self.limits, "limits", ("full", "robust"))
        check_choice(self.hover, "hover", (True, False))
        check_choice(self.edges, "edges", (True, False))
        check_choice(self.caption, "caption", (True, False))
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
        for alias, name in (("ec", "edgecolor"), ("lw", "linewidth")):
            if alias in self.image_kwargs:
                if name in self.image_kwargs:
                    raise TypeError(
                        f"image_kwargs has both {name!r} and its alias {alias!r}."
                    )
                self.image_kwargs[name] = self.image_kwargs.pop(alias)
        for name in self.image_kwargs:
            check_choice(name, "Each key of image_kwargs", IMAGE_OPTIONS)
        mpl.colormaps.get_cmap(self.image_kwargs.get("cmap", "gray"))
        to_rgba(self.image_kwargs.get("edgecolor", "none"))

    def updated(self, **changes: Any) -> Self:
        """Return the changed options. A dict of names is for one set of regions."""
        new = super().updated(**changes)
        is_kept = changes.get("region_names", KEEP) is KEEP
        if is_kept and isinstance(self.region_names, Mapping):
            are_same = set(new.components) == set(self.components)
            if not (are_same and new.n_regions == self.n_regions):
                return dataclasses.replace(new, region_names=None)
        return new

    @property
    def has_default_colors(self) -> bool:
        """Whether ``color_by`` is left to the study."""
        return isinstance(self.color_by, str) and self.color_by == "auto"

    @property
    def settings(self) -> Settings:
        """The options that a study needs."""
        return Settings(
            self.components,
            self.n_regions,
            self.y_type,
            self.display_labels,
            self.region_names,
            self.stop_words,
        )

    def resolved_kind(self, n_samples: int) -> str:
        """Return the kind that is drawn for this many rows."""
        if self.kind != "auto":
            return self.kind
        return "density" if n_samples > MAX_MARKERS else "scatter"
