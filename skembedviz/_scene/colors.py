"""From ``color_by`` and ``colors`` to the colors on show."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm

from .._analysis import (
    CLUSTER,
    REGION,
    Classes,
    ColumnType,
    Computed,
    ComputedColumn,
    DriftStudy,
    Statement,
    Study,
    Target,
    UserColumn,
    Values,
    Y,
    columns_of,
    find_column,
    free_name,
    named_groups,
    region_classes,
)
from .._utils import Array
from .class_colors import ClassColors, PlainColor, ShadedColors
from .coloring import Coloring
from .options import MapOptions
from .palettes import Colors, contrasting_colors
from .value_colors import color_density, color_score, color_values

CHANGE_COLORS = {
    "new": "#c3122e",
    "grew": "#f58a2e",
    "same": "#b9bdc4",
    "shrank": "#56b4e9",
    "gone": "#1f48b8",
    "cannot tell": "#b9bdc4",
}
# For the categories whose colors have a meaning, by the name of their column.
CATEGORY_COLORS = {
    "change": CHANGE_COLORS,
    "set": {"old": "#56b4e9", "new": "#c3122e"},
}
SHARE_RAMP = LinearSegmentedColormap.from_list(
    "share", [CHANGE_COLORS[c] for c in ("gone", "shrank", "same", "grew", "new")]
)
SHADES = Statement(
    "shades",
    "shades of a hue: undecided",
    "Between parts in shades of one hue, the test "
    "could neither show nor rule out a gap.",
)


class ChosenColors(NamedTuple):
    """The colors of a scene, the classes that it names, and what to say of both."""

    column: ComputedColumn | UserColumn
    name: str
    coloring: Coloring
    y_coloring: Coloring
    groups: Target
    named_column: ComputedColumn | UserColumn  # which those groups are
    statements: Sequence[Statement] = ()


def color_target(target: Target, n_samples: int, options: MapOptions) -> Coloring:
    """Return the colors of a target, or raise if the options do not suit it."""
    class_colors = options.scatter_kwargs.get("cmap", options.colors)
    if target is None:
        return PlainColor.of(n_samples, class_colors)
    if isinstance(target, Classes):
        return ClassColors(target, class_colors)
    return color_values(target, options.colors, options.scatter_kwargs)


def _share_named(target: Target, colors: Mapping) -> float:
    """Return the share of the classes with rows that a mapping has a color for."""
    if not isinstance(target, Classes):
        return 0.0
    present = target.present
    return sum(target.classes[code] in colors for code in present) / max(
        len(present), 1
    )


def color_both(
    y: Target, shown: Classes | Values, own_colors: Colors, options: MapOptions
) -> tuple[Coloring, Coloring]:
    """Return the colors of ``y``, and of another target that is on show.

    Options last from call to call, so ``colors`` may be meant for either. It goes to
    each that it suits, and must suit one. The shown one otherwise has ``own_colors``.
    """
    n = len(shown.codes if isinstance(shown, Classes) else shown.values)
    plain = options.updated(colors=None, scatter_kwargs=None)
    try:
        of_y, suits_y = color_target(y, n, options), y is not None
    except ValueError:
        of_y, suits_y = color_target(y, n, plain), False
    is_given = options.colors is not None or "cmap" in options.scatter_kwargs
    # Colors that were picked one by one for the classes of y are for no other use.
    is_taken = isinstance(options.colors, Mapping) and suits_y
    is_taken = is_taken and _share_named(y, options.colors) >= _share_named(
        shown, options.colors
    )
    if is_given and not is_taken:
        try:
            return of_y, color_target(shown, n, options)
        except ValueError:
            if not suits_y:
                raise
    return of_y, color_target(shown, n, options.updated(colors=own_colors))


def check_named(groups: Target, options: MapOptions) -> None:
    """Raise if the options ask for the names of classes, and there are none."""
    for name, value in (("kind", "text"), ("legend", "on_data"), ("edges", True)):
        if getattr(options, name) == value and not isinstance(groups, Classes):
            given = f'"{value}"' if isinstance(value, str) else value
            raise ValueError(
                f'{name}={given} needs classes: pass y, and y_type="categorical" '
                "if it looks continuous."
            )


def _group_colors(
    study: Study, column: ComputedColumn, options: MapOptions
) -> tuple[Coloring, Coloring]:
    """Return the colors of ``y``, and those of the regions or the clusters."""
    groups = named_groups(study, column.name).classes()
    owner = study.owner_of(column.name)  # on whose map the colors must contrast
    labels = named_groups(owner, column.name).labels
    palette = contrasting_colors(owner.points(), labels, len(groups.classes))
    of_y, coloring = color_both(study.target, groups, palette, options)
    report = study.regions().report
    if column is CLUSTER and report and report.max_clusters != report.n_clusters:
        parts = cast(Array, report.max_cluster_labels)
        coloring = ShadedColors(cast(ClassColors, coloring), parts)
    return of_y, coloring


def _category_colors(
    column: ComputedColumn, classes: Classes, options: MapOptions
) -> Coloring:
    if column.name not in CATEGORY_COLORS:
        return ClassColors(classes, None)
    given = options.colors if isinstance(options.colors, dict) else {}
    return ClassColors(classes, CATEGORY_COLORS[column.name] | given)


def _number_colors(
    column: ComputedColumn, computed: Computed, title: str, options: MapOptions
) -> Coloring:
    values = Values(cast(Array, computed.values), title)
    style = options.colors, options.scatter_kwargs
    if column.dtype is ColumnType.DENSITY:
        return color_density(values, *style)
    if column.dtype is ColumnType.POSITION:
        return color_values(values, *style)
    if column.dtype is ColumnType.SHARE:
        usual = float(np.clip(np.nan_to_num(computed.baseline or 0), 0.01, 0.99))
        return color_values(values, SHARE_RAMP, {"norm": TwoSlopeNorm(usual, 0, 1)})
    return color_score(column, values, computed.baseline, *style)


def _y_colors(study: Study, options: MapOptions) -> Coloring:
    """Return the colors of ``y`` under other ones, as far as ``colors`` suits it."""
    try:
        return color_target(study.target, study.n_samples, options)
    except ValueError:  # ``colors`` is meant for the column on show
        plain = options.updated(colors=None, scatter_kwargs=None)
        return color_target(study.target, study.n_samples, plain)


def computed_colors(
    study: Study, column: ComputedColumn, computed: Computed, options: MapOptions
) -> ChosenColors:
    """Return the colors of these values of one of our columns."""
    name = column.title_beside(study.taken_names)
    statements, groups = list(computed.statements), study.target
    if column.dtype is ColumnType.GROUP:
        of_y, coloring = _group_colors(study, column, options)
        groups = coloring.target
        statements += [SHADES] if isinstance(coloring, ShadedColors) else []
    else:
        of_y = _y_colors(study, options)
        if not isinstance(computed.values, Classes):
            coloring = _number_colors(column, computed, name, options)
        elif column.dtype is ColumnType.CLASS:
            groups = computed.values
            coloring = ClassColors(computed.values, of_y.by_class())
        else:
            groups = computed.values
            coloring = _category_colors(column, computed.values, options)
    named = Y if groups is study.target else column
    if column.study_class is DriftStudy:  # a change is told by the region that it is in
        groups, named = region_classes(study), REGION
    return ChosenColors(column, name, coloring, of_y, groups, named, statements)


def _users_colors(
    study: Study, column: UserColumn, options: MapOptions, is_facet: bool
) -> ChosenColors:
    """Return the colors of one of the user's columns."""
    y_type = options.y_type if study.target is None else "auto"
    values = column.read(y_type, is_facet or options.order in ("high", "low"))
    of_y, coloring = color_both(study.target, values, None, options)
    groups = values if isinstance(values, Classes) else study.target
    statements = []
    if groups is values and column.name:  # a number has its name on the colorbar
        statements.append(Statement("colored_by", f"colored by {column.name}"))
    name = column.name or "value"
    named: ComputedColumn | UserColumn = column if groups is values else Y
    return ChosenColors(column, name, coloring, of_y, groups, named, statements)


