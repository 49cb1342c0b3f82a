"""What changed between two sets of rows: by region, or since a map was fitted."""

from typing import NamedTuple, cast

import numpy as np

from .._neighbors import NeighborGraph, check_rows
from .._stats import DRIFT_NEIGHBORS, MIN_DRIFT_ROWS, measure_drift
from .._utils import Array, make_rng, sample_rows, stack_rows, take_rows
from ..metrics import DriftReport
from .added import AddedMap
from .renaming import named_groups
from .significance import q_values
from .study import Reading, Study
from .targets import Classes, Values
from .texts import read_texts

CHANGES = ["new", "grew", "same", "shrank", "gone"]
UNKNOWN = "cannot tell"
DRIFT_COLUMNS = ("set", "change", "new_share")
MAX_TESTED_ROWS = 20_000  # of the fitted rows and of the added ones, for their drift
SIGNIFICANT = 0.05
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


def region_changes(study: Study, reading: Reading) -> RegionChanges:
    """Return the counts of all rows, and the verdicts of the distinct ones."""
    n_old = cast(int, study.n_old)
    regions, names = named_groups(study, "region", reading)
    report = study.drift()
    evidence = study.map.reference.graph.distinct.graph.order  # the rows it tested
    counts = _counts(regions, np.arange(study.n_samples), n_old, len(names))
    distinct = _counts(regions, evidence, n_old, len(names))
    q = np.full(len(names), np.nan)
    change = np.full(len(names), UNKNOWN, dtype=object)
    if report.p_value is not None:
        q = q_values((evidence >= n_old).astype(float), regions[evidence], len(names))
        ratios = np.where(q < SIGNIFICANT, _ratios(distinct), 1)
        least = [WHOLE_RATIO, LEAST_RATIO, 1 / LEAST_RATIO, 1 / WHOLE_RATIO]
        change = np.array(CHANGES, dtype=object)[(ratios[:, None] < least).sum(axis=1)]
    n_copies = (counts - distinct).sum(axis=0)
    return RegionChanges(counts[0], counts[1], n_copies, _ratios(counts), q, change)


def drift_column(study: Study, reading: Reading, name: str) -> Classes | Values:
    """Return one of ``DRIFT_COLUMNS`` for each row."""
    if name == "set":
        is_new = np.arange(study.n_samples) >= cast(int, study.n_old)
        return Classes(["old", "new"], is_new.astype(np.intp), ["old", "new"])
    if name == "new_share":
        report = study.drift()
        return Values(np.r_[report.scores, report.new_scores], "share of new rows")
    classes = [*CHANGES, UNKNOWN]
    codes = [*map(classes.index, region_changes(study, reading).change), len(classes)]
    regions = named_groups(study, "region", reading).labels
    return Classes(classes, np.array(codes)[regions], classes)


def _measure_from_base(study: Study, base: Study) -> DriftReport:
    search = study.map.reference.search
    rng = make_rng(search.seed)
    old = sample_rows(base.n_samples, MAX_TESTED_ROWS, rng)
    new = sample_rows(study.n_samples, MAX_TESTED_ROWS, rng)
    if base.vectorizer is None or base.chain is None:
        X = stack_rows(
            take_rows(base.map.matrix, old), take_rows(study.map.matrix, new)
        )
    else:  # a vocabulary of the old texts alone would itself set the new apart
        given = stack_rows(take_rows(base.given, old), take_rows(study.given, new))
        X = check_rows(base.chain.refitted_reference(given), study.metric)
    graph = NeighborGraph.of(X, search, DRIFT_NEIGHBORS)
    return DriftReport(**measure_drift(graph, len(old)))


def drift_from_base(study: Study) -> DriftReport | None:
    """Return the test of added rows against the fitted ones, on samples of both."""
    if study.metric == "precomputed" or study.n_samples < MIN_DRIFT_ROWS:
        return None
    base = cast(Study, study.base)
    return study.map.results.once(("drift",), lambda: _measure_from_base(study, base))


def count_copies(study: Study) -> int:
    """Return how many added rows repeat a fitted one."""
    base = cast(Study, study.base)
    if base.vectorizer is None or study.vectorizer is None:
        return cast(AddedMap, study.map).n_copies
    # Texts that differ only in words outside the vocabulary have one vector.
    known = set(read_texts(base.vectorizer.texts)) - {""}
    return sum(text in known for text in read_texts(study.vectorizer.texts))
