"""Reading ``y`` as classes or as a continuous value."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from matplotlib import dates

from .._utils import Array, ColumnLike, format_number

FEW_CLASSES = 30


@dataclass
class Classes:
    """The class of each row. The code after the last class means missing."""

    classes: list[Any]
    codes: Array
    names: list[str]
    ordered: bool = False
    declared: bool = False  # by a dtype, rather than found in the rows

    @cached_property
    def counts(self) -> Array:
        """The rows of each code."""
        return np.bincount(self.codes, minlength=len(self.classes) + 1)

    @property
    def present(self) -> Array:
        """The codes of the classes that have rows."""
        return np.flatnonzero(self.counts[:-1])

    def largest(self, n: int) -> Array:
        """Return the codes of the ``n`` largest classes that have rows, in order."""
        present = self.present
        return np.sort(present[np.argsort(-self.counts[present], kind="stable")[:n]])

    def name(self, code: int) -> str:
        """Return the text for a code in a legend."""
        if code < len(self.names):
            return self.names[code]
        return f"missing ({self.counts[-1]:,})"

    def describe(self, row: int) -> str:
        """Return the text for one row."""
        code = self.codes[row]
        return self.names[code] if code < len(self.names) else "missing"


@dataclass
class Values:
    """The number of each row, NaN if missing. Dates are matplotlib's numbers."""

    values: Array
    name: str = ""
    is_date: bool = False

    def describe(self, row: int) -> str:
        """Return the text for one row."""
        return self.format(self.values[row])

    def ticks(self, low: float, high: float) -> dict[float, str]:
        """Return round dates in this range, with their text; none for plain numbers."""
        if not self.is_date:
            return {}
        locator = dates.AutoDateLocator()
        ticks = locator.tick_values(*dates.num2date([low, high]))
        formatter = dates.AutoDateFormatter(locator)
        return {tick: formatter(tick) for tick in ticks if low <= tick <= high}

    def format(self, value: float) -> str:
        """Return the text for one value."""
        value = float(value)
        if np.isnan(value):
            return "missing"
        if self.is_date:
            moment = dates.num2date(value, datetime.UTC).replace(tzinfo=None)
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        return format_number(value)


Target: TypeAlias = Classes | Values | None


def as_column(y: ColumnLike) -> Any:
    """Return ``y`` with one dimension, and otherwise as it is."""
    if nw.dependencies.is_into_dataframe(y) and y.shape[1] == 1:
        return nw.from_native(y, eager_only=True)[:, 0].to_native()
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()
    if not hasattr(y, "shape"):
        y = np.array(y, dtype=object)
    if len(y.shape) == 2 and y.shape[1] == 1:
        return np.asarray(y)[:, 0]
    if len(y.shape) != 1:
        raise ValueError(
            f"y must hold one label or value for each row; got shape {y.shape}. Pass "
            "one column, or y.argmax(axis=1) for one-hot labels."
        )
    return y


def as_supervision(y: ColumnLike) -> Any:
    """Return ``y`` as estimators take it: they refuse numbers in an object array."""
    return np.ravel(y) if isinstance(y, list | tuple | range) else as_column(y)


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def _plain(value: Any) -> Any:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    value = value.item() if isinstance(value, np.generic) else value
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if whole else value


def _encode(values: list[Any], classes: list[Any]) -> Array:
    code_of = {value: code for code, value in enumerate(classes)}
    missing = len(classes)
    return np.fromiter((code_of.get(v, missing) for v in values), np.intp, len(values))


def _declared(y: ColumnLike) -> tuple[list[Any], Array, bool] | None:
    """Return the classes, codes and orderedness that a categorical dtype declares."""
    accessor = getattr(y, "cat", y)
    if hasattr(accessor, "codes"):
        classes, codes = list(accessor.categories), np.asarray(accessor.codes, np.intp)
        return classes, np.where(codes < 0, len(classes), codes), accessor.ordered
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and isinstance(series.dtype, nw.Enum):
        classes = list(series.dtype.categories)
        return classes, _encode(series.to_list(), classes), True
    return None


