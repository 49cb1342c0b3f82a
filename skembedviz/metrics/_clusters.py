"""Joining groups of rows across the gaps that the input does not have."""

from typing import Any, NamedTuple

import numpy as np

from .._utils import Array
from ._evidence import Evidence, link_shares
from ._verdicts import WELL_MIXED, Verdict, judge

FEW_ROWS = 30  # in a group of the user's, among which a gap can go unseen
EVENNESS = 0.8  # at 0 one large set eats the others bit by bit; at 1 all grow in step
FEW_ARRIVALS = 1.5  # links that reach each of those rows from any other
STRAY = 0.8  # share of a row's neighbors on the other side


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
