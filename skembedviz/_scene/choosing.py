"""From ``color_by`` to the colors on show, and what the caption must say of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from .._analysis import (
    BUILT_IN,
    DENSITY,
    DRIFT_COLUMNS,
    GROUPINGS,
    Classes,
    Study,
    Target,
    finer_counts,
    finer_names,
    is_own_column,
    named_groups,
    row_scores,
)
from .._utils import Array
from ..metrics import QualityReport
from .captions import approximation_lines, novelty_line, region_lines
from .class_colors import ClassColors, ShadedColors
from .coloring import Coloring
from .drift import drift_coloring
from .options import MapOptions
from .painting import check_named, paint, paint_both
from .palettes import contrasting_colors
from .value_colors import color_density, color_score


class Shown(NamedTuple):
    """The colors of a scene, the classes that it names, and what to say of both."""

    colorings: dict[str, Coloring]
    color_by: str
    groups: Target
    notes: list[str]


def _shows_topics(study: Study) -> bool:
    """Tell whether regions are what the map shows unless it is told otherwise."""
    return study.given_texts is not None and study.y is None and study.base is None


def _colored_by(study: Study, options: MapOptions) -> str | None:
    """Return the built-in coloring that is on show; None for a column."""
    if options.built_in == "auto" and study.n_old is not None:
        return "change"
    if options.built_in == "auto":
        return "region" if _shows_topics(study) else "y"
    yielding = [DENSITY, *(DRIFT_COLUMNS if study.n_old else ())]  # to a user's column
    if is_own_column(options.color_by, yielding, study.data, study.given):
        return options.color_by
    return options.built_in


def _report(study: Study, name: str, options: MapOptions) -> QualityReport:
    report = study.map.report(options.components)
    if report is None:
        raise ValueError(
            f"color_by={name!r} needs scores: pass X, and leave n_neighbors set."
        )
    return report


def _chance(study: Study, report: QualityReport, name: str) -> float:
    """Return what one of ``SCORES`` is on a random map."""
    n_others = study.base.n_samples if study.base else report.n_samples - 1
    return report.n_neighbors / n_others if name == "recall" else 0.5


def sampled_score(study: Study, name: str, options: MapOptions) -> Coloring:
    """Return the colors of one of ``SCORES``, for the rows that the report has."""
    report = _report(study, name, options)
    values = row_scores(report, name, study.n_samples)
    chance = _chance(study, report, name)
    return color_score(name, values, chance, options.colors, options.scatter_kwargs)


def _score_colors(
    study: Study, name: str, target: Target, options: MapOptions
) -> tuple[Coloring, list[str]]:
    """Return the colors of a score of each row, and what the caption must add."""
    notes: list[str] = []
    if name == "novelty":
        scores = study.map.novelty()
        chance = 1.0
        if study.base is None:
            n_novel = int(np.count_nonzero(scores.values > 1))
            notes.append(novelty_line(n_novel, study.n_samples, "other"))
    elif name == "label_agreement":
        scores = study.agreement(target).scores
        sizes = cast(Classes, target).counts[:-1]
        chance = float(np.square(sizes / sizes.sum()).sum())
    elif name == "recall":
        chance = _chance(study, _report(study, name, options), name)
        scores = study.map.recall(options.components)
    else:
        return sampled_score(study, name, options), notes
    notes += approximation_lines("colors", scores.neighbor_recall)
    style = options.colors, options.scatter_kwargs
    return color_score(name, scores.values, chance, *style), notes


def _group_colors(
    study: Study, grouping: str, target: Target, options: MapOptions
) -> Shown:
    """Return the regions or the clusters in their colors."""
    groups = named_groups(study, grouping, options.reading).classes()
    report = study.regions(options.reading).report
    owner, reading = study, options.reading
    if grouping == "region" or study.base is not None:
        owner, reading = study.region_source(reading) or (owner, reading)
    labels = named_groups(owner, grouping, reading).labels
    points = owner.map.points(options.components)
    palette = contrasting_colors(points, labels, len(groups.classes))
    of_y, shown = paint_both(target, groups, palette, options)
    notes = region_lines(study, options.reading)
    if grouping == "cluster" and report and report.max_clusters != report.n_clusters:
        parts = cast(Array, report.max_cluster_labels)
        shown = ShadedColors(cast(ClassColors, shown), parts)
        notes.append("shades of one color are parts whose gap is undecided")
    return Shown({"y": of_y, grouping: shown}, grouping, groups, notes)


def _column_colors(
    study: Study, target: Target, options: MapOptions, is_facet: bool
) -> Shown:
    """Return the colors of the column that ``color_by`` names or is."""
    argument = "columns" if is_facet else "color_by"
    column = study.column(options.color_by, argument)
    y_type = options.y_type if target is None else "auto"
    values = column.read(y_type, is_facet or options.order in ("high", "low"))
    of_y, shown = paint_both(target, values, None, options)
    name = column.name or "value"
    name += " (column)" if name in BUILT_IN else ""
    groups = values if isinstance(values, Classes) else target
    notes = [f"colored by {column.name}"] if groups is values and column.name else []
    return Shown({"y": of_y, name: shown}, name, groups, notes)


def _density_colors(study: Study, target: Target, options: MapOptions) -> Shown:
    coloring = color_density(study.density(), options.colors, options.scatter_kwargs)
    notes = approximation_lines("colors", study.map.reference.graph.found.recall)
    of_y = paint_both(target, coloring.target, None, options)[0]
    return Shown({"y": of_y, coloring.label: coloring}, coloring.label, target, notes)


def _drift_colors(
    study: Study, name: str, target: Target, options: MapOptions
) -> Shown:
    coloring = drift_coloring(study, name, options)
    of_y = paint(target, study.n_samples, options.updated(colors=None))
    regions = named_groups(study, "region", options.reading).classes()
    return Shown({"y": of_y, name: coloring}, name, regions, [])


def _label_colors(study: Study, target: Target, options: MapOptions) -> Shown:
    # Added rows without labels are hollow, so as not to pass for a class.
    if study.base and target is None and options.colors is None:
        options = options.updated(colors=["white"])
    return Shown({"y": paint(target, study.n_samples, options)}, "y", target, [])


def choose_colors(
    study: Study, target: Target, options: MapOptions, is_facet: bool = False
) -> Shown:
    """Return what ``color_by`` asks for, or raise if it cannot be shown."""
    name = _colored_by(study, options)
    if name is None:
        shown = _column_colors(study, target, options, is_facet)
    elif name == "y":
        shown = _label_colors(study, target, options)
    elif name in GROUPINGS:
        shown = _group_colors(study, name, target, options)
    elif name in DRIFT_COLUMNS:
        shown = _drift_colors(study, name, target, options)
    elif name == DENSITY:
        shown = _density_colors(study, target, options)
    else:
        coloring, notes = _score_colors(study, name, target, options)
        of_y = paint(target, study.n_samples, options)
        shown = Shown({"y": of_y, name: coloring}, name, target, notes)
    if shown.groups is None and _shows_topics(study) and name != "y" and not is_facet:
        # The topics stay named under other colors, as the classes of y would.
        topics = named_groups(study, "region", options.reading)
        shown = shown._replace(groups=topics.classes())
    check_named(shown.groups, options)
    return shown


def finer_levels(study: Study, options: MapOptions) -> dict[int, Callable[[], Classes]]:
    """Return, by its number of topics, a function that finds each finer level."""
    counts = finer_counts(study, options.reading)
    return {n: partial(finer_names, study, options.reading, n) for n in counts}
