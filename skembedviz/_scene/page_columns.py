"""The columns of a page: every way to color, sort and filter one set of rows."""

import dataclasses
from collections.abc import Collection
from typing import cast

import numpy as np

from .._analysis import (
    DRIFT_COLUMNS,
    GROUPINGS,
    SCORES,
    Classes,
    Column,
    RowNeighbors,
    Study,
    Values,
    is_name,
)
from .._utils import (
    column_names,
    exact_array,
    table_columns,
)
from .choosing import choose_colors, sampled_score
from .class_colors import ClassColors
from .coloring import Coloring
from .drift import drift_coloring
from .explanations import (
    DRIFT_MEANINGS,
    MEANINGS,
    RANK_NOTE,
    SUGGESTED_MEANING,
)
from .options import MapOptions
from .page import (
    RowSet,
)
from .painting import paint
from .scene import Scene
from .value_colors import ValueColors, colored_by_rank

PAGE_NEIGHBORS = 10
PER_MAP = {*SCORES, "novelty", "label agreement", "cluster"}  # colorings, by title


def _data_coloring(column: Column, n_samples: int) -> Coloring:
    """Return the default colors of a column of ``data``, with no digit of it lost."""
    values = exact_array(column.values)
    target = column.read("auto", prefers_numbers=False)
    is_inexact = isinstance(target, Values) and (np.abs(target.values) >= 2**53).any()
    if is_inexact and values.dtype.kind != "f":
        target = column.read("categorical", prefers_numbers=False)
    return paint(target, n_samples, MapOptions())


def _offered(study: Study, scene: Scene, is_small: bool) -> list[str]:
    """Return the built-in colorings that a page has, apart from that of ``y``."""
    names: list[str] = []
    reading = scene.options.reading
    has_grounds = study.map.matrix is not None or study.texts is not None
    if study.has_regions(reading) or (is_small and has_grounds and study.base is None):
        report = study.regions(reading).report
        names += GROUPINGS if report and report.n_clusters else ["region"]
    if scene.report is not None:
        names += SCORES
    # The graph is searched for the page anyway, after which these two cost little.
    has_graph = is_small and study.base is None and study.map.matrix is not None
    graph = study.map.reference.graph if has_graph else None
    if study.map.has_novelty or (graph is not None and graph.distinct.graph.k):
        names.append("novelty")
    if isinstance(scene.target, Classes):
        can_vote = (
            graph is not None and (scene.target.labels[graph.order] >= 0).sum() > 1
        )
        if can_vote or study.has_agreement(scene.target):
            names.append("label_agreement")
    return names


def _unused(name: str, taken: Collection[str]) -> str:
    """Return a title for a user's column, which does not pass for another."""
    while name in taken or name in MEANINGS or not name:
        name += " (column)"
    return name


def _suggested_labels(study: Study, labels: ClassColors) -> Coloring:
    """Return the class that each row's neighbors suggest, in that class's color."""
    target = labels.target
    codes = study.agreement(target).suggested % (len(target.classes) + 1)
    return ClassColors(dataclasses.replace(target, codes=codes), labels.by_class())


def _add_own_columns(study: Study, rows: RowSet, is_small: bool) -> None:
    """Add the colorings that we compute. What takes a search needs ``is_small``."""
    scene, colorings, notes, roles, _ = rows
    plain = scene.options.updated(
        colors=None, scatter_kwargs=None, kind="auto", legend="auto", edges=False
    )
    for name in _offered(study, scene, is_small):
        title = name.replace("_", " ")
        notes[title] = [MEANINGS[title]]
        if name in scene.colorings:
            colorings[title] = scene.colorings[name]
            notes[title] += scene.color_notes
        elif name == "recall" and not is_small:
            colorings[title] = sampled_score(study, name, plain)
        else:
            shown = choose_colors(study, scene.target, plain.updated(color_by=name))
            colorings[title] = shown.colorings[name]
            notes[title] += shown.notes
    for name in () if study.n_old is None else DRIFT_COLUMNS:
        title = name.replace("_", " ")
        colorings[title] = scene.colorings.get(name) or drift_coloring(
            study, name, plain
        )
        notes[title] = [DRIFT_MEANINGS[name]]
    if "region" in colorings and (study.texts is not None or study.n_old is not None):
        roles["topics"] = "region"
    if "label agreement" in colorings:
        title = "suggested label"
        while title in (*(column_names(study.data) or []), scene.color_by):
            title += " (by neighbors)"
        labels = cast(ClassColors, scene.colorings["y"])
        colorings[title] = _suggested_labels(study, labels)
        notes[title] = [SUGGESTED_MEANING]
        roles |= {"agreement": "label agreement", "suggested": title}


def _add_users_columns(study: Study, rows: RowSet) -> None:
    """Add the column that is on show, and those of ``data``."""
    scene = rows.scene
    options = scene.options
    if options.built_in is None and scene.coloring not in rows.colorings.values():
        rows.colorings[_unused(scene.color_by, rows.colorings)] = scene.coloring
    shows_a_column = options.built_in is None and is_name(options.color_by)
    for key, values in table_columns(study.data):
        column = Column(str(key), values, is_feature=False)
        if not (column.holds_vectors() or (shows_a_column and options.color_by == key)):
            title = _unused(str(key), rows.colorings)
            rows.colorings[title] = _data_coloring(column, study.n_samples)


def _spread_skewed_colors(rows: RowSet) -> None:
    """Color by rank the skewed columns whose scale the user did not set."""
    scene = rows.scene
    is_set = bool({"norm", "vmin", "vmax"} & scene.options.scatter_kwargs.keys())
    for title, coloring in rows.colorings.items():
        is_free = not (is_set and coloring in scene.colorings.values())
        is_plain = isinstance(coloring, ValueColors) and coloring.chance is None
        if is_free and is_plain and title not in rows.notes:
            ranked = colored_by_rank(cast(ValueColors, coloring))
            if ranked is not None:
                rows.colorings[title] = ranked
                rows.notes[title] = [RANK_NOTE]


def page_neighbors(study: Study) -> RowNeighbors | None:
    """Return the nearest to each row in the input, if that is known."""
    has_input = all(s.map.matrix is not None for s in (study, study.base or study))
    if has_input and (study.base or study).map.graph.k:
        return study.map.neighbors(PAGE_NEIGHBORS)
    return None


def row_set(study: Study, scene: Scene, is_small: bool) -> RowSet:
    """Return the rows of one scene with all their colorings."""
    rows = RowSet(scene, {}, {}, {}, page_neighbors(study) if is_small else None)
    if isinstance(scene.target, Classes):
        rows.colorings["label"] = scene.colorings["y"]
        rows.roles["label"] = "label"
    elif scene.target is not None:
        rows.colorings[scene.target.name or "value"] = scene.colorings["y"]
    elif study.base is None:
        rows.colorings[""] = scene.colorings["y"]
    _add_own_columns(study, rows, is_small)
    _add_users_columns(study, rows)
    for title, coloring in rows.colorings.items():
        if coloring is scene.coloring:
            rows.roles["first"] = title
        if isinstance(scene.groups, Classes) and coloring.target is scene.groups:
            rows.roles["named"] = title
    _spread_skewed_colors(rows)
    return rows
