"""How the neighbors of the same rows differ between several maps, or their inputs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._neighbors import NeighborGraph, rank_alike
from .._stats import label_agreement, recall_of_every_row
from .._utils import Array, are_equal
from .descriptions import index_of_groups
from .frames import row_frame
from .study import Reading, Study, key_of
from .targets import Classes

if TYPE_CHECKING:
    from pandas import DataFrame

N_SHARED = 10  # neighbors that are compared


class Side(NamedTuple):
    """One of the maps that are compared."""

    study: Study
    reading: Reading


def _have_one_input(first: Study, other: Study) -> bool:
    if first.X is None or other.X is None:
        return True
    if not rank_alike(first.metric, other.metric):
        return False
    if first.X is other.X:
        return True
    A, B = first.map.matrix, other.map.matrix
    return A is None or B is None or are_equal(A, B)


class Comparison:
    """Some maps by name. Their inputs are compared if any differ, and else they are."""

    def __init__(self, sides: Mapping[str, Side]) -> None:
        self.sides = sides
        self.first_name, self.first = next(iter(sides.items()))
        studies = [side.study for side in sides.values()]
        self.has_same_rows = len({study.n_samples for study in studies}) == 1
        self.is_of_inputs = (
            self.has_same_rows
            and not all(_have_one_input(studies[0], study) for study in studies[1:])
            and all(s.base is None and s.map.matrix is not None for s in studies)
        )

    def check(self) -> None:
        """Raise unless the maps can be compared row by row."""
        if not self.has_same_rows:
            sizes = {name: side.study.n_samples for name, side in self.sides.items()}
            raise ValueError(
                f"The maps must be of the same rows, but they have {sizes}."
            )

    def graph(self, name: str) -> NeighborGraph:
        """Return the neighbors that stand for one side."""
        study, reading = self.sides[name]
        if self.is_of_inputs:
            return study.map.reference.graph
        return study.map.graph_of_points(reading.components)

    def shared(self, name: str) -> Array:
        """Return the share of each row's neighbors that the first side has too."""
        own, first = self.graph(name), self.graph(self.first_name)
        k = min(N_SHARED, own.k, first.k)
        values = recall_of_every_row(first, own, k).values
        values[np.setdiff1d(first.order, own.order)] = np.nan  # which has none here
        return values

    @property
    def classes(self) -> Classes | None:
        """The labels of the first side, if they are classes with enough rows."""
        target = self.first.study.target(self.first.reading)
        return (
            target
            if isinstance(target, Classes) and target.counts[:-1].sum() > 1
            else None
        )

    def agreement(self, name: str, classes: Classes) -> Array:
        """Return how far each row's neighbors on one side share its label."""
        study, reading = self.sides[name]
        if self.is_of_inputs:
            return study.agreement(classes).scores.values
        return study.results.once(
            ("map agreement", frozenset(reading.components), key_of(classes)),
            lambda: label_agreement(self.graph(name), classes.labels).scores.values,
        )

    def columns(self) -> dict[str, Array]:
        """Return the measures of each row, by their name in a frame."""
        self.check()
        others = list(self.sides)[1:]
        columns = {f"shared_{name}": self.shared(name) for name in others}
        if (classes := self.classes) is not None:
            for name in self.sides:
                columns[f"label_agreement_{name}"] = self.agreement(name, classes)
        return columns

    def row_frame(self) -> "DataFrame":
        """Return a line for each row."""
        study, reading = self.first
        given = {"y": study.y, "text": study.given_texts}
        names = [name for name, values in given.items() if values is not None]
        return row_frame(study, reading, names).assign(**self.columns())

    def group_frame(self, groups: Classes, by: str) -> "DataFrame":
        """Return the means of each group."""
        import pandas as pd

        present = groups.present
        means = pd.DataFrame(self.columns()).groupby(groups.codes).mean().loc[present]
        means.insert(0, "size", groups.counts[present])
        means.insert(0, "name", [groups.names[code] for code in present])
        return means.set_axis(index_of_groups(groups, by))

    def neighbors(self, row: int, k: int) -> dict[str, Array]:
        """Return the exact nearest to one row on each side; none where it has none."""
        self.check()
        found = {}
        for name in self.sides:
            index = self.graph(name).index
            place = np.flatnonzero(index.order == row)
            found[name] = place[:0]
            if len(place) and len(index.order) > 1:
                nearest = index.neighbors_of(place, min(k, len(index.order) - 1))
                found[name] = index.order[nearest.indices[0]]
        return found
