"""The columns of a page: every way to color, sort and filter its rows."""

import copy
import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from .._analysis import (
    LABEL_AGREEMENT,
    LABEL_QUALITY,
    PARENT_REGION,
    REGION,
    SUGGESTED_Y,
    Classes,
    ColumnType,
    Comparable,
    ComputedColumn,
    DriftStudy,
    RowNeighbors,
    Statement,
    Study,
    UserColumn,
    Values,
    Y,
    columns_of,
    free_name,
    is_name,
    subtopic_columns,
)
from .._utils import Array, column_names, exact_array, is_sparse, table_columns
from .class_colors import ClassColors, PlainColor, ShadedColors
from .coloring import Coloring
from .colors import color_target, computed_colors
from .options import MapOptions
from .palettes import with_spare_colors
from .scene import Scene
from .value_colors import ValueColors, colored_by_rank

PAGE_NEIGHBORS = 10
BY_RANK = Statement("colors_by_rank", "Colors go by rank, for the values are skewed.")
ROLES = {
    LABEL_AGREEMENT: "agreement",
    LABEL_QUALITY: "quality",
    SUGGESTED_Y: "suggested",
}


@dataclass
class PageColumn:
    """One column in its colors. ``computed`` is None for one of the user's."""

    coloring: Coloring
    computed: ComputedColumn | None = None
    notes: Sequence[Statement] = ()
    comparable: Comparable | None = None  # how a column of ``data`` describes rows


@dataclass
class RowSet:
    """The rows of a map, or some that were added to it."""

    study: Study
    scene: Scene
    neighbors: RowNeighbors | None
    columns: dict[str, PageColumn] = field(default_factory=dict)  # by title
    # The titles of the column that is "first" on show, the "named" one, "y", which is
    # also the "label" if it holds classes, its "agreement" and "quality", the
    # "suggested" one and the "topics", as far as there are any.
    roles: dict[str, str] = field(default_factory=dict)
    # The title of each level of names below the "topics", by its number of names.
    levels: dict[int, str] = field(default_factory=dict)

    def drop_notes(self, kinds: Collection[str]) -> None:
        """Remove the notes of these kinds, which the page has elsewhere."""
        for column in self.columns.values():
            column.notes = [note for note in column.notes if note.kind not in kinds]


class PageTitles:
    """What our columns are called on a page, which is the same for all its sets."""

    def __init__(self, studies: Sequence[Study], scenes: Sequence[Scene]) -> None:
        self.on_page = {str(name) for study in studies for name in _data_names(study)}
        self.on_page |= {
            s.color_name for s in scenes if isinstance(s.column, UserColumn)
        }
        self.taken = self.on_page.union(*(study.taken_names for study in studies))
        # Where y is a column of data, the page has it once, under the user's name.
        name = studies[0].y_column
        is_same = studies[0].settings.display_labels is None and all(
            study.y_column == name or name not in _data_names(study)
            for study in studies
        )
        self.y_column = name if is_same else None
        self.target = studies[0].target
        self.named_column = scenes[0].named_column

    def of(self, column: ComputedColumn) -> str:
        """Return the title of one of our columns."""
        return column.title_beside(self.taken)

    def of_y(self, target: Classes | Values) -> str:
        """Return the title of the labels or values of one set."""
        if type(target) is type(self.target):  # so that they are one column
            if self.y_column is not None:
                return str(self.y_column)
            target = cast(Classes | Values, self.target)
        title = Y.title if isinstance(target, Classes) else target.label or "value"
        return free_name(Y.name, self.taken) if title in self.on_page else title


def _data_names(study: Study) -> list[Any]:
    return column_names(study.annotations.data) or []


def _data_coloring(column: UserColumn, n_samples: int) -> Coloring:
    """Return the default colors of a column of ``data``, with no digit of it lost."""
    values = exact_array(column.values)
    target = column.read("auto", prefers_numbers=False)
    is_inexact = isinstance(target, Values) and (np.abs(target.values) >= 2**53).any()
    if is_inexact and values.dtype.kind != "f":
        target = column.read("categorical", prefers_numbers=False)
    return color_target(target, n_samples, MapOptions())


