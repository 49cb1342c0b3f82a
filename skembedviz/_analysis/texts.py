"""The text of each row."""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence, Set
from typing import Any

from .._utils import ColumnLike, as_column, exact_array, is_list, is_missing

WIDE = "\u2e80"  # from here on, a character takes the room of two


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


class _Punctuation(dict[int, int | None]):
    """A table for ``str.translate`` that drops spaces and punctuation."""

    def __missing__(self, code: int) -> int | None:
        category = unicodedata.category(chr(code))
        # People type a backtick, whose category is Sk, for an apostrophe.
        self[code] = None if category.startswith(("P", "Z", "C", "Sk")) else code
        return self[code]


def first_equal_texts(texts: Sequence[str]) -> list[int]:
    """Return the first text that each equals but for case, spaces and punctuation."""
    table = _Punctuation()
    firsts: dict[str, int] = {}
    keys = (unicodedata.normalize("NFKC", t).casefold().translate(table) for t in texts)
    return [firsts.setdefault(key, row) if key else row for row, key in enumerate(keys)]


def excerpt(text: str, width: int, n_lines: int) -> str:
    """Return the start of ``text`` in so many lines of ``width`` narrow characters."""
    start = text[: 4 * width * n_lines]
    words = "".join(c if c.isprintable() else " " for c in start).split()
    if max(start, default="") >= WIDE:
        width //= 2
    lines = textwrap.wrap(" ".join(words), width)
    if len(lines) > n_lines or len(start) < len(text):
        return "\n".join(lines[:n_lines]) + "…"
    return "\n".join(lines)
