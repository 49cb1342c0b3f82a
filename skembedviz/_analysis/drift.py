"""The study of an old and a new set of rows on one map."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._stats import DRIFT_NEEDS_ROWS, DRIFT_NEIGHBORS, measure_drift
from .._utils import Array, format_count
from ..metrics import DriftReport
from .groups import named_groups
from .significance import q_values
from .statements import Statement
from .study import TEXT_REGIONS, Study
from .targets import Classes

CHANGES = ["new", "grew", "same", "shrank", "gone"]
UNKNOWN = "cannot tell"
ROWS_PER_REGION = 50  # with fewer, a change in a region's share is seldom significant
SIGNIFICANT = 0.05
LEAST_RATIO = 1.25  # for where one region grows much, all others shrink a little
WHOLE_RATIO = 5  # for a region seldom holds one kind of row alone
P_VALUE_MEANING = (
    "Rows that were split at random would hardly differ so much: the p-value is how "
    "often they do."
)
TEST = (
    "a permutation test (499 random splits) of how unevenly the two sets mix among "
    f"each row's {DRIFT_NEIGHBORS} nearest neighbors, in which copies count once"
)


class RegionChanges(NamedTuple):
    """For each region, what ``describe`` says of its old and new rows."""

    n_old: Array
    n_new: Array
    n_copies: Array
    ratio: Array
    q_value: Array
    change: Array


def _counts(regions: Array, rows: Array, n_old: int, n_regions: int) -> Array:
    """Return how many of these old rows, and of these new ones, each region has."""
    sets = rows[rows < n_old], rows[rows >= n_old]
    return np.array(
        [np.bincount(regions[s] + 1, minlength=n_regions + 1)[1:] for s in sets]
    )


def _ratios(counts: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        old, new = counts / counts.sum(axis=1, keepdims=True)
        return new / old


def p_text(p_value: float) -> str:
    """Return a p-value as a caption has it."""
    return f"(p = {p_value:.3f})" if p_value < 0.1 else f"(p = {p_value:.2f})"


def _verdict_statement(p_value: float | None) -> Statement:
    if p_value is None:
        text = "too few distinct rows to tell whether the sets differ"
        explanation = "Do not take the sets as alike, or as unlike."
    elif p_value < SIGNIFICANT:
        text, explanation = f"the sets differ {p_text(p_value)}", P_VALUE_MEANING
    else:
        text = f"no difference found {p_text(p_value)}"
        explanation = (
            "Rows that were split at random can differ as much: the p-value is how "
            "often. A small change may still be there."
        )
    return Statement("drift", text, explanation, {"p_value": p_value})


def _size_statements(report: DriftReport) -> list[Statement]:
    sizes = Statement(
        "set_sizes",
        f"{report.n_samples:,} old and {format_count(report.n_new, 'new row')}",
        "Both sets are on one map, whichever they are from.",
        {"n_old": report.n_samples, "n_new": report.n_new},
    )
    repeats = Statement(
        "repeated_rows",
        f"{report.n_copies:,} repeated, and counted once",
        "A copy of a row is no further evidence.",
        {"n_copies": report.n_copies},
    )
    return [sizes, repeats] if report.n_copies else [sizes]


@dataclass(frozen=True, eq=False, kw_only=True)
class DriftStudy(Study):
    """The first ``n_old`` rows are the old set, and the others the new one."""

    n_old: int

    @property
    def default_column(self) -> str:
        return "change"

    def _region_count(self) -> int | str:
        if self.settings.n_regions == "auto":
            return min(TEXT_REGIONS, max(self.n_samples // ROWS_PER_REGION, 1))
        return self.settings.n_regions

    def drift(self) -> DriftReport:
        """Return the test of the old rows against the new ones."""
        self.map.matrix_for("Drift")
        if self.metric == "precomputed":
            raise ValueError(DRIFT_NEEDS_ROWS)
        graph = self.map.reference.graph
        return self.map.cache.once(
            ("drift", self.n_old),
            lambda: DriftReport(**measure_drift(graph, self.n_old)),
        )

    def region_changes(self) -> RegionChanges:
        """Return the counts of all rows, and the verdicts of the distinct ones."""
        regions, names = named_groups(self, "region")
        n_old, n_regions = self.n_old, len(names)
        report = self.drift()
        tested = self.map.reference.graph.distinct.graph.order
        counts = _counts(regions, np.arange(self.n_samples), n_old, n_regions)
        distinct = _counts(regions, tested, n_old, n_regions)
        q = np.full(n_regions, np.nan)
        change = np.full(n_regions, UNKNOWN, dtype=object)
        if report.p_value is not None:
            q = q_values((tested >= n_old).astype(float), regions[tested], n_regions)
            ratios = np.where(q < SIGNIFICANT, _ratios(distinct), 1)
            bounds = [WHOLE_RATIO, LEAST_RATIO, 1 / LEAST_RATIO, 1 / WHOLE_RATIO]
            codes = (ratios[:, None] < bounds).sum(axis=1)
            change = np.array(CHANGES, dtype=object)[codes]
        n_copies = (counts - distinct).sum(axis=0)
        return RegionChanges(counts[0], counts[1], n_copies, _ratios(counts), q, change)

    def sets(self) -> Classes:
        """Return which set each row is from."""
        is_new = np.arange(self.n_samples) >= self.n_old
        return Classes(["old", "new"], is_new.astype(np.intp), ["old", "new"])

    def changes(self) -> Classes:
        """Return how the region of each row changed."""
        classes = [*CHANGES, UNKNOWN]
        codes = [*map(classes.index, self.region_changes().change), len(classes)]
        regions = named_groups(self, "region").labels
        return Classes(classes, np.array(codes)[regions], classes)

    def change_statements(self) -> list[Statement]:
        """State whether the two sets differ, and how many regions changed."""
        report = self.drift()
        statements = [_verdict_statement(report.p_value)]
        counts = Counter(self.region_changes().change.tolist())
        if changed := {c: counts[c] for c in CHANGES if c != "same" and counts[c]}:
            statements.append(
                Statement(
                    "changed_regions",
                    "regions: " + ", ".join(f"{n} {c}" for c, n in changed.items()),
                    "So many patches of the map hold a clearly larger or smaller share "
                    "of the new rows than of the old.",
                    changed,
                )
            )
        return statements + _size_statements(report)

    def change_methods(self) -> list[Statement]:
        report = self.drift()
        sets = (
            f"the first {report.n_samples:,} rows (old) and the other "
            f"{report.n_new:,} (new)"
        )
        if report.p_value is None:
            text = f"There were too few distinct rows to compare {sets}."
            return [Statement("drift", text)]
        verdict = _verdict_statement(report.p_value)
        change = self.region_changes().change
        counts = Counter(change.tolist())
        changed = ", ".join(f'{counts[c]} "{c}"' for c in CHANGES if counts[c])
        return [
            Statement(
                "drift",
                f"In the input, {sets} were compared by {TEST}: {verdict}.",
                values=verdict.values,
            ),
            Statement(
                "changed_regions",
                f"In each of {format_count(len(change), 'region')} of the map, the "
                "share of new rows was compared with that in the rest by Fisher's "
                "exact test, at a false discovery rate of 5% (Benjamini and Hochberg, "
                f"1995); a region grew or shrank from a factor of {LEAST_RATIO}, and "
                f"is new or gone from one of {WHOLE_RATIO}. The regions are: "
                f"{changed}.",
                values=dict(counts),
            ),
        ]
