"""Checking what goes with a map, before any estimator is fitted."""

from typing import Any, cast

from matplotlib.axes import Axes
from narwhals.stable.v2.dependencies import is_pandas_dataframe, is_pandas_series

from .._mpl import check_axes, check_map_keywords
from .._scene import (
    FOUND,
    SCORES,
    Classes,
    Images,
    ImageSource,
    MapOptions,
    Target,
    check_data,
    check_named,
    find_column,
    paint,
    read_target,
    read_texts,
)
from .._utils import (
    ColumnLike,
    MatrixLike,
    as_column,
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


NO_CLASSES = (
    "Label agreement needs the classes of a fitted map: pass y, and "
    'y_type="categorical" if it looks continuous.'
)


def check_before_fit(
    X: MatrixLike,
    y: ColumnLike,
    options: MapOptions,
    n_neighbors: int | None,
    *,
    images: Images,
    texts: ColumnLike,
    data: Any,
    of: str = "X",
) -> ImageSource | None:
    """Raise now what drawing would raise later; return the images, ready to load."""
    source, n = None if images is None else ImageSource(images), n_rows(X)
    texts = None if texts is None else read_texts(texts)
    check_lengths(n, of, y, images=images, texts=texts)
    check_data(data, n, of)
    check_map_keywords(options, n)
    target, name = (
        read_target(y, options.y_type, options.display_labels),
        options.built_in,
    )
    if name is None:
        find_column(options.color_by, data, X, n)
    elif name not in FOUND and (texts is None or y is not None):
        paint(target, n, options)
        check_named(target, options)
    if name in SCORES and n_neighbors is None:
        raise ValueError(f"color_by={name!r} needs scores, but n_neighbors is None.")
    if name == "label_agreement" and not isinstance(target, Classes):
        raise ValueError(NO_CLASSES)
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


def options_for_added(options: MapOptions, target: Target, y: ColumnLike) -> MapOptions:
    """Return the options of rows labeled ``y``, over a map of ``target`` with these."""
    kept = ("components", "limits", "hover", "thumbnail_size", "image_kwargs")
    added = MapOptions(**{name: getattr(options, name) for name in kept})
    if y is None or target is None:
        return added
    if not isinstance(target, Classes):
        return added.updated(y_type="continuous")
    names = dict(zip(target.classes, target.names, strict=True))
    own = cast(Classes, read_target(y, "categorical", None))
    is_renamed = options.display_labels is not None and names.keys() & own.classes
    return added.updated(
        y_type="categorical", display_labels=names if is_renamed else None
    )
