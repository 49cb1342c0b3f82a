"""The verdict on one gap, and the clusters that the verdicts on many leave apart.

There are two kinds of evidence. A *saddle* is a best link between the sides on which
the density is lower than within them, as in ToMATo (Chazal and others, 2013). It
follows any shape, but needs few dimensions. A *dip* is a low count of rows along a
straight axis. It works in any dimension, but a bend makes one too.

The thresholds were chosen on the shapes ``TUNING`` of the benchmarks and on some real
tables. They are far above ordinary significance, for sides end where the rows happen to
be few.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from .._neighbors import squared_norms
from .._utils import Array, median
from .evidence import Contact, Dip, Evidence, find_dip, link_shares

FEW_ROWS = 30  # in a group of the user's, among which a gap can go unseen
EVENNESS = 0.8  # at 0 one large set eats the others bit by bit; at 1 all grow in step
FEW_ARRIVALS = 1.5  # links that reach each of those rows from any other
STRAY = 0.8  # share of a row's neighbors on the other side


class Verdict(IntEnum):
    """What the input says of a gap."""

    JOINED = 0
    UNDECIDED = 1
    APART = 2


class Thresholds(NamedTuple):
    """The least evidence for a verdict."""

    verdict: Verdict
    narrow_saddle: float  # standard errors; along a curve, chance leaves long stretches
    broad_saddle: float
    most_links: float  # for a dip to count
    errors: float  # of a dip, among 1,000 rows
    thinning: float  # the logarithm of how much thinner the rows lie in the dip
    tube_depth: float


THRESHOLDS = (
    Thresholds(Verdict.APART, 4.45, 3.0, 0.13, 4.4, 0.6, 0.75),
    Thresholds(Verdict.UNDECIDED, 2.6, 2.4, 0.2, 3.7, 0.5, 0.35),
)


BROAD = 30  # rows in a contact, from which a saddle is more than one empty spot


NECK_BY_CHANCE = 55  # over the width of a contact: how far chance may narrow it


MIN_DEPTH = 0.4


MIN_TUBE_ERRORS = 0.5  # as a share of those of the whole dip


MANY_DIMENSIONS = 3.2  # from which the distances to neighbors hardly tell the density


MIN_SIDE = 10  # rows; a smaller side is at most undecided


WELL_MIXED = 0.5  # links, from which nothing is tried


MIN_SADDLE = 1.0  # in few dimensions, without which no dip is sought


SIDE_SIZES = (30, 100, 330, 1100)  # of the rows nearest to a contact, on each side


def _dips(
    evidence: Evidence, first: Array, second: Array, contact: Contact
) -> Iterator[tuple[Dip, float]]:
    """Yield the dip among ever more rows around the contact, and its thinning."""
    points = evidence.points
    radii = evidence.log_distances[:, -1]
    by_distance = [
        side[np.argsort(squared_norms(points[side] - contact.place), kind="stable")]
        for side in (first, second)
    ]
    for size in SIDE_SIZES:
        sides = [np.sort(side[:size]) for side in by_distance]
        dip = find_dip(points[sides[0]], points[sides[1]])
        if dip.depth >= MIN_DEPTH:
            in_valley = np.concatenate(sides)[dip.in_valley]
            # Where none is left, the saddle tells a gap from the lanes of a lattice.
            thinning = contact.saddles[0]
            if len(in_valley):
                usual = max(median(radii[side]) for side in sides)
                thinning = contact.dimension * (median(radii[in_valley]) - usual)
            yield dip, float(thinning)
        # A small side is lost among far more rows of the other.
        if size >= min(max(len(first), len(second)), 2 * min(len(first), len(second))):
            return


def _is_a_neck(
    evidence: Evidence, sides: tuple[Array, Array], contact: Contact
) -> bool:
    """Tell whether a contact is narrower than both its sides, by more than chance."""
    least = contact.n_links * (1 + NECK_BY_CHANCE / contact.width)
    return all(evidence.cross_section(side, contact) >= least for side in sides)


def _dips_in_a_tube(dip: Dip, thresholds: Thresholds) -> bool:
    errors, depth = dip.in_a_tube()
    return depth >= thresholds.tube_depth and errors >= MIN_TUBE_ERRORS * dip.errors


def judge(evidence: Evidence, first: Array, second: Array, links: float) -> Verdict:
    """Return the verdict on two linked sets of rows, which share so many ``links``."""
    if links > WELL_MIXED:
        return Verdict.JOINED
    contact = evidence.contact(first, second)
    if min(len(first), len(second)) < MIN_SIDE:
        is_far = contact.saddles.max() >= THRESHOLDS[0].narrow_saddle
        return Verdict.UNDECIDED if is_far else Verdict.JOINED
    verdict = Verdict.JOINED
    for thresholds in THRESHOLDS:
        is_broad = contact.width >= BROAD
        least = thresholds.broad_saddle if is_broad else thresholds.narrow_saddle
        if contact.saddles.max() >= least:
            verdict = max(verdict, thresholds.verdict)
    if contact.dimension < MANY_DIMENSIONS and contact.saddles.max() < MIN_SADDLE:
        return verdict
    candidates = [
        t for t in THRESHOLDS if t.verdict > verdict and links <= t.most_links
    ]
    # Among more rows there are more places for chance to make a dip.
    allowance = 0.3 * math.log(len(evidence.rows) / 1000)
    is_a_neck = cache(partial(_is_a_neck, evidence, (first, second), contact))
    for dip, thinning in _dips(evidence, first, second, contact) if candidates else ():
        for thresholds in candidates:
            if (
                thresholds.verdict <= verdict
                or dip.errors < thresholds.errors + allowance
            ):
                continue
            # Any of three things shows that the dip is not just that of a bend.
            if thinning >= thresholds.thinning or (
                contact.dimension >= MANY_DIMENSIONS
                and (_dips_in_a_tube(dip, thresholds) or is_a_neck())
            ):
                verdict = thresholds.verdict
        if verdict == candidates[0].verdict:
            break
    return verdict


class Clusters(NamedTuple):
    """The cluster of each group; and the same, were every undecided gap real."""

    sure: Array
    most: Array


def cluster_fields(of_rows: Clusters | None) -> dict[str, Any]:
    """Return the four fields that a report has on the clusters of its rows."""
    sure, most = of_rows or (None, None)
    return {
        "n_clusters": None if sure is None else int(sure.max()) + 1,
        "cluster_labels": sure,
        "max_clusters": None if most is None else int(most.max()) + 1,
        "max_cluster_labels": most,
    }


def _judge_given(evidence: Evidence, sides: Array) -> Verdict:
    """Return the verdict on two sets of the user's groups: 0 and 1, where 2 is neither.

    A few wrong labels must not hide a gap, so a row that lies among the other side
    counts as one of that. And a small group means something, so it may be undecided.
    """
    crosses = (sides[evidence.neighbors] == 1 - sides[:, None]) & (sides[:, None] < 2)
    arrivals = np.bincount(evidence.neighbors[crosses], minlength=len(sides))
    smaller = sides == np.bincount(sides, minlength=3)[:2].argmin()
    n_arriving = smaller[evidence.neighbors[~smaller]].sum()
    is_aloof = n_arriving / FEW_ARRIVALS < smaller.sum() < FEW_ROWS
    is_stray = (crosses.mean(axis=1) >= STRAY) & (arrivals > 0)
    sides = np.where(is_stray, 1 - sides, sides)
    first = np.flatnonzero(sides == 0)
    second = np.flatnonzero(sides == 1)
    sizes = np.array([len(first), len(second)])
    links = link_shares(evidence.count_links(sides, 3)[:2, :2], sizes)[0, 1]
    if sizes.min() == 0:  # one lies scattered within the other
        verdict = Verdict.JOINED
    else:
        verdict = judge(evidence, first, second, links) if links else Verdict.APART
    return max(verdict, Verdict.UNDECIDED) if is_aloof else verdict


class _Merger:
    """Sets of groups, of which the two that are most tightly linked are judged next.

    So a gap comes up late, when both its sides are whole and have the most to show.
    """

    def __init__(
        self, evidence: Evidence, groups: Array, n_groups: int, are_given: bool
    ) -> None:
        self.evidence = evidence
        self.groups = groups
        self.are_given = are_given
        self.sets = np.arange(n_groups)
        self.sizes = np.bincount(groups, minlength=n_groups)
        self.counts = evidence.count_links(groups, n_groups)
        self.weights = evidence.count_links(groups, n_groups, by_rank=True)
        np.fill_diagonal(self.weights, 0)
        self.ties = np.array([self._ties_of(a) for a in range(n_groups)])
        # Of two sets as they are now; "joined" also where they have not been judged.
        self.verdicts = np.zeros((n_groups, n_groups), dtype=int)

    def _ties_of(self, a: int) -> Array:
        """Return how tightly one set is linked to each, for their sizes."""
        smaller = np.minimum(self.sizes[a], self.sizes).clip(1)
        larger = np.maximum(self.sizes[a], self.sizes).clip(1)
        return self.weights[a] / (smaller * larger**EVENNESS)

    def _judge(self, a: int, b: int) -> Verdict:
        own = self.sets[self.groups]
        pair = np.array([a, b])
        links = link_shares(self.counts[np.ix_(pair, pair)], self.sizes[pair])[0, 1]
        if self.are_given and (
            links <= WELL_MIXED or self.sizes[pair].min() < FEW_ROWS
        ):
            return _judge_given(
                self.evidence, np.select([own == a, own == b], [0, 1], 2)
            )
        sides = np.flatnonzero(own == a), np.flatnonzero(own == b)
        return judge(self.evidence, *sides, links)

    def _join(self, kept: int, gone: int) -> None:
        self.sets[self.sets == gone] = kept
        self.sizes[kept] += self.sizes[gone]
        inside = self.counts[[kept, gone, kept], [kept, gone, gone]].sum()
        for table in (self.counts, self.weights):
            table[kept] += table[gone]
            table[:, kept] = table[kept]
            table[gone] = table[:, gone] = 0
        self.counts[kept, kept] = inside
        self.weights[kept, kept] = 0
        for each in (kept, gone):
            self.ties[each] = self.ties[:, each] = self._ties_of(each)
        self.verdicts[kept] = self.verdicts[:, kept] = Verdict.JOINED

    def join_up_to(self, most: Verdict) -> Array:
        """Join across all gaps of at ``most`` this verdict; return each group's set."""
        while True:
            ties = self.ties * (self.verdicts <= most)
            a, b = divmod(int(ties.argmax()), len(ties))
            if ties[a, b] == 0:
                return self.sets.copy()
            verdict = self.verdicts[a, b] or self._judge(a, b)
            if verdict <= most:
                self._join(a, b)
            else:
                self.verdicts[a, b] = self.verdicts[b, a] = verdict


def find_clusters(
    evidence: Evidence, groups: Array, n_groups: int, *, are_given: bool = False
) -> Clusters:
    """Join the ``groups`` of the evidence's rows. What nothing links stays apart.

    ``are_given`` tells the user's own groups from the patches of a map.
    """
    merger = _Merger(evidence, groups, n_groups, are_given)
    most = merger.join_up_to(Verdict.JOINED)
    return Clusters(merger.join_up_to(Verdict.UNDECIDED), most)
