"""The categories of a table, as columns of 0 and 1 that groups can be told by."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._utils import (
    Array,
    declared_classes,
    exact_array,
    factorize,
    plain_value,
    table_columns,
)
from .features import Features, as_numbers

MAX_CATEGORIES = 100  # of a column; the most frequent
MAX_LENGTH = 40  # characters of a category, past which it is free text


def _classes(column: Any) -> tuple[list[Any], np.ndarray] | None:
    if declared := declared_classes(column):
        return declared[:2]
    values = exact_array(column)
    if values.dtype.kind in "Mm" or as_numbers(column) is not None:
        return None
    try:
        classes, codes = factorize(values)
    except ValueError:  # its cells are lists
        return None
    are_times = any(isinstance(value, date | timedelta) for value in classes[:1])
    return None if are_times else (classes, codes)


def category_rows(table: Any, earlier: Mapping[str, Array] = {}) -> dict[str, Array]:
    """Return the rows of each category that several have, such as "sex=female".

    They follow the ``earlier`` ones, which win where a name repeats.
    """
    found = dict(earlier)
    for key, column in table_columns(table):
        classes, codes = _classes(column) or ([], np.zeros(0, dtype=np.intp))
        counts = np.bincount(codes, minlength=len(classes))[: len(classes)]
        for code in np.argsort(-counts, kind="stable")[:MAX_CATEGORIES].tolist():
            label = str(plain_value(classes[code]))
            if counts[code] > 1 and 0 < len(label.strip()) <= MAX_LENGTH:
                found.setdefault(f"{key}={label}", np.flatnonzero(codes == code))
    return found


def as_indicators(categories: Mapping[str, Array], n_rows: int) -> Features | None:
    """Return a column of 0 and 1 for each category."""
    if not categories:
        return None
    rows = np.concatenate(list(categories.values()))
    ends = np.cumsum([0, *map(len, categories.values())])
    shape = n_rows, len(categories)
    matrix = sp.csc_array((np.ones(len(rows), np.float32), rows, ends), shape)
    return Features(matrix.tocsr(), list(categories), has_shares=True)
