"""Arrays and strings in the form that the page's script unpacks, and sorts by."""

import base64
import json
import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from .._utils import Array

ACCENTS = re.compile("[\u0300-\u036f]")
DIGITS = re.compile("[0-9]+")


def as_base64(raw: bytes) -> str:
    """Return bytes as text that is safe in JSON and in HTML."""
    return base64.b64encode(raw).decode("ascii")


def packed(array: Array) -> dict[str, str]:
    """Return an array of floats or of unsigned integers, deflated."""
    raw = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {"type": array.dtype.name, "packed": as_base64(zlib.compress(raw, 1))}


def packed_codes(codes: Array) -> dict[str, str]:
    """Return integers from 0, in the fewest bytes that hold them."""
    return packed(codes.astype(np.min_scalar_type(int(codes.max(initial=0)))))


def packed_strings(strings: Sequence[str]) -> dict[str, str]:
    """Return strings, deflated."""
    raw = json.dumps(list(strings)).encode("ascii")
    return {"type": "json", "packed": as_base64(zlib.compress(raw, 3))}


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
