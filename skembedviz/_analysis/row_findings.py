"""The checks of single rows: copies, leaks between two sets, and outliers."""

from collections import Counter

import numpy as np

from .._stats import find_outliers, wild_values
from .._utils import (
    Array,
    column_names,
    dense,
    format_count,
    format_number,
    format_share,
    is_sparse,
)
from .drift import DriftStudy
from .features import Features, unusual_values
from .statements import Statement
from .study import Study
from .targets import Classes
from .texts import excerpt

N_EXPLAINED = 200  # outliers, whose columns are read
N_WILD_COLUMNS = 2  # that are told
DOMINANT_COLUMN = 2  # times as far out as the next column, with which one is the cause


def _caveat(study: Study) -> str:
    """Return a sentence on an approximate search, if the neighbors are from one."""
    reference = study.map.reference
    if reference.matrix is None or (recall := reference.graph.found.recall) == 1:
        return ""
    return f" A quick search found {format_share(recall)} of the nearest rows."


def _label_conflicts(study: Study, originals: Array) -> Array:
    """Tell which rows are in a group of copies that has several labels."""
    if not isinstance(study.target, Classes):
        return np.zeros(len(originals), dtype=bool)
    labels = study.target.labels
    pairs = np.unique(np.c_[originals, labels][labels >= 0], axis=0)
    return np.bincount(pairs[:, 0], minlength=len(originals))[originals] > 1


def _what_copies_are(study: Study) -> str:
    texts = " Texts count too if only case, spaces and punctuation differ."
    return (
        "A copy equals another row, or is far closer to it than neighbors usually are."
        + texts * (study.texts is not None)
        + _caveat(study)
    )


def copies(study: Study) -> list[Statement]:
    """State how many rows repeat an earlier one of their set."""
    originals = study.notable_originals()
    each = np.arange(study.n_samples)
    is_told = study.is_subject.copy()
    if isinstance(study, DriftStudy):  # whose leaks and floods are told by themselves
        keys = 2 * originals + study.is_new
        _, firsts, stacks = np.unique(keys, return_index=True, return_inverse=True)
        originals = firsts[stacks]
        for flood in study.floods():
            is_told[flood.rows] = False
    sizes = np.bincount(originals, minlength=len(each))[originals]
    rows = np.flatnonzero(is_told & (sizes > 1))
    if len(rows) == 0:
        return []
    conflicts = _label_conflicts(study, originals)
    rows = rows[np.lexsort((rows, originals[rows], -sizes[rows], ~conflicts[rows]))]
    n_groups = len(np.unique(originals[rows]))
    n_copies, largest = len(rows) - n_groups, int(sizes[rows].max())
    n_conflicts = len(np.unique(originals[rows[conflicts[rows]]]))
    text = (
        f"{format_count(n_copies, 'row')} {'repeats' if n_copies == 1 else 'repeat'} "
        "an earlier one, exactly or nearly."
    )
    if largest > 2:
        text += f" The largest group has {largest:,}."
    if n_conflicts:
        noun = "group" if largest > 2 else "pair"
        text += f" In {format_count(n_conflicts, noun)} the labels differ."
    values = {
        "n_copies": n_copies,
        "n_groups": n_groups,
        "largest_group": largest,
        "n_label_conflicts": n_conflicts,
    }
    hint = ' Drop the rows that have a "copy_of" to keep one of each.'
    return [Statement("copies", text, _what_copies_are(study) + hint, values, rows)]


def leaks(study: DriftStudy) -> list[Statement]:
    """State how many new rows repeat an old one."""
    originals = study.notable_originals()
    is_leak = study.is_new & (originals < study.n_old)
    for flood in study.floods():
        is_leak[flood.rows] = False
    if not is_leak.any():
        return []
    rows = np.flatnonzero(is_leak)
    share = len(rows) / study.is_new.sum()
    verb = "repeats" if len(rows) == 1 else "repeat"
    count = f"{format_count(len(rows), 'new row')} ({format_share(share)})"
    text = f"{count} {verb} an old one, exactly or nearly."
    n_conflicts = 0
    if isinstance(study.target, Classes):
        own, theirs = study.target.labels[[rows, originals[rows]]]
        differs = (own != theirs) & (own >= 0) & (theirs >= 0)
        rows, n_conflicts = rows[np.argsort(~differs, kind="stable")], differs.sum()
    if n_conflicts:
        text += (
            f" {n_conflicts:,} {'has' if n_conflicts == 1 else 'have'} another label."
        )
    return [
        Statement(
            "leaks",
            text,
            "If the old rows train a model and the new ones test it, this is data "
            f"leakage: the test is too easy. {_what_copies_are(study)}",
            {
                "n_leaks": len(rows),
                "share": share,
                "n_label_conflicts": n_conflicts,
                "originals": originals[rows],
            },
            rows,
        )
    ]


