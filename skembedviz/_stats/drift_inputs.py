"""The columns in which drift is sought, and those that only tell the time."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._reducers import plain_column
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    as_column,
    check_same_length,
    exact_array,
    factorize,
    is_sparse,
    n_rows,
    stack_columns,
    table_columns,
)

MAX_SPARSE_COLUMNS = 500  # the fullest; in a rarer one, hardly a change is significant
MOVED_ON = 0.1  # of one set's rows, that lie after all the times of the other
ISO_DATE = re.compile(r"\d{4}-\d\d($|-\d\d)")
CALENDAR_NAME = re.compile(r"(?i)year|quarter|month|week|day|date")
# The years 2001 to 2096, counted from 1970 in seconds or a thousandth, millionth or
# billionth of one.
EPOCH_RANGES = [(10**power, 4 * 10**power) for power in (9, 12, 15, 18)]


def _are_times(name: str, distinct: list[Any]) -> bool:
    first, last = distinct[0], distinct[-1]
    if isinstance(first, datetime.date | np.datetime64):
        return True
    if isinstance(first, str):
        return all(isinstance(v, str) and ISO_DATE.match(v) for v in distinct)
    if not isinstance(first, int | float | np.number) or isinstance(last, str):
        return False
    is_epoch = any(low <= first and last < high for low, high in EPOCH_RANGES)
    is_year = "year" in name.lower() and 1900 < first <= last < 2100
    return bool(is_epoch or is_year or CALENDAR_NAME.fullmatch(name))


def _tells_time(name: str, values: Array, n_old: int) -> bool:
    if values.dtype.kind in "iu" and (values[1:] > values[:-1]).all():
        return True  # a running number, such as that of an order
    first = values[0]
    is_float = values.dtype.kind == "f" and not CALENDAR_NAME.search(name)
    if is_float and first < EPOCH_RANGES[0][0]:  # which spares sorting most columns
        return False
    try:
        distinct, codes = factorize(values)
    except ValueError:  # its cells are lists
        return False
    if not distinct or not _are_times(name, distinct):
        return False
    old, new = (own[own < len(distinct)] for own in np.split(codes, [n_old]))
    if len(old) == 0 or len(new) == 0:
        return False
    return bool(max(np.mean(new > old.max()), np.mean(old > new.max())) > MOVED_ON)


def time_columns(table: Any, n_old: int, may_be_all: bool = False) -> list[Any]:
    """Return the columns of a pooled table that only tell when each set was made.

    They would differ between any two nights. Unless they ``may_be_all``, one column
    must be left to test.
    """
    tells = {
        name: _tells_time(str(name), exact_array(column), n_old)
        for name, column in table_columns(table)
    }
    times = [name for name in tells if tells[name]]
    return times if may_be_all or len(times) < len(tells) else []


def columns_of_table(table: Any) -> dict[str, Array]:
    """Return the columns of a frame or a dict, as the tests take them."""
    plain = {str(n): plain_column(str(n), column) for n, column in table_columns(table)}
    return {name: values for name, values in plain.items() if values is not None}


def missing_times(table: Any, times: Sequence[Any]) -> dict[str, Array]:
    """Return where these columns are missing, which is drift even in a time."""
    found = {}
    for name, column in table_columns(table):
        if name in times:
            distinct, codes = factorize(exact_array(column))
            if (is_missing := codes == len(distinct)).any():
                found[str(name)] = np.where(is_missing, np.nan, 0)
    return found


def columns_of_matrix(X: Matrix, names: Sequence[str] | None) -> dict[str, Array]:
    """Return the same of a matrix, under ``names`` or else those of scikit-learn."""
    used = np.arange(X.shape[1])
    if is_sparse(X):
        counts = np.bincount(sp.csr_array(X).indices, minlength=X.shape[1])
        used = np.sort(np.argsort(-counts, kind="stable")[:MAX_SPARSE_COLUMNS])
        X = X[:, used].astype(np.float32).toarray()
    return {
        f"x{column}" if names is None else names[column]: values
        for column, values in zip(used.tolist(), X.T, strict=True)
    }


def read_groups(groups: ColumnLike, n_samples: int) -> Array:
    """Return a number for each row's group. A row without one is its own."""
    values = exact_array(as_column(groups, "groups"))
    check_same_length(n_samples, "the map", groups=len(values))
    distinct, codes = factorize(values, "groups")
    return np.where(codes == len(distinct), n_samples + np.arange(n_samples), codes)


def pooled_groups(groups: Any, n_old: int, n_new: int) -> ColumnLike:
    """Return the pair that ``groups`` must be as one column."""
    if not (isinstance(groups, tuple | list) and len(groups) == 2):
        raise TypeError(
            f"groups must be a pair, such as groups=(old, new); got {groups!r:.60}."
        )
    for own, n, name in zip(groups, (n_old, n_new), ("X", "X_new"), strict=True):
        check_same_length(n, name, groups=n_rows(own, "groups"))
    return stack_columns(*groups)
