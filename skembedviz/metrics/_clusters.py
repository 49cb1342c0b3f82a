"""Joining groups of rows across the gaps that the input does not have."""

from typing import Any, NamedTuple

import numpy as np

from .._utils import Array
from ._evidence import Evidence, link_shares
from ._verdicts import Verdict, judge

FEW_ROWS = 30  # in a group of the user's, among which a gap can go unseen
EVENNESS = 0.8  # at 0 one large set eats the others bit by bit; at 1 all grow in step
FEW_LINKS = 0.15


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


class _Merger:
    """Sets of groups, of which the two that are most tightly linked are judged next.

    So a gap comes up late, when both its sides are whole and have the most to show.
    """

    def __init__(
        self, evidence: Evidence, groups: Array, n_groups: int, doubts_few: bool
    ) -> None:
        self.evidence = evidence
        self.groups = groups
        self.doubts_few = doubts_few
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
        sides = np.flatnonzero(own == a), np.flatnonzero(own == b)
        verdict = judge(self.evidence, *sides, links)
        if self.doubts_few and self.sizes[pair].min() < FEW_ROWS and links < FEW_LINKS:
            return max(verdict, Verdict.UNDECIDED)
        return verdict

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
    evidence: Evidence, groups: Array, n_groups: int, *, doubts_few: bool = False
) -> Clusters:
    """Join the ``groups`` of the evidence's rows. What nothing links stays apart.

    With ``doubts_few``, a small group with few links is undecided. That suits groups
    which mean something to the user, and not the patches of a map.
    """
    merger = _Merger(evidence, groups, n_groups, doubts_few)
    most = merger.join_up_to(Verdict.JOINED)
    return Clusters(merger.join_up_to(Verdict.UNDECIDED), most)
