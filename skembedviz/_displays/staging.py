"""From what a Display knows to the scene that its options ask for."""

from functools import partial
from typing import NamedTuple, cast

import numpy as np

from .._scene import (
    BUILT_IN,
    FOUND,
    Classes,
    Coloring,
    ImageSource,
    Likeness,
    MapOptions,
    Scene,
    Target,
    approximation_lines,
    check_named,
    color_score,
    contrasting_colors,
    find_column,
    input_distances,
    novelty_line,
    paint,
    paint_both,
    pixel_distances,
    read_target,
    region_line,
    row_scores,
    variance_labels,
)
from .._utils import Array, ColumnLike, format_count
from ..metrics import QualityReport
from .study import Study


class Shown(NamedTuple):
    """The colors of a scene, the classes that it names, and what to say of both."""

    colorings: dict[str, Coloring]
    color_by: str
    groups: Target
    notes: list[str]


def shows_topics(study: Study) -> bool:
    """Tell whether regions are what the map shows unless it is told otherwise."""
    return study.given_texts is not None and study.y is None and study.base is None


def colored_by(study: Study, options: MapOptions) -> str | None:
    """Return the built-in coloring that is on show; None for a column."""
    if options.built_in == "auto":
        return "region" if shows_topics(study) else "y"
    return options.built_in


def _chance(study: Study, report: QualityReport, name: str) -> float:
    """Return what one of ``SCORES`` is on a random map."""
    n_others = study.base.n_samples if study.base else report.n_samples - 1
    return report.n_neighbors / n_others if name == "recall" else 0.5


def sampled_score(
    study: Study, report: QualityReport, name: str, options: MapOptions
) -> Coloring:
    """Return the colors of one of ``SCORES``, for the rows that the report has."""
    values, chance = (
        row_scores(report, name, study.n_samples),
        _chance(study, report, name),
    )
    return color_score(name, values, chance, options.colors, options.scatter_kwargs)


def _score_colors(
    study: Study,
    name: str,
    target: Target,
    report: QualityReport | None,
    options: MapOptions,
) -> tuple[Coloring, list[str]]:
    """Return the colors of a score of each row, and what the caption must add."""
    notes: list[str] = []
    if name == "novelty":
        scores, chance = study.novelty(), 1.0
        if study.base is None:
            n_novel = int(np.count_nonzero(scores.values > 1))
            notes.append(novelty_line(n_novel, study.n_samples, "other"))
    elif name == "label_agreement":
        scores, sizes = (
            study.agreement(target).scores,
            cast(Classes, target).counts[:-1],
        )
        chance = float(np.square(sizes / sizes.sum()).sum())
    elif report is None:
        raise ValueError(
            f"color_by={name!r} needs scores: pass X, and leave n_neighbors set."
        )
    elif name != "recall" or report.exact or study.matrix is None:
        return sampled_score(study, report, name, options), notes
    else:
        scores, chance = (
            study.full_recall(report.n_neighbors, options),
            _chance(study, report, name),
        )
    notes += approximation_lines("colors", scores.neighbor_recall)
    style = options.colors, options.scatter_kwargs
    return color_score(name, scores.values, chance, *style), notes


def _found_colors(
    study: Study, noun: str, target: Target, options: MapOptions
) -> Shown:
    """Return the regions or the clusters in their colors."""
    groups = study.found_groups(noun, target, options)
    n, (labels, report) = len(groups.classes), study.regions(options)
    codes = np.where(groups.codes < n, groups.codes, -1)
    palette = contrasting_colors(study.points(options), codes, n)
    of_y, shown = paint_both(target, groups, palette, options)
    note = region_line(int(labels.max()) + 1, report)
    return Shown({"y": of_y, noun: shown}, noun, groups, [note])


def _column_colors(
    study: Study, target: Target, options: MapOptions, is_facet: bool
) -> Shown:
    """Return the colors of the column that ``color_by`` names or is."""
    argument = "columns" if is_facet else "color_by"
    column = find_column(
        options.color_by, study.data, study.given, study.n_samples, argument
    )
    y_type = options.y_type if target is None else "auto"
    values = column.read(y_type, is_facet or options.order in ("high", "low"))
    of_y, shown = paint_both(target, values, None, options)
    name = column.name or "value"
    name += " (column)" if name in BUILT_IN else ""
    groups = values if isinstance(values, Classes) else target
    notes = [f"colored by {column.name}"] if groups is values and column.name else []
    return Shown({"y": of_y, name: shown}, name, groups, notes)


