"""Small panels of one map: for each of some columns, or for each value of one."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._analysis import (
    Classes,
    ComputedColumn,
    Statement,
    Study,
    UserColumn,
    grouping_by,
)
from .._utils import format_count
from .colors import choose_colors
from .map_scene import highlighted_rows, scene_edges, with_highlight
from .options import MapOptions
from .scene import Scene

MAX_FACETS = 60


class Facet(NamedTuple):
    """One panel, and the scene whose key stands beside it, if any does."""

    scene: Scene
    key: Scene | None


def _scene(study: Study, options: MapOptions, is_listed: bool = True) -> Scene:
    """Return the bare map in the colors of ``color_by``, under that name.

    A column that ``is_listed`` among others takes whole numbers as quantities.
    """
    chosen = choose_colors(study, options, is_facet=is_listed)
    coloring = chosen.coloring
    is_ours = isinstance(chosen.column, ComputedColumn)
    scene = Scene(
        points=study.points(),
        target=study.target,
        groups=coloring.target,
        column=chosen.column,
        named_column=chosen.column,
        color_name=chosen.name,
        coloring=coloring,
        y_coloring=chosen.y_coloring,
        options=options,
        title=chosen.name,
        caption=chosen.statements if is_ours else (),
        texts=study.texts,
        edges=scene_edges(study, coloring.target, options),
    )
    if options.highlight is None:
        return scene
    return with_highlight(scene, highlighted_rows(study, scene, options.highlight))


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_FACETS:
        raise ValueError(
            f"columns and split must make 1 to {MAX_FACETS} panels; got {count:,}."
        )


def column_facets(
    study: Study, options: MapOptions, columns: Sequence[Any]
) -> list[Facet]:
    """Return a panel for each column, each with its own key."""
    _check_count(len(columns))
    scenes = [_scene(study, options.updated(color_by=name)) for name in columns]
    for scene in scenes:
        if isinstance(scene.column, UserColumn):
            scene.coloring.label = ""  # the title says it
    return [Facet(scene, scene) for scene in scenes]


def _panels_of(whole: Scene, parts: Classes, name: str) -> list[Facet]:
    facets = []
    codes = [code for code, count in enumerate(parts.counts) if count]
    for code in codes:
        scene = with_highlight(whole, parts.codes == code)
        value = parts.names[code] if code < len(parts.names) else "missing"
        scene = dataclasses.replace(
            scene,
            title=f"{name} = {value}",
            caption=[Statement("rows", format_count(int(parts.counts[code]), "row"))],
            options=whole.options.updated(legend=False),
        )
        facets.append(Facet(scene, whole if code == codes[-1] else None))
    return facets


def split_facets(
    study: Study,
    options: MapOptions,
    columns: Sequence[Any],
    split: Any,
    is_listed: bool,
) -> list[Facet]:
    """Return, for each column, a panel for each value of ``split``, under one key."""
    parts, _, name = grouping_by(study, split, "split")
    _check_count(len(columns) * int((parts.counts > 0).sum()))
    wholes = (
        _scene(study, options.updated(color_by=each), is_listed) for each in columns
    )
    return [facet for whole in wholes for facet in _panels_of(whole, parts, name)]
