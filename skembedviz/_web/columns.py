"""A coloring as a column of the page: its values, its colors and its key."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, cast

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, LogNorm, Normalize, to_hex
from matplotlib.ticker import LogLocator, MaxNLocator

from .._analysis import Classes
from .._scene import Coloring
from .._utils import format_number
from .packing import packed, packed_codes, packed_strings

LEVELS = 1024  # in the order of drawing, as the script has them
BAR_STEPS = 256


def _scale(coloring: Coloring, scale: ScalarMappable) -> dict[str, Any]:
    """Return the colors of a bar from left to right, and its ticks from 0 to 1."""
    (low, high), norm = scale.get_clim(), cast(Normalize, scale.norm)
    locate: Callable
    ticks, steps = coloring.ticks(), (np.arange(BAR_STEPS) + 0.5) / BAR_STEPS
    if isinstance(norm, BoundaryNorm):  # whose bins are each as wide as the others
        edges = np.asarray(norm.boundaries, dtype=float)
        places = np.linspace(0, 1, len(edges))
        ticks = ticks or {e: format_number(e) for e in edges[:: len(edges) // 8 + 1]}
        values, locate = (
            np.interp(steps, places, edges),
            partial(np.interp, xp=edges, fp=places),
        )
    else:
        locator = (
            LogLocator(numticks=6) if isinstance(norm, LogNorm) else MaxNLocator(5)
        )
        ticks = ticks or {t: format_number(t) for t in locator.tick_values(low, high)}
        values, locate = np.asarray(norm.inverse(steps)), norm
    return {
        "colors": [to_hex(color) for color in scale.to_rgba(values)],
        "ticks": [
            [float(locate(t)), text] for t, text in ticks.items() if low <= t <= high
        ],
    }


def _palette(coloring: Coloring, order: str) -> dict[str, Any]:
    """Return the distinct colors, that of each row, and how high each is drawn."""
    every = slice(None)
    rgb = (255 * coloring.rgba(every)[:, :3]).round().astype(np.int64) @ [
        2**16,
        2**8,
        1,
    ]
    is_missing = coloring.is_missing(every)
    keys, first, colors = np.unique(
        2 * rgb + is_missing, return_index=True, return_inverse=True
    )
    top, levels = (
        coloring.top if order == "auto" else order,
        np.ones(len(keys), dtype=int),
    )
    if top != "random":
        ranks = np.argsort(
            np.argsort(coloring.ranks(first) * (1 if top == "high" else -1))
        )
        levels += ranks * (LEVELS - 1) // len(keys)
    return {
        "palette": packed_codes(keys // 2),
        "colors": packed_codes(colors),
        "levels": packed_codes(levels * ~is_missing[first]),
    }


def _values(coloring: Coloring, name: str) -> dict[str, Any]:
    """Return what the column holds for each row."""
    target = coloring.target
    if isinstance(target, Classes):
        is_number = all(isinstance(value, Real) for value in target.classes)
        return {
            "codes": packed_codes(target.codes),
            "names": packed_strings(target.names if name else []),
            "isNumber": is_number and target.names == [str(v) for v in target.classes],
            "isSearched": bool(name)
            and not target.is_generated,  # our names are no match
        }
    is_score = coloring.chance is not None
    return {
        "values": packed(target.values.astype(np.float32 if is_score else np.float64)),
        "isNumber": True,
        "isScore": is_score,
        "isDate": target.is_date,
    }


def page_column(
    name: str, coloring: Coloring, order: str, notes: list[str]
) -> dict[str, Any]:
    """Return one column of the manifest."""
    target, entries = coloring.target, []
    for text, color, codes in coloring.legend_entries():
        entry: dict[str, Any] = {
            "name": text,
            "color": color and to_hex(color),
            "codes": list(codes),
        }
        if isinstance(target, Classes) and codes[0] < len(target.classes):
            entry["count"] = int(target.counts[list(codes)].sum())
        entries.append(entry)
    return {
        "name": name,
        "notes": notes,
        "entries": entries,
        "scale": coloring.scale and _scale(coloring, coloring.scale),
        "hasBackdrop": coloring.has_backdrop,
        **_palette(coloring, order),
        **_values(coloring, name),
    }
