"""What a user passes with the rows, once the names of columns are looked up."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator

from .._analysis import index_of
from .._reducers import reads_column
from .._scene import Images
from .._utils import (
    ColumnLike,
    Table,
    as_vectors,
    column_names,
    name_hint,
    without_columns,
)


class Given(NamedTuple):
    """``X``, and what goes with each of its rows."""

    X: Any
    y: ColumnLike | None
    images: Images
    texts: ColumnLike | None
    data: Table | None
    index: Any


def _column(name: str, argument: str, data: Any, X: Any) -> Any:
    known: list[str] = []
    for table in (data, X):
        names = column_names(table) or []
        if name in names:
            return table[name]
        known += map(str, names)
    if not known:
        raise TypeError(
            f"{argument}={name!r:.60} would name a column, but there is no data and X "
            "is no frame. Pass one value for each row."
        )
    hint = name_hint(name, known)
    raise ValueError(f"{argument}={name!r:.60} is no column of data or of X. {hint}")


def look_up(
    X: Any,
    y: Any,
    images: Any,
    texts: Any,
    data: Any,
    index: Any,
    *,
    estimators: Iterable[BaseEstimator] = (),
) -> Given:
    """Return the columns that are named, and a column of vectors as a matrix.

    A named column leaves ``X``, or a label would shape the map that it is to judge.
    It stays if one of the ``estimators`` asks for it by name.
    """
    passed = {"y": y, "images": images, "texts": texts, "index": index}
    names = {key: value for key, value in passed.items() if isinstance(value, str)}
    passed |= {key: _column(name, key, data, X) for key, name in names.items()}
    if index is None:
        passed["index"] = index_of(X, data, passed["y"])
    estimators = list(estimators)
    unread = [
        n for n in names.values() if not any(reads_column(e, n) for e in estimators)
    ]
    shown = [name for key, name in names.items() if key != "y"]
    return Given(
        X=as_vectors(without_columns(X, unread)),
        data=without_columns(data, shown),
        **passed,
    )
