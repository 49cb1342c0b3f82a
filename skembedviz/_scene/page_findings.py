"""The findings on a page: the rows of each, and the column that shows it."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from .._analysis import Classes, Findings, Statement
from .._utils import Array
from .page_columns import RowSet

# By kind, our columns that show a finding, the best first. "y" is the labels.
SHOWN_BY = {
    "drift": ("new_share", "novelty"),
    "topic": ("change", "region"),
    "flood": ("set",),
    "leaks": ("set",),
    "labels": ("label_quality",),
    "copies": ("copy_of",),
    "outliers": ("novelty",),
    "confusion": ("label_agreement",),
    "clusters": ("cluster",),
    "distortion": ("recall",),
    "errors": ("y",),
}
# The column that the table shows first, where that is not the one of the colors.
LISTED_BY = {"confusion": "label_quality", "copies": "copy_of"}


class PageFinding(NamedTuple):
    """What a click on a finding shows. The columns are titles; None is any."""

    statement: Statement
    rows: Array  # positions on the page, the clearest first
    color: str | None
    leading: str | None


def _pair_of_classes(finding: Statement, rows: RowSet) -> Array | None:
    """Return the rows of the two classes that a finding says are mixed, if it does."""
    target = rows.study.target
    if "classes" not in finding.values or not isinstance(target, Classes):
        return None
    known = target.names if finding.kind == "confusion" else target.classes
    codes = [code for code, c in enumerate(known) if c in finding.values["classes"]]
    return np.flatnonzero(np.isin(target.codes, codes))


def _page_finding(finding: Statement, own: RowSet, start: int) -> PageFinding:
    titles = {c.computed.name: t for t, c in own.columns.items() if c.computed}
    if "y" in own.roles:
        titles["y"] = own.roles["y"]
    rows = finding.rows
    if rows is None or len(rows) == 0:
        rows = np.arange(own.study.n_samples)
    names: Sequence[str] = SHOWN_BY.get(finding.kind, ())
    if (both := _pair_of_classes(finding, own)) is not None:
        rows, names = np.append(rows, np.setdiff1d(both, rows)), ["y"]
    elif finding.kind == "copies" and finding.values["n_label_conflicts"]:
        names = ["y"]
    color = next((titles[name] for name in names if name in titles), None)
    leading = titles.get(LISTED_BY.get(finding.kind, ""), color)
    column = own.columns.get(cast(str, finding.values.get("column")))
    if column is not None and column.computed is None:
        leading = finding.values["column"]
        if column.coloring.is_missing(rows).mean() < 0.5:  # or most would be gray
            color = leading
    return PageFinding(finding, start + rows, color, leading)


def page_findings(
    sets: Sequence[RowSet], findings: Sequence[Findings | None], prefixes: Sequence[str]
) -> tuple[list[PageFinding], list[str]]:
    """Return the findings of all sets, and the sentences on what was not found."""
    shown, notes, start = [], [], 0
    for rows, own, prefix in zip(sets, findings, prefixes, strict=True):
        if own is not None and own.checked:
            shown += [
                _page_finding(each.with_text(prefix + each.text), rows, start)
                for each in own
            ]
            notes += [prefix + own.last_line()] if own.nothing_found else []
        start += rows.study.n_samples
    return shown, notes
