"""Rows colored by a number: a value of ``y``, or a score."""

import copy
import dataclasses
import datetime
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from matplotlib import colors as mcolors
from matplotlib import dates
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize

from .._analysis import EPOCH, OTHER_ROWS, ColumnType, ComputedColumn, Values
from .._utils import Array
from .coloring import Coloring, LegendEntry, Rows
from .palettes import (
    FAINT,
    GRAY,
    RAMP,
    SCORE_RAMP,
    SECOND_RAMP,
    Colors,
    as_colormap,
    is_ramp,
)

RANK_TICKS = (0, 0.5, 0.8, 0.9, 0.95, 0.99, 1)
SCORE_TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)
LEAST_DENSITY_RANGE = 1.5  # times as dense as usual, and as sparse
SKEWED = 0.2  # of a scale; if four fifths of the values take less, they look alike


def _date_ticks(low: float, high: float) -> dict[float, str]:
    """Return round dates between these days since ``EPOCH``, with their text."""
    offset = float(dates.date2num(EPOCH))  # matplotlib's own epoch is a setting
    locator = dates.AutoDateLocator(datetime.UTC)
    ticks = locator.tick_values(*dates.num2date([low + offset, high + offset]))
    formatter = dates.AutoDateFormatter(locator, datetime.UTC)
    return {t - offset: formatter(t) for t in ticks if low <= t - offset <= high}


class ValueColors(Coloring):
    """A color scale for a number, with gray for the rows that lack it."""

    target: Values
    scale: ScalarMappable
    missing_name = "missing"
    missing_color = GRAY

    def __init__(self, target: Values, scale: ScalarMappable) -> None:
        self.target, self.scale, self.label = target, scale, target.label

    def rgba(self, rows: Rows) -> Array:
        return self.scale.to_rgba(self.target.values[rows])

    def is_missing(self, rows: Rows) -> Array:
        return np.isnan(self.target.values[rows])

    def ranks(self, rows: Rows) -> Array:
        return self.target.values[rows]

    def legend_entries(self) -> list[LegendEntry]:
        n = np.count_nonzero(self.is_missing(slice(None)))
        return (
            [LegendEntry(f"{self.missing_name} ({n:,})", self.missing_color)]
            if n
            else []
        )

    def ticks(self) -> dict[float, str]:
        return _date_ticks(*self.scale.get_clim()) if self.target.is_date else {}

    def summands(self, rows: Rows) -> tuple[Array, Array]:
        values, (low, high) = self.target.values[rows], self.scale.get_clim()
        bounded = np.nan_to_num(values, posinf=high, neginf=low)
        return bounded + 1j * ~np.isnan(values), np.full(len(values), 1j)

    def mixture(self, sums: Array) -> tuple[Array, Array]:
        total, n_known, count = sums[0].real, sums[0].imag, sums[1].imag
        known = n_known > 0
        rgb = np.tile(GRAY[:3], (len(count), 1))
        rgb[known] = self.scale.to_rgba(total[known] / n_known[known])[:, :3]
        return rgb, np.where(known, count, np.minimum(count, 1.5))  # gray stays faint

    def _measures_the_same(self, other: Coloring) -> bool:
        """Tell whether one scale can serve both."""
        # Of plain numbers, dates and scores, only the last two have their own ticks.
        if isinstance(other, CountColors) and (self.target.values < 0).any():
            return False
        is_alike = (other.chance is None) == (self.chance is None)
        return is_alike and bool(other.ticks()) == bool(self.ticks())

    def adapted_to(
        self, related: Sequence[Coloring], unrelated: Sequence[Coloring]
    ) -> Coloring:
        adapted = copy.copy(self)
        for other in related:
            if other.scale is not None and self._measures_the_same(other):
                adapted = copy.copy(cast(ValueColors, other))
                adapted.target = self.target
                adapted.label = self.label
                break
        is_taken = any(each.scale and each.chance is None for each in unrelated)
        if is_taken and self.chance is None:
            adapted.scale = _scale(SECOND_RAMP, cast(Normalize, adapted.scale.norm), {})
        return adapted

    def only(self, mask: Array) -> Coloring:
        some = copy.copy(self)
        values = np.where(mask, self.target.values, np.nan)
        some.target = dataclasses.replace(self.target, values=values)
        some.scale = ScalarMappable(
            self.scale.norm, self.scale.cmap.with_extremes(bad=FAINT)
        )
        some.missing_name, some.missing_color, some.has_backdrop = (
            OTHER_ROWS,
            FAINT,
            True,
        )
        return some

    def is_explained_by(self, other: Coloring) -> bool:
        return other.scale is self.scale

    def scatter_keywords(self, rows: Rows) -> dict[str, Any]:
        return {
            "c": self.target.values[rows],
            "cmap": self.scale.cmap,
            "norm": self.scale.norm,
            "plotnonfinite": True,
        }


