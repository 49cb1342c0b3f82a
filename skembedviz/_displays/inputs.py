"""Checking what goes with a map, before any estimator is fitted."""

from typing import Any

from matplotlib.axes import Axes
from narwhals.stable.v2.dependencies import is_pandas_dataframe, is_pandas_series

from .._mpl import check_axes, check_map_keywords
from .._scene import Images, ImageSource, MapOptions, as_column, read_colors
from .._utils import (
    ColumnLike,
    MatrixLike,
    check_count,
    check_fraction,
    check_same_length,
    n_rows,
)


def check_lengths(n_samples: int, of: str, y: ColumnLike = None, **others: Any) -> None:
    """Raise unless ``y`` and the others, where given, have ``n_samples`` rows."""
    others["y"] = None if y is None else as_column(y)
    lengths = {
        name: n_rows(v)
        for name, v in others.items()
        if v is not None and not callable(v)
    }
    check_same_length(n_samples, of, **lengths)


def check_before_fit(
    X: MatrixLike,
    y: ColumnLike,
    images: Images,
    options: MapOptions,
    n_neighbors: int | None,
) -> ImageSource | None:
    """Raise now what drawing would raise later; return the images, ready to load."""
    source = None if images is None else ImageSource(images)
    check_lengths(n_rows(X), "X", y, images=images)
    check_map_keywords(options, n_rows(X))
    read_colors(y, n_rows(X), options)
    if options.color_by != "y" and n_neighbors is None:
        raise ValueError(
            f"color_by={options.color_by!r} needs scores, but n_neighbors is None."
        )
    return source


def check_measurement(
    X: MatrixLike, y: ColumnLike, eps: float, max_samples: int | None, ax: Axes | None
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
