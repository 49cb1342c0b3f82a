"""What the panels and the page of a comparison add to their maps."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from .._analysis import N_SHARED, Comparison, Values
from .._utils import Array
from .explanations import explain_caption
from .page import MAX_DETAILED_ROWS, OtherMap, PageScene, RowSet
from .page_columns import PER_MAP, page_neighbors
from .page_staging import page_scene
from .scene import Scene
from .value_colors import color_score
from .view import View


def _mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def as_panel(scene: Scene, comparison: Comparison, name: str) -> Scene:
    """Return a scene that leads with what compares, if the inputs differ."""
    if not comparison.is_of_inputs:
        return scene
    parts = []
    if (classes := comparison.classes) is not None:
        parts.append(
            f"label agreement {_mean(comparison.agreement(name, classes)):.2f}"
        )
    if name != comparison.first_name:
        shared = _mean(comparison.shared(name))
        parts.append(f"{shared:.0%} of neighbors as in the first")
    lead = "input: " + " · ".join(parts or ["the one that others are held against"])
    rest = list(scene.caption)
    if scene.report is not None:
        rest[0] = rest[0].replace("local: ", "map of it: ", 1)
    return dataclasses.replace(scene, caption=[lead, *rest])


def _drop_colors_of_one_map(rows: RowSet) -> None:
    """Remove the colors that would pass for those of whichever map is on show."""
    of_one_map = {*PER_MAP, rows.roles.get("suggested")} - {rows.roles["first"]}
    for title in [title for title in rows.colorings if title in of_one_map]:
        del rows.colorings[title]
    for role, title in list(rows.roles.items()):
        if title not in rows.colorings:
            del rows.roles[role]


def _add_compared_columns(rows: RowSet, comparison: Comparison) -> None:
    what = "input" if comparison.is_of_inputs else "map"
    for title, values in comparison.columns().items():
        coloring = color_score("recall", values, 0.0, None, {})
        coloring.target = Values(values, title)
        coloring.label = title
        coloring.marks_chance = False
        rows.colorings[title] = coloring
        rows.notes[title] = [
            f"The share of a row's {N_SHARED} nearest in that {what} that are among "
            f"its nearest in {comparison.first_name}."
            if title.startswith("shared_")
            else f"How far a row's neighbors in that {what} share its label, 0 to 1."
        ]


def comparison_page(
    comparison: Comparison, views: Mapping[str, View], scenes: Mapping[str, Scene]
) -> PageScene:
    """Return the page of the first map, with the others to switch to."""
    page = page_scene([views[comparison.first_name]])
    rows = page.sets[0]
    _drop_colors_of_one_map(rows)
    _add_compared_columns(rows, comparison)
    is_small = len(rows.scene.points) <= MAX_DETAILED_ROWS
    maps = [
        OtherMap(
            name=str(name),
            points=scene.points,
            caption=" · ".join(scene.caption),
            about=[page.about[0], *explain_caption(scene.caption)],
            neighbors=page_neighbors(views[name].study) if is_small else None,
        )
        for name, scene in scenes.items()
    ]
    return page._replace(maps=maps)