def _label_colors(study: Study, options: MapOptions) -> ChosenColors:
    # Added rows without labels are hollow, so as not to pass for a class.
    if study.fitted is not study and study.target is None and options.colors is None:
        options = options.updated(colors=["white"])
    coloring = color_target(study.target, study.n_samples, options)
    name = free_name(Y.name, study.taken_names)
    return ChosenColors(Y, name, coloring, coloring, study.target, Y)


def choose_colors(
    study: Study, options: MapOptions, is_facet: bool = False
) -> ChosenColors:
    """Return what ``color_by`` asks for, or raise if it cannot be shown."""
    key = options.color_by
    if options.has_default_colors:
        key = columns_of(type(study))[study.default_column]
    column = find_column(study, key, "columns" if is_facet else "color_by")
    if column is Y:
        chosen = _label_colors(study, options)
    elif isinstance(column, UserColumn):
        chosen = _users_colors(study, column, options, is_facet)
    else:
        chosen = computed_colors(study, column, column.compute(study), options)
    if chosen.groups is None and study.has_topics and not (column is Y or is_facet):
        # The topics stay named under other colors, as the classes of y would.
        level = columns_of(type(study))[study.named_level]
        topics = named_groups(study, level.name).classes()
        chosen = chosen._replace(groups=topics, named_column=level)
    check_named(chosen.groups, options)
    return chosen
