"""From a study to the scene that its options ask for."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import numpy as np

from .._analysis import GROUPINGS, Classes, Study, Target, check_lengths
from .._utils import format_count, stays_on_disk
from .captions import (
    approximation_lines,
    cluster_lines,
    columns_note,
    novelty_line,
    reference_lines,
    score_lines,
    variance_labels,
)
from .choosing import choose_colors, finer_levels
from .drift import added_lines, drift_lines
from .edges import Edges, find_edges
from .guests import as_guest
from .highlighting import highlighted_rows, with_highlight
from .images import ImageSource
from .likeness import Likeness, input_distances, pixel_distances
from .options import MapOptions
from .scene import Scene
from .view import View


def _likeness(study: Study, images: ImageSource | None) -> Likeness | None:
    """Return the input distances by which usual rows are told, as far as known."""
    if images is None:
        return None
    X = None if stays_on_disk(study.X) else study.map.matrix
    if X is not None and not (study.base and study.metric == "precomputed"):
        return partial(input_distances, X, study.metric)
    return None if images.in_memory(0) is None else partial(pixel_distances, images)


def _input_notes(study: Study, components: Sequence[int]) -> list[str]:
    """Return what the caption says of the rows and the columns that were scored."""
    notes = []
    report = study.map.report(components)
    if report is not None and study.map.scores_other_columns(components):
        notes.append(columns_note(report, np.shape(study.map.embedding)[1]))
    if report is not None and study.base is not None:
        notes.append("scored by their neighbors among the fitted rows")
    elif report is not None:
        origin = study.input_origin
        notes += reference_lines(origin and origin.reference_name, study.metric)
    if report is not None and report.n_searched is not None:
        notes.append(f"scored among {report.n_searched:,} random rows")
    is_read = report is not None and not stays_on_disk(study.X)
    if is_read and study.n_empty:
        notes[-1] += f" · {format_count(study.n_empty, 'empty row')}"
    if is_read and study.base is None and study.variance_note:
        notes.append(study.variance_note)
    if n_left_out := study.n_samples - len(study.map.drawn_rows):
        notes.append(f"{format_count(n_left_out, 'row')} without coordinates left out")
    return notes


def scene_edges(study: Study, groups: Target, options: MapOptions) -> Edges | None:
    """Return the lines between the groups, if the options ask for them."""
    if not (options.edges and isinstance(groups, Classes)):
        return None
    report = study.gaps(groups, options.reading)
    return find_edges(report, groups, study.map.points(options.components))


def rows_scene(view: View, base: Scene | None = None, is_panel: bool = False) -> Scene:
    """Return the scene of one set of rows, or raise if it cannot be shown.

    ``base`` is that of the map that they were added to.
    """
    study, options, title, fit_time, images = view
    components = options.components
    points = study.map.points(components)
    study.check()
    check_lengths(len(points), "the embedding", images=images and images.given)
    report = study.map.report(components)
    target = study.target(options.reading)
    shown = choose_colors(study, target, options)
    caption = score_lines(report, fit_time, with_global=is_panel)
    caption += _input_notes(study, components) + shown.notes
    edges = scene_edges(study, shown.groups, options)
    if edges is not None and shown.color_by not in GROUPINGS:
        count = format_count(edges.report.n_groups, "group")
        caption += cluster_lines(count, edges.report)
    if study.n_old is not None:
        caption = drift_lines(study, options.reading) + caption
    novel = np.zeros(0, dtype=np.intp)
    if (
        study.base
        and study.map.matrix is not None
        and study.base.map.matrix is not None
    ):
        novelty = study.map.novelty()
        novel = np.flatnonzero(novelty.values > 1)
        caption.append(novelty_line(len(novel), len(points), "fitted"))
        caption += approximation_lines("novelty", novelty.neighbor_recall)
        caption += added_lines(study)
    scene = Scene(
        points=points,
        target=target,
        groups=shown.groups,
        colorings=shown.colorings,
        color_by=shown.color_by,
        options=options,
        title=None if title is None else str(title),
        caption=caption,
        color_notes=shown.notes,
        images=images,
        texts=study.texts,
        report=report,
        index=study.row_labels,
        axis_labels=variance_labels(study.variance_ratios(components), components),
        arrows=study.arrows(components, options.loadings) if options.loadings else None,
        edges=edges,
        likeness=_likeness(study, images),
        base=base,
        novel=novel,
        neighbors_of=partial(study.map.listed_neighbors, components=components),
    )
    if options.highlight is not None:
        return with_highlight(scene, highlighted_rows(scene, options.highlight))
    if scene.grouping == "region":
        return dataclasses.replace(scene, finer=finer_levels(study, options))
    return scene


def with_layers(scene: Scene, added: Sequence[View], below: Sequence[Scene]) -> Scene:
    """Return a scene with its added rows, in colors that suit the maps ``below`` it."""
    if below:
        scene = as_guest(scene, below)
    layers: list[Scene] = []
    for view in added:
        layers.append(as_guest(rows_scene(view, scene), [*below, scene, *layers]))
    return dataclasses.replace(scene, layers=layers)
