"""Rows that are drawn over others, where a color must keep its one meaning."""

import dataclasses
from collections.abc import Mapping, Sequence

from .._analysis import Classes, Target, read_target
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


def _means_the_same(guest: Scene, name: str, coloring: Coloring) -> bool:
    """Tell whether a coloring of the map below is of what the guest's colors show."""
    own = guest.coloring.target
    theirs = coloring.target
    if isinstance(own, Classes) and isinstance(theirs, Classes):
        if own.is_generated or theirs.is_generated:
            return guest.base is not None and name == guest.color_by
        # Two columns may both hold 0 and 1, but hardly one word in two senses.
        if _has_text(list({*own.classes} & {*theirs.classes})):
            return True
    elif coloring.label and coloring.label == guest.coloring.label:
        return True
    # Who draws a second Display on the same axes means the two to be compared.
    return name == guest.color_by or guest.base is None


def _wished_colors(guest: Scene) -> list[Coloring]:
    """Return the colors that the map's ``colors`` has for the added rows' classes."""
    colors = None if guest.base is None else guest.base.options.colors
    if guest.color_by != "y" or not isinstance(colors, Mapping):
        return []
    classes = [value for value in guest.coloring.by_class() or {} if value in colors]
    names = [""] * len(classes)
    return [ClassColors(Classes(classes, guest.novel[:0], names), colors)]


def as_guest(guest: Scene, below: Sequence[Scene]) -> Scene:
    """Return a scene in the colors that suit it over the scenes ``below``.

    What means the same as there has the same color, and all else has one of its own.
    """
    related: list[Coloring] = []
    unrelated: list[Coloring] = []
    for scene in below:
        is_related = _means_the_same(guest, scene.color_by, scene.coloring)
        (related if is_related else unrelated).append(scene.coloring)
    coloring = guest.coloring
    if guest.options.colors is None and "cmap" not in guest.options.scatter_kwargs:
        not_on_show = [
            scene.colorings["y"]
            for scene in below
            if guest.color_by == "y" and scene.color_by != "y" and scene.target
        ]
        wished = [*related, *not_on_show, *_wished_colors(guest)]
        coloring = coloring.adapted_to(wished, unrelated)
    return dataclasses.replace(
        guest,
        colorings=guest.colorings | {guest.color_by: coloring},
        is_guest=True,
        is_explained=any(coloring.is_explained_by(other) for other in related),
    )