def _users_numbers(study: Study) -> Features | None:
    """Return the columns of numbers as the user gave them, before any scaling."""
    raw = study.raw_X
    if isinstance(raw, np.ndarray) and raw.ndim == 2 and raw.dtype.kind in "iuf":
        return None if study.metric == "precomputed" else Features(raw, None)
    table = next((t for t in study.tables[:1] if not t.has_shares), None)
    is_given = raw is study.X or column_names(raw) is not None
    return table if is_given and study.vectorizer is None else None


def _cause(study: Study, rows: Array) -> tuple[str, int, float] | None:
    """Return the column that alone puts most of some rows far out, if one does.

    The result is its name, for how many rows it does so, and the first one's value.
    """
    if (table := _users_numbers(study)) is None:
        return None
    others = np.setdiff1d(np.arange(study.n_samples), rows)
    usual = table._replace(matrix=table.matrix[others[:: len(others) // 10_000 + 1]])
    causes = {}
    for row, effects in zip(rows, unusual_values(table, rows, usual), strict=True):
        sizes = [*(abs(effect.size) for effect in effects), 0, 0]
        if sizes[0] > DOMINANT_COLUMN * max(sizes[1], 2):
            causes[row] = effects[0].feature
    for name, count in Counter(causes.values()).most_common(1):
        if 2 * count >= len(rows):
            row = next(row for row in causes if causes[row] == name)
            place = next(
                i for i in range(table.matrix.shape[1]) if table.name(i) == name
            )
            return name, count, float(dense(table.matrix[[row]])[0, place])
    return None


def _far_rows(study: Study, is_told: Array) -> list[Statement]:
    """State the rows that lie far from all others, and the column that does it."""
    rows, distances = find_outliers(study.map.reference.graph)
    rows, distances = rows[is_told[rows]], distances[is_told[rows]]
    if len(rows) == 0:
        return []
    is_one = len(rows) == 1
    least = distances.min()
    times = f"{int(least):,}" if least >= 10 else int(10 * least) / 10
    text = (
        f"{format_count(len(rows), 'row')} {'lies' if is_one else 'lie'} far from all "
        f"others: {'about' if is_one else 'at least'} {times} times the usual distance."
    )
    values = {"n_outliers": len(rows), "distance": distances.min(), "column": None}
    if cause := _cause(study, rows[:N_EXPLAINED]):
        name, count, value = cause
        which = "" if count == min(len(rows), N_EXPLAINED) else " of most"
        example = "which is" if is_one else "such as"
        column, shown = excerpt(name, 40, 1), format_number(value)
        text += f" The cause{which} is `{column}`, {example} {shown}."
        values["column"] = name
    explanation = (
        "Their 15th nearest row is much farther than that of any other row, beyond "
        "what a heavy tail explains. Look for a typo, or a code for a missing value."
    )
    return [Statement("outliers", text, explanation + _caveat(study), values, rows)]


def _wild_values(study: Study, is_told: Array) -> list[Statement]:
    """State the columns with the most values that lie far beyond all others."""
    table = _users_numbers(study)
    if table is None or is_sparse(table.matrix):
        return []
    found = {c: rows[is_told[rows]] for c, rows in wild_values(table.matrix).items()}
    findings = []
    for column in sorted(found, key=lambda c: -len(found[c]))[:N_WILD_COLUMNS]:
        if len(rows := found[column]):
            name, value = table.name(column), float(table.matrix[rows[0], column])
            has, example = (
                ("has", "which is") if len(rows) == 1 else ("have", "such as")
            )
            findings.append(
                Statement(
                    "outliers",
                    f"{format_count(len(rows), 'row')} {has} a wild value in "
                    f"`{excerpt(name, 40, 1)}`, {example} {format_number(value)}.",
                    "Such values are at least four times as far from the median as any "
                    "other. "
                    "Look for a typo, or a code for a missing value.",
                    {"n_outliers": len(rows), "column": name, "value": value},
                    rows,
                )
            )
    return findings


def outliers(study: Study) -> list[Statement]:
    """State the rows that are far from all others, overall or else in one column."""
    is_told = study.is_subject.copy()
    for flood in study.floods() if isinstance(study, DriftStudy) else ():
        is_told[flood.rows] = False
    findings = _far_rows(study, is_told)
    for finding in findings:
        is_told[finding.rows] = False
    return findings + _wild_values(study, is_told)
