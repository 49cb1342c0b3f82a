"""The verdict on one gap, and the clusters that the verdicts on many leave apart.

Two sides are *apart* if a saddle or a dip between them is significant, after allowing
for all places and scales at which one was sought. They are *joined* if nothing hints at
a gap, they touch, and a deep gap is ruled out. All else is *undecided*.

Small units of rows are merged, the most tightly linked first. So a gap comes up late,
when both its sides are whole and have the most to show.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from .._utils import Array, largest_first, median
from .dips import find_dip
from .evidence import (
    DEEP,
    GAP,
    GAP_NEIGHBORS,
    HINT,
    LEVEL,
    MIN_SIDE,
    NO_GAP,
    Evidence,
    Gap,
    chance_of_thinning,
    link_shares,
)
from .saddles import Saddles

WELL_MIXED = 0.5  # links, at which two sides lie within each other and hide no dip
# Where neighbors are farther than this share of the distance to any row, as among
# sparse texts, each ball holds about as many rows and a projection shows little.
LOW_CONTRAST = 0.75
UNTESTED = (HINT, np.nan)  # a doubt, whose test is left until its sides are to merge


def no_gaps(*shape: int) -> Array:
    """Return a table of the type ``GAP`` that is all ``NO_GAP``."""
    return np.full(shape, np.array(NO_GAP, GAP))


def _record(table: Array, first: Array, second: Array, gap: Gap) -> None:
    """Set the gap between all groups of one mask and all of another."""
    table[np.ix_(first, second)] = table[np.ix_(second, first)] = gap


def weakest_gaps(table: Array, holds: Array) -> Array:
    """Return the table of other groups, of which each ``holds`` some of a table's.

    Two of those are as far apart as the least apart that they hold. One that holds none
    has no evidence for a gap.
    """
    for _ in range(2):  # the lines, and then the columns
        lines = no_gaps(len(holds), table.shape[1])
        for group in np.flatnonzero(holds.any(axis=1)):
            own = table[holds[group]]
            lines[group] = own[own["by_chance"].argmax(axis=0), np.arange(own.shape[1])]
        table = lines.T
    return table


def _along_paths(n_groups: int, ends: Array, gaps: Array) -> tuple[Array, Array]:
    """Return for each two groups the clearest gap on the best path between them.

    And the gaps of the tree that those paths follow, the clearest first.
    """
    table, sets, tree = no_gaps(n_groups, n_groups), np.arange(n_groups), []
    for link in np.argsort(-gaps["by_chance"], kind="stable"):
        a, b = sets[ends[link]]
        if a != b:
            _record(table, sets == a, sets == b, gaps[link])
            sets[sets == b] = a
            tree.append(link)
    return table, gaps[tree[::-1]]


def adjusted_p_values(by_chance: Array, family: Array) -> Array:
    """Return the p-values of some gaps, adjusted as by Benjamini and Hochberg (1995).

    ``family`` is the rising ``by_chance`` of the gaps that were found. A gap that
    chance is expected to make more than once has 1, however many others there are.
    """
    family = family[family <= 1]
    rates = np.append(family / np.arange(1, len(family) + 1), 1)
    ranks = family.searchsorted(by_chance, side="right")
    of_later = np.minimum.accumulate(rates[::-1])[::-1][ranks]
    return np.where(by_chance > 1, 1, np.minimum(by_chance / ranks.clip(1), of_later))


class Clusters(NamedTuple):
    """The cluster of each row or unit; and the same, were every undecided gap real."""

    sure: Array
    most: Array
    # The table between those of ``most``, with adjusted p-values as "by_chance". Each
    # has ``NO_GAP`` from itself.
    gaps: Array

    def of(self, units: Array) -> "Clusters":
        """Return those of some rows, by their units; largest first, and -1 for -1."""
        sure, most = np.full((2, len(units)), -1)
        has_unit = units >= 0
        sure[has_unit] = largest_first(self.sure[units[has_unit]])
        most[has_unit] = largest_first(self.most[units[has_unit]])
        before = np.zeros(most.max() + 1, dtype=np.intp)
        before[most[has_unit]] = self.most[units[has_unit]]
        return Clusters(sure, most, self.gaps[np.ix_(before, before)])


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
    ends: Array
    lengths: Array

    @classmethod
    def of(cls, evidence: Evidence, sides: Array) -> "_Border":
        """Return those of ``sides``, which is 0 or 1 for each row, or else -1."""
        rows = np.flatnonzero(sides >= 0)
        neighbors = evidence.neighbors[rows]
        at, ranks = np.nonzero(sides[neighbors] == 1 - sides[rows, None])
        return cls(rows[at], neighbors[at, ranks], evidence.lengths[rows[at], ranks])


def _is_blind(evidence: Evidence) -> bool:
    return evidence.is_projected and evidence.contrast > LOW_CONTRAST


def _doubt(evidence: Evidence, sides: Array, border: _Border, links: float) -> Gap:
    """Return ``NO_GAP`` on evidence that two sides are joined, and else a doubt."""
    sizes = np.bincount(sides + 1)[1:]
    if sizes.min() == 1:
        touches = evidence.is_near(border.lengths, border.ends)
    else:
        # A small side lists other rows for want of its own, however far those are. So
        # they must lie in the ball that holds its own, or near it if those are few.
        n_own = np.minimum(sizes[sides[border.starts]] - 1, GAP_NEIGHBORS)
        radii = evidence.lengths[border.starts, n_own - 1]
        touches = border.lengths <= radii * (2 if sizes.min() < MIN_SIDE else 1)
    if not touches.any():
        return HINT, np.nan
    if links >= WELL_MIXED or sizes.min() < MIN_SIDE:
        return NO_GAP
    radii = evidence.lengths[:, -1]
    reach = np.maximum(radii[border.starts], radii[border.ends]).min(keepdims=True)
    usual = np.array([median(evidence.radii[sides == side].T) for side in (0, 1)])
    ratio = float(evidence.count_within(usual, reach).min()) / GAP_NEIGHBORS
    # The chance of a best link as dense as this, were the gap deep.
    p_value = 1 - chance_of_thinning((1 - DEEP) * ratio, GAP_NEIGHBORS, sizes.min())
    is_doubt = p_value > LEVEL or _is_blind(evidence)
    return (HINT, 1 - 1 / max(ratio, 1)) if is_doubt else NO_GAP


class _Merger:
    """Sets of units, and what is known of the gap between each two of them."""

    def __init__(
        self, evidence: Evidence, units: Array, saddles: Array, given: Array | None
    ) -> None:
        self.evidence, self.saddles, self.given = evidence, saddles, given
        self.sizes = np.bincount(units)
        n_units = len(self.sizes)
        self.sets = np.arange(n_units)  # of each unit
        self.own = units.copy()  # the set of each row
        self.counts = evidence.count_links(units, n_units)
        # Short links between dense rows weigh most, so that borders end up in valleys.
        radii = evidence.lengths[:, GAP_NEIGHBORS // 2]
        wider = np.maximum(radii[:, None], radii[evidence.neighbors])
        weights = np.median(radii) / wider / np.arange(1, GAP_NEIGHBORS + 1)
        weights = evidence.count_links(units, n_units, weights)
        weights[tuple(units[evidence.bridges])] += 1e-9  # so that these come up last
        self.weights = weights + weights.T
        np.fill_diagonal(self.weights, 0)
        self.judged: dict[tuple[int, int], Gap] = {}  # of two sets as they are now
        self.gaps = no_gaps(n_units, n_units)  # that the merges reached across

    def _dip(self, sides: Array, border: _Border, pair: Array) -> Gap:
        evidence = self.evidence
        # In many dimensions, stray rows list far ones that do not list them.
        is_mutual = border.lengths <= evidence.lengths[border.ends, -1]
        ends = np.array([border.starts, border.ends])[:, is_mutual | ~is_mutual.any()]
        bridges = evidence.bridges[:, sides[evidence.bridges].sum(axis=0) == 1]
        if self.given is not None:  # labels show a band too narrow for the neighbors
            own = self.sets[self.given]
            sides = np.where((sides >= 0) & np.isin(own, pair), own == pair[1], sides)
        return find_dip(evidence, sides, np.append(ends, bridges))

    def _saddle(self, a: int, b: int) -> Gap:
        """Return the weakest saddle between any units of two sets."""
        saddles = self.saddles[np.ix_(self.sets == a, self.sets == b)]
        return cast(Gap, saddles.flat[saddles["by_chance"].argmax()].item())

    def _judge(self, a: int, b: int) -> Gap:
        """Return the clearest evidence for a gap between two sets, or a doubt."""
        evidence = self.evidence
        gap = self._saddle(a, b)
        if gap[0] <= LEVEL:
            return gap
        pair = np.array([a, b])
        links = link_shares(self.counts[np.ix_(pair, pair)], self.sizes[pair])[0, 1]
        sides = np.where(self.own == a, 0, np.where(self.own == b, 1, -1))
        border = _Border.of(evidence, sides)
        if links < WELL_MIXED or self.given is not None:
            gap = min(gap, self._dip(sides, border, pair))
        return gap if gap[0] <= HINT else _doubt(evidence, sides, border, links)

    def _are_in_doubt(self, a: int, b: int) -> bool:
        """Tell whether no test could join two sets, as in low contrast none can.

        Thousands of pairs of small sets would be tested there, for nothing.
        """
        pair = np.array([a, b])
        if not _is_blind(self.evidence) or self.sizes[pair].min() < MIN_SIDE:
            return False
        counts = self.counts[np.ix_(pair, pair)]
        return bool(link_shares(counts, self.sizes[pair])[0, 1] < WELL_MIXED)

    def _join(self, kept: int, gone: int) -> None:
        self.sets[self.sets == gone] = self.own[self.own == gone] = kept
        self.sizes[kept] += self.sizes[gone]
        for table in (self.counts, self.weights):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = table[:, gone] = 0
        self.weights[kept, kept] = 0
        for each in (kept, gone):
            for other in range(len(self.sets)):
                self.judged.pop((min(each, other), max(each, other)), None)

    def join_above(self, by_chance: float) -> tuple[Array, Array, Array]:
        """Join across each gap that chance makes more often.

        Return each unit's set, and what ``_along_paths`` tells of the sets.
        """
        ties = self.weights / np.outer(self.sizes, self.sizes)
        while ties.flat[best := int(ties.argmax())] > 0:
            a, b = sorted(divmod(best, len(ties)))
            gap = self.judged.get((a, b))
            if by_chance >= HINT and self._are_in_doubt(a, b):
                gap = min(self._saddle(a, b), UNTESTED)
            elif gap is None or gap is UNTESTED:
                gap = self._judge(a, b)
            if gap[0] <= by_chance:  # until one of them grows
                self.judged[a, b] = gap
                ties[a, b] = ties[b, a] = 0
                continue
            if gap != NO_GAP:
                _record(self.gaps, self.sets == a, self.sets == b, gap)
            self._join(a, b)
            ties[a] = ties[:, a] = self.weights[a] / (self.sizes[a] * self.sizes)
            ties[b] = ties[:, b] = 0
        names, sets = np.unique(self.sets, return_inverse=True)
        gaps = np.array(list(self.judged.values()), GAP)
        ends = names.searchsorted(list(self.judged))
        return sets, *_along_paths(len(names), ends, gaps)


def find_clusters(
    evidence: Evidence,
    units: Array,
    saddles: Saddles,
    holds: Array,
    given: Array | None = None,
) -> Clusters:
    """Return the clusters of the ``units`` of the evidence's rows, which count from 0.

    ``holds`` tells for each unit which parts of the ``saddles`` it lies in. Where the
    units come from the user's labels, ``given`` is each row's unit by its own label.
    """
    of_parts = _along_paths(holds.shape[1], saddles.ends, saddles.gaps)[0]
    merger = _Merger(evidence, units, weakest_gaps(of_parts, holds), given)
    most, _, found = merger.join_above(HINT)
    family = found["by_chance"]
    n_apart = int(np.sum(adjusted_p_values(family, family) <= LEVEL))
    sure, apart, _ = merger.join_above(min(LEVEL * max(n_apart, 1), 1))

    firsts = np.unique(most, return_index=True)[1]
    gaps, sets = merger.gaps[np.ix_(firsts, firsts)], sure[firsts]
    is_apart = sets[:, None] != sets
    gaps[is_apart] = apart[np.ix_(sets, sets)][is_apart]
    gaps["by_chance"] = adjusted_p_values(gaps["by_chance"], family)
    np.fill_diagonal(gaps["by_chance"], np.inf)
    return Clusters(sure, most, gaps)
