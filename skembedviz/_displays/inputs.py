"""Checking what goes with a map before any estimator is fitted, and then the fit."""

import dataclasses
from typing import Any

from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from .._analysis import (
    DENSITY,
    GROUPINGS,
    NO_CLASSES,
    SCORES,
    Classes,
    Features,
    Scoring,
    check_data,
    check_lengths,
    estimator_study,
    find_column,
    is_own_column,
    read_target,
    read_texts,
)
from .._mpl import check_axes, check_map_keywords
from .._scene import ImageSource, MapOptions, check_named, paint
from .._utils import (
    ColumnLike,
    MatrixLike,
    check_count,
    check_fraction,
    check_same_length,
    n_rows,
)
from .given import Given
from .state import MapState


def check_before_fit(
    given: Given,
    options: MapOptions,
    n_neighbors: int | None,
    of: str = "X",
    genes: Features | None = None,
) -> ImageSource | None:
    """Raise now what drawing would raise later; return the images, ready to load."""
    X, y, images, texts, data, index = given
    source = None if images is None else ImageSource(images)
    n = n_rows(X)
    texts = None if texts is None else read_texts(texts)
    check_lengths(n, of, y, images=images, texts=texts, index=index)
    check_data(data, n, of)
    check_map_keywords(options, n)
    target = read_target(y, options.y_type, options.display_labels)
    name = options.built_in
    if name is None:
        if not is_own_column(options.color_by, [DENSITY], data, X):
            find_column(options.color_by, data, X, n, genes=genes)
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


def fit_map(
    estimator: BaseEstimator,
    given: Given,
    images: ImageSource | None,
    options: MapOptions,
    scoring: Scoring,
    reference: str,
    name: str | None,
    **fields: Any,
) -> tuple[MapState, BaseEstimator]:
    """Embed and score what has been checked; return its state and fitted estimator.

    ``fields`` are further ones of its study.
    """
    study, result = estimator_study(
        estimator,
        given.X,
        given.y,
        texts=given.texts,
        data=given.data,
        index=given.index,
        reference=reference,
        components=options.components,
        scoring=scoring,
    )
    state = MapState(
        dataclasses.replace(study, **fields),
        options,
        name=result.name if name is None else name,
        fit_time=result.fit_time,
        images=images,
    )
    return state, result.estimator
