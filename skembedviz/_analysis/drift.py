"""The study of an old and a new set of rows on one map."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from .._stats import (
    DRIFT_NEEDS_ROWS,
    DriftTest,
    columns_of_matrix,
    columns_of_table,
    missing_times,
    telling_rows,
    time_columns,
)
from .._utils import Array, column_names, format_count, without_columns
from ..metrics import DriftReport
from .drift_statements import (
    N_NAMED,
    SIGNIFICANT,
    caption_statements,
    column_statements,
    flood_statements,
    method_statement,
    region_statement,
    verdict_finding,
)
from .groups import named_groups
from .significance import q_values
from .statements import Statement
from .study import Study, cached
from .targets import Classes

CHANGES = ["new", "grew", "same", "shrank", "gone"]
# What a reader sees, for whom "new" is the name of a set.
CHANGE_NAMES = {change: change for change in CHANGES} | {"new": "appeared"}
UNKNOWN = "cannot tell"
N_TOLD_COLUMNS = 4  # among the findings; the report has all
MAX_REGIONS = 30
ROWS_PER_REGION = 50  # with fewer, a change in a region's share is seldom significant
LEAST_RATIO = 1.25  # for where one region grows much, all others shrink a little
WHOLE_RATIO = 5  # for a region seldom holds one kind of row alone


class RegionChanges(NamedTuple):
    """For each region, what ``describe`` says of its old and new rows."""

    n_old: Array
    n_new: Array
    n_copies: Array
    ratio: Array
    q_value: Array
    change: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class DriftStudy(Study):
    """The first ``n_old`` rows are the old set, and the others the new one.

    ``groups`` numbers the rows that belong together. ``times`` names the columns that
    were left out of the map, for they only tell the times of the sets apart.
    """

    n_old: int
    groups: Array | None = None
    times: tuple[str, ...] = ()
    is_of_new_rows: bool = False  # whether the findings are about those alone

    @property
    def default_column(self) -> str:
        return "change"

    @property
    def is_new(self) -> Array:
        """Whether each row is of the new set."""
        return np.arange(self.n_samples) >= self.n_old

    @property
    def is_subject(self) -> Array:
        return self.is_new | (not self.is_of_new_rows)

    @property
    def describing_data(self) -> Any:
        # A time would name each region that changed, and say nothing of it.
        data = self.annotations.data
        names = [name for name in column_names(data) or [] if str(name) in self.times]
        return without_columns(data, names)

    def _region_count(self) -> int | str:
        if self.settings.n_regions == "auto":
            return min(MAX_REGIONS, max(self.n_samples // ROWS_PER_REGION, 1))
        return self.settings.n_regions

    def _sets_key(self) -> tuple:
        return self.n_old, None if self.groups is None else self.groups.tobytes()

    def _test(self) -> DriftTest:
        self.map.matrix_for("Drift")
        if self.metric == "precomputed":
            raise ValueError(DRIFT_NEEDS_ROWS)
        return self.map.cache.once(
            ("drift test", *self._sets_key()),
            lambda: DriftTest(self.map.reference.graph, self.n_old, self.groups),
        )

    def _input_columns(self) -> dict[str, Array]:
        """Return the user's own columns, before any encoding, if X is a table."""
        names = column_names(self.raw_X)
        if names is None or self.vectorizer is not None:
            return columns_of_matrix(self.map.matrix_for("Drift"), self.feature_names)
        unread = [name for name in names if name not in self.input_columns]
        data = self.annotations.data
        times = [name for name in column_names(data) or [] if str(name) in self.times]
        columns = columns_of_table(without_columns(self.raw_X, unread))
        return columns | missing_times(data, times)

    def drift(self) -> DriftReport:
        """Return the test of the old rows against the new ones."""
        test = self._test()
        return self.map.cache.once(
            ("drift", *self._sets_key()),
            lambda: DriftReport(
                **test.measure(self._input_columns()), left_out=self.times
            ),
        )

    def _other_columns(self) -> dict[str, Array]:
        """Return the user's columns that are not mapped, but for times."""
        known = {*map(str, self.input_columns), *self.times}
        columns: dict[str, Array] = {}
        for table in (self.raw_X, self.annotations.data):
            names = [n for n in column_names(table) or [] if str(n) in known]
            if column_names(rest := without_columns(table, names)):
                times = time_columns(rest, self.n_old, may_be_all=True)
                columns |= columns_of_table(without_columns(rest, times))
                columns |= missing_times(rest, times)
        return columns

    @cached
    def other_column_table(self) -> dict[str, Array]:
        """Return the tests of those, as a report has its ``columns``."""
        return self._test().column_table(self._other_columns())

    @cached
    def floods(self) -> list[Statement]:
        """State each row whose copies flood a set."""
        return flood_statements(self.drift(), self._test().stacks.of_rows, self.texts)

    def _column_findings(self) -> list[Statement]:
        is_named = column_names(self.raw_X) is not None and self.vectorizer is None
        floods, others = self.floods(), self.other_column_table()
        told = [
            *column_statements(self.drift().columns, floods, is_named),
            *column_statements(others, floods, is_mapped=False),
        ][:N_TOLD_COLUMNS]
        columns = self._other_columns() | self._input_columns() if told else {}
        return [
            replace(
                each,
                rows=telling_rows(
                    columns[each.values["column"]],
                    self.is_new,
                    each.values["effect_size"],
                ),
            )
            for each in told
        ]

    def _changes_of(self, regions: Array, n_regions: int) -> RegionChanges:
        test, is_new = self._test(), self.is_new
        counts = np.array(
            [
                np.bincount(regions[own] + 1, minlength=n_regions + 1)[1:]
                for own in (~is_new, is_new)
            ]
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            old, new = counts / counts.sum(axis=1, keepdims=True)
            ratios = new / old
        q = np.full(n_regions, np.nan)
        change = np.full(n_regions, UNKNOWN, dtype=object)
        if (p_value := self.drift().p_value) is not None:
            if test.splits.are_of_rows:
                q = q_values(is_new.astype(float), regions, n_regions)
            else:
                q = false_discovery_control(test.region_p_values(regions, n_regions))
            if p_value >= SIGNIFICANT:  # no part differs where the whole does not
                q = q.clip(p_value)
            bounds = [WHOLE_RATIO, LEAST_RATIO, 1 / LEAST_RATIO, 1 / WHOLE_RATIO]
            codes = (np.where(q < SIGNIFICANT, ratios, 1)[:, None] < bounds).sum(axis=1)
            change = np.array(CHANGES, dtype=object)[codes]
        distinct = regions[test.stacks.distinct.order]
        n_distinct = np.bincount(distinct + 1, minlength=n_regions + 1)[1:]
        n_copies = counts.sum(axis=0) - n_distinct
        return RegionChanges(counts[0], counts[1], n_copies, ratios, q, change)

    def changes_of(self, regions: Array) -> RegionChanges:
        """Return the counts and the verdict of each of some regions."""
        n_regions = int(regions.max()) + 1
        return self.cache.once(
            ("changes", hash(regions.tobytes())),
            lambda: self._changes_of(regions, n_regions),
        )

    def region_changes(self) -> RegionChanges:
        """Return those of the regions, as the user has named them."""
        return self.changes_of(named_groups(self, "region").labels)

    def naming_rows(self, regions: Array) -> Array:
        """Name a region that grew by its new rows, and one that shrank by its old."""
        change = np.append(self.changes_of(regions).change, "same")[regions]
        has_no_say = np.where(
            self.is_new, np.isin(change, CHANGES[3:]), np.isin(change, CHANGES[:2])
        )
        return np.where(has_no_say, -1, regions)

    def typical_rows_by_set(self) -> list[dict[int, int]]:
        """Return the typical old row of each region that has one, and the new one."""
        regions = named_groups(self, "region").labels
        sets = ~self.is_new, self.is_new
        return [self.typical_rows(np.where(own, regions, -1)) for own in sets]

    def sets(self) -> Classes:
        """Return which set each row is from."""
        return Classes(["old", "new"], self.is_new.astype(np.intp), ["old", "new"])

    def changes(self) -> Classes:
        """Return how the region of each row changed."""
        classes = [*CHANGES, UNKNOWN]
        codes = [*map(classes.index, self.region_changes().change), len(classes)]
        regions = named_groups(self, "region").labels
        return Classes(
            classes, np.array(codes)[regions], [*CHANGE_NAMES.values(), UNKNOWN]
        )

    def change_statements(self) -> list[Statement]:
        """State whether the two sets differ, where and how much."""
        verdict, *others = caption_statements(self.drift(), self.texts is not None)
        counts = Counter(self.region_changes().change.tolist())
        changed = {c: counts[c] for c in CHANGES if c != "same" and counts[c]}
        regions = Statement(
            "changed_regions",
            "regions: "
            + ", ".join(f"{n} {CHANGE_NAMES[c]}" for c, n in changed.items()),
            "This many patches of the map hold a clearly larger or smaller share of "
            "the new rows than of the old.",
            changed,
        )
        return [verdict, *[regions] * bool(changed), *others]

    def _topic_findings(self, flooded: Array) -> list[Statement]:
        """State the regions that changed, but for those that a flood explains."""
        regions, names = named_groups(self, "region")
        changes, is_new = self.region_changes(), self.is_new
        sizes = np.bincount(is_new)
        shifts = changes.n_new / sizes[1] - changes.n_old / sizes[0]
        scores = np.r_[self.drift().scores, self.drift().new_scores]
        is_whole = np.isin(changes.change, ["new", "gone"])
        if len(flooded):  # which makes all other regions shrink
            changes_without = self.changes_of(
                np.where(np.isin(np.arange(len(regions)), flooded), -1, regions)
            ).change
            stays = np.append(changes_without, ["same"] * len(shifts))[: len(shifts)]
            shifts = np.where(stays == changes.change, shifts, 0)
        findings = []
        for region in np.lexsort((-np.abs(shifts), ~is_whole)):
            if changes.change[region] in ("same", UNKNOWN) or not shifts[region]:
                continue
            grew = shifts[region] > 0
            rows = np.flatnonzero((regions == region) & (is_new == grew))
            rows = rows[np.argsort(scores[rows] * (-1 if grew else 1), kind="stable")]
            line = {name: each[region] for name, each in changes._asdict().items()}
            line |= {"region": region, "name": names[region].text}
            findings.append(region_statement(line, sizes, rows))
        return findings

    def change_findings(self) -> list[Statement]:
        """State each change that deserves attention, the most important first."""
        report, floods = self.drift(), self.floods()
        flooded = np.concatenate([np.zeros(0, int), *(f.rows for f in floods)])
        columns = self._column_findings()
        topics = self._topic_findings(flooded)[:N_NAMED]
        changes = ~np.isin(self.region_changes().change, ["same", UNKNOWN])
        # Texts are told by their topics, and a table by its columns.
        parts = topics + columns if self.texts is not None else columns + topics
        return [*verdict_finding(report, changes), *floods[:N_NAMED], *parts]

    def change_methods(self) -> list[Statement]:
        report = self.drift()
        sets = (
            f"the first {report.n_samples:,} rows (old) and the other "
            f"{report.n_new:,} (new)"
        )
        if report.p_value is None:
            text = f"There were too few rows or groups to compare {sets}."
            return [Statement("drift", text)]
        change = self.region_changes().change
        counts = Counter(change.tolist())
        changed = ", ".join(
            f'{counts[c]} "{name}"' for c, name in CHANGE_NAMES.items() if counts[c]
        )
        are_of_rows = self._test().splits.are_of_rows
        test = "Fisher's exact test" if are_of_rows else "the same random splits"
        return [
            method_statement(f"In the input, {sets} were compared", report),
            Statement(
                "changed_regions",
                f"In each of {format_count(len(change), 'region')} of the map, the "
                f"share of new rows was compared with that in the rest by {test}, at a "
                "false discovery rate of 5% (Benjamini and Hochberg, 1995), provided "
                "that the sets differ; a region grew or shrank from a factor of "
                f"{LEAST_RATIO}, and appeared or is gone from one of {WHOLE_RATIO}. "
                f"The regions are: {changed}.",
                values=dict(counts),
            ),
        ]
