"""Choosing the reference: the data that an embedding is scored against."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._neighbors import EUCLIDEAN_METRICS, Metric, squared_norms
from .._utils import Matrix, are_empty, check_choice, is_sparse, row_blocks
from .adapters import adapt
from .running import StepRun, as_numbers
from .steps import parameters

REFERENCES = ("auto", "input", "last_step")
UNIT_TOLERANCE = 1e-4  # by which the length of a stored unit vector may miss 1


def _received_a_graph(run: StepRun) -> bool:
    """Tell whether a step got, in place of rows, only some distances between them."""
    if adapt(run.step).metric() != "precomputed":
        return False
    n_rows, n_columns = np.shape(run.received)
    return is_sparse(run.received) or n_rows != n_columns


class ReferenceChoice:
    """Follows the runs of the steps, and keeps the one whose input is the reference.

    It keeps no other, for each run holds a copy of the data. The step at the position
    ``reducer`` counts as reducing even where it keeps every column.
    """

    run: StepRun
    position: int  # of that run among the steps

    def __init__(self, rule: str, reducer: int | None = None) -> None:
        check_choice(rule, "reference", REFERENCES)
        self.rule, self.reducer = rule, reducer
        self.n_runs, self.is_settled = 0, False

    def consider(self, run: StepRun) -> None:
        """Take in the run of the next step."""
        position, self.n_runs = self.n_runs, self.n_runs + 1
        if self.is_settled:
            return
        reduces = run.reduces or position == self.reducer
        if position == 0 or self._takes_over(run, reduces):
            self.run, self.position = run, position
        self.is_settled = self.rule == "input" or (self.rule == "auto" and reduces)

    def _takes_over(self, run: StepRun, reduces: bool) -> bool:
        if _received_a_graph(run):  # which stands for the rows that it was made from
            return False
        if self.rule == "last_step" or reduces:
            return True
        # If no step reduces, one that could have is measured, not a later formality.
        could_reduce = ["n_components" in parameters(r.step) for r in (self.run, run)]
        return could_reduce[1] or not could_reduce[0]


def has_unit_rows(X: Matrix) -> bool:
    """Tell whether every row has length one, but for those that are empty."""
    has_any = False
    for block in row_blocks(X):
        with np.errstate(over="ignore"):
            lengths = np.sqrt(squared_norms(block.astype(float)))[~are_empty(block)]
        if (np.abs(lengths - 1) > UNIT_TOLERANCE).any():
            return False
        has_any |= len(lengths) > 0
    return has_any


def automatic_metric(steps: Sequence[BaseEstimator], reference: Any) -> Metric:
    """Return the metric of a reference that the first of these ``steps`` received.

    Between rows of length one, the Euclidean distance and the cosine agree on the
    order. But by the first, an empty row is nearer to a text than most other texts are.
    """
    first, *later = (adapt(step).metric() for step in steps)
    if first not in EUCLIDEAN_METRICS:
        return first
    if "cosine" in later:
        return "cosine"
    numbers = as_numbers(reference)
    return "cosine" if numbers is not None and has_unit_rows(numbers) else first
