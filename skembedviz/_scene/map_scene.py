"""From a study to the scene that its options ask for."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._analysis import (
    PARENT_REGION,
    REGION,
    Classes,
    Statement,
    Study,
    Target,
    check_lengths,
    finer_counts,
    finer_names,
    group_gap_statements,
    known_scores,
    region_classes,
)
from .._utils import (
    Array,
    as_column,
    check_same_length,
    exact_array,
    plain_value,
    stays_on_disk,
)
from .captions import map_caption
from .colors import choose_colors
from .geometry import Edges, find_edges
from .images import Distances, ImageSource, input_distances, pixel_distances
from .options import MapOptions
from .overlay import as_overlay
from .scene import Scene, View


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


def highlighted_rows(study: Study, scene: Scene, given: Any) -> Array:
    """Return the mask that ``highlight`` is, or that of the classes that it names."""
    if isinstance(given, Statement):
        mask = np.zeros(len(scene.points), dtype=bool)
        rows = slice(None) if given.rows is None else given.rows
        if given.rows is not None and given.rows.max(initial=0) >= len(mask):
            raise ValueError("highlight is a finding of another, larger map.")
        mask[rows] = True
        return mask
    if isinstance(given, set | frozenset):
        given = list(given)
    column = as_column([given] if np.isscalar(given) else given, "highlight")
    values = [plain_value(value) for value in exact_array(column).tolist()]
    # One or two of them may be the classes True and False.
    is_long = len(values) > 2 or len(values) == len(scene.points)
    if is_long and all(isinstance(value, bool) for value in values):
        check_same_length(len(scene.points), "the map", highlight=len(values))
        return np.array(values)
    # A number is that of a region, as in ``describe``, whichever level is named.
    regions = [region_classes(study)] if scene.named_column is PARENT_REGION else []
    return _of_classes(values, [*regions, scene.groups, scene.target])


def with_highlight(scene: Scene, mask: Array) -> Scene:
    """Return a scene in which only these rows have a color and a name."""
    coloring = scene.coloring.only(mask)
    groups = scene.groups
    if groups is scene.coloring.target:
        groups = coloring.target
    elif isinstance(groups, Classes):
        groups = groups.only(mask)
    return scene.with_coloring(coloring, groups=groups, finer={})


def _distances(study: Study, images: ImageSource | None) -> Distances | None:
    """Return the input distances by which usual rows are told, as far as known."""
    if images is None:
        return None
    X = None if stays_on_disk(study.X) else study.comparable_rows
    if X is not None:
        return partial(input_distances, X, study.metric)
    return None if images.in_memory(0) is None else partial(pixel_distances, images)


def scene_edges(study: Study, groups: Target, options: MapOptions) -> Edges | None:
    """Return the lines between the groups, if the options ask for them."""
    if not (options.edges and isinstance(groups, Classes)):
        return None
    report = study.gaps(groups)
    return find_edges(report, groups, study.points())


def _finer_levels(study: Study, named: Any) -> dict[int, Callable[[], Classes]]:
    """Return, by its number of topics, a function that finds each level below one."""
    if named is not REGION and named is not PARENT_REGION:
        return {}
    levels: dict[int, Callable[[], Classes]] = {}
    if named is PARENT_REGION:
        levels[study.n_regions] = partial(region_classes, study)
    return levels | {n: partial(finer_names, study, n) for n in finer_counts(study)}


def map_scene(view: View, base: Scene | None = None, is_panel: bool = False) -> Scene:
    """Return the scene of one set of rows, or raise if it cannot be shown.

    ``base`` is that of the map that they were added to.
    """
    study, options, title, fit_time, images = view
    points = study.points()
    study.check()
    check_lengths(len(points), "the embedding", images=images and images.given)
    chosen = choose_colors(study, options)
    edges = scene_edges(study, chosen.groups, options)
    scene = Scene(
        points=points,
        target=study.target,
        groups=chosen.groups,
        column=chosen.column,
        named_column=chosen.named_column,
        color_name=chosen.name,
        coloring=chosen.coloring,
        y_coloring=chosen.y_coloring,
        options=options,
        title=None if title is None else str(title),
        caption=(),
        color_notes=chosen.statements,
        find_scores=partial(known_scores, study),
        images=images,
        texts=study.texts,
        report=study.report,
        index=study.row_labels,
        axis_labels=study.axis_labels(),
        arrows=study.arrows(options.loadings) if options.loadings else None,
        edges=edges,
        distances=_distances(study, images),
        base=base,
        novel=study.novel_rows(),
        neighbors_of=partial(study.map.listed_neighbors, components=study.components),
    )
    shown = list(chosen.statements)
    if edges is not None and not scene.shows_groups:  # which have the verdict already
        shown += group_gap_statements(edges.report)
    scene = dataclasses.replace(
        scene, caption=map_caption(study, fit_time, shown, is_panel)
    )
    if options.highlight is not None:
        return with_highlight(scene, highlighted_rows(study, scene, options.highlight))
    return dataclasses.replace(scene, finer=_finer_levels(study, scene.named_column))


def with_layers(scene: Scene, added: Sequence[View], below: Sequence[Scene]) -> Scene:
    """Return a scene with its added rows, in colors that suit the maps ``below`` it."""
    if below:
        scene = as_overlay(scene, below)
    layers: list[Scene] = []
    for view in added:
        layers.append(as_overlay(map_scene(view, scene), [*below, scene, *layers]))
    return dataclasses.replace(scene, layers=layers)
