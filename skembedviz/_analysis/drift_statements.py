"""What we tell the user of a test of drift."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._stats import DRIFT_NEIGHBORS, N_SPLITS
from .._utils import Array, format_count, format_share
from ..metrics import DriftReport
from .statements import Statement
from .texts import excerpt, first_equal_texts

SIGNIFICANT = 0.05
N_NAMED = 3  # columns in a caption, and regions among the findings
MAX_NAMELESS = 5  # changed columns; more are the coordinates of vectors that moved
P_VALUE_MEANING = (
    "Rows that were split at random would hardly differ so much: the p-value is how "
    "often they do."
)
SIZE_MEANING = (
    "No smaller share of either set would have to change to make the sets alike."
)
REGION_VERBS = {
    "new": "appeared",
    "gone": "is gone",
    "grew": "grew",
    "shrank": "shrank",
}


def p_text(p_value: float) -> str:
    """Return a p-value as a caption has it."""
    return f"(p = {p_value:.3f})" if p_value < 0.1 else f"(p = {p_value:.2f})"


def _size_text(effect_size: float | None) -> str | None:
    """Return a lower bound, rounded down; None if that leaves nothing."""
    percent = int(100 * (effect_size or 0))
    return f"at least {percent}% of the new rows changed" if percent else None


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(excerpt(name, 24, 1) for name in names[:N_NAMED])
    return shown + f" and {len(names) - N_NAMED:,} more" * (len(names) > N_NAMED)


def _verdict(report: DriftReport) -> Statement:
    p_value = report.p_value
    if p_value is None:
        few = "rows" if report.n_groups is None else "rows or groups"
        text = f"too few {few} to tell whether the sets differ"
        explanation = "Do not take the sets as alike, or as unlike."
    elif p_value < SIGNIFICANT:
        text, explanation = f"the sets differ {p_text(p_value)}", P_VALUE_MEANING
    else:
        text = f"no difference found {p_text(p_value)}"
        explanation = (
            "Rows that were split at random can differ as much: the p-value is how "
            "often. A small change may still be there."
        )
    values = {"p_value": p_value, "effect_size": report.effect_size}
    return Statement("drift", text, explanation, values)


def _repeats(report: DriftReport, has_texts: bool) -> list[Statement]:
    """State that new rows repeat old ones, or else how many rows repeat at all."""
    n_within = report.n_copies - (report.n_shared or 0)
    # Rows of a few categories must repeat, in a set and across the two.
    if report.n_shared == report.n_new and 2 * n_within < report.n_samples:
        are_all = report.n_new == report.n_samples and not n_within
        return [
            Statement(
                "shared_rows",
                "the new rows are the old ones"
                if are_all
                else "every new row repeats an old one",
                "So the new set is no new evidence. Is it the right file?",
                {"n_shared": report.n_shared},
            )
        ]
    repeats = Statement(
        "repeated_rows",
        # Texts that differ in rare words alone can have one vector.
        f"{report.n_copies:,} repeated{' as vectors' * has_texts}",
        "Copies are drift only if they are far more of one set than of the other.",
        {"n_copies": report.n_copies},
    )
    return [repeats] * bool(report.n_copies)


def caption_statements(report: DriftReport, has_texts: bool) -> list[Statement]:
    """State the verdict, and then in few words its size, its cause and its scope."""
    statements = [_verdict(report)]
    if size := _size_text(report.effect_size):
        values = {"effect_size": report.effect_size}
        statements.append(Statement("effect_size", size, SIZE_MEANING, values))
    if report.floods is not None and len(report.floods["row"]):
        n_old, n_new = (int(report.floods[key][0]) for key in ("n_old", "n_new"))
        statements.append(
            Statement(
                "flood",
                f"one row is {n_new:,} of the new rows and {n_old:,} of the old",
                "Its copies are far more of one set than of the other.",
                {"row": report.floods["row"][0], "n_old": n_old, "n_new": n_new},
            )
        )
    elif report.columns is not None:
        names = list(report.columns["column"][report.columns["change"] != "same"])
        changed = Statement(
            "changed_columns",
            f"columns: {_listed(names)}",
            "These differ between the sets by themselves, the most changed first.",
            {"columns": names},
        )
        statements += [changed] * bool(names)
    text = f"{report.n_samples:,} old and {format_count(report.n_new, 'new row')}"
    statements.append(
        Statement(
            "set_sizes",
            text + (f" in {report.n_groups:,} groups" if report.n_groups else ""),
            "Both sets are on one map, whichever they are from.",
            {
                "n_old": report.n_samples,
                "n_new": report.n_new,
                "n_groups": report.n_groups,
            },
        )
    )
    times = Statement(
        "times",
        f"left out as times or counters: {_listed(report.left_out)}",
        "These columns only tell when each set was made, and would always differ.",
        {"columns": report.left_out},
    )
    return statements + _repeats(report, has_texts) + [times] * bool(report.left_out)


def method_statement(start: str, report: DriftReport) -> Statement:
    """State the test for a paper, as the end of a sentence with this ``start``."""
    units = "rows, or of bursts of copies if both sets have those"
    if report.n_groups or not report.n_copies:
        units = format_count(report.n_groups, "group") if report.n_groups else "rows"
    verdict = _verdict(report)
    text = (
        f"{start} by a permutation test ({N_SPLITS - 1} random splits of the {units}) "
        "that combines how unevenly the sets mix among each row's "
        f"{DRIFT_NEIGHBORS} nearest neighbors, how far those are, how often rows "
        "repeat, and the distribution and missing values of each column: "
        f"{verdict}."
    )
    if report.effect_size:
        bound = int(100 * report.effect_size) / 100
        text += f" Their total variation distance is estimated at {bound:.2f} or more."
    if report.left_out:
        text += f" Left out as times or counters: {', '.join(report.left_out)}."
    return Statement("drift", text, values=verdict.values)


def verdict_finding(report: DriftReport, changes: Array) -> list[Statement]:
    """State that the sets differ, if they do, with the new rows that show it best.

    ``changes`` tells for each region whether it changed.
    """
    if report.p_value is None or report.p_value >= SIGNIFICANT:
        return []
    text = f"The sets differ {p_text(report.p_value)}."
    if size := _size_text(report.effect_size):
        text += f" {size.capitalize()}."
    if changes.sum() > N_NAMED:  # more than are told
        text += f" {changes.sum()} of the {len(changes)} regions grew or shrank."
    count = int(np.ceil((report.effect_size or 0) * report.n_new))
    rows = report.n_samples + np.argsort(-report.new_scores, kind="stable")[:count]
    explanation = f"{P_VALUE_MEANING} {SIZE_MEANING}"
    explanation += (
        " Its rows are the new ones that have the fewest old ones around them."
    )
    return [Statement("drift", text, explanation, _verdict(report).values, rows)]


def flood_statements(
    report: DriftReport, stacks: Array, texts: Sequence[str] | None
) -> list[Statement]:
    """State each row whose copies flood a set. ``stacks`` numbers the copies."""
    statements = []
    for row, n_old, n_new, q in zip(*(report.floods or {}).values(), strict=True):
        rows = np.flatnonzero(stacks == stacks[row])
        n_before = report.n_samples
        first = f"old row {row:,}" if row < n_before else f"new row {row - n_before:,}"
        which = f"One row ({first})"
        if texts is not None:
            own = [texts[each] for each in rows.tolist()]
            example = excerpt(texts[row], 50, 1)
            if not any(text.strip() for text in own):
                which = "A missing text"
            elif any(first_equal_texts(own)):
                which = f'One vector, of texts such as "{example}",'
            else:
                which = f'One text, "{example}",'
        shares = n_old / report.n_samples, n_new / report.n_new
        statements.append(
            Statement(
                "flood",
                f"{which} is {n_new:,} of the new rows ({format_share(shares[1])}). "
                f"It was {n_old:,} of the old.",
                "Its copies are far more of one set than of the other, as after an "
                "outage, or where a default value has replaced the real ones.",
                {
                    "n_old": n_old,
                    "n_new": n_new,
                    "effect_size": abs(shares[1] - shares[0]),
                    "q_value": q,
                },
                rows,
            )
        )
    return statements


def column_statements(
    table: Mapping[str, Array] | None,
    floods: Sequence[Statement],
    is_named: bool = True,
    is_mapped: bool = True,
) -> list[Statement]:
    """State each column that changed by more than the ``floods`` would change it."""
    if table is None:
        return []
    explained = sum(flood.values["effect_size"] for flood in floods)
    # A bound can err by a little.
    is_told = (table["change"] != "same") & (table["effect_size"] >= 1.2 * explained)
    if not is_named and is_told.sum() > MAX_NAMELESS:
        return []
    statements = []
    for place in np.flatnonzero(is_told):
        line = {key: each[place] for key, each in table.items()}
        statements.append(
            Statement(
                "column",
                f"`{excerpt(line['column'], 40, 1)}` {line.pop('text')}.",
                "This column differs between the sets by more than chance."
                + " It is not in the map, nor in the verdict." * (not is_mapped),
                line | {"is_mapped": is_mapped},
            )
        )
    return statements


def region_statement(line: Mapping[str, Any], sizes: Array, rows: Array) -> Statement:
    """State how a region changed, from its line in ``describe`` and the sets' sizes."""
    old, new = (
        f"{line[key]:,} ({format_share(line[key] / size)})"
        for key, size in zip(("n_old", "n_new"), sizes, strict=True)
    )
    name = line["name"] if line["name"].isdigit() else f'"{line["name"]}"'
    return Statement(
        "topic",
        f"Region {name} {REGION_VERBS[line['change']]}: it has {new} of the new rows, "
        f"against {old} of the old.",
        "This part of the map holds a clearly different share of the two sets. If it "
        "grew, its new rows name it, and else its old ones.",
        line,
        rows,
    )
