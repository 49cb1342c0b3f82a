"""The verdict on one gap, and the clusters that the verdicts on many leave apart.

Two sides are *apart* if a saddle or a dip between them is significant, after allowing
for all places and scales at which one was sought. They are *joined* if nothing hints at
a gap, they touch, and a deep gap is ruled out. All else is *undecided*.

Small units of rows are merged, the most tightly linked first. So a gap comes up late,
when both its sides are whole and have the most to show.
"""

from typing import Any, NamedTuple

import numpy as np

from .._utils import Array, largest_first, median
from .dips import find_dip
from .evidence import (
    GAP_NEIGHBORS,
    HINT,
    LEVEL,
    NO_GAP,
    Evidence,
    Gap,
    chance_of_thinning,
    link_shares,
)
from .saddles import Saddles

FDR = 1
MUT = 1
DEEP = 0.75  # the fall in density that "joined" rules out
WELL_MIXED = 0.5  # links, at which two sides lie within each other and hide no dip
# Where neighbors are farther than this share of the distance to any row, as among
# sparse texts, each ball holds about as many rows and a few axes show little.
LOW_CONTRAST = 0.75


class GapTable(NamedTuple):
    """The gap between each two of some groups, as square arrays."""

    by_chance: Array
    depths: Array

    @classmethod
    def of_groups_alone(cls, n_groups: int) -> "GapTable":
        """Return a table in which each group has no gap from itself."""
        shape = n_groups, n_groups
        return cls(np.full(shape, NO_GAP.by_chance), np.full(shape, NO_GAP.depth))

    def record(self, first: Array, second: Array, gap: Gap) -> None:
        """Set the gap between all groups of one mask and all of another."""
        for table, value in zip(self, gap, strict=True):
            table[np.ix_(first, second)] = table[np.ix_(second, first)] = value

    def between(self, holds: Array) -> "GapTable":
        """Return the table of other groups, of which each ``holds`` some of these.

        Two of those are as far apart as the least apart that they hold. One that holds
        none has no evidence for a gap.
        """
        table = self
        for _ in range(2):  # the lines, and then the columns
            by_chance, depths = (np.zeros((len(holds), len(each.T))) for each in table)
            by_chance[:], columns = np.inf, np.arange(by_chance.shape[1])
            for group in np.flatnonzero(holds.any(axis=1)):
                own = np.flatnonzero(holds[group])
                weakest = own[table.by_chance[own].argmax(axis=0)], columns
                by_chance[group], depths[group] = (each[weakest] for each in table)
            table = GapTable(by_chance.T, depths.T)
        return table


def _along_paths(n_groups: int, ends: Array, gaps: list[Gap]) -> GapTable:
    """Return for each two groups the clearest gap on the best path between them."""
    table = GapTable.of_groups_alone(n_groups)
    sets = np.arange(n_groups)
    for link in np.argsort([-gap.by_chance for gap in gaps], kind="stable"):
        a, b = sets[ends[link]]
        if a != b:
            table.record(sets == a, sets == b, gaps[link])
            sets[sets == b] = a
    return table


class Clusters(NamedTuple):
    """The cluster of each row or unit; and the same, were every undecided gap real."""

    sure: Array
    most: Array
    gaps: GapTable  # between those of ``most``

    def of(self, units: Array) -> "Clusters":
        """Return those of some rows, by their units; largest first, and -1 for -1."""
        sure, most = np.full((2, len(units)), -1)
        has_unit = units >= 0
        sure[has_unit] = largest_first(self.sure[units[has_unit]])
        most[has_unit] = largest_first(self.most[units[has_unit]])
        before = np.zeros(most.max() + 1, dtype=np.intp)
        before[most[has_unit]] = self.most[units[has_unit]]
        kept = np.ix_(before, before)
        return Clusters(sure, most, GapTable(*(each[kept] for each in self.gaps)))


