"""A map with its values turned into colors: all that is decided before drawing."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._analysis import ROW_SCORES, SCORES, Arrows, Classes, Target
from .._utils import Array
from ..metrics import QualityReport
from .coloring import Coloring
from .edges import Edges
from .excerpts import excerpt
from .images import ImageSource
from .likeness import Likeness
from .options import MapOptions
from .sampling import thinned

ZOOM_SLACK = 1.2  # topics of a finer level in view, for each region of the whole map
MAX_STANDING_OUT = 10_000  # rows that are drawn as markers over a density


@dataclass(frozen=True, eq=False)
class Scene:
    """What one map shows, whichever renderer draws it.

    Attributes
    ----------
    points : ndarray of shape (n_samples, 2 or 3)
        The coordinates that are drawn; NaN for the rows that are left out.
    target : Classes, Values or None
        What ``y`` holds.
    groups : Classes, Values or None
        The classes that are named on the map: those that the colors show, or else
        the target.
    colorings : dict of str to Coloring
        By their value of ``color_by``: that of "y", and the one on show.
    color_by : str
        The name of the one on show.
    color_notes : sequence of str
        The lines of the caption that hold only under those colors.
    finer : dict of int to callable
        For topics, each finer level by its number of topics: a function that finds it.
    neighbors_of : callable or None
        From the position of a row to those of its input neighbors, if they are known.
    likeness : callable or None
        The input distances among some rows, by which thumbnails are chosen.
    base : Scene or None
        For rows that were added to a map, that map. Their neighbors are its rows.
    novel : ndarray
        The positions of the added rows that are unlike any of those.
    layers : sequence of Scene
        The sets of rows that were added to this map, from the bottom up.
    shares_regions : bool
        Whether other panels show the same regions, under one key.
    is_guest : bool
        Whether it is drawn over another map, which has the title and the frame.
    is_explained : bool
        Whether the key of a map below says what all its colors mean.
    """

    points: Array
    target: Target
    groups: Target
    colorings: dict[str, Coloring]
    color_by: str
    options: MapOptions
    title: str | None
    caption: list[str]
    color_notes: Sequence[str] = ()
    finer: dict[int, Callable[[], Classes]] = field(default_factory=dict)
    images: ImageSource | None = None
    texts: Sequence[str] | None = None
    report: QualityReport | None = None
    index: Array | None = None
    axis_labels: list[str] | None = None
    arrows: Arrows | None = None
    edges: Edges | None = None
    likeness: Likeness | None = None
    base: "Scene | None" = None
    novel: Array = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    neighbors_of: Callable[[int], Array] | None = None
    layers: Sequence["Scene"] = ()
    shares_regions: bool = False
    is_guest: bool = False
    is_explained: bool = False

    @property
    def coloring(self) -> Coloring:
        """The colors on show."""
        return self.colorings[self.color_by]

    @property
    def grouping(self) -> str:
        """What the ``groups`` are: "y", "region", "cluster" or the name of a column."""
        if self.groups is self.target:
            return "y"
        return self.color_by if self.groups is self.coloring.target else "region"

    def turned(self, turn: Array | None) -> "Scene":
        """Return this scene rotated or mirrored about its middle by a matrix.

        Its axes are then no longer components, so they lose their labels.
        """
        if turn is None or len(turn) != self.points.shape[1]:
            return self
        middle = np.nanmean((self.base or self).points, axis=0)
        arrows = self.arrows
        if arrows is not None:
            arrows = arrows._replace(vectors=arrows.vectors @ turn)
        edges = self.edges
        if edges is not None:
            edges = edges._replace(ends=(edges.ends - middle) @ turn + middle)
        points = (self.points - middle) @ turn + middle
        return dataclasses.replace(
            self,
            points=points,
            arrows=arrows,
            edges=edges,
            axis_labels=None,
            base=self.base and self.base.turned(turn),
            layers=[layer.turned(turn) for layer in self.layers],
        )

    def class_colors(self) -> dict[Any, tuple[float, ...]] | None:
        """Return the color of each class of ``y``, or else of the column on show."""
        if isinstance(self.target, Classes):
            return self.colorings["y"].by_class()
        is_column = self.options.built_in is None
        return self.coloring.by_class() if is_column else None

    @cached_property
    def sample(self) -> Array:
        """The positions of some drawn rows that stand for the whole map."""
        rows = thinned(self.groups, len(self.points))
        return rows[np.isfinite(self.points[rows, 0])]

    def report_position(self, row: int) -> int | None:
        """Return where the report holds this row, if it does."""
        scored = self.report.sample_indices if self.report else np.zeros(0)
        at = int(scored.searchsorted(row))
        return at if at < len(scored) and scored[at] == row else None

    def describe(self, row: int) -> list[str]:
        """Return the text, the label, the position and the scores of one row."""
        lines = (
            [excerpt(self.texts[row], 48, 5)] if self.texts and self.texts[row] else []
        )
        if self.target:
            lines.append(self.target.describe(row))
        key = row if self.index is None else self.index[row]
        lines.append(f"row {row}" + ("" if str(key) == str(row) else f" (index {key})"))
        at = self.report_position(row)
        if self.color_by != "y" and not (self.color_by in SCORES and at is not None):
            lines.append(self.describe_color(row))
        if at is not None:
            lines += [
                f"{n} {getattr(self.report, f'sample_{n}')[at]:.2f}" for n in SCORES
            ]
        elif self.report is not None and self.color_by not in SCORES:
            lines.append("not scored")
        if row in self.novel:
            lines.append("unlike any fitted row")
        return lines

    def describe_color(self, row: int) -> str:
        """Return what the color of one row stands for."""
        name = self.coloring.label or self.color_by
        return f"{name}: {self.coloring.describe(row)}"

    def drawn_rows(self) -> Array:
        """Return the positions of the rows that have coordinates."""
        return np.flatnonzero(np.isfinite(self.points[:, 0]))

    def in_drawing_order(self, rows: Array) -> Array:
        """Return ``rows`` from the bottom up: the gray ones, then as ``order`` says.

        Rows of one rank are shuffled, so that no class hides another.
        """
        rows = np.random.default_rng(0).permutation(rows)
        coloring = self.coloring
        top = coloring.top if self.options.order == "auto" else self.options.order
        if top != "random":
            sign = 1 if top == "high" else -1
            rows = rows[np.argsort(sign * coloring.ranks(rows), kind="stable")]
        return rows[np.argsort(~coloring.is_missing(rows), kind="stable")]

    def rows_over_density(self) -> Array:
        """Return the few rows that the mean color of a pixel must not swallow."""
        coloring = self.coloring
        is_ranked = self.options.order in ("high", "low") or self.color_by in ROW_SCORES
        if not (is_ranked or coloring.has_backdrop):
            return np.zeros(0, dtype=np.intp)
        rows = self.drawn_rows()
        rows = rows[~coloring.is_missing(rows)]
        if coloring.has_backdrop and len(rows) <= MAX_STANDING_OUT:
            return rows
        count = min(len(self.points) // 200 + 1, MAX_STANDING_OUT) * is_ranked
        return self.in_drawing_order(rows)[max(len(rows) - count, 0) :]
