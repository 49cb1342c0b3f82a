"""The kind of each column of a mixed table, or the reason why it cannot be encoded."""

import datetime
import re
from collections.abc import Collection, Hashable
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._utils import (
    Array,
    check_container,
    column_names,
    declared_classes,
    dense,
    exact_array,
    feature_names,
    plain_value,
    table_columns,
)

if TYPE_CHECKING:
    from pandas import DataFrame

NUMBERS, DATES, CATEGORIES, ORDERED = KINDS = (
    "numbers",
    "dates",
    "categories",
    "ordered categories",
)
MISSING = "missing"
MAX_CATEGORIES = 30  # of a column, of which the last stands for all rare ones
MIN_ID_ROWS = 10  # among fewer, distinct values may be chance
LAST_YEAR = 3000  # consecutive numbers that go beyond it are serial numbers
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|row[\W_]?names?)$|^unnamed)|[a-z]I[dD]$"
)
# These name quantities too, as in "uv_index" and "Mach number", so the values decide.
KEY_NAME = re.compile(r"(?i)(^|[\W_])(key|no|nr)\.?$|^(index|idx|row)$")
COUNTER_NAME = re.compile(r"(?i)(^|[\W_])(key|no|nr|index|idx|row|number)\.?$")
TIME_NAME = re.compile(r"(?i)(^|[\W_])(age|year|month|week|day|date|time|hour)s?$")


class Column(NamedTuple):
    """The values of a column, and the categories that its dtype declares."""

    values: Array
    categories: list[Any] | None = None
    is_ordered: bool = False

    @classmethod
    def of(cls, column: Any) -> Self:
        """Read a column of any library."""
        categories, _, is_ordered = declared_classes(column) or (None, None, False)
        return cls(exact_array(column), categories, is_ordered)


def are_missing(values: Array) -> Array:
    """Tell which values are None, NaN, NaT or ``pandas.NA``."""
    import pandas as pd

    return pd.isna(values)


def to_floats(values: Array) -> Array:
    """Return numbers as floats, with NaN for what is missing or infinite."""
    if values.dtype.kind == "O":
        values = np.where(are_missing(values), np.nan, values)
    elif values.dtype.kind in "Mm":
        raise TypeError("it holds dates")
    floats = values.astype(float)
    return np.where(np.isfinite(floats), floats, np.nan)


def to_durations(values: Array) -> Array:
    """Return durations as they are, and dates as the time since 1970 in UTC."""
    import pandas as pd

    if values.dtype.kind in "Mm":
        return values if values.dtype.kind == "m" else values - np.datetime64(0, "s")

    def duration(value: Any) -> Any:
        # Cell by cell, for pandas 2 would make nanoseconds, which end in 2262.
        if isinstance(value, datetime.timedelta | np.timedelta64):
            return value
        if isinstance(value, Real):
            raise TypeError(f"it holds the number {value}")
        return pd.Timestamp(value).to_datetime64() - np.datetime64(0, "s")

    codes, distinct = pd.factorize(values)
    return np.array([*map(duration, distinct), "NaT"], "timedelta64[us]")[codes]


def to_labels(values: Array | list[Any]) -> Array:
    """Return categories as text; a missing or blank one is a category of its own."""
    import pandas as pd

    cells = pd.Series(values, dtype=object)
    cells = cells.where(cells.notna(), MISSING)
    labels = (str(plain_value(value)).strip() or MISSING for value in cells)
    return np.fromiter(labels, object, len(cells))


def labels_identify(name: str, n_distinct: int, n_known: int) -> bool:
    """Tell whether labels are too many, and repeat too rarely, to be categories."""
    are_many = n_distinct > min(MAX_CATEGORIES, max(n_known - 1, MIN_ID_ROWS))
    least_repeats = 4 if ID_NAME.search(name) else 2
    return are_many and n_known <= least_repeats * n_distinct


def _numbers_identify(name: str, distinct: Array, n_known: int) -> bool:
    """Tell whether these sorted whole numbers only tell the rows apart."""
    if n_known < MIN_ID_ROWS or TIME_NAME.search(name):
        return False
    first, last = int(distinct[0]), int(distinct[-1])
    are_consecutive = last - first == len(distinct) - 1
    counts = are_consecutive and first in (0, 1)
    if len(distinct) == n_known:
        is_serial = are_consecutive and last > LAST_YEAR
        return counts or is_serial or bool(KEY_NAME.search(name))
    # A count that starts anew in each group, or in each of two files.
    return counts and len(distinct) > MAX_CATEGORIES and bool(COUNTER_NAME.search(name))


