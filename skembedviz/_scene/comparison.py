"""What the panels and the page of a comparison add to their maps."""

import dataclasses
from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from .._analysis import Comparison, free_name, trustworthiness_statement
from .captions import one_line
from .page import MAX_DETAILED_ROWS, OtherMap, PageScene, page_scene
from .page_columns import RowSet, add_computed, page_neighbors
from .scene import Scene, View


def as_panel(scene: Scene, comparison: Comparison, name: str) -> Scene:
    """Return a scene that leads with what compares, if the inputs differ."""
    if not comparison.is_of_inputs:
        return scene
    rest = [
        trustworthiness_statement(scene.report, "map of it: ")
        if scene.report is not None and statement.kind == "trustworthiness"
        else statement
        for statement in scene.caption
    ]
    return dataclasses.replace(scene, caption=[*comparison.statements(name), *rest])


def lettered(scenes: Sequence[Scene]) -> list[Scene]:
    """Return the panels with a letter before each title; after z comes aa."""
    letters = (ascii_lowercase[i % 26] * (i // 26 + 1) for i in range(len(scenes)))
    return [
        dataclasses.replace(scene, title=f"({letter}) {scene.title}")
        for letter, scene in zip(letters, scenes, strict=True)
    ]


def _drop_columns_of_one_map(rows: RowSet) -> None:
    """Remove the columns that would pass for those of whichever map is on show."""
    rows.columns = {
        title: column
        for title, column in rows.columns.items()
        if title == rows.roles["first"]
        or not (column.computed and column.computed.needs)
    }
    rows.roles = {role: t for role, t in rows.roles.items() if t in rows.columns}


def comparison_page(
    comparison: Comparison, views: Mapping[str, View], scenes: Mapping[str, Scene]
) -> PageScene:
    """Return the page of the first map, with the others to switch to.

    It has no findings, for they would pass for those of whichever map is on show.
    """
    page = page_scene([views[comparison.first_name]], findings=None)
    rows = page.sets[0]
    _drop_columns_of_one_map(rows)
    compared = dataclasses.replace(
        rows, study=comparison.first
    )  # with the same columns
    for column in comparison.columns():
        title = free_name(column.name, rows.columns)
        add_computed(compared, column, title, may_compute=True)
    is_small = len(rows.scene.points) <= MAX_DETAILED_ROWS
    maps = [
        OtherMap(
            name=str(name),
            points=scene.points,
            caption=one_line(scene.caption),
            about=[page.about[0], *scene.caption],
            neighbors=page_neighbors(views[name].study) if is_small else None,
        )
        for name, scene in scenes.items()
    ]
    return page._replace(maps=maps)