def cluster_fields(of_rows: Clusters | None) -> dict[str, Any]:
    """Return the four fields that a report has on the clusters of its rows."""
    sure, most = (None, None) if of_rows is None else of_rows[:2]
    return {
        "n_clusters": None if sure is None else int(sure.max()) + 1,
        "cluster_labels": sure,
        "max_clusters": None if most is None else int(most.max()) + 1,
        "max_cluster_labels": most,
    }


class _Border(NamedTuple):
    """The links between two sides."""

    starts: Array
    ranks: Array  # from 0, of each link in the list of the row that it starts at
    ends: Array


class _Merger:
    """Sets of units, and what is known of the gap between each two of them."""

    def __init__(self, evidence: Evidence, units: Array, saddles: GapTable) -> None:
        self.evidence, self.saddles = evidence, saddles
        self.sizes = np.bincount(units)
        n_units = len(self.sizes)
        self.sets = np.arange(n_units)  # of each unit
        self.own = units.copy()  # the set of each row
        self.counts = evidence.count_links(units, n_units)
        # Short links between dense rows weigh most, so that borders end up in valleys.
        radii = evidence.lengths[:, GAP_NEIGHBORS // 2]
        weights = np.median(radii) / np.maximum(radii[:, None], radii[evidence.neighbors])
        weights = evidence.count_links(units, n_units, weights / np.arange(1, GAP_NEIGHBORS + 1))
        weights[tuple(units[evidence.bridges])] += 1e-9
        self.weights = weights + weights.T
        np.fill_diagonal(self.weights, 0)
        self.ties = self.weights / np.outer(self.sizes, self.sizes)
        self.judged: dict[tuple[int, int], Gap] = {}  # of two sets as they are now
        self.gaps = GapTable.of_groups_alone(n_units)  # that the merges reached across

    def _border(self, sides: Array) -> _Border:
        rows = np.flatnonzero(sides >= 0)
        neighbors = self.evidence.neighbors[rows]
        at, ranks = np.nonzero(sides[neighbors] == 1 - sides[rows, None])
        return _Border(rows[at], ranks, neighbors[at, ranks])

    def _doubt(self, sides: Array, border: _Border, links: float) -> Gap:
        """Return ``NO_GAP`` on evidence that two sides are joined, and else a doubt."""
        evidence = self.evidence
        sizes = np.bincount(sides + 1)[1:]
        lengths = evidence.lengths[border.starts, border.ranks]
        if sizes.min() == 1:  # a lone row has no density, and need only lie near
            is_near = evidence.is_near(lengths, border.ends).any()
            return NO_GAP if is_near else Gap(HINT, 1.0)
        # A small side lists other rows for want of its own, however far those are.
        if not np.any(border.ranks < sizes[sides[border.starts]] - 1):
            return Gap(HINT, 1.0)
        if links >= WELL_MIXED:
            return NO_GAP
        radii = evidence.lengths[:, -1]
        reach = np.maximum(radii[border.starts], radii[border.ends]).min(keepdims=True)
        usual = np.array([median(evidence.radii[sides == side].T) for side in (0, 1)])
        ratio = evidence.count_within(usual, reach).min() / GAP_NEIGHBORS
        # The chance of a best link as dense as this, were the gap deep.
        p_value = 1 - chance_of_thinning((1 - DEEP) * ratio, GAP_NEIGHBORS, sizes.min())
        if p_value <= LEVEL and evidence.contrast <= LOW_CONTRAST:
            return NO_GAP
        return Gap(HINT, 1 - 1 / max(float(ratio), 1))

    def _judge(self, a: int, b: int) -> Gap:
        """Return the clearest evidence for a gap between two sets, or a doubt."""
        pairs = np.ix_(self.sets == a, self.sets == b)
        by_chance = self.saddles.by_chance[pairs]
        weakest = by_chance.argmax()
        gap = Gap(by_chance.flat[weakest], self.saddles.depths[pairs].flat[weakest])
        if gap.by_chance <= LEVEL:
            return gap
        pair = np.array([a, b])
        links = link_shares(self.counts[np.ix_(pair, pair)], self.sizes[pair])[0, 1]
        sides = np.where(self.own == a, 0, np.where(self.own == b, 1, -1))
        border = self._border(sides)
        if links < WELL_MIXED:
            bridges = self.evidence.bridges
            bridges = bridges[:, sides[bridges[0]] * 2 + sides[bridges[1]] * 2 == 2]
            ev = self.evidence
            keep = np.ones(len(border.starts), bool)
            if MUT == 1:
                keep = ev.lengths[border.starts, border.ranks] <= ev.lengths[border.ends, -1]
            elif MUT and len(keep):
                keep = border.ranks < MUT
            if not keep.any(): keep[:] = True
            touching = np.concatenate([border.starts[keep], border.ends[keep], *bridges])
            gap = min(gap, find_dip(self.evidence, sides, touching))
        return gap if gap.by_chance <= HINT else self._doubt(sides, border, links)

    def _join(self, kept: int, gone: int, gap: Gap) -> None:
        if gap != NO_GAP:
            self.gaps.record(self.sets == kept, self.sets == gone, gap)
        self.sets[self.sets == gone] = self.own[self.own == gone] = kept
        self.sizes[kept] += self.sizes[gone]
        for table in (self.counts, self.weights):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = table[:, gone] = 0
        self.weights[kept, kept] = 0
        for each in (kept, gone):
            ties = self.weights[each] / (self.sizes[each] * self.sizes)
            self.ties[each] = self.ties[:, each] = ties
        self.judged = {
            pair: gap for pair, gap in self.judged.items() if not {kept, gone} & {*pair}
        }

    def join_above(self, by_chance: float) -> Array:
        """Join across each gap that chance makes more often; return each unit's set."""
        for a, b in self.judged:
            ties = self.weights[a, b] / (self.sizes[a] * self.sizes[b])
            self.ties[a, b] = self.ties[b, a] = ties
        while True:
            a, b = sorted(divmod(int(self.ties.argmax()), len(self.ties)))
            if self.ties[a, b] == 0:
                return np.unique(self.sets, return_inverse=True)[1]
            gap = self.judged.get((a, b)) or self._judge(a, b)
            if gap.by_chance > by_chance:
                self._join(a, b, gap)
            else:  # until one of them grows
                self.judged[a, b] = gap
                self.ties[a, b] = self.ties[b, a] = 0

    def bridging_gaps(self):
        sets=np.arange(len(self.sets)); out=[]
        for (a,b),gap in sorted(self.judged.items(),key=lambda x:-x[1].by_chance):
            if sets[a]!=sets[b]: sets[sets==sets[b]]=sets[a]; out.append(gap)
        return out

    def all_gaps(self) -> GapTable:
        """Return the gap between each two units, once no more are to be joined."""
        names, sets = np.unique(self.sets, return_inverse=True)
        ends = names.searchsorted(list(self.judged))
        apart = _along_paths(len(names), ends, list(self.judged.values()))
        pairs, is_within = np.ix_(sets, sets), sets[:, None] == sets
        tables = zip(self.gaps, apart, strict=True)
        return GapTable(*(np.where(is_within, own, far[pairs]) for own, far in tables))


def find_clusters(
    evidence: Evidence, units: Array, saddles: Saddles, holds: Array
) -> Clusters:
    """Return the clusters of the ``units`` of the evidence's rows, which count from 0.

    ``holds`` tells for each unit which parts of the ``saddles`` it lies in.
    """
    gaps = list(map(Gap, saddles.by_chance, saddles.depths))
    of_parts = _along_paths(holds.shape[1], saddles.ends, gaps)
    merger = _Merger(evidence, units, of_parts.between(holds))
    most = merger.join_above(HINT)
    clearest = np.sort([gap.by_chance for gap in merger.bridging_gaps()])
    holds = clearest <= LEVEL * np.arange(1, len(clearest) + 1)
    n_hold = np.flatnonzero(holds).max(initial=0) + 1 if FDR else 1
    sure = merger.join_above(min(LEVEL * n_hold, FDR or 1))
    firsts = np.unique(most, return_index=True)[1]
    kept = np.ix_(firsts, firsts)
    return Clusters(sure, most, GapTable(*(each[kept] for each in merger.all_gaps())))
