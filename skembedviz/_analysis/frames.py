"""A study as tables: one of its rows, and one of its groups."""

import difflib
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .._utils import (
    Array,
    ColumnLike,
    as_column,
    column_names,
    declared_classes,
    exact_array,
)
from .changes import DRIFT_COLUMNS, drift_column
from .columns import DENSITY, GROUPINGS, SCORES
from .coordinates import check_embedding
from .descriptions import describe_classes, describe_named
from .maps import row_scores
from .renaming import named_groups
from .significance import q_values
from .study import Reading, Study
from .targets import Classes

if TYPE_CHECKING:
    from pandas import DataFrame, Series

GROUP_COLUMNS = ("region", "region_name", "cluster")
AGREEMENT_COLUMNS = ("label_agreement", "suggested_y")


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


class _RowColumns:
    """The columns that we can give each row, none computed before it is asked for."""

    def __init__(self, study: Study, reading: Reading) -> None:
        self.study = study
        self.reading = reading
        self.target = study.target(reading)
        self.report = study.map.report(reading.components)

    def given(self) -> dict[str, Callable[[], Any]]:
        """Return, by name, a function for each column that only repeats an input."""
        study = self.study
        target = self.target
        embedding = check_embedding(study.map.embedding)[0]
        columns: dict[str, Callable[[], Any]] = {
            f"component_{i}": column.view for i, column in enumerate(embedding.T)
        }
        if study.y is not None:
            columns["y"] = partial(_by_position, study.y)
        if isinstance(target, Classes) and self.reading.display_labels is not None:
            columns["label"] = lambda: np.array([*target.names, None])[target.codes]
        if study.given_texts is not None:
            columns["text"] = partial(_by_position, study.given_texts)
        return columns

    def at_hand(self) -> list[str]:
        """Return the names of the computed columns that need no further work."""
        study = self.study
        names = [] if self.report is None else list(SCORES)
        if study.has_regions(self.reading):
            report = study.regions(self.reading).report
            has_clusters = report is not None and report.cluster_labels is not None
            names += GROUP_COLUMNS if has_clusters else GROUP_COLUMNS[:2]
        if study.map.has_novelty:
            names.append("novelty")
        if study.has_agreement(self.target):
            names += AGREEMENT_COLUMNS
        if study.n_old is not None:
            names += DRIFT_COLUMNS
        return names

    def sampled(self, name: str) -> Array:
        """Return one of ``SCORES`` for the rows that the report has."""
        if self.report is None:
            raise ValueError(
                f"The column {name!r} needs scores: pass X, and leave n_neighbors set."
            )
        return row_scores(self.report, name, self.study.n_samples)

    def computed(self, name: str) -> Any:
        """Return a score or a group for each row."""
        study = self.study
        if name == "recall" and self.report is not None:
            return study.map.recall(self.reading.components).values
        if name in SCORES:
            return self.sampled(name)
        if name == "novelty":
            return study.map.novelty().values
        if name == "region":
            if self.reading.region_names is None:
                return study.regions(self.reading).labels
            return named_groups(study, "region", self.reading).labels
        if name == "cluster":
            return study.cluster_labels(self.reading)
        if name == "region_name":
            regions = named_groups(study, "region", self.reading).classes()
            return np.array([*regions.names, None])[regions.codes]
        if name in DRIFT_COLUMNS:
            column = drift_column(study, self.reading, name)
            if isinstance(column, Classes):
                return np.array([*column.names, None])[column.codes]
            return column.values
        scores, suggested = study.agreement(self.target)
        if name == "label_agreement":
            return scores.values
        classes = np.fromiter([*cast(Classes, self.target).classes, None], dtype=object)
        return _by_position(classes[suggested])


def _data_columns(study: Study, taken: Sequence[Hashable]) -> dict[Hashable, Any]:
    """Return a function for each column of ``data``, under a name that is free."""
    columns: dict[Hashable, Any] = {}
    for name in column_names(study.data) or []:
        unused = name
        while unused in taken or unused in columns:
            unused = f"{unused}_data"
        columns[unused] = partial(_by_position, cast(Any, study.data)[name])
    return columns


def _all_at_hand(study: Study, reading: Reading) -> dict[Hashable, Any]:
    ours = _RowColumns(study, reading)
    columns: dict[Hashable, Any] = {name: read() for name, read in ours.given().items()}
    for name in ours.at_hand():
        is_sample = name == "recall" and not study.map.has_full_recall(
            reading.components
        )
        columns[name] = ours.sampled(name) if is_sample else ours.computed(name)
    theirs = _data_columns(study, list(columns))
    return columns | {name: read() for name, read in theirs.items()}


