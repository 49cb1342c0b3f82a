"""All the checks that a study's inputs allow, and what they found.

A new check is a function from a study to statements, and one entry in ``CHECKS``.
"""

import dataclasses
import html
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from .._stats import MIN_OUTLIER_ROWS
from .._utils import ColumnLike, column_names, progress
from . import group_findings, label_findings, row_findings
from .added import AddedStudy
from .columns import INPUT, LABEL_QUALITY
from .drift import DriftStudy
from .statements import Statement
from .study import Study

if TYPE_CHECKING:
    from pandas import DataFrame


class Findings(Sequence[Statement]):
    """What the checks of a map found, the most important first.

    Attributes
    ----------
    checked : tuple of str
        The kinds of finding that were sought.
    nothing_found : tuple of str
        Those of which there is none.
    """

    def __init__(self, found: Iterable[Statement], checked: Iterable[str]) -> None:
        self._found = tuple(found)
        self.checked = tuple(dict.fromkeys(checked))
        kinds = {finding.kind for finding in self._found}
        self.nothing_found = tuple(kind for kind in self.checked if kind not in kinds)

    def __len__(self) -> int:
        return len(self._found)

    @overload
    def __getitem__(self, index: int) -> Statement: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Statement]: ...

    def __getitem__(self, index: int | slice) -> Statement | Sequence[Statement]:
        return self._found[index]

    def last_line(self) -> str:
        """Return the sentence on the checks that found nothing; empty if all found."""
        if not self.checked:
            return "Nothing was checked, because no X was given."
        nothing = ", ".join(self.nothing_found)
        return f"Checked, and nothing found: {nothing}." * bool(nothing)

    def __repr__(self) -> str:
        width = max((len(finding.kind) for finding in self), default=0)
        lines = [f"  {finding.kind:<{width}}  {finding}" for finding in self]
        return "\n".join(["Findings", *lines, self.last_line()]).rstrip()

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        body = "".join(
            f'<tr title="{html.escape(each.explanation)}"><th {left}>{each.kind}</th>'
            f"<td {left}>{html.escape(each.text)}</td></tr>"
            for each in self
        )
        # These classes keep a notebook from reading a user's dollar signs as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>'
            f'<th colspan="2" {left}>Findings</th></tr></thead><tbody>{body}</tbody>'
            f"</table><p>{self.last_line()}</p></div>"
        )

    def to_frame(self) -> "DataFrame":
        """Return a line for each finding: "kind", "text", "rows" and "values"."""
        import pandas as pd

        names = ["kind", "text", "rows", "values"]
        return pd.DataFrame({n: [getattr(each, n) for each in self] for n in names})

    def to_dict(self) -> dict[str, Any]:
        """Return "findings", "checked" and "nothing_found", ready for JSON."""
        return {
            "findings": [finding.to_dict() for finding in self],
            "checked": list(self.checked),
            "nothing_found": list(self.nothing_found),
        }


class Check(NamedTuple):
    """A search for some kinds of finding."""

    kinds: tuple[str, ...]
    run: Callable[..., list[Statement]]
    is_possible: Callable[[Study], bool]
    takes_predictions: bool = False


def _has_input(study: Study) -> bool:
    """Tell whether the distinct rows are enough that silence would say anything."""
    if not INPUT.is_met(study):
        return False
    return len(study.map.reference.graph.distinct.graph) >= MIN_OUTLIER_ROWS


def _has_classes(study: Study) -> bool:
    return _has_input(study) and LABEL_QUALITY.is_possible(study)


def _has_two_sets(study: Study) -> bool:
    return isinstance(study, DriftStudy) and study.drift().p_value is not None


def _is_of_its_own_map(study: Study) -> bool:
    return _has_input(study) and bool(study.is_subject.all())


def _has_own_classes(study: Study) -> bool:
    return _is_of_its_own_map(study) and LABEL_QUALITY.is_possible(study)


def _can_judge_gaps(study: Study) -> bool:
    return (
        _is_of_its_own_map(study)
        and study.map.tree(study.components).clusters is not None
    )


def _has_columns(study: Study) -> bool:
    # Between two sets, "column" means one that changed.
    tables = study.annotations.data, study.raw_X
    has_table = any(column_names(table) for table in tables)
    return _has_input(study) and has_table and not isinstance(study, DriftStudy)


# The most important first.
CHECKS = (
    Check(
        ("drift", "flood", "topic", "column"), DriftStudy.change_findings, _has_two_sets
    ),
    Check(("leaks",), row_findings.leaks, lambda study: isinstance(study, DriftStudy)),
    Check(("labels",), label_findings.wrong_labels, _has_classes),
    Check(
        ("copies",),
        row_findings.copies,
        lambda study: INPUT.is_met(study) or study.texts is not None,
    ),
    Check(("outliers",), row_findings.outliers, _has_input),
    Check(("column",), group_findings.batch_effects, _has_columns, True),
    Check(("confusion",), label_findings.confusion, _has_own_classes),
    Check(("clusters",), group_findings.clusters, _can_judge_gaps),
    Check(("distortion",), group_findings.distortion, _is_of_its_own_map),
)
KINDS = (*dict.fromkeys(kind for check in CHECKS for kind in check.kinds), "errors")


def _run_checks(study: Study, y_pred: ColumnLike | None) -> Findings:
    found: list[Statement] = []
    checked: list[str] = []
    verbose = study.map.scoring.verbose
    with progress("findings", len(CHECKS), verbose) as advance:
        for check in CHECKS:
            if check.is_possible(study):
                found += check.run(study, *[y_pred] * check.takes_predictions)
                checked += check.kinds
            advance()
    return Findings(found, checked)


def _of_added_rows(study: AddedStudy) -> Findings:
    """Check added rows as the new set of a pair, and keep their own positions."""
    if (pooled := study.pooled()) is None:
        return Findings([], [])
    findings = _run_checks(pooled, None)
    own = [
        dataclasses.replace(f, rows=f.rows[f.rows >= pooled.n_old] - pooled.n_old)
        for f in findings
        if f.rows is not None
    ]
    return Findings(own, findings.checked)


def findings_of(study: Study, y_pred: ColumnLike | None = None) -> Findings:
    """Return all that deserves attention; with predictions, also where they fail."""
    errors = [] if y_pred is None else group_findings.errors(study, y_pred)
    if isinstance(study, AddedStudy):
        findings = _of_added_rows(study)
    else:
        findings = _run_checks(study, y_pred)
    # Whoever passes predictions asks for their errors first of all.
    kinds = ["errors"] * (y_pred is not None)
    return Findings([*errors, *findings], [*kinds, *findings.checked])