def add_computed(
    rows: RowSet, column: ComputedColumn, title: str, may_compute: bool
) -> None:
    """Add one of our columns if it is at hand, or can be had and ``may_compute``."""
    study, scene = rows.study, rows.scene
    if column is scene.column:
        rows.columns[title] = PageColumn(scene.coloring, column, scene.color_notes)
        return
    is_computed = may_compute and column.is_possible(study)
    computed = column.compute(study) if is_computed else column.known(study)
    is_empty = column.dtype is ColumnType.POSITION and (
        computed is None or np.isnan(cast(Array, computed.values)).all()
    )
    if computed is not None and not is_empty:
        # The user's colors are for what they chose to show, and for the classes of y.
        colors = (
            scene.y_coloring.by_class() if column.dtype is ColumnType.CLASS else None
        )
        chosen = computed_colors(study, column, computed, MapOptions(colors=colors))
        rows.columns[title] = PageColumn(chosen.coloring, column, chosen.statements)


def _add_our_columns(
    study: Study, rows: RowSet, titles: PageTitles, is_small: bool
) -> None:
    """Add the standard ones. A small page has its graph anyway, so they cost little."""
    # Regions that could be neither judged nor named would only mislead.
    has_grounds = study.map.matrix is not None or study.texts is not None
    level = PARENT_REGION if titles.named_column is PARENT_REGION else REGION
    columns = columns_of(type(study)).values()
    for column in sorted(columns, key=lambda c: c.dtype is not ColumnType.GROUP):
        is_shown = column in (rows.scene.column, rows.scene.named_column, level)
        if column is not Y and (column.is_standard or is_shown):
            title = titles.of(column)
            add_computed(rows, column, title, is_small and has_grounds)
            if title in rows.columns and column in ROLES:
                rows.roles[ROLES[column]] = title
    has_topics = study.texts is not None or isinstance(study, DriftStudy)
    if has_topics and titles.of(level) in rows.columns:
        rows.roles["topics"] = titles.of(level)
    if is_small and titles.of(REGION) in rows.columns:
        if level is PARENT_REGION:
            rows.levels[study.n_regions] = titles.of(REGION)
        for count, column in subtopic_columns(study.fitted).items():
            add_computed(rows, column, titles.of(column), may_compute=True)
            rows.levels[count] = titles.of(column)


def _add_users_columns(study: Study, rows: RowSet, titles: PageTitles) -> None:
    """Add the column that is on show, and those of ``data``."""

    def add(title: str, coloring: Coloring) -> str:
        while title in rows.columns or not title:  # such as the names 1 and "1"
            title += " (column)"
        rows.columns[title] = PageColumn(coloring)
        return title

    scene, key = rows.scene, rows.scene.options.color_by
    there: dict[Any, str] = {}  # the title of each column that the page has, by name
    if study.target is not None:
        there[titles.y_column] = rows.roles["y"]
    if isinstance(scene.column, UserColumn):
        if is_name(key) and key in there:
            rows.columns[str(key)] = PageColumn(scene.coloring)
        else:
            title = add(scene.color_name, scene.coloring)
            there |= {key: title} if is_name(key) else {}
    for name, values in table_columns(study.annotations.data):
        column = UserColumn(str(name), values, is_feature=False)
        if name not in there and not column.holds_vectors():
            there[name] = add(str(name), _data_coloring(column, study.n_samples))
        if name in there:
            rows.columns[there[name]].comparable = Comparable.of(str(name), values)


def _spread_skewed_colors(rows: RowSet) -> None:
    """Color by rank the user's skewed columns, unless the user set their scale."""
    scene = rows.scene
    is_set = bool({"norm", "vmin", "vmax"} & scene.options.scatter_kwargs.keys())
    for column in rows.columns.values():
        coloring = column.coloring
        is_free = not (is_set and coloring in (scene.coloring, scene.y_coloring))
        if is_free and column.computed is None and isinstance(coloring, ValueColors):
            ranked = colored_by_rank(coloring)
            if ranked is not None:
                column.coloring, column.notes = ranked, [BY_RANK]


def page_neighbors(study: Study) -> RowNeighbors | None:
    """Return the nearest to each row in the input, if that is known."""
    has_input = all(each.map.matrix is not None for each in (study, study.fitted))
    if not (has_input and study.fitted.map.graph.k):
        return None
    found = study.map.neighbors(PAGE_NEIGHBORS)
    X, fitted = study.map.matrix_for("A page"), study.fitted.map.matrix_for("A page")
    are_words = study.metric == "cosine" or study.texts is not None
    if not (are_words and is_sparse(X) and is_sparse(fitted)):
        return found
    # Of the texts that have no word in common with one, none is nearer than another.
    overlaps = [np.diff(X.multiply(fitted[r]).tocsr().indptr) for r in found.rows.T]
    return found._replace(rows=np.where(np.transpose(overlaps), found.rows, -1))


