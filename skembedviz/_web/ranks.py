"""The order of texts, by which the page sorts a million of them in a moment."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from .._utils import Array

ACCENTS = re.compile("[\u0300-\u036f]")
DIGITS = re.compile("[0-9]+")


def alphabetical(text: str) -> str:
    """Return a key that ignores case and accents."""
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold()


def natural(name: str) -> str:
    """Return an alphabetical key that also puts "id2" before "id10"."""
    return DIGITS.sub(lambda digits: digits[0].zfill(20), alphabetical(name))


def ranks_of(strings: Sequence[str], key: Callable[[str], str]) -> Array:
    """Return the place of each string among the distinct ones, from 1; 0 if empty."""
    distinct = dict.fromkeys(["", *strings])
    places = {text: place for place, text in enumerate(sorted(distinct, key=key))}
    return np.fromiter(map(places.__getitem__, strings), np.intp, len(strings))