def _factorize(y: Array) -> tuple[list[Any], Array]:
    """Return the sorted distinct values that are not missing, and each row's code."""
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < 2**16:  # spares a sort
        y = y.astype(np.intp, copy=False)
        present = np.bincount(y) > 0
        codes = y if present.all() else (np.cumsum(present) - 1)[y]
        return np.flatnonzero(present).tolist(), codes
    if y.dtype.kind in "OT":
        values = y.tolist()
        classes = [value for value in dict.fromkeys(values) if not _is_missing(value)]
        try:
            classes.sort()
        except TypeError:
            classes.sort(key=lambda value: (type(value).__name__, str(value)))
        return classes, _encode(values, classes)
    distinct, codes = np.unique(y, return_inverse=True)  # NaN and NaT come last, once
    return list(distinct[distinct == distinct]), codes


def _looks_continuous(classes: list[Any], n_rows: int) -> bool:
    if not classes:
        return False
    if all(isinstance(value, datetime.date) for value in classes):
        return True
    if not all(isinstance(value, Real) for value in classes):
        return False
    if not all(isinstance(value, int) for value in classes):
        return True
    # Many integers are a quantity, unless they look like encoded labels.
    consecutive = classes[-1] - classes[0] == len(classes) - 1 and abs(classes[0]) <= 1
    return len(classes) > FEW_CLASSES and not (
        consecutive and n_rows >= 5 * len(classes)
    )


def _as_values(classes: list[Any], codes: Array, name: str) -> Values:
    is_date = all(isinstance(value, datetime.date) for value in classes)
    if not (is_date or all(isinstance(value, Real) for value in classes)):
        example = next(value for value in classes if not isinstance(value, Real))
        raise ValueError(
            f'y_type="continuous" needs numbers or dates; y has {example!r}.'
        )
    numbers = dates.date2num(classes) if is_date else np.array(classes, dtype=float)
    return Values(np.append(numbers, np.nan)[codes], name, is_date)


def _names(classes: list[Any], display_labels: Any) -> list[str]:
    names = [str(value) for value in classes]
    if len(set(names)) < len(names):  # such as 1 and "1"
        names = [repr(v) if names.count(str(v)) > 1 else str(v) for v in classes]
    if display_labels is None:
        return names
    if isinstance(display_labels, Mapping):
        if classes and not any(value in display_labels for value in classes):
            raise ValueError(
                f"No key of display_labels is a class of y: {classes[:5]}."
            )
        return [
            str(display_labels.get(v, n)) for v, n in zip(classes, names, strict=True)
        ]
    if isinstance(display_labels, str) or len(display_labels) != len(classes):
        raise ValueError(
            f"display_labels must have one name for each of the {len(classes)} classes "
            "in y, or be a mapping from class to name."
        )
    return [str(name) for name in display_labels]


def read_target(y: ColumnLike, y_type: str, display_labels: Any) -> Target:
    """Read ``y`` by position, whatever holds it."""
    if y is None:
        if display_labels is not None:
            raise ValueError("display_labels names the classes of y, but y is None.")
        return None
    y = as_column(y)
    name = getattr(y, "name", None)
    name = "" if name is None else str(name)
    if y_type == "auto" and display_labels is not None:
        y_type = "categorical"
    if declared := _declared(y):
        classes, codes, ordered = declared
    else:
        y, ordered = np.asarray(y), False
        if y_type != "categorical":
            if y.dtype.kind == "M":
                return Values(dates.date2num(y), name, is_date=True)
            if y.dtype.kind == "m":
                return Values(y / np.timedelta64(1, "D"), f"{name} (days)".strip())
            if y.dtype.kind == "f" and (y != np.floor(y))[y == y].any():
                return Values(y.astype(float, copy=False), name)
        classes, codes = _factorize(y)
    classes = [_plain(value) for value in classes]
    if y_type == "continuous" or (
        y_type == "auto" and not declared and _looks_continuous(classes, len(codes))
    ):
        return _as_values(classes, codes, name)
    return Classes(
        classes, codes, _names(classes, display_labels), ordered, bool(declared)
    )
