"""What every way of coloring the rows offers to a renderer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.typing import ColorType

from .._analysis import Classes, Values
from .._utils import Array

Rows: TypeAlias = Array | slice | list[int]


class LegendEntry(NamedTuple):
    """One line of a legend."""

    name: str
    color: ColorType | None  # None where the line stands for rows of many colors
    codes: Sequence[int] = ()  # of the classes that it stands for


class Coloring(ABC):
    """The color of each row, and the key that explains it.

    Attributes
    ----------
    scale : ScalarMappable or None
        What a colorbar shows; None if there is none.
    label : str
        The title of the colorbar.
    chance : float or None
        For a score, that of a random map, or the most that ordinary rows have.
    top : {"random", "high", "low"}
        Which values are drawn on top, unless the user says.
    marks_chance : bool
        Whether ``chance`` is known well enough to be shown.
    has_backdrop : bool
        Whether the gray rows are drawn smaller, for the others are what matters.
    """

    scale: ScalarMappable | None = None
    label = ""
    chance: float | None = None
    top = "random"
    has_backdrop = False
    marks_chance = True
    target: Classes | Values

    @abstractmethod
    def rgba(self, rows: Rows) -> Array:
        """Return the colors of these rows, of shape (n_rows, 4)."""

    @abstractmethod
    def is_missing(self, rows: Rows) -> Array:
        """Tell which of these rows are gray, for want of a label or a value."""

    @abstractmethod
    def ranks(self, rows: Rows) -> Array:
        """Return numbers that put these rows in order, from low to high."""

    def describe(self, row: int) -> str:
        """Return the label or the value of one row."""
        return self.target.describe(row)

    @abstractmethod
    def legend_entries(self) -> list[LegendEntry]:
        """Return the lines of the legend."""

    @abstractmethod
    def ticks(self) -> dict[float, str]:
        """Return the marks of the colorbar; none where any round numbers will do."""

    @abstractmethod
    def summands(self, rows: Rows) -> tuple[Array, Array]:
        """Return four numbers for each row, whose sums tell the color of a mixture.

        They come as two complex arrays, which halves the passes to add them up. The
        last number is 1, so that its sum counts the rows.
        """

    @abstractmethod
    def mixture(self, sums: Array) -> tuple[Array, Array]:
        """Return the RGB colors of mixtures, and how many rows each should look like.

        ``sums`` has shape (2, n_mixtures), and adds up the ``summands`` of their rows.
        """

    @abstractmethod
    def adapted_to(
        self, related: Sequence["Coloring"], unrelated: Sequence["Coloring"]
    ) -> "Coloring":
        """Return these rows in the colors of the ``related``, and not of the others."""

    @abstractmethod
    def only(self, mask: Array) -> "Coloring":
        """Return these colors for the rows of a mask, and gray for all others."""

    @abstractmethod
    def is_explained_by(self, other: "Coloring") -> bool:
        """Tell whether the key of ``other`` says what each color here means."""

    def _key(self) -> list[Any]:
        """Return all that a reader sees of the legend and the colorbar."""
        entries = [(entry.name, entry.color) for entry in self.legend_entries()]
        if self.scale is None:
            return entries
        limits = self.scale.get_clim()
        colors = self.scale.to_rgba(np.linspace(*limits, 33)).tolist()
        return [entries, limits, colors, self.label, self.ticks()]

    def has_same_key(self, other: "Coloring") -> bool:
        """Tell whether one legend and colorbar can stand for both."""
        return self._key() == other._key()

    def scatter_keywords(self, rows: Rows) -> dict[str, Any]:
        """Return the keywords that color these rows in a matplotlib scatter."""
        return {"c": self.rgba(rows)}

    def by_class(self) -> dict[Any, tuple[float, ...]] | None:
        """Return the color of each class, if the colors are those of classes."""
        return None

    def class_color(self, code: int) -> Array | None:
        """Return the color that all rows of a class share, if they do."""
        return None
