"""Labels in any container, as distinct values and a code for each row."""

import re
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .validation import Array, ColumnLike, is_sparse

NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+")


def as_column(y: Any, name: str = "y") -> Any:
    """Return ``y`` with one dimension, and otherwise as it is."""
    if nw.dependencies.is_into_dataframe(y) and y.shape[1] == 1:
        return nw.from_native(y, eager_only=True)[:, 0].to_native()
    if is_sparse(y) and y.shape[1:] in ((), (1,)):
        y = y.toarray()
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()
    if not hasattr(y, "shape"):
        y = np.array(y, dtype=object)
    if len(y.shape) == 2 and y.shape[1] == 1:
        return np.asarray(y)[:, 0]
    if len(y.shape) != 1:
        hint = ", or y.argmax(axis=1) for one-hot labels" if name == "y" else ""
        raise ValueError(
            f"{name} must hold one label or value for each row; got shape {y.shape}. "
            f"Pass one column{hint}."
        )
    return y


def as_supervision(y: ColumnLike) -> Any:
    """Return ``y`` as estimators take it: they refuse numbers in an object array."""
    return np.ravel(y) if isinstance(y, list | tuple | range) else as_column(y)


def exact_array(y: Any) -> Array:
    """Return a column as an array, with no digit or time zone lost."""
    if type(y).__module__.startswith("pandas"):  # an Index or an array, too
        y = nw.dependencies.get_pandas().Series(
            y.to_flat_index() if hasattr(y, "levels") else y
        )
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        has_gaps = series.dtype.is_integer() and series.null_count() > 0
        if has_gaps or getattr(series.dtype, "time_zone", None):
            return np.array(series.to_list(), dtype=object)
    return np.asarray(y)


def is_missing(value: Any) -> bool:
    """Tell whether one value is None, NaN, NaT or ``pandas.NA``."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def plain_value(value: Any) -> Any:
    """Return a label as a plain Python object, and a whole number as an integer."""
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    value = value.item() if isinstance(value, np.generic) else value
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if whole else value


def _encode(values: list[Any], classes: list[Any]) -> Array:
    code_of = {value: code for code, value in enumerate(classes)}
    missing = len(classes)
    return np.fromiter((code_of.get(v, missing) for v in values), np.intp, len(values))


def _reading_order(label: Any) -> tuple[str, str, str]:
    """Return a sort key under which "c2" comes before "c10"."""
    padded = re.sub("[0-9]+", lambda digits: digits[0].zfill(40), str(label))
    return type(label).__name__, padded, str(label)


def _sorted(labels: list[Any]) -> list[Any]:
    if not any(isinstance(label, str) for label in labels):
        with suppress(TypeError):  # labels of kinds that do not compare
            return sorted(labels)
    if all(isinstance(label, str) and NUMBER.fullmatch(label) for label in labels):
        return sorted(labels, key=lambda label: (Decimal(label), label))
    numbers = [label for label in labels if isinstance(label, Real)]
    others = [label for label in labels if not isinstance(label, Real)]
    return sorted(numbers) + sorted(others, key=_reading_order)


def declared_classes(y: ColumnLike) -> tuple[list[Any], Array, bool] | None:
    """Return the classes, codes and orderedness that a categorical dtype declares."""
    accessor: Any = getattr(y, "cat", y)
    if hasattr(accessor, "codes") and hasattr(accessor, "categories"):
        classes, codes = list(accessor.categories), np.asarray(accessor.codes, np.intp)
        if not accessor.ordered and accessor.categories.is_monotonic_increasing:
            # That is the order pandas gave them, in which "10" comes before "2".
            given, classes = classes, _sorted(classes)
            codes = np.append(_encode(given, classes), -1)[codes]
        return classes, np.where(codes < 0, len(classes), codes), accessor.ordered
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and isinstance(series.dtype, nw.Enum):
        classes = list(series.dtype.categories)
        return classes, _encode(series.to_list(), classes), True
    return None


def factorize(y: Array) -> tuple[list[Any], Array]:
    """Return the sorted distinct values that are not missing, and each row's code."""
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < 2**16:  # spares a sort
        y = y.astype(np.intp, copy=False)
        present = np.bincount(y) > 0
        codes = y if present.all() else (np.cumsum(present) - 1)[y]
        return np.flatnonzero(present).tolist(), codes
    if y.dtype.kind in "OTU":
        values = y.tolist()
        classes = _sorted([v for v in dict.fromkeys(values) if not is_missing(v)])
        return classes, _encode(values, classes)
    distinct, codes = np.unique(y, return_inverse=True)  # NaN and NaT come last, once
    return list(distinct[distinct == distinct]), codes
