"""Checking what goes with a map, before any estimator is fitted."""

from typing import Any

from narwhals.stable.v2.dependencies import is_pandas_dataframe, is_pandas_series

from .._utils.rows import n_rows
from .._utils.validation import check_count, check_fraction, check_same_length
from .base import check_axes
from .images import ImageSource
from .options import MapOptions
from .scene import read_colors
from .targets import as_column


def check_lengths(n_samples: int, of: str, y: Any = None, **others: Any) -> None:
    """Raise unless ``y`` and the others, where given, have ``n_samples`` rows."""
    others["y"] = None if y is None else as_column(y)
    lengths = {
        name: n_rows(v)
        for name, v in others.items()
        if v is not None and not callable(v)
    }
    check_same_length(n_samples, of, **lengths)


def check_dimensions(ax: Any, options: MapOptions) -> None:
    """Raise unless ``ax``, if given, has one dimension for each component."""
    check_axes(ax)
    if ax is not None and (ax.name == "3d") != (len(options.components) == 3):
        raise ValueError(
            f"components={tuple(options.components)} does not fit ax: three components "
            'need axes made with projection="3d", and two need ordinary ones.'
        )


def check_before_fit(
    X: Any, y: Any, images: Any, options: MapOptions, n_neighbors: int | None
) -> ImageSource | None:
    """Raise now what drawing would raise later; return the images, ready to load."""
    source = None if images is None else ImageSource(images)
    check_lengths(n_rows(X), "X", y, images=images)
    read_colors(y, n_rows(X), options)
    if options.color_by != "y" and n_neighbors is None:
        raise ValueError(
            f"color_by={options.color_by!r} needs scores, but n_neighbors is None."
        )
    return source


def check_measurement(
    X: Any, y: Any, eps: float, max_samples: int | None, ax: Any
) -> None:
    """Raise, before any fit, what measuring or drawing a distortion would."""
    check_fraction(eps, "eps")
    check_count(max_samples, "max_samples", least=2, also=(None,))
    check_axes(ax)
    if y is not None:
        check_same_length(n_rows(X), "X", y=n_rows(y))


def index_of(*candidates: Any) -> Any:
    """Return the index of the first pandas object among ``candidates``."""
    for data in candidates:
        if is_pandas_dataframe(data) or is_pandas_series(data):
            return data.index
    return None