def is_id(name: str, numbers: Array) -> bool:
    """Tell whether a column of numbers identifies rows, or is a code such as a store's.

    The size of either means nothing.
    """
    has_id_name = ID_NAME.search(name) or COUNTER_NAME.search(name)
    first = numbers[:MIN_ID_ROWS]
    # This rules out most columns of a wide table without sorting them.
    if (first % 1 > 0).any() or not (has_id_name or len(set(first)) == len(first)):
        return False
    known = numbers[np.isfinite(numbers)]
    if len(known) == 0 or (known % 1).any():
        return False
    return bool(ID_NAME.search(name)) or _numbers_identify(
        name, np.unique(known), len(known)
    )


def kind_of(name: str, column: Column, is_kept: bool = False) -> str:
    """Return one of ``KINDS``, or else why the column is left out.

    With ``is_kept``, it is never taken for an identifier or for free text.
    """
    values = column.values
    known = values[~are_missing(values)]
    types = set(map(type, known)) if values.dtype.kind == "O" else {values.dtype.type}

    def holds(*bases: type) -> bool:
        return all(issubclass(each, bases) for each in types)

    if not holds(Hashable) or (types and holds(bytes)):
        return "lists, records or bytes"
    if column.categories is not None:
        kind = ORDERED if column.is_ordered else CATEGORIES
    elif holds(datetime.date, datetime.timedelta, np.datetime64, np.timedelta64):
        kind = DATES
    else:
        kind = NUMBERS if holds(Real, Decimal) and not holds(bool) else CATEGORIES

    if kind == NUMBERS:
        known = known[~np.isnan(to_floats(known))]
    elif kind == DATES:
        known = to_durations(known)
    else:
        labels = to_labels(known)
        known = labels[labels != MISSING]
    # Not as floats, in which long ids would collapse.
    distinct = (
        np.array(sorted(set(known))) if known.dtype == object else np.unique(known)
    )
    if len(distinct) == 0:
        return "empty"
    if len(distinct) == 1 and len(known) == len(values):
        return "constant"
    if is_kept or kind in (DATES, ORDERED):
        return kind
    if kind == NUMBERS:
        if (to_floats(distinct) % 1).any():
            return NUMBERS
        if _numbers_identify(name, distinct, len(known)):
            return "identifier"
        if not ID_NAME.search(name):
            return NUMBERS
        # Otherwise it is a code, such as that of a store, whose size means nothing.
    if labels_identify(name, len(distinct), len(known)):
        has_spaces = np.mean([" " in str(label) for label in distinct[:100]]) > 0.5
        return "free text" if has_spaces else "identifier"
    return CATEGORIES


def plain_column(name: str, given: Any) -> Array | None:
    """Return a column as numbers, or as labels with None where one is missing.

    Dates are in years, and durations in seconds. Of a column that the encoder leaves
    out, only the missing values are told; without any, the result is None.
    """
    column = Column.of(given)
    values = column.values
    if values.dtype.kind in "iuf" and column.categories is None:
        if not is_id(name, values):  # plain numbers need no pandas
            return values
        if values.dtype.kind != "f" and len(np.unique(values)) == len(values):
            return None
    kind, is_missing = kind_of(name, column), are_missing(values)
    if kind == NUMBERS:
        return to_floats(values)
    if kind == DATES:
        seconds = to_durations(values) / np.timedelta64(1, "s")
        first = values[~is_missing][0]
        is_duration = isinstance(first, datetime.timedelta | np.timedelta64)
        return seconds if is_duration else 1970 + seconds / (365.2425 * 86400)
    if kind in KINDS:
        labels = to_labels(values)
        return np.where(labels == MISSING, np.array(None), labels)
    return np.where(is_missing, np.nan, 0) if is_missing.any() else None


def named_columns(table: Any) -> dict[str, Column]:
    """Return each column under its name as text; those of an array count from "0"."""
    import pandas as pd

    if column_names(table) is None:
        check_container(table, "X")
        rows = table if isinstance(table, list | tuple) else dense(table)
        table = pd.DataFrame(rows)
    columns: dict[str, Column] = {}
    for name, column in table_columns(table):
        if str(name) in columns:
            raise ValueError(f"The table has several columns named {str(name)!r}.")
        columns[str(name)] = Column.of(column)
    return columns


def missing_name(column: str) -> str:
    """Return the name of the column that marks the missing values of another."""
    return f"{column} {MISSING}"


def category_name(column: str, category: Any) -> str:
    """Return the name of the column that marks one category."""
    return f"{column}={category}"