class ScoreColors(ValueColors):
    """A score, on a scale that is the same in every figure and that marks chance."""

    chance: float
    missing_name = "not scored"
    has_backdrop = True
    usual_ticks: Sequence[float] = SCORE_TICKS

    def __init__(
        self, target: Values, scale: ScalarMappable, chance: float | None
    ) -> None:
        super().__init__(target, scale)
        self.chance, self.marks_chance = chance or 0.0, chance is not None

    def ticks(self) -> dict[float, str]:
        usual = self.usual_ticks
        if not self.marks_chance:
            return {tick: f"{tick:g}" for tick in usual}
        ticks = {tick: f"{tick:g}" for tick in usual if abs(tick - self.chance) > 0.04}
        return dict(sorted((ticks | {self.chance: "chance"}).items()))

    def describe(self, row: int) -> str:
        value = self.target.values[row]
        return self.missing_name if np.isnan(value) else f"{value:.2f}"

    def _measures_the_same(self, other: Coloring) -> bool:
        return super()._measures_the_same(other) and other.label == self.label


class OutlierColors(ScoreColors):
    """An outlier score, in cool colors up to 1 and in warm ones beyond."""

    def ticks(self) -> dict[float, str]:
        return {0: "0", 0.5: "0.5", 1: "1", 1.5: "1.5", 2: "≥ 2"}


class DensityColors(ValueColors):
    """How many times as dense as usual the input is, on a logarithmic scale."""

    def ticks(self) -> dict[float, str]:
        low, high = self.scale.get_clim()
        return {low: f"{low:.2g}× (loose)", 1: "usual", high: f"{high:.2g}× (tight)"}


class CountColors(ValueColors):
    """A number that is zero in most rows, such as a gene's count. Those are faint."""

    top = "high"
    has_backdrop = True

    def is_missing(self, rows: Rows) -> Array:
        return ~(self.target.values[rows] > 0)

    def legend_entries(self) -> list[LegendEntry]:
        values = self.target.values
        entries = [LegendEntry("0", FAINT)]
        if n := np.count_nonzero(np.isnan(values)):
            entries.append(
                LegendEntry(f"{self.missing_name} ({n:,})", self.missing_color)
            )
        return entries


def _scale(colormap: Colormap, norm: Normalize, given: Mapping) -> ScalarMappable:
    """Return a scale, with what the user gave in ``scatter_kwargs`` winning."""
    colormap = mpl.colormaps.get_cmap(given.get("cmap", colormap)).with_extremes(
        bad=GRAY
    )
    scale = ScalarMappable(given.get("norm", norm), colormap)
    if not scale.norm.scaled():
        scale.norm.autoscale_None(np.array([norm.vmin, norm.vmax]))
    if "vmin" in given or "vmax" in given:
        scale.set_clim(given.get("vmin"), given.get("vmax"))
    return scale


def _stretch(score: Array) -> Array:
    return 1 - np.sign(1 - score) * np.sqrt(np.abs(1 - score))


def _unstretch(position: Array) -> Array:
    return 1 - (1 - position) * np.abs(1 - position)