def choose_colors(
    study: Study,
    target: Target,
    report: QualityReport | None,
    options: MapOptions,
    is_facet: bool = False,
) -> Shown:
    """Return what ``color_by`` asks for, or raise if it cannot be shown."""
    name = colored_by(study, options)
    if name in FOUND:
        shown = _found_colors(study, name, target, options)
    elif name is None:
        shown = _column_colors(study, target, options, is_facet)
    elif name == "y":
        # Added rows without labels are hollow, so as not to pass for a class.
        is_hollow = study.base and target is None and options.colors is None
        own = options.updated(colors=["white"]) if is_hollow else options
        shown = Shown({"y": paint(target, study.n_samples, own)}, "y", target, [])
    else:
        coloring, notes = _score_colors(study, name, target, report, options)
        of_y = paint(target, study.n_samples, options)
        shown = Shown({"y": of_y, name: coloring}, name, target, notes)
    if shown.groups is None and shows_topics(study) and name != "y" and not is_facet:
        # The topics stay named under other colors, as the classes of y would.
        shown = shown._replace(groups=study.found_groups("region", None, options))
    check_named(shown.groups, options)
    return shown


def _likeness(study: Study, images: ImageSource | None) -> Likeness | None:
    """Return the input distances by which usual rows are told, as far as known."""
    if images is None:
        return None
    if study.matrix is not None and not (study.base and study.metric == "precomputed"):
        return partial(input_distances, study.matrix, study.metric)
    return None if images.in_memory(0) is None else partial(pixel_distances, images)


def _input_notes(
    study: Study, report: QualityReport | None, points: Array
) -> list[str]:
    """Return what the caption says of the rows and the columns that were scored."""
    notes = []
    if report is not None and study.base is not None:
        notes.append("scored by their neighbors among the fitted rows")
    elif report is not None:
        if study.origin and study.origin.reference_name:
            notes.append(f"scored against {study.origin.reference_name}")
        if study.variance_note:
            notes.append(study.variance_note)
    if n_left_out := np.count_nonzero(np.isnan(points[:, 0])):
        notes.append(f"{format_count(n_left_out, 'row')} without coordinates left out")
    return notes


def make_scene(
    study: Study,
    options: MapOptions,
    *,
    report: QualityReport | None,
    scores: list[str],
    images: ImageSource | None,
    index: ColumnLike,
    title: str | None,
    base: Scene | None,
) -> Scene:
    """Return the scene of a map whose caption starts with the lines ``scores``."""
    points = study.points(options)
    target = read_target(study.y, options.y_type, options.display_labels)
    shown = choose_colors(study, target, report, options)
    caption = scores + _input_notes(study, report, points) + shown.notes
    novel = np.zeros(0, dtype=np.intp)
    if study.base is not None and study.matrix is not None:
        novelty = study.novelty()
        novel = np.flatnonzero(novelty.values > 1)
        caption.append(novelty_line(len(novel), len(points), "fitted"))
        caption += approximation_lines("novelty", novelty.neighbor_recall)
    last_step = study.origin.chain.steps[-1] if study.origin else None
    ratios = getattr(last_step, "explained_variance_ratio_", None)
    return Scene(
        points=points,
        target=target,
        groups=shown.groups,
        colorings=shown.colorings,
        color_by=shown.color_by,
        order=options.order,
        title=None if title is None else str(title),
        caption=caption,
        images=images,
        texts=study.texts,
        report=report,
        index=None if index is None else np.asarray(index),
        axis_labels=variance_labels(ratios, options.components),
        arrows=study.arrows(options) if options.loadings else None,
        likeness=_likeness(study, images),
        base=base,
        novel=novel,
    )


def facet_scene(
    study: Study, report: QualityReport | None, options: MapOptions
) -> Scene:
    """Return the bare map in the colors of ``color_by``, under that name."""
    target = read_target(study.y, options.y_type, options.display_labels)
    shown = choose_colors(study, target, report, options, is_facet=True)
    coloring = shown.colorings[shown.color_by]
    if not options.built_in:
        coloring.label = ""  # the title says it
    return Scene(
        points=study.points(options),
        target=target,
        groups=coloring.target,
        colorings=shown.colorings,
        color_by=shown.color_by,
        order=options.order,
        title=shown.color_by,
        caption=[note for note in shown.notes if options.built_in],
        texts=study.texts,
    )
