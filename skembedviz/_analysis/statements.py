"""The record of one thing that we tell the user, and those of scores and gaps."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .._utils import Array, format_count, format_share
from ..metrics import GapReport, QualityReport, RegionReport
from .texts import excerpt

FEW_ROWS = 500  # among fewer, groups that touch are seldom told apart
WHAT_APART_MEANS = (
    "In the data, the rows are significantly sparser between these clusters than "
    "within them (at a false discovery rate of 5%)."
)


def as_json(value: Any) -> Any:
    """Return a value as JSON holds it, which has no NaN and no infinity."""
    if isinstance(value, Mapping):
        return {str(key): as_json(each) for key, each in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


@dataclass(frozen=True, eq=False)
class Statement:
    """One thing that we tell the user.

    A caption, a page, ``methods_text`` and the command only render these. Whatever else
    they need to know, they read from ``kind`` and ``values``, and never from the text.

    Attributes
    ----------
    kind : str
        What it is about, such as "recall" or "clusters".
    text : str
        What it says, in few words.
    explanation : str
        What that means, for a reader who has never seen such a map.
    values : dict
        Its figures, by name and unrounded.
    rows : ndarray of int or None
        The positions of the rows that it is about; None if that is all of them.
    """

    kind: str
    text: str
    explanation: str = field(default="", repr=False)
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    rows: Array | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.text

    def with_text(self, text: str) -> Self:
        """Return the same statement in other words."""
        return replace(self, text=text)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for JSON."""
        return as_json(vars(self))


def trustworthiness_statement(report: QualityReport, prefix: str = "") -> Statement:
    """State the trustworthiness of a map; a panel has a ``prefix`` before it."""
    score = f"{report.trustworthiness:.2f}"
    if score == "1.00" and report.trustworthiness < 1:  # good is not perfect
        score = f"{min(report.trustworthiness, 0.999):.3f}"
    where = "this map's own input" if prefix else "the input"
    explanation = (
        f"Are the dots nearest to a dot near it in {where} too? 1 means that they are "
        "its very nearest there, and a random map scores about 0.5. Among many rows, "
        '"near" is easy: read it with the share of neighbors kept.'
    )
    if not report.exact:
        score = f"≈{score}"
        explanation += " ≈ marks an estimate from a sample of the rows."
    return Statement(
        "trustworthiness",
        f"{prefix}trustworthiness {score}",
        explanation,
        {
            "trustworthiness": report.trustworthiness,
            "chance": 0.5,
            "exact": report.exact,
        },
    )


def recall_statement(report: QualityReport, chance: float) -> Statement:
    """State the share of the neighbors that a map keeps."""
    k, share = report.n_neighbors, f"{report.recall:.0%}"
    return Statement(
        "recall",
        f"{'' if report.exact else '≈'}{share} of {format_count(k, 'neighbor')} kept",
        f"Of the {k:,} rows most like a row, on average {share} are also among the "
        f"{k:,} dots nearest to it. A random map keeps {format_share(chance)}.",
        {
            "recall": report.recall,
            "chance": chance,
            "n_neighbors": k,
            "exact": report.exact,
        },
    )


def score_statements(
    report: QualityReport | None,
    chance_recall: float,
    fit_time: float | None,
    is_panel: bool = False,
) -> list[Statement]:
    """State the scores and the time. Panels are compared by a global score too."""
    statements = []
    if report is not None:
        statements += [
            trustworthiness_statement(report, "local: " if is_panel else ""),
            recall_statement(report, chance_recall),
        ]
    if report is not None and is_panel:
        statements.append(
            Statement(
                "distance_spearman",
                f"global: rank correlation of distances {report.distance_spearman:.2f}",
                "Are pairs of dots in the same order, from near to far, as in the "
                "input? 1 is the very same order, and a random map scores 0.",
                {"distance_spearman": report.distance_spearman, "chance": 0.0},
            )
        )
    if fit_time is not None:
        short = f"{max(fit_time * 1000, 1):.0f} ms"
        statements.append(
            Statement(
                "fit_time",
                f"fit {short if fit_time < 0.1 else f'{fit_time:.1f} s'}",
                "The time that it took to make the map.",
                {"seconds": fit_time},
            )
        )
    return statements


def scored_columns_statement(report: QualityReport, n_columns: int) -> Statement:
    """State which of an embedding's columns a report is of, as far as it knows."""
    text = f"scores are of {report.n_components} of the {n_columns:,} columns"
    if report.n_components in (None, n_columns):
        text = f"scores are of all {n_columns:,} columns, not only of those drawn"
    return Statement(
        "scored_columns",
        text,
        "The map has more dimensions than the two on show, so this picture may be "
        "less faithful than its scores.",
        {"n_scored": report.n_components or n_columns, "n_columns": n_columns},
    )


