"""Rows that are drawn over others, where a color must keep its one meaning."""

from collections.abc import Mapping, Sequence

from .._analysis import Classes, Statement, Target, Y, read_target
from .._utils import ColumnLike
from .class_colors import ClassColors
from .coloring import Coloring
from .options import MapOptions
from .scene import Scene

INHERITED = (
    "components",
    "limits",
    "hover",
    "caption",
    "thumbnail_size",
    "image_kwargs",
)


def options_over(
    options: MapOptions, target: Target, y: ColumnLike | None
) -> MapOptions:
    """Return the options of rows labeled ``y``, over a map of ``target`` with these."""
    added = MapOptions(**{name: getattr(options, name) for name in INHERITED})
    own = read_target(y, "auto", None)
    if own is None or target is None:
        return added
    if not isinstance(target, Classes):
        has_text = isinstance(own, Classes) and _has_text(own.classes)
        return added if has_text else added.updated(y_type="continuous")
    own = read_target(y, "categorical", None)
    assert isinstance(own, Classes)
    names = dict(zip(target.classes, target.names, strict=True))
    if isinstance(options.display_labels, Mapping):
        names = {**options.display_labels, **names}
    is_renamed = options.display_labels is not None and names.keys() & own.classes
    return added.updated(
        y_type="categorical", display_labels=names if is_renamed else None
    )


def _has_text(classes: Sequence) -> bool:
    return any(isinstance(value, str) for value in classes)


def _means_the_same(overlay: Scene, name: str, coloring: Coloring) -> bool:
    """Tell whether a coloring of the map below is of what its colors show."""
    own = overlay.coloring.target
    theirs = coloring.target
    if isinstance(own, Classes) and isinstance(theirs, Classes):
        if own.is_generated or theirs.is_generated:
            return overlay.base is not None and name == overlay.color_name
        # Two columns may both hold 0 and 1, but hardly one word in two senses.
        if _has_text(list({*own.classes} & {*theirs.classes})):
            return True
    elif coloring.label and coloring.label == overlay.coloring.label:
        return True
    # Who draws a second Display on the same axes means the two to be compared.
    return name == overlay.color_name or overlay.base is None


def _wished_colors(overlay: Scene) -> list[Coloring]:
    """Return the colors that the map's ``colors`` has for the added rows' classes."""
    colors = None if overlay.base is None else overlay.base.options.colors
    if overlay.column is not Y or not isinstance(colors, Mapping):
        return []
    classes = [value for value in overlay.coloring.by_class() or {} if value in colors]
    names = [""] * len(classes)
    return [ClassColors(Classes(classes, overlay.novel[:0], names), colors)]


def as_overlay(overlay: Scene, below: Sequence[Scene]) -> Scene:
    """Return a scene in the colors that suit it over the scenes ``below``.

    What means the same as there has the same color, and all else has one of its own.
    """
    related: list[Coloring] = []
    unrelated: list[Coloring] = []
    for scene in below:
        is_related = _means_the_same(overlay, scene.color_name, scene.coloring)
        (related if is_related else unrelated).append(scene.coloring)
    coloring = overlay.coloring
    if overlay.options.colors is None and "cmap" not in overlay.options.scatter_kwargs:
        not_on_show = [
            scene.y_coloring
            for scene in below
            if overlay.column is Y and scene.column is not Y and scene.target
        ]
        wished = [*related, *not_on_show, *_wished_colors(overlay)]
        coloring = coloring.adapted_to(wished, unrelated)
    caption = list(overlay.caption)
    if overlay.report is not None and overlay.base is None:
        text = "scored among themselves, not against the map below"
        caption.append(Statement("scored_alone", text))
    return overlay.with_coloring(
        coloring,
        caption=caption,
        is_overlay=True,
        is_explained=any(coloring.is_explained_by(other) for other in related),
    )
