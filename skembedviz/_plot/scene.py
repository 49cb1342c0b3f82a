"""A map with its values turned into colors: all that is decided before drawing."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._utils.validation import Array
from ..metrics import QualityReport
from .colors import (
    SCORES,
    ClassColors,
    Coloring,
    ValueColors,
    color_score,
    color_target,
)
from .frame import Footprint
from .images import ImageSource
from .labels import classes_are_apart
from .options import MapOptions
from .screen import Cloud
from .targets import FEW_CLASSES, Classes, Target, read_target


def read_colors(y: Any, n_samples: int, options: MapOptions) -> tuple[Target, Coloring]:
    """Return ``y`` and its colors, refusing the options that it cannot serve."""
    target = read_target(y, options.y_type, options.display_labels)
    if not isinstance(target, Classes):
        for name, value in (("kind", "text"), ("legend", "on_data")):
            if getattr(options, name) == value:
                raise ValueError(
                    f'{name}="{value}" needs classes: pass y, and y_type="categorical" '
                    "if it looks continuous."
                )
    options.rehearse(n_samples)
    return target, color_target(
        target, n_samples, options.colors, options.scatter_kwargs
    )


@dataclass
class Scene:
    """What one call of ``plot`` draws."""

    cloud: Cloud
    target_colors: Coloring
    source: ImageSource | None
    report: QualityReport | None
    index: Any
    options: MapOptions

    def __post_init__(self) -> None:
        self.points, self.target = self.cloud.points, self.cloud.target
        self.kind = self.options.resolved_kind(len(self.points))
        self.coloring = self.coloring_by(self.options.color_by)

    def coloring_by(self, name: str) -> Coloring:
        """Return the colors for a value of ``color_by``."""
        if name == "y":
            return self.target_colors
        if self.report is None:
            raise ValueError(
                f"color_by={name!r} needs scores: pass X, and leave n_neighbors set."
            )
        # The user's scale was chosen for what is on show, so it goes with that alone.
        options = self.options if name == self.options.color_by else MapOptions()
        return color_score(
            self.report, name, len(self.points), options.colors, options.scatter_kwargs
        )

    def class_colors(self) -> dict[Any, tuple[float, ...]] | None:
        """Return the color of each class of ``y``, if it has classes."""
        colors = self.target_colors
        if self.target is None or not isinstance(colors, ClassColors):
            return None
        return colors.by_class()

    def joining(self, host: Footprint) -> "tuple[Scene, bool]":
        """Return this scene in the colors of the map below, and if that key serves."""
        own, theirs = self.coloring, host.coloring
        if isinstance(own, ValueColors) and isinstance(theirs, ValueColors):
            scores = [c.target.name if c.chance else None for c in (own, theirs)]
            if scores[0] != scores[1] or self.options.colors is not None:
                return self, False
            own.scale = theirs.scale
            return self, True
        if not (isinstance(own, ClassColors) and isinstance(theirs, ClassColors)):
            return self, False
        known, scene = theirs.by_class(), self
        classes = [own.target.classes[code] for code in own.target.present]
        if self.options.colors is None and known.keys() >= set(classes):
            own = color_target(self.target, len(self.points), known, {})
            scene = dataclasses.replace(self, target_colors=own)
        colors = own.by_class()  # type: ignore[union-attr]
        return scene, all(colors[value] == known.get(value) for value in classes)

    def legend_kind(self) -> str | bool:
        """Return what ``legend="auto"`` stands for, or else the user's choice."""
        legend, target = self.options.legend, self.target
        if legend != "auto":
            return legend
        if not isinstance(target, Classes) or target.counts[-1]:
            return "side"
        if self.kind == "text":  # every point already bears its name
            return "side" if self.options.color_by != "y" else False
        names = [target.names[code] for code in target.present]
        fits = 1 < len(names) <= FEW_CLASSES and all(
            0 < len(n.strip()) <= 28 for n in names
        )
        return "on_data" if fits and classes_are_apart(self.cloud, target) else "side"

    def has_side_key(self, legend: str | bool) -> bool:
        """Tell whether this kind of legend leaves something to say at the side."""
        if isinstance(self.coloring, ValueColors):
            return True
        many = len(self.coloring.target.present) > FEW_CLASSES
        return self.target is not None and (legend == "side" or many)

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