class ColumnKinds(BaseEstimator):
    """Find the kind of each column, and return a pandas frame whose dtypes tell it.

    Parameters
    ----------
    keep : collection of column names, default=()
        Columns that are never taken for identifiers or for free text.

    Attributes
    ----------
    kinds_ : dict
        The kind of each column that is encoded.
    left_out_ : dict
        Why each of the other columns is left out.
    levels_ : dict
        The categories of each ordered column, in their order.
    """

    def __init__(self, keep: Collection[Hashable] = ()) -> None:
        self.keep = keep

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the kind of each column of a frame, a dict of columns or an array."""
        columns = named_columns(X)
        kept = [self.keep] if isinstance(self.keep, str) else list(map(str, self.keep))
        if unknown := [name for name in kept if name not in columns]:
            raise ValueError(f"keep has {unknown}, which are not columns of the table.")
        is_named = feature_names(X) is not None
        names = [key if is_named else f"x{key}" for key in columns]
        found = {
            name: kind_of(name, column, key in kept)
            for name, (key, column) in zip(names, columns.items(), strict=True)
        }
        self.left_out_ = {name: why for name, why in found.items() if why not in KINDS}
        self.kinds_ = {name: kind for name, kind in found.items() if kind in KINDS}
        self.levels_ = {
            name: list(dict.fromkeys(to_labels(column.categories or [])))
            for name, column in zip(names, columns.values(), strict=True)
            if found[name] == ORDERED
        }
        self._keys = dict(zip(names, columns, strict=True))
        self._names_out = self._free_names(columns)
        self.n_features_in_ = len(columns)
        if is_named:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _free_names(self, columns: dict[str, Column]) -> list[str]:
        """Return the names, with "_" after any that encoding would make again."""
        made = set()
        for name, kind in self.kinds_.items():
            if kind == CATEGORIES:
                labels = set(to_labels(columns[self._keys[name]].values))
                made |= {category_name(name, label) for label in labels}
            elif missing_name(name) in self.kinds_:
                made.add(missing_name(name))
        names = []
        for name in self._keys:
            if name in made:
                while name in made or name in self._keys:
                    name += "_"
            names.append(name)
        return names

    def _matched(self, X: Any) -> dict[str, Column]:
        """Return the columns that are encoded: by name, or else by position."""
        columns = named_columns(X)
        has_same_keys = columns.keys() == set(self._keys.values())
        is_named = hasattr(self, "feature_names_in_") or has_same_keys
        if column_names(X) is None or not is_named:
            if len(columns) != self.n_features_in_:
                raise ValueError(
                    f"X has {len(columns)} columns, but the encoder was fitted on "
                    f"{self.n_features_in_}."
                )
            return dict(zip(self._keys, columns.values(), strict=True))
        if lacking := [name for name in self.kinds_ if self._keys[name] not in columns]:
            raise ValueError(f"X lacks columns that the encoder needs: {lacking[:10]}.")
        return {name: columns[self._keys[name]] for name in self.kinds_}

    def _typed(self, name: str, column: Column) -> Any:
        import pandas as pd

        kind, values = self.kinds_[name], column.values
        try:
            if kind in (NUMBERS, DATES):
                return (to_floats if kind == NUMBERS else to_durations)(values)
        except (ValueError, TypeError) as error:
            raise ValueError(
                f"The column {name!r} held {kind} in the fit, but now {error}."
            ) from None
        if kind == CATEGORIES:
            return pd.Categorical(to_labels(values))
        codes = pd.Index(self.levels_[name]).get_indexer(to_labels(values))
        return pd.Categorical.from_codes(codes, self.levels_[name], ordered=True)

    def transform(self, X: Any) -> "DataFrame":
        """Return floats, durations and categories, and None in the other columns.

        Those keep their place, or a Display would take this step for the reducer.
        """
        import pandas as pd

        check_is_fitted(self)
        if not self.kinds_:
            told = [f"{name!r} ({why})" for name, why in self.left_out_.items()]
            raise ValueError(
                f"No column of the table can be encoded: {', '.join(told[:20])}."
            )
        columns = self._matched(X)
        typed = {name: self._typed(name, columns[name]) for name in self.kinds_}
        names = zip(self._keys, self._names_out, strict=True)
        return pd.DataFrame(
            {out: typed.get(name) for name, out in names},
            index=X.index if isinstance(X, pd.DataFrame | pd.Series) else None,
        )

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns, as text."""
        check_is_fitted(self)
        return np.array(self._names_out, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: the next step reads the dtypes of pandas."""
        return self


def columns_of_kind(typed: "DataFrame", kind: str) -> list[str]:
    """Return the columns of one kind, among those that ``ColumnKinds`` returned."""

    def kind_of_dtype(dtype: Any) -> str | None:
        if dtype.name == "category":
            return ORDERED if dtype.ordered else CATEGORIES
        return {"f": NUMBERS, "m": DATES}.get(dtype.kind)

    return [name for name, each in typed.dtypes.items() if kind_of_dtype(each) == kind]
