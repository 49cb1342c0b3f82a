"""Numbers as they read in reports, captions and messages."""

import difflib
from collections.abc import Sequence

import numpy as np


def format_count(count: int | np.integer, noun: str) -> str:
    """Format a count with its noun: ``1 row``, ``2,000 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_share(share: float) -> str:
    """Format a share as a percentage that rounds neither to 0% nor to 100%."""
    if 0 < share < 0.001:
        return f"{np.format_float_positional(100 * share, 2, fractional=False)}%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def format_number(value: float) -> str:
    """Format a whole number in full, and any other to six digits."""
    is_whole = float(value).is_integer() and abs(value) < 1e15
    return f"{value:.0f}" if is_whole else f"{value:.6g}"


def name_hint(name: object, known: Sequence[str]) -> str:
    """Return what to say of a wrong name: a like one, and those there are."""
    close = difflib.get_close_matches(str(name), known, 1)
    guess = f"Did you mean {close[0]!r}? " if close else ""
    more = f" and {len(known) - 30:,} more" if len(known) > 30 else ""
    return f"{guess}There are {list(known[:30])}{more}."
