"""Rows colored by their class."""

import copy
from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np

from .._analysis import Classes
from .._utils import Array
from .coloring import Coloring, LegendEntry, Rows
from .palettes import FAINT, GRAY, Colors, class_palette, shaded, with_spare_colors

MAX_NAMED = 60  # classes that are each named, on the map or in the legend
LARGEST = 10  # classes in the legend when there are more than MAX_NAMED


class ClassColors(Coloring):
    """One color for each class, and gray for missing labels."""

    target: Classes

    def __init__(self, target: Classes, colors: Colors) -> None:
        self.target = target
        self.palette = np.vstack([class_palette(target, colors).reshape(-1, 4), GRAY])

    def _table(self) -> tuple[Array, Array]:
        """Return the distinct colors, and the number of each row's."""
        return self.palette, self.target.codes

    def rgba(self, rows: Rows) -> Array:
        palette, codes = self._table()
        return palette[codes[rows]]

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
            entries.append(
                LegendEntry(target.name(missing), tuple(self.palette[-1]), [missing])
            )
        return entries

    def ticks(self) -> dict[float, str]:
        return {}

    def summands(self, rows: Rows) -> tuple[Array, Array]:
        palette, codes = self._table()
        red, green, blue, _ = palette.T
        codes = codes[rows]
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

    def only(self, mask: Array) -> "ClassColors":
        some = copy.copy(self)
        some.target = self.target.only(mask)
        some.palette = np.vstack([self.palette[:-1], FAINT])
        some.has_backdrop = True
        return some

    def is_explained_by(self, other: Coloring) -> bool:
        return self._in_use().items() <= (other.by_class() or {}).items()

    def by_class(self) -> dict[Any, tuple[float, ...]]:
        colors = map(tuple, self.palette[:-1].tolist())
        return dict(zip(self.target.classes, colors, strict=True))

    def class_color(self, code: int) -> Array:
        return self.palette[code]


class ShadedColors(ClassColors):
    """Classes in their colors, and the ``parts`` of each in shades of that.

    The parts are numbered from 0 and largest first, and -1 is none.
    """

    def __init__(self, whole: ClassColors, parts: Array) -> None:
        self.target = whole.target
        self.palette = whole.palette
        self.parts = parts
        rows = np.unique(parts, return_index=True)[1][-(parts.max() + 1) :]
        codes = self.target.codes[rows]
        self.shades = self.palette[[*codes, -1]]
        for part, code in enumerate(codes):
            turn = int(np.count_nonzero(codes[:part] == code))
            self.shades[part] = shaded(self.palette[code], turn)

    def _table(self) -> tuple[Array, Array]:
        return self.shades, self.parts

    def only(self, mask: Array) -> ClassColors:
        some = cast(ShadedColors, super().only(mask))
        some.parts = np.where(mask, self.parts, -1)
        some.shades = np.vstack([self.shades[:-1], FAINT])
        return some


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
