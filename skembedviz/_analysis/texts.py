"""The text of each row."""

from collections.abc import Mapping, Set
from typing import Any

from .._utils import ColumnLike, as_column, exact_array, is_list, is_missing


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if is_list(value):
        parts = [_as_text(part) for part in value]
        return ", ".join(sorted(parts) if isinstance(value, set) else parts)
    return "" if is_missing(value) else str(value)


def read_texts(texts: ColumnLike, name: str = "texts") -> list[str]:
    """Return one string for each row, empty where it is missing."""
    if isinstance(texts, str | bytes | Mapping | Set) or not hasattr(texts, "__len__"):
        raise TypeError(
            f"{name} must be a sequence with one text for each row, in their order; "
            f"got {type(texts).__name__}."
        )
    column = as_column(texts, name, allows_lists=isinstance(texts, list))
    return [_as_text(value) for value in exact_array(column).tolist()]


def is_raw_text(X: Any) -> bool:
    """Tell whether ``X`` is a sequence of strings, as a vectorizer takes."""
    if isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1:
        return isinstance(next(iter(X), None), str)
    return False
