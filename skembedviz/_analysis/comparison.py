"""How the neighbors of the same rows differ between several maps, or their inputs."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from .._neighbors import NeighborGraph, rank_alike
from .._stats import AGREEMENT_NEIGHBORS, label_agreement, recall_of_every_row
from .._utils import Array, are_equal, format_share
from .columns import CLASSES, PREFIX, ColumnType, Computed, ComputedColumn
from .frames import Grouping, row_frame
from .groups import index_of_groups
from .methods import listed, map_statements, software_statement
from .statements import Statement
from .study import Study
from .targets import Classes

if TYPE_CHECKING:
    from pandas import DataFrame

N_SHARED = 10  # neighbors that are compared


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelStudy(Study):
    """A map that shows the regions of ``first``, another map of the same rows."""

    first: Study

    @cached_property
    def _first(self) -> Study:
        return self.first.with_settings(self.settings)

    def owner_of(self, grouping: str) -> Study:
        return self if grouping == "cluster" else self._first


def with_regions_of(study: Study, first: Study | None) -> Study:
    """Return a study that shows the regions of ``first``; with None, its own."""
    if type(study) not in (Study, PanelStudy):  # such as added rows, which have a map
        return study
    if first is None or first.n_samples != study.n_samples:
        return study.as_kind(Study) if isinstance(study, PanelStudy) else study
    if isinstance(study, PanelStudy) and study.first.cache is first.cache:
        return dataclasses.replace(study, first=first)  # no input has changed
    return study.as_kind(PanelStudy, first=first)


def _mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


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

    def __init__(self, studies: Mapping[str, Study]) -> None:
        self.studies = studies
        self.first_name, self.first = next(iter(studies.items()))
        each = list(studies.values())
        self.has_same_rows = len({study.n_samples for study in each}) == 1
        self.is_of_inputs = (
            self.has_same_rows
            and not all(_have_one_input(self.first, study) for study in each[1:])
            and all(s.fitted is s and s.map.matrix is not None for s in each)
        )

    def check(self) -> None:
        """Raise unless the maps can be compared row by row."""
        if not self.has_same_rows:
            sizes = {name: study.n_samples for name, study in self.studies.items()}
            raise ValueError(
                f"The maps must show the same rows, but they have {sizes}."
            )

    def graph(self, name: str) -> NeighborGraph:
        """Return the neighbors that stand for one map."""
        study = self.studies[name]
        if self.is_of_inputs:
            return study.map.reference.graph
        return study.map.graph_of_points(study.components)

    def shared(self, name: str) -> Array:
        """Return the share of each row's neighbors that the first map has too."""
        own, first = self.graph(name), self.graph(self.first_name)
        k = min(N_SHARED, own.k, first.k)
        values = recall_of_every_row(first, own, k).values
        values[np.setdiff1d(first.order, own.order)] = np.nan  # which has none here
        return values

    @property
    def classes(self) -> Classes | None:
        """The labels of the first map, if they are classes with enough rows."""
        return cast(Classes, self.first.target) if CLASSES.is_met(self.first) else None

    def agreement(self, name: str, classes: Classes) -> Array:
        """Return how far each row's neighbors on one map share its label."""
        study = self.studies[name]
        if self.is_of_inputs:
            return study.agreement(classes).scores.values
        return study.cache.once(
            ("map agreement", frozenset(study.components), classes.key),
            lambda: label_agreement(self.graph(name), classes.labels).scores.values,
        )

    def columns(self) -> list[ComputedColumn]:
        """Return the measures of each row, as columns of the first map."""
        self.check()
        what = "input" if self.is_of_inputs else "map"

        def column(name: str, meaning: str, measure: partial) -> ComputedColumn:
            def function(_: Study) -> Computed:
                return Computed(measure())

            return ComputedColumn(
                name,
                ColumnType.SCORE,
                meaning,
                function,
                worst="low",
                at_hand=function,
                title=name,
            )

        meaning = (
            f"The share of a row's {N_SHARED} nearest in that {what} that are among "
            f"its nearest in {self.first_name}."
        )
        columns = [
            column(f"shared_{name}", meaning, partial(self.shared, name))
            for name in list(self.studies)[1:]
        ]
        if (classes := self.classes) is not None:
            meaning = (
                f"How far a row's neighbors in that {what} share its label, 0 to 1."
            )
            for name in self.studies:
                measure = partial(self.agreement, name, classes)
                columns.append(column(f"label_agreement_{name}", meaning, measure))
        return columns

    def _measures(self) -> dict[str, Array | Classes]:
        return {c.name: c.compute(self.first).values for c in self.columns()}

    def row_frame(self) -> "DataFrame":
        """Return a line for each row. It has none of the user's named columns."""
        annotations = self.first.annotations
        given = {"y": annotations.y, "text": annotations.texts}
        names = [name for name, values in given.items() if values is not None]
        frame = row_frame(self.first, [PREFIX + name for name in names])
        return frame.set_axis(names, axis=1).assign(**self._measures())

    def group_frame(self, grouping: Grouping) -> "DataFrame":
        """Return the means of each group."""
        import pandas as pd

        groups = grouping.classes
        present = groups.present
        means = pd.DataFrame(self._measures()).groupby(groups.codes).mean().loc[present]
        means.insert(0, "size", groups.counts[present])
        means.insert(0, "name", [groups.names[code] for code in present])
        return means.set_axis(index_of_groups(groups, grouping.name))

    @property
    def chance(self) -> float:
        """The share of their neighbors that two unrelated maps have in common."""
        return min(N_SHARED / max(self.first.n_samples - 1, 1), 1)

    def _compared(self) -> list[Statement]:
        """State what the maps, or their inputs, have in common."""
        if not self.has_same_rows or len(self.studies) == 1:
            return []
        where = "in the inputs" if self.is_of_inputs else "on the maps"
        shares = [
            f"{_mean(self.shared(name)):.0%} with {name}"
            for name in list(self.studies)[1:]
        ]
        k = min(N_SHARED, self.first.n_samples - 1)
        text = (
            f"Of each row's {k} nearest neighbors {where}, {self.first_name} shares "
            f"on average {listed(shares, 'other')} ({format_share(self.chance)} by "
            "chance)."
        )
        statements = [Statement("shared_neighbors", text)]
        if (classes := self.classes) is not None:
            means = [
                f"{_mean(self.agreement(name, classes)):.2f} for {name}"
                for name in self.studies
            ]
            text = (
                f"The mean label agreement among up to {AGREEMENT_NEIGHBORS} neighbors "
                f"{where} is {listed(means, 'value')} (about "
                f"{classes.chance_agreement:.2f} by chance)."
            )
            statements.append(Statement("label_agreement", text))
        if self.is_of_inputs:
            text = (
                "Each map is scored against its own input, so those scores do not "
                "rank the inputs."
            )
            statements.append(Statement("own_inputs", text))
        return statements

    def methods(self, is_aligned: bool) -> list[Statement]:
        """State all that a paper must say of the panels."""
        statements = []
        for name, study in self.studies.items():
            is_turned = is_aligned and name != self.first_name
            statements.append(Statement("panel", f"Panel {name}:"))
            statements += map_statements(study, is_turned=is_turned)
        if is_aligned and len(self.studies) > 1:
            text = (
                f"The later maps were rotated or mirrored onto {self.first_name} "
                "(orthogonal Procrustes), which changes no distance."
            )
            statements.append(Statement("aligned", text))
        software = software_statement(list(self.studies.values()))
        return [*statements, *self._compared(), software]

    def statements(self, name: str) -> list[Statement]:
        """State what compares from input to input, if the inputs differ."""
        if not self.is_of_inputs:
            return []
        statements = []
        if (classes := self.classes) is not None:
            agreement = _mean(self.agreement(name, classes))
            statements.append(
                Statement(
                    "label_agreement",
                    f"input: label agreement {agreement:.2f}",
                    "How far the rows most like a row share its label, from 0 to 1; "
                    f"random labels give about {classes.chance_agreement:.2f}. This "
                    "compares from input to input.",
                    {"label_agreement": agreement, "chance": classes.chance_agreement},
                )
            )
        if name != self.first_name:
            shared = _mean(self.shared(name))
            prefix = "" if statements else "input: "
            statements.append(
                Statement(
                    "shared_neighbors",
                    f"{prefix}{shared:.0%} of neighbors as in the first",
                    f"Of the {N_SHARED} rows most like a row, {shared:.0%} are the "
                    "same as in the first input; by chance, "
                    f"{format_share(self.chance)}.",
                    {"shared": shared, "chance": self.chance},
                )
            )
        first = Statement(
            "first_input",
            "input: the one that others are held against",
            "The other inputs are compared with this one.",
        )
        return statements or [first]

    def neighbors(self, row: int, k: int) -> dict[str, Array]:
        """Return the exact nearest to one row of each map; none where it has none."""
        self.check()
        found = {}
        for name in self.studies:
            index = self.graph(name).index
            place = np.flatnonzero(index.order == row)
            found[name] = place[:0]
            if len(place) and len(index.order) > 1:
                nearest = index.neighbors_of(place, min(k, len(index.order) - 1))
                found[name] = index.order[nearest.indices[0]]
        return found