def _starts_with_regions(rows: RowSet, title: str) -> bool:
    """Tell whether a map in one color, which nobody chose, has regions to show."""
    options = rows.scene.options
    is_plain = options.has_default_colors and rows.roles.get("first") == ""
    is_styled = options.colors is not None or "cmap" in options.scatter_kwargs
    return (
        is_plain
        and not is_styled
        and title in rows.columns
        and rows.study.n_regions > 1
    )


def row_set(study: Study, scene: Scene, titles: PageTitles, is_small: bool) -> RowSet:
    """Return the rows of one scene with all their columns."""
    rows = RowSet(study, scene, page_neighbors(study) if is_small else None)
    if scene.target is not None:
        rows.roles["y"] = titles.of_y(scene.target)
        rows.columns[rows.roles["y"]] = PageColumn(scene.y_coloring)
        if isinstance(scene.target, Classes):
            rows.roles["label"] = rows.roles["y"]
    elif scene.base is None:
        rows.columns[""] = PageColumn(scene.y_coloring)
    _add_our_columns(study, rows, titles, is_small)
    _add_users_columns(study, rows, titles)
    for title, column in rows.columns.items():
        if column.coloring is scene.coloring:
            rows.roles["first"] = title
        if isinstance(scene.groups, Classes) and column.coloring.target is scene.groups:
            rows.roles["named"] = title
    if _starts_with_regions(rows, titles.of(REGION)):
        rows.roles["first"] = rows.roles["named"] = titles.of(REGION)
    _spread_skewed_colors(rows)
    return rows


def _joined_classes(
    colorings: Sequence[Coloring | None], sizes: Sequence[int]
) -> ClassColors:
    """Return the classes of all sets, each in the color that it first had."""
    names: dict[Any, str] = {}
    colors: dict[Any, Any] = {}
    first = next(c for c in colorings if isinstance(c, ClassColors))
    for coloring in colorings:
        if isinstance(coloring, ClassColors):
            own = coloring.target
            names = dict(zip(own.classes, own.names, strict=True)) | names
            colors = with_spare_colors(colors or coloring.by_class(), own.classes)
    names = {value: names[value] for value in colors}
    code_of, parts = {value: code for code, value in enumerate(names)}, []
    for coloring, size in zip(colorings, sizes, strict=True):
        if isinstance(coloring, ClassColors):
            new = [code_of[value] for value in coloring.target.classes]
            parts.append(np.array([*new, len(names)])[coloring.target.codes])
        else:
            parts.append(np.full(size, len(names)))
    target = dataclasses.replace(
        first.target,
        classes=list(names),
        codes=np.concatenate(parts),
        names=list(names.values()),
    )
    return ClassColors(target, colors)


def joined_colorings(sets: Sequence[RowSet]) -> dict[str, Coloring]:
    """Return each coloring over the rows of all sets; gray where a set lacks it."""
    if len(sets) == 1:
        return {title: each.coloring for title, each in sets[0].columns.items()}
    sizes, joined = [len(each.scene.points) for each in sets], dict[str, Coloring]()
    for name in dict.fromkeys(name for each in sets for name in each.columns):
        parts = [
            each.columns[name].coloring if name in each.columns else None
            for each in sets
        ]
        first = next(part for part in parts if part is not None)
        if isinstance(first, PlainColor):
            joined[name] = PlainColor.of(sum(sizes), [first.palette[0]])
        elif isinstance(first, ValueColors):
            values = [
                part.target.values
                if isinstance(part, ValueColors)
                else np.full(size, np.nan)
                for part, size in zip(parts, sizes, strict=True)
            ]
            joined[name] = whole = copy.copy(first)
            whole.target = dataclasses.replace(
                first.target, values=np.concatenate(values)
            )
        else:
            joined[name] = classes = _joined_classes(parts, sizes)
            if isinstance(first, ShadedColors):
                shades = [each.study.from_owner(first.parts) for each in sets]
                joined[name] = ShadedColors(classes, np.concatenate(shades))
    return joined