def searched_rows_statement(n_searched: int) -> Statement:
    """State that neighbors were sought within a sample."""
    return Statement(
        "searched_rows",
        f"scored among {n_searched:,} random rows",
        "The data was too large to read: neighbors were sought within a sample. Among "
        "all rows, fewer would be kept.",
        {"n_searched": n_searched},
    )


def left_out_statement(rows: Array) -> Statement:
    """State that these rows have no coordinates."""
    return Statement(
        "left_out",
        f"{format_count(len(rows), 'row')} without coordinates left out",
        "They have no dot, and are not listed.",
        {"n_rows": len(rows)},
        rows,
    )


def _clusters_statement(report: RegionReport | GapReport | None) -> Statement:
    sure = None if report is None else report.n_clusters
    most = None if report is None else report.max_clusters
    if report is None or sure is None:
        text = "too few rows to judge the gaps"
        text = "gaps not checked: no X was given" if report is None else text
        explanation = "Do not take a gap as real."
    elif most == 1:
        caveat = ", but the rows are few" if report.n_samples < FEW_ROWS else ""
        text = f"1 cluster: no gap holds in the input{caveat}"
        explanation = (
            "A test found the rows of the data connected, with no deep fall in density "
            "between any two groups. Groups that overlap may still exist."
        )
    elif most == sure:
        text = f"{sure} clusters that lie apart in the input"
        explanation = (
            f"{WHAT_APART_MEANS} Within each, a test found the rows connected, with no "
            "deep fall in density. Groups that overlap may count as one."
        )
    else:
        text = f"{sure} clusters lie apart in the input, and up to {most} may"
        found = WHAT_APART_MEANS
        if sure == 1:
            text = (
                f"no gap is sure, but up to {most} clusters may lie apart in the input"
            )
            found = "No gap in the data stands out from chance."
        explanation = (
            f"{found} At some gaps, a test could neither show nor rule out a fall in "
            f"density: if all of those were real, there would be {most} clusters."
        )
    values = {"n_clusters": sure, "max_clusters": most}
    return Statement("clusters", text, explanation, values)


def _gap_column_statements(gaps: Mapping[str, Array], in_full: bool) -> list[Statement]:
    """Name the columns of few values that make gaps by themselves."""
    columns = [name for name in gaps["column"] if name is not None]
    if not columns:
        return []
    is_each = len(columns) == np.sum(gaps["verdict"] != "joined")
    names = [name for name, _ in Counter(columns).most_common()]
    listed = " or ".join(excerpt(name, 200 if in_full else 24, 1) for name in names[:3])
    listed += " or another" if len(names) > 3 else ""
    which = "each gap is" if is_each else "some gaps are"
    return [
        Statement(
            "gap_columns",
            f"{which} made by one column of few values: {listed}",
            "Rows differ there in one column, maybe in no other.",
            {"columns": names},
        )
    ]


def gap_statements(
    report: RegionReport | GapReport | None, in_full: bool = False
) -> list[Statement]:
    """State how many clusters the input makes of some groups; None is no input.

    The names of columns are cut to fit a caption, unless they are wanted ``in_full``.
    """
    columns = [] if report is None else _gap_column_statements(report.gaps, in_full)
    return [_clusters_statement(report), *columns]


def group_gap_statements(report: GapReport) -> list[Statement]:
    """State the count of the user's groups, and the verdict on their gaps."""
    count = Statement(
        "groups",
        format_count(report.n_groups, "group"),
        "The gaps between this many groups of rows were tested.",
        {"n_groups": report.n_groups},
    )
    return [count, *gap_statements(report)]


def novelty_statement(novelty: Array, than: str, explanation: str) -> Statement:
    """State how many rows are unlike the "fitted" ones, or the "other" ones."""
    rows = np.flatnonzero(novelty > 1)
    of_all = f"{len(rows):,} of {format_count(len(novelty), 'row')}"
    return Statement(
        "novelty",
        f"{of_all} {'is' if len(rows) == 1 else 'are'} unlike any {than} row",
        explanation,
        {"n_novel": len(rows), "n_samples": len(novelty)},
        rows,
    )


def approximation_statements(what: str, neighbor_recall: float) -> list[Statement]:
    """Say so if ``what`` rests on a search that missed some true neighbors."""
    if neighbor_recall == 1:
        return []
    share = format_share(neighbor_recall)
    return [
        Statement(
            "approximate_neighbors",
            f"{what} from approximate neighbors ({share} found)",
            "A quick search, which found that share of the most similar rows.",
            {"neighbor_recall": neighbor_recall},
        )
    ]
