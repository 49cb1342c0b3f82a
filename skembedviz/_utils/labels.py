"""Labels in any container, as distinct values and a code for each row."""

import re
from collections.abc import Collection, Hashable, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from importlib.util import find_spec
from numbers import Number, Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .validation import Array, ColumnLike, check_container, check_same_length, is_sparse

NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+")


def _objects(values: Collection[Any]) -> Array:
    """Return an array with one cell for each value, even if those are lists."""
    return np.fromiter(values, dtype=object, count=len(values))


def _is_numpy_numbers(y: Any) -> bool:
    """Tell whether a column has a plain dtype. A wide table has thousands of these."""
    dtype = getattr(y, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _from_arrow(y: Any) -> Any:
    """Return an Arrow column, also one inside pandas, as pandas would hold it."""
    pa = nw.dependencies.get_pyarrow()
    if pa is None:
        return y
    if type(getattr(y, "dtype", None)).__name__ == "ArrowDtype":
        values = pa.chunked_array(pa.array(getattr(y, "array", y)))
        return _from_arrow(values).rename(getattr(y, "name", None))
    if not isinstance(y, pa.Array | pa.ChunkedArray):
        return y
    if find_spec("pandas") is None:
        return _objects(y.to_pylist())
    if not pa.types.is_dictionary(y.type):
        return y.to_pandas(integer_object_nulls=True)
    # Unlike the categories of pandas, a dictionary may hold a null, or a value twice.
    import pandas as pd

    y = pa.chunked_array(y).unify_dictionaries().combine_chunks()
    entries = y.dictionary.to_pandas(integer_object_nulls=True)
    codes, categories = pd.factorize(entries)
    codes = np.append(codes, -1)[y.indices.cast(pa.int64()).fill_null(-1).to_numpy()]
    return pd.Series(pd.Categorical.from_codes(codes, categories, y.type.ordered))


def as_column(y: Any, name: str = "y", *, allows_lists: bool = False) -> Any:
    """Return ``y`` with one dimension, and otherwise as it is.

    With ``allows_lists``, each row of a wider ``y`` becomes one cell.
    """
    if _is_numpy_numbers(y) and nw.dependencies.is_pandas_series(y):
        return y
    if not isinstance(y, str | Number | Mapping | Set):  # those get the message below
        check_container(y, name)
    if nw.dependencies.is_into_dataframe(y) and y.shape[1] == 1:
        y = nw.from_native(y, eager_only=True)[:, 0].to_native()
    y = _from_arrow(y)
    if is_sparse(y) and y.shape[1:] in ((), (1,)):
        y = y.toarray()
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()
    if not hasattr(y, "shape"):
        try:
            y = np.array(y, dtype=object)
        except ValueError:  # cells that are arrays of several shapes
            y = _objects(y)
    if len(y.shape) == 2 and y.shape[1] == 1:
        return np.asarray(y)[:, 0]
    if allows_lists and isinstance(y, np.ndarray) and y.ndim > 1:
        return _objects(y)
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
    """Return a column as an array, with no digit, time zone or list lost."""
    if _is_numpy_numbers(y):
        return np.asarray(y)
    if type(y).__module__.startswith("pandas"):  # an Index or an array, too
        y = nw.dependencies.get_pandas().Series(
            y.to_flat_index() if hasattr(y, "levels") else y
        )
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        dtype = series.dtype
        has_gaps = dtype.is_integer() and series.null_count() > 0
        is_too_wide = dtype in (nw.Int128, nw.UInt128)
        has_zone = getattr(dtype, "time_zone", None)
        if has_gaps or is_too_wide or has_zone or dtype.is_nested():
            return _objects(series.to_list())
    return np.asarray(y)


def is_list(value: Any) -> bool:
    """Tell whether a cell holds several values, as a list of tags or a vector does."""
    return isinstance(value, list | set | np.ndarray)


def is_missing(value: Any) -> bool:
    """Tell whether one value is None, NaN, NaT or ``pandas.NA``."""
    if is_list(value) or isinstance(value, tuple | dict):
        return False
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
    if _is_numpy_numbers(y):
        return None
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


def factorize(y: Array, name: str = "y") -> tuple[list[Any], Array]:
    """Return the sorted distinct values that are not missing, and each row's code."""
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < 2**16:  # spares a sort
        y = y.astype(np.intp, copy=False)
        present = np.bincount(y) > 0
        codes = y if present.all() else (np.cumsum(present) - 1)[y]
        return np.flatnonzero(present).tolist(), codes
    if y.dtype.kind in "OTU":
        values = y.tolist()
        try:
            distinct_values = dict.fromkeys(values)
        except TypeError:
            odd = next((v for v in values if not isinstance(v, Hashable)), values[0])
            raise ValueError(
                f"{name} must hold one label or value for each row, but it holds "
                f"several, such as {odd!r:.60}. Pick one, or join them into a text."
            ) from None
        classes = _sorted([v for v in distinct_values if not is_missing(v)])
        return classes, _encode(values, classes)
    distinct, codes = np.unique(y, return_inverse=True)  # NaN and NaT come last, once
    return list(distinct[distinct == distinct]), codes


def read_classes(y: ColumnLike, name: str, n_samples: int) -> tuple[list[Any], Array]:
    """Return the classes of so many rows, and each row's code; -1 where it has none."""
    y = as_column(y, name)
    check_same_length(n_samples, "X", **{name: len(y)})
    classes, codes = (declared_classes(y) or factorize(exact_array(y), name))[:2]
    classes = [plain_value(value) for value in classes]
    is_labeled = codes < len(classes)
    has_fractions = any(isinstance(value, float) for value in classes)
    if has_fractions and 2 * len(classes) > is_labeled.sum():
        raise ValueError(
            f"{name} must hold classes, but it is continuous. Bin it first."
        )
    return classes, np.where(is_labeled, codes, -1)
