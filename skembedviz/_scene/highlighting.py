"""Some rows in their colors, over the rest in gray."""

import dataclasses
from typing import Any

import numpy as np

from .._analysis import Classes, Target
from .._utils import Array, as_column, check_same_length, exact_array, plain_value
from .scene import Scene


def _of_classes(wanted: list[Any], candidates: list[Target]) -> Array:
    """Return the rows of these classes, in the first candidate that has them all."""
    known: list[str] = []
    for target in candidates:
        if isinstance(target, Classes):
            codes = dict(zip(target.names, range(len(target.names)), strict=True))
            codes |= {value: code for code, value in enumerate(target.classes)}
            if all(value in codes for value in wanted):
                return np.isin(target.codes, [codes[value] for value in wanted])
            known = known or target.names
    raise ValueError(
        f"highlight must be a mask, or classes of this map, which has {known[:20]}; "
        f"got {wanted!r:.80}."
    )


def highlighted_rows(scene: Scene, given: Any) -> Array:
    """Return the mask that ``highlight`` is, or that of the classes that it names."""
    if isinstance(given, set | frozenset):
        given = list(given)
    column = as_column([given] if np.isscalar(given) else given, "highlight")
    values = [plain_value(value) for value in exact_array(column).tolist()]
    # One or two of them may be the classes True and False.
    is_long = len(values) > 2 or len(values) == len(scene.points)
    if is_long and all(isinstance(value, bool) for value in values):
        check_same_length(len(scene.points), "the map", highlight=len(values))
        return np.array(values)
    return _of_classes(values, [scene.groups, scene.target])


def with_highlight(scene: Scene, mask: Array) -> Scene:
    """Return a scene in which only these rows have a color and a name."""
    coloring = scene.coloring.only(mask)
    groups = scene.groups
    if groups is scene.coloring.target:
        groups = coloring.target
    elif isinstance(groups, Classes):
        groups = groups.only(mask)
    colorings = scene.colorings | {scene.color_by: coloring}
    return dataclasses.replace(scene, colorings=colorings, groups=groups, finer={})
