"""What a user passes with the rows: looked up, and checked before any fit."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from .._analysis import (
    CLASSES,
    REPORT,
    Annotations,
    Classes,
    ColumnType,
    Study,
    check_lengths,
    columns_of,
    index_of,
    own_name,
    read_target,
)
from .._mpl import check_axes, check_map_keywords
from .._reducers import reads_column
from .._scene import Images, ImageSource, MapOptions, check_named, color_target
from .._utils import (
    ColumnLike,
    MatrixLike,
    as_vectors,
    check_count,
    check_fraction,
    check_same_length,
    column_names,
    n_rows,
    name_hint,
    without_columns,
)


class Inputs(NamedTuple):
    """``X``, and what goes with each of its rows."""

    X: Any
    images: Images
    annotations: Annotations


def _column(name: str, argument: str, data: Any, X: Any) -> Any:
    known: list[str] = []
    for table in (data, X):
        names = column_names(table) or []
        if name in names:
            return table[name]
        known += map(str, names)
    if not known:
        raise TypeError(
            f"{argument}={name!r:.60} would name a column, but there is no data and X "
            "is not a frame. Pass one value for each row."
        )
    hint = name_hint(name, known)
    raise ValueError(f"{argument}={name!r:.60} is not a column of data or of X. {hint}")


def look_up(
    X: Any,
    y: Any,
    images: Any,
    texts: Any,
    data: Any,
    index: Any,
    *,
    estimators: Iterable[BaseEstimator] = (),
) -> Inputs:
    """Return the columns that are named, and a column of vectors as a matrix.

    A named column leaves ``X``, or a label would shape the map that it is to judge.
    It stays if one of the ``estimators`` asks for it by name.
    """
    passed = {"y": y, "images": images, "texts": texts, "index": index}
    names = {key: value for key, value in passed.items() if isinstance(value, str)}
    passed |= {key: _column(name, key, data, X) for key, name in names.items()}
    if index is None:
        passed["index"] = index_of(X, data, passed["y"], passed["texts"])
    estimators = list(estimators)
    unread = [
        n for n in names.values() if not any(reads_column(e, n) for e in estimators)
    ]
    shown = [name for key, name in names.items() if key != "y"]
    return Inputs(
        as_vectors(without_columns(X, unread)),
        passed.pop("images"),
        Annotations(data=without_columns(data, shown), **passed),
    )


def check_before_fit(
    inputs: Inputs,
    options: MapOptions,
    n_neighbors: int | None,
    of: str = "X",
    study_class: type[Study] = Study,
) -> Inputs:
    """Raise now what drawing would raise later; return the images ready to load."""
    X, images, annotations = inputs
    if images is not None:
        inputs = inputs._replace(images=ImageSource(images))
    n = n_rows(X)
    check_lengths(n, of, images=images)
    annotations.check(n, of)
    check_map_keywords(options, n)
    target = read_target(annotations.y, options.y_type, options.display_labels)
    own = columns_of(study_class)
    name = own_name(options.color_by, annotations.column_names(X))
    column = own.get(name or "")
    if column is None and not options.has_default_colors:
        annotations.column(options.color_by, X, n, "color_by", list(own))
        return inputs
    # Otherwise the colors and the names may be those of regions, which are not known.
    has_topics = annotations.texts is not None and annotations.y is None
    names_y = column is None or column.dtype not in (
        ColumnType.GROUP,
        ColumnType.CATEGORY,
    )
    if names_y and not has_topics and study_class is Study:
        color_target(target, n, options)
        check_named(target, options)
    if column is not None and REPORT in column.needs and n_neighbors is None:
        raise ValueError(f"color_by={name!r} needs scores, but n_neighbors is None.")
    if column and CLASSES in column.needs and not isinstance(target, Classes):
        raise ValueError(f"color_by={name!r} {CLASSES.message}")
    return inputs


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
