"""A map with its values turned into colors: all that is decided before drawing."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._analysis import (
    REPORT,
    Arrows,
    Classes,
    ColumnType,
    ComputedColumn,
    Statement,
    Study,
    Target,
    UserColumn,
    Y,
    excerpt,
)
from .._utils import Array
from ..metrics import QualityReport
from .coloring import Coloring
from .geometry import Edges, representative_rows
from .images import Distances, ImageSource
from .options import MapOptions

ZOOM_SLACK = 1.2  # topics of a finer level in view, for each region of the whole map
MAX_STANDING_OUT = 10_000  # rows that are drawn as markers over a density


class View(NamedTuple):
    """One set of rows at one time: what is known of them, and how to show them."""

    study: Study
    options: MapOptions  # whose settings the study has
    title: str | None = None
    fit_time: float | None = None
    images: ImageSource | None = None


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
    column, named_column : ComputedColumn or UserColumn
        What the colors show, and what the ``groups`` are.
    color_name : str
        What the first of those is called.
    coloring, y_coloring : Coloring
        The colors on show, and those of ``y``.
    caption : sequence of Statement
        What stands under the title.
    color_notes : sequence of Statement
        The part of the caption that holds only under the colors on show.
    find_scores : callable
        Returns, by title, each score of the rows that is at hand.
    finer : dict of int to callable
        For topics, each finer level by its number of topics: a function that finds it.
    neighbors_of : callable or None
        From the position of a row to those of its input neighbors, if they are known.
    distances : callable or None
        The input distances among some rows, by which thumbnails are chosen.
    base : Scene or None
        For rows that were added to a map, that map. Their neighbors are its rows.
    novel : ndarray
        The positions of the added rows that are unlike any of those.
    layers : sequence of Scene
        The sets of rows that were added to this map, from the bottom up.
    shares_regions : bool
        Whether other panels show the same regions, under one key.
    is_overlay : bool
        Whether it is drawn over another map, which has the title and the frame.
    is_explained : bool
        Whether the key of a map below says what all its colors mean.
    """

    points: Array
    target: Target
    groups: Target
    column: ComputedColumn | UserColumn
    named_column: ComputedColumn | UserColumn
    color_name: str
    coloring: Coloring
    y_coloring: Coloring
    options: MapOptions
    title: str | None
    caption: Sequence[Statement]
    color_notes: Sequence[Statement] = ()
    find_scores: Callable[[], dict[str, Array]] = dict
    finer: dict[int, Callable[[], Classes]] = field(default_factory=dict)
    images: ImageSource | None = None
    texts: Sequence[str] | None = None
    report: QualityReport | None = None
    index: Array | None = None
    axis_labels: list[str] | None = None
    arrows: Arrows | None = None
    edges: Edges | None = None
    distances: Distances | None = None
    base: "Scene | None" = None
    novel: Array = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    neighbors_of: Callable[[int], Array] | None = None
    layers: Sequence["Scene"] = ()
    shares_regions: bool = False
    is_overlay: bool = False
    is_explained: bool = False

    @property
    def shows_groups(self) -> bool:
        """Whether the colors are those of the regions or of the clusters."""
        column = self.column
        return isinstance(column, ComputedColumn) and column.dtype is ColumnType.GROUP

    def with_coloring(self, coloring: Coloring, **changes: Any) -> "Scene":
        """Return this scene with other colors for the column on show."""
        of_y = coloring if self.column is Y else self.y_coloring
        return dataclasses.replace(self, coloring=coloring, y_coloring=of_y, **changes)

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
            return self.y_coloring.by_class()
        is_column = isinstance(self.column, UserColumn)
        return self.coloring.by_class() if is_column else None

    @cached_property
    def sample(self) -> Array:
        """The positions of some drawn rows that stand for the whole map."""
        rows = representative_rows(self.groups, len(self.points))
        return rows[np.isfinite(self.points[rows, 0])]

    @cached_property
    def scores(self) -> dict[str, Array]:
        """The scores by title. They are read when first needed, for most never are."""
        return self.find_scores()

    def scores_of(self, row: int) -> dict[str, float]:
        """Return the scores that one row has, by title."""
        scores = {title: float(values[row]) for title, values in self.scores.items()}
        return {title: value for title, value in scores.items() if not np.isnan(value)}

    def describe(self, row: int) -> list[str]:
        """Return the text, the label, the position and the scores of one row."""
        lines = (
            [excerpt(self.texts[row], 48, 5)] if self.texts and self.texts[row] else []
        )
        if self.target:
            lines.append(self.target.describe(row))
        key = row if self.index is None else self.index[row]
        lines.append(f"row {row}" + ("" if str(key) == str(row) else f" (index {key})"))
        scores = self.scores_of(row)
        shows_score = self.color_name in self.scores
        if self.column is not Y and self.color_name not in scores:
            lines.append(self.describe_color(row))
        lines += [f"{title} {value:.2f}" for title, value in scores.items()]
        if self.scores and not scores and not shows_score:
            lines.append("not scored")
        if row in self.novel:
            lines.append("unlike any fitted row")
        return lines

    def describe_color(self, row: int) -> str:
        """Return what the color of one row stands for."""
        name = self.coloring.label or self.color_name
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
        column = self.column
        # Of a score of the input the few worst rows matter; of the map's, the mean.
        is_ranked = self.options.order in ("high", "low") or (
            isinstance(column, ComputedColumn)
            and column.worst is not None
            and REPORT not in column.needs
        )
        if not (is_ranked or coloring.has_backdrop):
            return np.zeros(0, dtype=np.intp)
        rows = self.drawn_rows()
        rows = rows[~coloring.is_missing(rows)]
        if coloring.has_backdrop and len(rows) <= MAX_STANDING_OUT:
            return rows
        count = min(len(self.points) // 200 + 1, MAX_STANDING_OUT) * is_ranked
        return self.in_drawing_order(rows)[max(len(rows) - count, 0) :]
