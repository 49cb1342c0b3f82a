"""A study as tables: one of its rows, and one of its groups."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from .._utils import (
    Array,
    ColumnLike,
    as_column,
    column_names,
    declared_classes,
    exact_array,
    is_sparse,
    name_hint,
    stays_on_disk,
)
from .annotations import UserColumn
from .columns import (
    CLASSES,
    ColumnType,
    Computed,
    ComputedColumn,
    Y,
    classes_of,
    columns_of,
    find_column,
    free_name,
    own_name,
)
from .features import column_spreads, effect_sizes
from .groups import describe_classes, describe_named, named_groups
from .scoring import check_embedding
from .significance import q_values
from .study import Study
from .targets import Classes

if TYPE_CHECKING:
    from pandas import DataFrame, Series


COMPARED_ROWS = 2000  # on which a column is held against those of the input


class Source(Enum):
    """What a column or a grouping was made from."""

    INPUT = auto()
    PART_OF_INPUT = auto()
    LABELS = auto()


def _by_position(column: ColumnLike) -> "Series":
    """Return a column as a pandas Series with its dtype, but without its index."""
    import pandas as pd

    if not isinstance(column, pd.Series):
        column = as_column(column, allows_lists=True)
    if isinstance(column, pd.Series | pd.Categorical):
        values = pd.Series(column).reset_index(drop=True)
    elif declared := declared_classes(column):
        classes, codes, ordered = declared
        codes = np.where(codes < len(classes), codes, -1)
        values = pd.Series(pd.Categorical.from_codes(codes, classes, ordered))
    else:
        values = pd.Series(exact_array(column))
    inferred = values.infer_objects()
    if values.dtype == object and inferred.dtype.kind == "f":
        # Integers beside a null become floats, which hold only 53 bits of an id.
        is_large = inferred.abs() >= 2**53
        if any(isinstance(value, Integral) for value in values[is_large]):
            return values.astype("Int64") if inferred.abs().max() < 2**63 else values
    return inferred


def _as_cells(column: ComputedColumn, computed: Computed) -> Any:
    """Return the values of one of our columns, as a frame holds them."""
    values = computed.values
    if column.dtype is ColumnType.POSITION:
        return _by_position(cast(Array, values)).astype("Int64")
    if not isinstance(values, Classes):
        return values
    if values.is_generated:
        return values.row_names()
    classes = np.fromiter([*values.classes, None], dtype=object)[values.codes]
    return _by_position(classes) if column.dtype is ColumnType.CLASS else classes


def _input_columns(study: Study) -> dict[str, Callable[[], Any]]:
    """Return, by name, a function for each column that only repeats an input."""
    embedding = check_embedding(study.map.embedding)[0]
    columns: dict[str, Callable[[], Any]] = {
        f"component_{i}": column.view for i, column in enumerate(embedding.T)
    }
    if study.annotations.y is not None:
        columns[Y.name] = partial(_by_position, study.annotations.y)
    if isinstance(study.target, Classes) and study.settings.display_labels is not None:
        columns["label"] = study.target.row_names
    if study.annotations.texts is not None:
        columns["text"] = partial(_by_position, study.annotations.texts)
    return columns


def _computed_columns(study: Study) -> dict[str, ComputedColumn]:
    return {name: c for name, c in columns_of(type(study)).items() if c is not Y}


def _all_at_hand(study: Study) -> dict[Hashable, Any]:
    ours = {name: read() for name, read in _input_columns(study).items()}
    for name, column in _computed_columns(study).items():
        if computed := column.known(study):
            ours[name] = _as_cells(column, computed)
    data = cast(Any, study.annotations.data)
    theirs = {name: _by_position(data[name]) for name in column_names(data) or []}
    taken = study.taken_names
    return {free_name(name, taken): cells for name, cells in ours.items()} | theirs


def _by_name(study: Study, names: Sequence[Hashable]) -> dict[Hashable, Any]:
    def of_ours(column: ComputedColumn) -> Any:
        return _as_cells(column, column.compute(study))

    def of_theirs(name: Hashable) -> Any:
        column = study.annotations.named_column(name, study.raw_X)
        return _by_position(cast(UserColumn, column).values)

    ours = _input_columns(study)
    ours |= {name: partial(of_ours, c) for name, c in _computed_columns(study).items()}
    taken = study.taken_names
    readers: list[Callable[[], Any]] = []
    for name in names:  # all of them first, for a column may take long to compute
        if isinstance(name, Hashable) and name in taken:
            readers.append(partial(of_theirs, name))
        elif (own := own_name(name, taken)) in ours:
            readers.append(ours[own])
        else:
            theirs = map(str, study.annotations.column_names(study.raw_X))
            hint = name_hint(name, [*(free_name(n, taken) for n in ours), *theirs])
            raise ValueError(f"columns has {name!r}, which is not a column. {hint}")
    if len(set(names)) < len(names):
        raise ValueError(f"columns names a column twice: {list(names)!r:.200}.")
    return {name: read() for name, read in zip(names, readers, strict=True)}


def row_frame(
    study: Study, columns: Sequence[Hashable] | None = None, complete: bool = False
) -> "DataFrame":
    """Return a line for each row: these columns, or else all that are at hand.

    With ``complete``, the standard ones are first computed as far as they can be.
    """
    import pandas as pd

    study.check()
    for column in _computed_columns(study).values() if complete else ():
        if column.is_standard and not column.known(study) and column.is_possible(study):
            column.compute(study)
    values = _all_at_hand(study) if columns is None else _by_name(study, columns)
    frame = pd.DataFrame(values, index=pd.RangeIndex(study.n_samples), copy=True)
    index = study.annotations.index
    if index is None:
        return frame
    is_pandas = isinstance(index, pd.Index | pd.Series)
    return frame.set_axis(index if is_pandas else _by_position(index))


class Grouping(NamedTuple):
    """Groups of rows, and the column that they are."""

    classes: Classes
    column: ComputedColumn | UserColumn
    name: str


def grouping_by(study: Study, by: Any, argument: str = "by") -> Grouping:
    """Return the groups that ``by`` names or is."""
    column = find_column(study, by, argument)
    found: Any
    if isinstance(column, ComputedColumn):
        found = classes_of(study, column)
        name = free_name(column.name, study.taken_names)
    else:
        # Here whole numbers are classes, even those of a feature.
        found = column._replace(is_feature=False).read("auto", prefers_numbers=False)
        name = column.name or "group"
    if not isinstance(found, Classes):
        hint = "bin this column first, as pandas.qcut does"
        if column is Y:
            hint = 'pass y, and y_type="categorical" if it looks continuous'
        raise ValueError(f'{argument}="{name}" needs classes: {hint}.')
    return Grouping(found, column, name)


def _repeats_a_feature(study: Study, values: Array) -> bool:
    """Tell whether some values are a column of the reference, in any unit."""
    if study.features is None or stays_on_disk(study.X):
        return False
    rows = np.flatnonzero(np.isfinite(values))
    rows = rows[:: len(rows) // COMPARED_ROWS + 1]
    if len(rows) < 4 or np.ptp(values[rows]) == 0:
        return False
    X = study.features.matrix[rows]
    centered = values[rows] - values[rows].mean()
    centered /= np.abs(centered).max()
    mean, deviation = column_spreads(X)
    products = np.abs((X if is_sparse(X) else X - mean).T @ centered)
    lengths = np.sqrt(len(rows)) * deviation * np.linalg.norm(centered)
    return bool((products > (1 - 1e-6) * lengths)[deviation > 0].any())


def _sources(study: Study, key: Any, values: Array) -> set[Hashable]:
    """Return what a column was made from: the input, the labels, or only itself.

    A column of ``X`` is a part of the input; each of ours is made from the whole.
    """
    name = own_name(key, study.taken_names)
    column = (
        key
        if isinstance(key, ComputedColumn)
        else columns_of(type(study)).get(name or "")
    )
    is_y = isinstance(key, Hashable) and key == study.y_column
    if column is Y or is_y or name == "label":
        return {Source.LABELS}
    if column is not None and not column.is_measured:
        return set()
    if column is not None or name in _input_columns(study):
        uses_y = column is not None and CLASSES in column.needs
        is_supervised = uses_y or study.supervision_statements()
        return {Source.INPUT, *([Source.LABELS] if is_supervised else [])}
    is_input = key in study.input_columns or (
        # Of an AnnData that is a gene, from which its components were made.
        key not in (column_names(study.annotations.data) or [])
        and key not in (column_names(study.raw_X) or [])
    )
    if is_input or _repeats_a_feature(study, values):
        return {Source.PART_OF_INPUT}
    return set()


def _shaped(study: Study, key: Any, values: Array, grouping: Grouping) -> bool:
    """Tell whether a column and the groups have a source in common."""
    own = _sources(study, key, values)
    by = grouping.column
    if isinstance(by, ComputedColumn):
        theirs = _sources(study, by, values)
    elif by.name == str(key):
        return True
    elif by.name == str(study.y_column):
        theirs = {Source.LABELS}
    else:
        is_part = by.name in map(str, study.input_columns)
        theirs = {Source.PART_OF_INPUT} if is_part else set()
    both = own | theirs
    # Two parts of the input are two measurements, and may well be compared.
    is_of_one_input = Source.INPUT in both and all(
        s - {Source.LABELS} for s in (own, theirs)
    )
    return is_of_one_input or Source.LABELS in own & theirs


def _compared_columns(
    study: Study, grouping: Grouping, name: Hashable, column: Any
) -> dict[str, Any]:
    """Return a column's mean by group, and how far and how surely that differs."""
    import pandas as pd

    series = pd.Series(column)
    numbers = series.dropna().infer_objects()
    if not pd.api.types.is_numeric_dtype(numbers):
        raise ValueError(
            f"columns has {name!r}, which holds no numbers. To compare a class, "
            "pass a column that is True for it."
        )
    series = numbers.astype(float).reindex(series.index)
    values, groups = series.to_numpy(), grouping.classes
    n_groups, present = len(groups.classes), groups.present
    in_a_group = groups.labels >= 0
    sizes = effect_sizes(values[in_a_group, None], groups.labels[in_a_group], n_groups)
    means = series.groupby(groups.codes).mean()[present].to_numpy()
    has_values = ~np.isnan(means)
    is_compared = has_values & (has_values.sum() > 1)
    found = {
        f"{name}_mean": means,
        f"{name}_effect_size": np.where(is_compared, sizes[present, 0], np.nan),
    }
    if _shaped(study, name, values, grouping):
        # Groups that were made from a column differ in it, even if it is pure noise.
        note = f"not tested: {name} and the groups come from the same values"
        return found | {f"{name}_q_value": np.nan, f"{name}_note": note}
    q = q_values(values, groups.labels, n_groups)
    return found | {f"{name}_q_value": q[present]}


def group_frame(
    study: Study, grouping: Grouping, columns: Sequence[Hashable] = ()
) -> "DataFrame":
    """Return a line for each group that has rows, with the means of ``columns``."""
    import pandas as pd

    study.check()
    values = _by_name(study, columns) if columns else {}
    classes, column, name = grouping
    if isinstance(column, UserColumn):
        frame = describe_classes(study, classes, name, own_column=name)
    elif column.dtype is ColumnType.GROUP:
        frame = describe_named(study, named_groups(study, column.name), column.name)
    else:
        frame = describe_classes(study, classes, name)
    compared: dict[str, Any] = {}
    for key, cells in values.items():
        compared |= _compared_columns(study, grouping, key, cells)
    return pd.concat([frame, pd.DataFrame(compared, frame.index)], axis=1).rename_axis(
        name
    )
