"""Rows colored by their class."""

from typing import Any, Self

import numpy as np

from .._utils import Array
from .coloring import Coloring, LegendEntry, Rows
from .palettes import GRAY, Colors, class_palette, with_spare_colors
from .targets import MAX_NAMED, Classes

LARGEST = 10  # classes in the legend when there are more than MAX_NAMED


class ClassColors(Coloring):
    """One color for each class, and gray for missing labels."""

    target: Classes

    def __init__(self, target: Classes, colors: Colors) -> None:
        self.target = target
        self.palette = np.vstack([class_palette(target, colors).reshape(-1, 4), GRAY])

    def rgba(self, rows: Rows) -> Array:
        return self.palette[self.target.codes[rows]]

    def is_missing(self, rows: Rows) -> Array:
        return self.target.codes[rows] == len(self.target.classes)

    def ranks(self, rows: Rows) -> Array:
        return self.target.codes[rows]

    def legend_entries(self) -> list[LegendEntry]:
        target, missing = self.target, len(self.target.classes)
        is_few = len(target.present) <= MAX_NAMED
        listed = target.largest(MAX_NAMED if is_few else LARGEST).tolist()
        entries = [
            LegendEntry(target.name(code), tuple(self.palette[code]), [code])
            for code in listed
        ]
        if others := np.setdiff1d(target.present, listed).tolist():
            entries.append(LegendEntry(f"and {len(others):,} more", None, others))
        if target.counts[missing]:
            entries.append(LegendEntry(target.name(missing), GRAY, [missing]))
        return entries

    def ticks(self) -> dict[float, str]:
        return {}

    def summands(self, rows: Rows) -> tuple[Array, Array]:
        red, green, blue, _ = self.palette.T
        codes = self.target.codes[rows]
        return (red + 1j * green).take(codes), (blue + 1j).take(codes)

    def mixture(self, sums: Array) -> tuple[Array, Array]:
        count = sums[1].imag
        totals = np.stack([sums[0].real, sums[0].imag, sums[1].real])
        return (totals / count).T, count

    def _in_use(self) -> dict[Any, tuple[float, ...]]:
        """Return the color of each class that has rows."""
        classes, colors = self.target.classes, self.by_class()
        return {classes[code]: colors[classes[code]] for code in self.target.present}

    def adapted_to(self, other: Coloring) -> Coloring:
        known, own = other.by_class() or {}, self._in_use()
        is_found = any(getattr(c.target, "noun", "") for c in (self, other))
        if is_found or not known.keys() & own.keys():
            return self
        return type(self)(self.target, with_spare_colors(known, list(own)))

    def is_explained_by(self, other: Coloring) -> bool:
        return self._in_use().items() <= (other.by_class() or {}).items()

    def by_class(self) -> dict[Any, tuple[float, ...]]:
        colors = map(tuple, self.palette[:-1].tolist())
        return dict(zip(self.target.classes, colors, strict=True))

    def class_color(self, code: int) -> Array:
        return self.palette[code]


class PlainColor(ClassColors):
    """Rows without labels: one nameless class, which needs no legend."""

    @classmethod
    def of(cls, n_samples: int, colors: Colors) -> Self:
        """Return the coloring of this many rows."""
        codes = np.broadcast_to(np.intp(0), n_samples)
        return cls(Classes([None], codes, [""]), colors)

    def legend_entries(self) -> list[LegendEntry]:
        return []
