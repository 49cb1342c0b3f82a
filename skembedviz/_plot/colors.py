"""Mapping classes, values and scores to colors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import matplotlib as mpl
import numpy as np
from matplotlib import colors as mcolors
from matplotlib.cm import ScalarMappable

from .._utils.text import format_count
from .._utils.validation import Array
from ..metrics import QualityReport
from .targets import Classes, Target, Values

# The first ten stay apart from each other and from gray under the three kinds of
# color blindness. The others fill the widest gaps that remain in normal vision.
PALETTE = mcolors.to_rgba_array(
    """#326cf8 #ff6c00 #00b05c #cb005d #753abf #5cc6f6 #cb70ca #7e4e00 #d4c930 #006c89
    #0d730d #26e6a6 #e6b2e6 #a67f0d #8c597f #0d99cc #f2a67f #bf4c1a #f2597f #4c8c73
    #b233a6 #9999f2 #73cc26 #8c66e6 #99b266 #0dbfb2 #993340 #0d4ccc #b27373 #8c7fb2
    """.split()  # noqa: SIM905
)
GRAY = (0.62, 0.62, 0.62, 1.0)
# Neither ramp comes close to black or white, so both suit light and dark styles.
RAMP = mcolors.ListedColormap(mpl.colormaps["viridis"](np.linspace(0.12, 0.94, 256)))
SCORE_RAMP = mcolors.LinearSegmentedColormap.from_list(
    "scores",
    list(
        zip(
            [0, 0.3, 0.52, 0.68, 0.84, 1],
            ["#8a0f55", "#d81e4a", "#ff8420", "#d9c62b", "#2fb9a5", "#2f62e0"],
            strict=True,
        )
    ),
)
SCORES = ("trustworthiness", "continuity", "recall")


@dataclass
class ClassColors:
    """One color for each class, and gray after them for missing labels."""

    target: Classes
    palette: Array

    def rgba(self, rows: Any) -> Array:
        """Return the colors of these rows."""
        return self.palette[self.target.codes[rows]]

    def is_missing(self, rows: Any) -> Array:
        """Tell which of these rows are gray."""
        return self.target.codes[rows] == len(self.target.classes)

    def by_class(self) -> dict[Any, tuple[float, ...]]:
        """Return the mapping that a Display shows as ``colors_``."""
        return dict(
            zip(self.target.classes, map(tuple, self.palette.tolist()), strict=False)
        )


@dataclass
class ValueColors:
    """A color scale for a number, with gray for the rows that lack it."""

    target: Values
    scale: ScalarMappable
    missing_name: str = "missing"
    chance: float | None = None  # for a score, that of a random map

    def rgba(self, rows: Any) -> Array:
        """Return the colors of these rows."""
        return self.scale.to_rgba(self.target.values[rows])

    def is_missing(self, rows: Any) -> Array:
        """Tell which of these rows are gray."""
        return np.isnan(self.target.values[rows])


Coloring: TypeAlias = ClassColors | ValueColors


def _colormap(colors: Any) -> mcolors.Colormap | None:
    if isinstance(colors, str) and colors not in mpl.colormaps:
        raise ValueError(
            f"colors={colors!r} is not a colormap. For single colors, pass a list."
        )
    if isinstance(colors, str):
        return mpl.colormaps[colors]
    return colors if isinstance(colors, mcolors.Colormap) else None


def _is_ramp(colormap: mcolors.Colormap | None) -> bool:
    return colormap is not None and colormap.N > 32


def _default_palette(n: int) -> Array:
    # Past the fixed colors, steps of irrational size never repeat one.
    steps = np.outer(np.arange(1, n - len(PALETTE) + 1), [0.618034, 0.754878, 0.56984])
    hsv = steps % 1 * [1, 0.45, 0.35] + [0, 0.45, 0.58]
    return np.vstack([PALETTE, mcolors.to_rgba_array(mcolors.hsv_to_rgb(hsv))])[:n]


def _class_palette(target: Classes, colors: Any) -> Array:
    n = len(target.classes)
    if isinstance(colors, Mapping):
        present = [target.classes[code] for code in target.present]
        if absent := [value for value in present if value not in colors]:
            raise ValueError(
                f"colors has no color for the classes {absent[:10]} of y. Add them, as "
                f"in colors | {{{absent[0]!r}: 'black'}}."
            )
        return mcolors.to_rgba_array(
            [colors.get(value, GRAY) for value in target.classes]
        )
    colormap = RAMP if colors is None and target.ordered else _colormap(colors)
    if colormap is not None and _is_ramp(colormap):
        # Interpolated, so that classes outnumbering its entries still differ.
        table = colormap(np.arange(colormap.N))
        at = np.linspace(0, colormap.N - 1, n)
        return np.transpose([np.interp(at, np.arange(colormap.N), c) for c in table.T])
    if colors is None:
        palette = _default_palette(n)
        if n > len(PALETTE) and not target.declared:  # the best colors for the largest
            palette[np.argsort(-target.counts[:-1], kind="stable")] = palette.copy()
        return palette
    palette = mcolors.to_rgba_array(
        colormap(np.arange(colormap.N)) if colormap else colors
    )
    if len(palette) < n:
        given = format_count(len(palette), "color")
        raise ValueError(f"colors has {given}, but y has {n} classes.")
    return palette[:n]


def _scale(colormap: Any, norm: mcolors.Normalize, given: Mapping) -> ScalarMappable:
    """Return a scale, with what the user gave in ``scatter_kwargs`` winning."""
    colormap = mpl.colormaps.get_cmap(given.get("cmap", colormap)).with_extremes(
        bad=GRAY
    )
    scale: Any = ScalarMappable(given.get("norm", norm), colormap)
    if not scale.norm.scaled():
        scale.norm.autoscale_None([norm.vmin, norm.vmax])
    if "vmin" in given or "vmax" in given:
        scale.set_clim(given.get("vmin"), given.get("vmax"))
    return scale


def color_target(
    target: Target, n_samples: int, colors: Any, scatter_kwargs: Mapping
) -> Coloring:
    """Color the rows by ``y``; without it, they are one nameless class."""
    if target is None:
        target = Classes([None], np.broadcast_to(np.intp(0), n_samples), [""])
    if isinstance(target, Classes):
        palette = _class_palette(target, scatter_kwargs.get("cmap", colors))
        return ClassColors(target, np.vstack([palette.reshape(-1, 4), GRAY]))
    if isinstance(colors, Mapping):
        raise ValueError(
            "colors maps classes, but y is continuous. Pass a colormap, or "
            'y_type="categorical".'
        )
    colormap = RAMP if colors is None else _colormap(colors)
    if colormap is None:
        colormap = mcolors.LinearSegmentedColormap.from_list("colors", colors)
    finite = np.isfinite(target.values)
    low = float(np.min(target.values, where=finite, initial=np.inf))
    high = float(np.max(target.values, where=finite, initial=-np.inf))
    if not low < high:
        low, high = (low - 1, low + 1) if low == high else (0, 1)
    return ValueColors(
        target, _scale(colormap, mcolors.Normalize(low, high), scatter_kwargs)
    )


def _stretch(score: Any) -> Array:
    return 1 - np.sign(1 - score) * np.sqrt(np.abs(1 - score))


def _unstretch(position: Any) -> Array:
    return 1 - (1 - position) * np.abs(1 - position)


def row_scores(report: QualityReport, name: str, n_samples: int) -> Array:
    """Return one score for every row, NaN where the report has none."""
    scores = np.full(n_samples, np.nan)
    scores[report.sample_indices] = getattr(report, f"sample_{name}")
    return scores


def color_score(
    report: QualityReport,
    name: str,
    n_samples: int,
    colors: Any,
    scatter_kwargs: Mapping,
) -> ValueColors:
    """Color the rows by a score, on a scale that is the same in every figure."""
    norm: mcolors.Normalize
    if name == "recall":
        norm = mcolors.Normalize(0, 1)
        chance = report.n_neighbors / (report.n_samples - 1)
    else:  # most rank scores are above 0.9, so that end gets more of the colors
        norm, chance = mcolors.FuncNorm((_stretch, _unstretch), 0, 1), 0.5
    colormap = _colormap(colors) if _is_ramp(_colormap(colors)) else SCORE_RAMP
    target = Values(row_scores(report, name, n_samples), name)
    return ValueColors(
        target, _scale(colormap, norm, scatter_kwargs), "not scored", chance
    )