def _by_name(
    study: Study, reading: Reading, names: Sequence[Hashable]
) -> dict[Hashable, Any]:
    ours = _RowColumns(study, reading)
    readers: dict[Hashable, Any] = dict(ours.given().items())
    of_drift = () if study.n_old is None else DRIFT_COLUMNS
    for computed in (*of_drift, *SCORES, *GROUP_COLUMNS, "novelty", *AGREEMENT_COLUMNS):
        readers[computed] = partial(ours.computed, computed)
    readers |= _data_columns(study, list(readers))
    for feature in column_names(study.given) or []:
        readers.setdefault(feature, lambda key=feature: _by_position(study.given[key]))
    for gene in (study.genes and study.genes.names) or ():
        readers.setdefault(gene, lambda key=gene: study.column(key, "columns").values)
    readers.setdefault(DENSITY, study.density)
    for name in names:  # all of them first, for a column may take long to compute
        if not isinstance(name, Hashable) or name not in readers:
            known = [str(each) for each in readers]
            close = difflib.get_close_matches(str(name), known, 1)
            hint = (
                f"Did you mean {close[0]!r}?" if close else f"There are {known[:30]}."
            )
            raise ValueError(f"columns has {name!r}, which this map has not. {hint}")
    if len(set(names)) < len(names):
        raise ValueError(f"columns names a column twice: {list(names)!r:.200}.")
    return {name: readers[name]() for name in names}


def row_frame(
    study: Study, reading: Reading, columns: Sequence[Hashable] | None = None
) -> "DataFrame":
    """Return a line for each row: these columns, or else all that are at hand."""
    import pandas as pd

    study.check()
    if columns is None:
        values = _all_at_hand(study, reading)
    else:
        values = _by_name(study, reading, columns)
    frame = pd.DataFrame(values, index=pd.RangeIndex(study.n_samples), copy=True)
    if study.index is None:
        return frame
    is_pandas = isinstance(study.index, pd.Index | pd.Series)
    return frame.set_axis(study.index if is_pandas else _by_position(study.index))


def groups_by(
    study: Study, reading: Reading, by: Any, argument: str = "by"
) -> tuple[Classes, str]:
    """Return the groups that ``by`` names or is, and their name."""
    name = by if isinstance(by, str) else None
    if name in GROUPINGS:
        return named_groups(study, name, reading).classes(), name
    if name == "y":
        found = study.target(reading)
        hint = 'pass y, and y_type="categorical" if it looks continuous'
    else:
        column = study.column(by, argument)
        found = column._replace(is_feature=False).read("auto", prefers_numbers=False)
        name, hint = (
            column.name or "group",
            "bin this column first, as pandas.qcut does",
        )
    if not isinstance(found, Classes):
        raise ValueError(f'{argument}="{name}" needs classes: {hint}.')
    return found, name


def _add_means(
    frame: "DataFrame", groups: Classes, columns: dict[Hashable, Any]
) -> None:
    """Add each column's mean by group, and whether that differs from the rest."""
    import pandas as pd

    for name, column in columns.items():
        series = pd.Series(column)
        numbers = series.dropna().infer_objects()
        if not pd.api.types.is_numeric_dtype(numbers):
            raise ValueError(
                f"columns has {name!r}, which holds no numbers. To compare a class, "
                "pass a column that is True for it."
            )
        values = numbers.astype(float).reindex(series.index)
        frame[f"{name}_mean"] = (
            values.groupby(groups.codes).mean()[groups.present].array
        )
        q = q_values(values.to_numpy(), groups.labels, len(groups.classes))
        frame[f"{name}_q_value"] = q[groups.present]


def group_frame(
    study: Study,
    reading: Reading,
    by: Any,
    columns: Sequence[Hashable] = (),
    groups: Classes | None = None,
) -> "DataFrame":
    """Return a line for each group that has rows.

    ``by`` is what ``groups_by`` takes, or else the name of some other ``groups``.
    """
    study.check()
    values = _by_name(study, reading, columns) if columns else {}
    if groups is None:
        groups, by = groups_by(study, reading, by)
    if groups.is_generated:
        frame = describe_named(study, reading, named_groups(study, by, reading), by)
    else:
        frame = describe_classes(study, reading, groups, by)
    _add_means(frame, groups, values)
    return frame
