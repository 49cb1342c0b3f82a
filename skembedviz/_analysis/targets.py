"""Reading ``y`` as classes or as a continuous value."""

import dataclasses
import datetime
import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from .._utils import (
    Array,
    ColumnLike,
    as_column,
    declared_classes,
    exact_array,
    factorize,
    format_number,
    plain_value,
)

FEW_CLASSES = 30  # distinct integers that are always classes
OTHER_ROWS = "other rows"  # than those that are highlighted
EPOCH = datetime.datetime(1970, 1, 1)


@dataclass
class Classes:
    """The class of each row. The code after the last class means missing."""

    classes: list[Any]
    codes: Array
    names: list[str]
    ordered: bool = False
    declared: bool = False  # by a dtype, rather than found in the rows
    is_generated: bool = False  # found and named by us, as regions and clusters are
    missing_name: str = "missing"

    def with_labels(self, labels: Array) -> "Classes":
        """Return these classes with other rows in them; -1 is in none."""
        return dataclasses.replace(self, codes=labels % (len(self.classes) + 1))

    def only(self, mask: Array) -> "Classes":
        """Return these classes with no row outside the mask."""
        codes = np.where(mask, self.codes, len(self.classes))
        return dataclasses.replace(self, codes=codes, missing_name=OTHER_ROWS)

    @cached_property
    def counts(self) -> Array:
        """The rows of each code."""
        return np.bincount(self.codes, minlength=len(self.classes) + 1)

    @property
    def labels(self) -> Array:
        """The codes, with -1 for a row that has no class."""
        return np.where(self.codes < len(self.classes), self.codes, -1)

    @property
    def present(self) -> Array:
        """The codes of the classes that have rows."""
        return np.flatnonzero(self.counts[:-1])

    @cached_property
    def key(self) -> tuple[int, bytes]:
        """A key that other classes share only if each row has the same one."""
        codes = np.ascontiguousarray(self.codes, dtype=np.intp)
        return len(self.classes), hashlib.blake2b(codes.data).digest()

    @property
    def chance_agreement(self) -> float:
        """The share of random pairs of labeled rows that are of one class."""
        sizes = self.counts[:-1]
        return float(np.square(sizes / sizes.sum()).sum())

    def row_names(self) -> Array:
        """Return the name of each row's class, or None."""
        return np.array([*self.names, None])[self.codes]

    def largest(self, n: int) -> Array:
        """Return the codes of the ``n`` largest classes that have rows, in order."""
        present = self.present
        return np.sort(present[np.argsort(-self.counts[present], kind="stable")[:n]])

    def name(self, code: int) -> str:
        """Return the text for a code in a legend."""
        if code < len(self.names):
            return self.names[code]
        return f"{self.missing_name} ({self.counts[-1]:,})"

    def describe(self, row: int) -> str:
        """Return the text for one row."""
        code = self.codes[row]
        return self.names[code] if code < len(self.names) else self.missing_name


@dataclass
class Values:
    """The number of each row, NaN if missing. Dates are days since ``EPOCH``."""

    values: Array
    name: str = ""
    is_date: bool = False
    is_duration: bool = False  # in days

    @property
    def label(self) -> str:
        """The name, with its unit."""
        return f"{self.name} (days)".strip() if self.is_duration else self.name

    def describe(self, row: int) -> str:
        """Return the text for one row."""
        return self.format(self.values[row])

    def format(self, value: float) -> str:
        """Return the text for one value."""
        value = float(value)
        if np.isnan(value):
            return "missing"
        if self.is_date:
            # A float's days hold a date to some microseconds only.
            moment = EPOCH + datetime.timedelta(milliseconds=round(value * 86_400_000))
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        return format_number(value)


Target: TypeAlias = Classes | Values | None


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


def _days(dates: Array) -> Array:
    """Return the days since ``EPOCH``, NaN for NaT."""
    since = dates.astype("datetime64[us]") - np.datetime64(EPOCH)
    return since / np.timedelta64(1, "D")


def _as_values(classes: list[Any], codes: Array, name: str) -> Values:
    is_date = all(isinstance(value, datetime.date) for value in classes)
    if not (is_date or all(isinstance(value, Real) for value in classes)):
        example = next(value for value in classes if not isinstance(value, Real))
        raise ValueError(
            f'y_type="continuous" needs numbers or dates; y has {example!r}.'
        )
    if is_date:  # as the clock in each date's own zone shows it
        local = [
            d.replace(tzinfo=None) if isinstance(d, datetime.datetime) else d
            for d in classes
        ]
        numbers = _days(np.array(local, dtype="datetime64[us]"))
    else:
        numbers = np.array(classes, dtype=float)
    return Values(np.append(numbers, np.nan)[codes], name, is_date)


def _names(classes: list[Any], display_labels: Any) -> list[str]:
    names = [str(value) for value in classes]
    if len(uses := Counter(names)) < len(names):  # such as 1 and "1"
        names = [repr(v) if uses[str(v)] > 1 else str(v) for v in classes]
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


def read_target(y: ColumnLike | None, y_type: str, display_labels: Any) -> Target:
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
    if declared := declared_classes(y):
        classes, codes, ordered = declared
    else:
        y = exact_array(y)
        ordered = False
        if y_type != "categorical":
            if y.dtype.kind == "M":
                return Values(_days(y), name, is_date=True)
            if y.dtype.kind == "m":
                if np.datetime_data(y.dtype)[0] in ("Y", "M"):  # of no fixed length
                    y = y.astype("timedelta64[s]")
                return Values(y / np.timedelta64(1, "D"), name, is_duration=True)
            if y.dtype.kind == "f" and (y != np.floor(y))[y == y].any():
                return Values(y.astype(float, copy=False), name)
        classes, codes = factorize(y)
    classes = [plain_value(value) for value in classes]
    if y_type == "continuous" or (
        y_type == "auto" and not declared and _looks_continuous(classes, len(codes))
    ):
        return _as_values(classes, codes, name)
    return Classes(
        classes, codes, _names(classes, display_labels), ordered, bool(declared)
    )
