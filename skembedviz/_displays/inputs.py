"""Checking what goes with a map, before any estimator is fitted."""

from typing import Any

from matplotlib.axes import Axes

from .._analysis import (
    GROUPINGS,
    NO_CLASSES,
    SCORES,
    Classes,
    asks_for_density,
    check_data,
    check_lengths,
    find_column,
    read_target,
    read_texts,
)
from .._mpl import check_axes, check_map_keywords
from .._scene import Images, ImageSource, MapOptions, check_named, paint
from .._utils import (
    ColumnLike,
    MatrixLike,
    check_count,
    check_fraction,
    check_same_length,
    n_rows,
)


def check_before_fit(
    X: MatrixLike,
    y: ColumnLike | None,
    options: MapOptions,
    n_neighbors: int | None,
    *,
    images: Images,
    texts: ColumnLike | None,
    data: Any,
    of: str = "X",
) -> ImageSource | None:
    """Raise now what drawing would raise later; return the images, ready to load."""
    source = None if images is None else ImageSource(images)
    n = n_rows(X)
    texts = None if texts is None else read_texts(texts)
    check_lengths(n, of, y, images=images, texts=texts)
    check_data(data, n, of)
    check_map_keywords(options, n)
    target = read_target(y, options.y_type, options.display_labels)
    name = options.built_in
    if name is None:
        if not asks_for_density(options.color_by, data, X):
            find_column(options.color_by, data, X, n)
    elif name not in GROUPINGS and (texts is None or y is not None):
        paint(target, n, options)
        check_named(target, options)
    if name in SCORES and n_neighbors is None:
        raise ValueError(f"color_by={name!r} needs scores, but n_neighbors is None.")
    if name == "label_agreement" and not isinstance(target, Classes):
        raise ValueError(NO_CLASSES)
    return source


def check_measurement(
    X: MatrixLike,
    y: ColumnLike | None,
    eps: float,
    max_samples: int | None,
    ax: Axes | None,
) -> None:
    """Raise, before any fit, what measuring or drawing a distortion would."""
    check_fraction(eps, "eps")
    check_count(max_samples, "max_samples", least=2, also=(None,))
    check_axes(ax)
    if y is not None:
        check_same_length(n_rows(X), "X", y=n_rows(y))
