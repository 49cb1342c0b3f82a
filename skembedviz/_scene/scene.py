"""A map with its values turned into colors: all that is decided before drawing."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._utils import Array, ColumnLike
from ..metrics import QualityReport
from .class_colors import ClassColors, PlainColor
from .coloring import Coloring
from .images import ImageSource
from .options import MapOptions
from .sampling import thinned
from .targets import Classes, Target, read_target
from .value_colors import SCORES, color_score, color_values


def read_colors(
    y: ColumnLike, n_samples: int, options: MapOptions
) -> tuple[Target, Coloring]:
    """Return ``y`` as a target, and its colors; refuse options that it cannot serve."""
    target = read_target(y, options.y_type, options.display_labels)
    class_colors = options.scatter_kwargs.get("cmap", options.colors)
    if isinstance(target, Classes):
        return target, ClassColors(target, class_colors)
    for name, value in (("kind", "text"), ("legend", "on_data")):
        if getattr(options, name) == value:
            raise ValueError(
                f'{name}="{value}" needs classes: pass y, and y_type="categorical" '
                "if it looks continuous."
            )
    if target is None:
        return None, PlainColor.of(n_samples, class_colors)
    return target, color_values(target, options.colors, options.scatter_kwargs)


def score_colors(
    report: QualityReport | None, n_samples: int, options: MapOptions
) -> Coloring:
    """Return the colors of the score that ``color_by`` names, on the user's scale."""
    if report is None:
        raise ValueError(
            f"color_by={options.color_by!r} needs scores: pass X, and leave "
            "n_neighbors set."
        )
    return color_score(
        report, options.color_by, n_samples, options.colors, options.scatter_kwargs
    )


@dataclass(frozen=True, eq=False)
class Scene:
    """What one map shows, whichever renderer draws it.

    Attributes
    ----------
    points : ndarray of shape (n_samples, 2 or 3)
        The coordinates that are drawn; NaN for the rows that are left out.
    target : Classes, Values or None
        What ``y`` holds.
    colorings : dict of str to Coloring
        By their value of ``color_by``: that of "y", and the one on show.
    color_by : str
        The name of the one on show.
    """

    points: Array
    target: Target
    colorings: dict[str, Coloring]
    color_by: str
    images: ImageSource | None
    report: QualityReport | None
    index: Array | None
    title: str | None
    caption: list[str]
    axis_labels: list[str] | None

    @property
    def coloring(self) -> Coloring:
        """The colors on show."""
        return self.colorings[self.color_by]

    def recolored(self, coloring: Coloring) -> "Scene":
        """Return this scene with other colors on show."""
        colorings = self.colorings | {self.color_by: coloring}
        return dataclasses.replace(self, colorings=colorings)

    def all_colorings(self) -> dict[str, Coloring]:
        """Return every coloring that a reader could switch to, by name."""
        colorings = {"y": self.colorings["y"]}
        if self.report is not None:
            for name in SCORES:
                colorings[name] = color_score(
                    self.report, name, len(self.points), None, {}
                )
        return colorings | self.colorings

    def class_colors(self) -> dict[Any, tuple[float, ...]] | None:
        """Return the color of each class of ``y``, if it has classes."""
        return None if self.target is None else self.colorings["y"].by_class()

    @cached_property
    def sample(self) -> Array:
        """The positions of some drawn rows that stand for the whole map."""
        rows = thinned(self.target, len(self.points))
        return rows[np.isfinite(self.points[rows, 0])]

    def report_position(self, row: int) -> int | None:
        """Return where the report holds this row, if it does."""
        scored = self.report.sample_indices if self.report else np.zeros(0)
        at = int(scored.searchsorted(row))
        return at if at < len(scored) and scored[at] == row else None

    def describe(self, row: int) -> list[str]:
        """Return the label, the position and the scores of one row."""
        lines = [self.target.describe(row)] if self.target else []
        key = row if self.index is None else self.index[row]
        lines.append(f"row {row}" + ("" if str(key) == str(row) else f" (index {key})"))
        if (at := self.report_position(row)) is not None:
            lines += [
                f"{n} {getattr(self.report, f'sample_{n}')[at]:.2f}" for n in SCORES
            ]
        elif self.report is not None:
            lines.append("not scored")
        return lines

    def drawn_rows(self) -> Array:
        """Return the positions of the rows that have coordinates."""
        return np.flatnonzero(np.isfinite(self.points[:, 0]))

    def in_drawing_order(self, rows: Array) -> Array:
        """Shuffle ``rows``, so that no class hides another; the gray ones go below."""
        rows = np.random.default_rng(0).permutation(rows)
        return rows[np.argsort(~self.coloring.is_missing(rows), kind="stable")]
