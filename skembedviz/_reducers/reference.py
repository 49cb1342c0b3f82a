"""Choosing the reference: the data that an embedding is scored against."""

import numpy as np

from .._utils import check_choice, is_sparse
from .adapters import adapt
from .running import StepRun
from .steps import parameters

REFERENCES = ("auto", "input", "last_step")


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
