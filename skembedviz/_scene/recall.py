"""Curves of the neighbors that several candidates keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._stats import area_above_chance
from .._utils import Array, format_count


@dataclass(frozen=True)
class RecallScene:
    """Recall against k, or at the one k ``n_neighbors`` against the dimension."""

    curves: Mapping[str, tuple[Array, Array]]
    intervals: Mapping[str, Array]
    n_samples: int
    n_neighbors: int | None
    title: str | None
    notes: Sequence[str]

    def areas(self) -> dict[str, float] | None:
        """Return the area above chance of each curve, if they are against k."""
        if self.n_neighbors is not None:
            return None
        return {
            name: area_above_chance(*curve, self.n_samples)
            for name, curve in self.curves.items()
        }

    def legend_names(self) -> list[str]:
        """Return the text of each curve in the legend."""
        areas, about = self.areas(), "≈" if self.intervals else ""
        if areas is None:
            return [str(name) for name in self.curves]
        return [f"{name} (area {about}{area:.2f})" for name, area in areas.items()]

    def caption(self) -> list[str]:
        """Return the lines under the title."""
        lines = [" · ".join([format_count(self.n_samples, "row"), *self.notes])]
        if self.n_neighbors is None:
            lines.append("area above chance: 0 is a random map, 1 a perfect one")
        return lines
