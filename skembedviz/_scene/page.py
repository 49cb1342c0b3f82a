"""What a web page shows: a map, the rows added to it, and every way to color them."""

import copy
import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._analysis import Classes, RowNeighbors
from .._utils import Array
from .class_colors import ClassColors, PlainColor
from .coloring import Coloring
from .explanations import Explanation
from .palettes import with_spare_colors
from .scene import Scene
from .value_colors import ValueColors

MAX_PAGE_ROWS = 2_000_000
MAX_DETAILED_ROWS = 100_000  # with images; and for which neighbors are stored
MAX_PAGE_CELLS = 20_000_000  # of ``data``
MAX_PAGE_CHARACTERS = 100_000_000


class RowSet(NamedTuple):
    """The rows of a map, or some that were added to it."""

    scene: Scene
    colorings: dict[str, Coloring]  # by the name that a reader sees
    notes: dict[str, list[str]]  # on some of those
    # The names of those that are the "first" on show, the "named" one, the "label",
    # its "agreement", the "suggested" one and the "topics", as far as there are any.
    roles: dict[str, str]
    neighbors: RowNeighbors | None


class OtherMap(NamedTuple):
    """One of several maps of the same rows, which a reader switches between."""

    name: str
    points: Array
    caption: str
    about: list[Explanation]
    neighbors: RowNeighbors | None


class PageScene(NamedTuple):
    """The map first, then each set that was added; and what the user gave for one."""

    sets: list[RowSet]
    caption: str
    about: list[Explanation]
    name_source: str  # where the names of regions and clusters come from
    finer: dict[int, Classes]  # levels of topics below the regions, by their number
    is_robust: bool
    hover_text: list[str] | None
    links: list[str] | None
    own: int  # the position of the set that those two are of
    maps: Sequence[OtherMap] = ()

    @property
    def set_names(self) -> list[str]:
        """What each set is called."""
        return set_names([each.scene for each in self.sets])


def set_names(scenes: Sequence[Scene]) -> list[str]:
    """Return a different name for the map and for each set of added rows."""
    names = ["map"]
    for scene in scenes[1:]:
        name = scene.title or "added"
        names.append(f"{name} (set {len(names)})" if name in names else name)
    return names


def _joined_classes(
    colorings: Sequence[Coloring | None], sizes: Sequence[int]
) -> ClassColors:
    """Return the classes of all sets, each in the color that it first had."""
    names: dict[Any, str] = {}
    colors: dict[Any, Any] = {}
    first = next(c for c in colorings if isinstance(c, ClassColors))
    for coloring in colorings:
        if isinstance(coloring, ClassColors):
            own = coloring.target
            names = dict(zip(own.classes, own.names, strict=True)) | names
            colors = with_spare_colors(colors or coloring.by_class(), own.classes)
    names = {value: names[value] for value in colors}
    code_of, parts = {value: code for code, value in enumerate(names)}, []
    for coloring, size in zip(colorings, sizes, strict=True):
        if isinstance(coloring, ClassColors):
            new = [code_of[value] for value in coloring.target.classes]
            parts.append(np.array([*new, len(names)])[coloring.target.codes])
        else:
            parts.append(np.full(size, len(names)))
    target = dataclasses.replace(
        first.target,
        classes=list(names),
        codes=np.concatenate(parts),
        names=list(names.values()),
    )
    return ClassColors(target, colors)


def joined_colorings(sets: Sequence[RowSet]) -> dict[str, Coloring]:
    """Return each coloring over the rows of all sets; gray where a set lacks it."""
    if len(sets) == 1:
        return sets[0].colorings
    sizes, joined = [len(each.scene.points) for each in sets], dict[str, Coloring]()
    for name in dict.fromkeys(name for each in sets for name in each.colorings):
        parts = [each.colorings.get(name) for each in sets]
        first = next(part for part in parts if part is not None)
        if isinstance(first, PlainColor):
            joined[name] = PlainColor.of(sum(sizes), [first.palette[0]])
        elif isinstance(first, ValueColors):
            values = [
                part.target.values
                if isinstance(part, ValueColors)
                else np.full(size, np.nan)
                for part, size in zip(parts, sizes, strict=True)
            ]
            joined[name] = whole = copy.copy(first)
            whole.target = dataclasses.replace(
                first.target, values=np.concatenate(values)
            )
        else:
            joined[name] = _joined_classes(parts, sizes)
    return joined
