"""Rows colored by their class."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from .._analysis import Classes
from .._utils import Array
from .coloring import Coloring, LegendEntry, Rows
from .palettes import GRAY, Colors, class_palette, with_spare_colors

MAX_NAMED = 60  # classes that are each named, on the map or in the legend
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

    def adapted_to(
        self, related: Sequence[Coloring], unrelated: Sequence[Coloring]
    ) -> Coloring:
        taken = {c for each in unrelated for c in (each.by_class() or {}).values()}
        known: dict[Any, tuple[float, ...]] = {}
        for each in related:
            for value, color in (each.by_class() or {}).items():
                if color not in taken:
                    known.setdefault(value, color)
        if not known and not taken:
            return self
        colors = with_spare_colors(known, list(self._in_use()), taken)
        return type(self)(self.target, colors)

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

    def adapted_to(
        self, related: Sequence[Coloring], unrelated: Sequence[Coloring]
    ) -> Coloring:
        plain = next((each for each in related if isinstance(each, PlainColor)), self)
        return type(self)(self.target, plain.by_class())
