"""A coloring as a column of the page: its values, its colors and its key."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib.colors import BoundaryNorm, FuncNorm, LogNorm, Normalize
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from .._analysis import Classes, Comparable
from .._scene import FAINT, GRAY, ClassColors, Coloring, CountColors, ValueColors
from .._utils import Array, format_number
from .packing import natural, packed, packed_codes, packed_strings, ranks_of

LEVELS = 1024  # in the order of drawing, as the script has them
BAR_STEPS = 128


def _as_numbers(rgba: ArrayLike) -> Array:
    """Return colors as 0xRRGGBB."""
    levels = (255 * np.asarray(rgba)[..., :3]).round().astype(np.int64)
    return levels @ [2**16, 2**8, 1]


def _round_values(coloring: ValueColors) -> Sequence[float]:
    """Return values that are fit to be the ticks of a bar."""
    norm = cast(Normalize, coloring.scale.norm)
    if isinstance(norm, BoundaryNorm):
        return norm.boundaries[:: len(norm.boundaries) // 8 + 1].tolist()
    if isinstance(norm, FuncNorm):
        values = np.asarray(norm.inverse(np.array([0.03, 0.25, 0.5, 0.75, 0.97])))
        if not (coloring.target.values % 1 > 0).any():
            values = values.round()
        return [float(f"{value:.2g}") for value in values]
    locator = LogLocator(numticks=6) if isinstance(norm, LogNorm) else MaxNLocator(5)
    return locator.tick_values(*coloring.scale.get_clim())


def _scale(coloring: ValueColors) -> dict[str, Any]:
    """Return a bar's colors and values from the left, and its ticks from 0 to 1."""
    low, high = coloring.scale.get_clim()
    norm = cast(Normalize, coloring.scale.norm)
    place_of: Callable = norm
    value_at: Callable = norm.inverse
    if isinstance(norm, BoundaryNorm):  # whose bins are each as wide as the others
        places = np.linspace(0, 1, len(norm.boundaries))
        place_of = partial(np.interp, xp=norm.boundaries, fp=places)
        value_at = partial(np.interp, xp=places, fp=norm.boundaries)
    ticks = coloring.ticks() or {
        value: format_number(value) for value in _round_values(coloring)
    }
    middles = np.asarray(value_at((np.arange(BAR_STEPS) + 0.5) / BAR_STEPS))
    return {
        "colors": _as_numbers(coloring.scale.to_rgba(middles)).tolist(),
        "edges": packed(np.asarray(value_at(np.linspace(0, 1, BAR_STEPS + 1)), float)),
        "ticks": [
            [float(place_of(value)), text]
            for value, text in ticks.items()
            if low <= value <= high
        ],
    }


def _palette(coloring: Coloring, order: str) -> dict[str, Any]:
    """Return the distinct colors, that of each row, and how high each is drawn."""
    every = slice(None)
    rgb = _as_numbers(coloring.rgba(every))
    is_missing = coloring.is_missing(every)
    keys, first, colors = np.unique(
        2 * rgb + is_missing, return_index=True, return_inverse=True
    )
    top = coloring.top if order == "auto" else order
    levels = np.ones(len(keys), dtype=int)
    if top != "random":
        ranks = np.argsort(
            np.argsort(coloring.ranks(first) * (1 if top == "high" else -1))
        )
        levels += ranks * (LEVELS - 1) // len(keys)
    return {
        "palette": packed_codes(keys // 2),
        "colors": packed_codes(colors),
        "levels": packed_codes(levels * ~is_missing[first]),
        "hasBackdrop": coloring.has_backdrop,
    }


def class_column(target: Classes) -> dict[str, Any]:
    """Return the class of each row, and the names and the order of the classes."""
    is_number = not target.is_generated and all(
        type(value) in (int, float) and abs(value) < 2**53 and name == str(value)
        for value, name in zip(target.classes, target.names, strict=True)
    )
    if target.ordered:
        ranks = np.arange(len(target.names))
    elif is_number:
        ranks = np.argsort(np.argsort(target.classes))
    else:
        ranks = ranks_of(target.names, natural)
    return {
        "codes": packed_codes(target.codes),
        "names": packed_strings(target.names),
        "ranks": packed_codes(ranks),
        "isNumber": is_number,
        "isGenerated": target.is_generated,
    }


def _marks(coloring: ValueColors) -> list[dict[str, Any]]:
    """Return the lines under a bar, each for a kind of row that the script knows."""
    values = coloring.target.values
    marks = []
    if coloring.top == "high" and coloring.chance is not None and (values > 1).any():
        marks.append(("novel", "above 1", coloring.scale.to_rgba(np.array([1.5]))[0]))
    if isinstance(coloring, CountColors):
        marks.append(("zero", "0", np.array(FAINT)))
    if np.isnan(values).any():
        marks.append(("missing", coloring.missing_name, np.array(GRAY)))
    return [
        {"kind": kind, "name": name, "color": int(_as_numbers(color))}
        for kind, name, color in marks
    ]


def _number_column(coloring: ValueColors) -> dict[str, Any]:
    """Return the number of each row, and the key to their colors."""
    values = coloring.target.values
    is_score = coloring.chance is not None
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    is_single = is_score or (
        not coloring.target.is_date and np.array_equal(single, values, equal_nan=True)
    )
    return {
        "values": packed(single if is_single else values.astype(np.float64)),
        "isNumber": True,
        "isDate": coloring.target.is_date,
        "worst": coloring.top if is_score else None,
        "scale": _scale(coloring),
        "marks": _marks(coloring),
    }


def compared_as(comparable: Comparable, coloring: Coloring) -> dict[str, Any]:
    """Return whether a column is a quantity, and the codes of its categories."""
    names = coloring.target.names if isinstance(coloring.target, Classes) else []
    codes = [code for code, name in enumerate(names) if name in comparable.categories]
    return {"isQuantity": comparable.is_quantity, "categories": codes}


def color_column(coloring: Coloring, order: str) -> dict[str, Any]:
    """Return a column of the manifest that the dots can be colored by."""
    if isinstance(coloring, ValueColors):
        return _palette(coloring, order) | _number_column(coloring)
    classes = cast(ClassColors, coloring)
    return {
        "classColors": packed_codes(_as_numbers(classes.palette)),
        **_palette(classes, order),
        **class_column(classes.target),
    }
