"""Arrays and strings in the form that the page's script unpacks."""

import base64
import json
import zlib
from collections.abc import Sequence

import numpy as np

from .._utils import Array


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
