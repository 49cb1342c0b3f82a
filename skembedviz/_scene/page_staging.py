"""From studies to the scene of a web page."""

import dataclasses
import re
from collections.abc import Collection, Sequence

import numpy as np

from .._analysis import (
    GROUPINGS,
    SCORES,
    Classes,
    Column,
    Study,
    Values,
    is_name,
    read_texts,
)
from .._utils import (
    ColumnLike,
    check_same_length,
    column_names,
    exact_array,
    table_columns,
)
from .choosing import choose_colors, sampled_score
from .coloring import Coloring
from .options import MapOptions
from .page import (
    MAX_DETAILED_ROWS,
    MAX_PAGE_CELLS,
    MAX_PAGE_CHARACTERS,
    MAX_PAGE_ROWS,
    MEANINGS,
    PageScene,
    RowSet,
)
from .painting import paint
from .scene import Scene
from .staging import rows_scene
from .view import View

PAGE_NEIGHBORS = 10


def check_page(views: Sequence[View]) -> None:
    """Refuse, before any work, a map and added rows that a page could not hold."""
    if len(views[0].options.components) == 3:
        raise ValueError(
            "A page shows two components: call plot(components=(0, 1)) first."
        )
    studies = [view.study for view in views]
    has_images = any(view.images is not None for view in views)
    n = sum(study.n_samples for study in studies)
    most = MAX_DETAILED_ROWS if has_images else MAX_PAGE_ROWS
    if n > most:
        kind = " with images" if has_images else ""
        raise ValueError(
            f"A page takes at most {most:,} rows{kind}; this map "
            f"has {n:,}. Subsample it: rows = np.random.default_rng(0).choice({n}, "
            f"{most}, replace=False), then "
            "EmbeddingDisplay(embedding[rows], y=y[rows]).save_html(path)."
        )
    n_columns = len(
        {name for study in studies for name in column_names(study.data) or []}
    )
    if n * n_columns > MAX_PAGE_CELLS:
        raise ValueError(
            f"A page takes at most {MAX_PAGE_CELLS:,} cells of data; this map has "
            f"{n:,} rows of {n_columns:,} columns. Pass fewer columns."
        )
    for study in studies:
        _check_length(study.texts, "texts")


def _check_length(strings: list[str] | None, name: str) -> None:
    if (total := sum(map(len, strings or ()))) > MAX_PAGE_CHARACTERS:
        raise ValueError(
            f"A page takes at most {MAX_PAGE_CHARACTERS:,} characters of {name}; these "
            f"have {total:,}. Shorten them."
        )


def read_strings(
    given: ColumnLike | None, name: str, n_samples: int
) -> list[str] | None:
    """Return one string for each row, if any were given."""
    if given is None:
        return None
    strings = read_texts(given, name)
    check_same_length(n_samples, "the embedding", **{name: len(strings)})
    _check_length(strings, name)
    return strings


def read_links(given: ColumnLike | None, n_samples: int) -> list[str] | None:
    """Return one web address for each row, empty where it has none."""
    links = read_strings(given, "links", n_samples)
    for row, link in enumerate(links or ()):
        if link and not re.match(r"(?i)https?://[^\s/]", link):
            raise ValueError(
                f"links must be http or https addresses; row {row} has {link!r:.60}."
            )
    return links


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


def _row_set(study: Study, scene: Scene, is_small: bool) -> RowSet:
    """Return the rows of one scene with all their colorings.

    What takes a search among all rows is left out unless ``is_small`` or known.
    """
    options = scene.options
    colorings: dict[str, Coloring] = {}
    notes: dict[str, list[str]] = {}
    if scene.target is not None:
        name = "label" if isinstance(scene.target, Classes) else scene.target.name
        colorings[name or "value"] = scene.colorings["y"]
    elif study.base is None:
        colorings[""] = scene.colorings["y"]
    plain = options.updated(
        colors=None, scatter_kwargs=None, kind="auto", legend="auto", edges=False
    )
    for name in _offered(study, scene, is_small):
        title = name.replace("_", " ")
        if name in scene.colorings:
            colorings[title] = scene.colorings[name]
        elif name == "recall" and not is_small:
            colorings[title] = sampled_score(study, name, plain)
        else:
            shown = choose_colors(study, scene.target, plain.updated(color_by=name))
            colorings[title] = shown.colorings[name]
            notes[title] = shown.notes
    if options.built_in is None:
        colorings[_unused(scene.color_by, colorings)] = scene.coloring
    shows_a_column = options.built_in is None and is_name(options.color_by)
    for key, values in table_columns(study.data):
        column = Column(str(key), values, is_feature=False)
        if not (column.holds_vectors() or (shows_a_column and options.color_by == key)):
            title = _unused(str(key), colorings)
            colorings[title] = _data_coloring(column, study.n_samples)
    neighbors = None
    has_input = all(s.map.matrix is not None for s in (study, study.base or study))
    if is_small and has_input and (study.base or study).map.graph.k:
        neighbors = study.map.neighbors(PAGE_NEIGHBORS)
    # The named classes are those of one of the colorings, which the page refers to.
    if isinstance(scene.groups, Classes) and scene.groups.is_generated:
        scene = dataclasses.replace(scene, groups=colorings[scene.grouping].target)
    return RowSet(scene, colorings, notes, neighbors)


def page_scene(
    views: Sequence[View],
    hover_text: list[str] | None = None,
    links: list[str] | None = None,
    own: int = 0,
) -> PageScene:
    """Return the page of a map and its added rows. The strings are of one of them."""
    scenes = [rows_scene(views[0])]
    scenes += [rows_scene(view, scenes[0]) for view in views[1:]]
    is_small = sum(view.study.n_samples for view in views) <= MAX_DETAILED_ROWS
    sets = [
        _row_set(view.study, scene, is_small)
        for view, scene in zip(views, scenes, strict=True)
    ]
    return PageScene(
        sets, views[own].options.limits == "robust", hover_text, links, own
    )
