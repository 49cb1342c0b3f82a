"""Choosing the reference: the data that an embedding is scored against."""

from .._utils import check_choice
from .running import StepRun

REFERENCES = ("auto", "input", "last_step")


class ReferenceChoice:
    """Follows the runs of the steps, and keeps the one whose input is the reference.

    It keeps no other, for each run holds a copy of the data.
    """

    run: StepRun

    def __init__(self, rule: str) -> None:
        check_choice(rule, "reference", REFERENCES)
        self.rule = rule
        self.is_settled = False

    def consider(self, run: StepRun) -> None:
        """Take in the run of the next step."""
        if not self.is_settled:
            self.run = run
            is_first_reduction = self.rule == "auto" and run.reduces
            self.is_settled = self.rule == "input" or is_first_reduction