def color_values(target: Values, colors: Colors, given: Mapping) -> ValueColors:
    """Color the rows by their values, on a scale that spans the finite ones."""
    if isinstance(colors, Mapping):
        raise ValueError(
            "colors maps classes, but y is continuous. Pass a colormap, or "
            'y_type="categorical".'
        )
    colormap = RAMP if colors is None else as_colormap(colors)
    if colormap is None:
        colormap = mcolors.LinearSegmentedColormap.from_list("colors", colors)
    finite = np.isfinite(target.values)
    low = float(np.min(target.values, where=finite, initial=np.inf))
    high = float(np.max(target.values, where=finite, initial=-np.inf))
    if not low < high:
        low, high = (low - 1, low + 1) if low == high else (0, 1)
    is_mostly_zero = low == 0 and np.sum(target.values == 0) > finite.sum() / 2
    if is_mostly_zero and not {"norm", "vmin"} & given.keys():
        least = np.min(target.values, where=target.values > 0, initial=high)
        scale = _scale(colormap, Normalize(least / 2, high), given)
        scale.set_cmap(scale.cmap.with_extremes(under=FAINT))
        return CountColors(target, scale)
    return ValueColors(target, _scale(colormap, Normalize(low, high), given))


def colored_by_rank(coloring: ValueColors) -> ValueColors | None:
    """Return a scale on which skewed values differ in color; None if they are not."""
    values = coloring.target.values
    values = np.sort(values[np.isfinite(values) & ~coloring.is_missing(slice(None))])
    if len(values) < 20:
        return None
    least, low, high, most = np.quantile(values, [0, 0.1, 0.9, 1])
    if not high - low < SKEWED * (most - least):
        return None
    knots = np.unique(np.quantile(values, np.linspace(0, 1, 65), method="nearest"))
    ranks = values.searchsorted(knots) + values.searchsorted(knots, "right")
    places = (ranks - ranks[0]) / (ranks[-1] - ranks[0])
    # What lies beyond the ends, such as the zeros of a count, stays beyond them.
    knots = np.r_[2 * least - most, knots, 2 * most - least]
    places = np.r_[-1, places, 2]
    functions = (
        partial(np.interp, xp=knots, fp=places),
        partial(np.interp, xp=places, fp=knots),
    )
    ranked = copy.copy(coloring)
    norm = mcolors.FuncNorm(functions, least, most)
    ranked.scale = ScalarMappable(norm, coloring.scale.cmap)
    return ranked


def color_density(target: Values, colors: Colors, given: Mapping) -> DensityColors:
    """Color the rows by their density. An even one must not fill the whole scale."""
    values = target.values
    known = values[np.isfinite(values) & (values > 0)]
    low, high = np.quantile(np.append(known, 1), [0.02, 0.98])
    norm = mcolors.LogNorm(
        min(low, 1 / LEAST_DENSITY_RANGE), max(high, LEAST_DENSITY_RANGE)
    )
    colormap = as_colormap(colors)
    colormap = colormap if colormap is not None and is_ramp(colormap) else RAMP
    return DensityColors(target, _scale(colormap, norm, given))


def color_score(
    column: ComputedColumn,
    target: Values,
    chance: float | None,
    colors: Colors,
    given: Mapping,
) -> ScoreColors:
    """Color the rows by a score on its fixed scale, the worst warmest and on top."""
    colormap = as_colormap(colors)
    if colormap is None or not is_ramp(colormap):
        colormap = SCORE_RAMP.reversed() if column.worst == "high" else SCORE_RAMP
    coloring: ScoreColors
    if column.dtype is ColumnType.OUTLIER_SCORE:
        coloring = OutlierColors(target, _scale(colormap, Normalize(0, 2), given), 1)
    elif column.dtype is ColumnType.RANK_SCORE:
        # Most rank scores are above 0.9, so that end gets more of the scale.
        norm = mcolors.FuncNorm((_stretch, _unstretch), 0, 1)
        coloring = ScoreColors(target, _scale(colormap, norm, given), chance)
        coloring.usual_ticks = RANK_TICKS
    else:
        coloring = ScoreColors(target, _scale(colormap, Normalize(0, 1), given), chance)
    coloring.top = column.worst or "low"
    return coloring
