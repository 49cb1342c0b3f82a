"""The verdict on one gap, from two kinds of evidence.

A *saddle* is a best link between the sides on which the rows lie thinner than within
them, as in ToMATo (Chazal and others, 2013). It follows any shape, but needs few
dimensions. A *dip* is a low count of rows along a straight axis. It works in any
dimension, but a bend makes one too.

The thresholds were chosen on the shapes ``TUNING`` of the benchmarks and on some real
tables. They are far above ordinary significance, for sides end where the rows happen to
be few.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .._neighbors import squared_norms
from .._utils import Array, median
from ._dips import Dip, find_dip
from ._evidence import Contact, Evidence


class Verdict(IntEnum):
    """What the input says of a gap."""

    JOINED = 0
    UNDECIDED = 1
    APART = 2


class Standard(NamedTuple):
    """The least evidence for a verdict."""

    verdict: Verdict
    narrow_saddle: float  # standard errors; along a curve, chance leaves long stretches
    broad_saddle: float
    most_links: float  # for a dip to count
    errors: float  # of a dip, among 1,000 rows
    thinning: float  # the logarithm of how much thinner the rows lie in the dip
    tube_depth: float


STANDARDS = (
    Standard(Verdict.APART, 4.45, 3.0, 0.13, 4.4, 0.6, 0.75),
    Standard(Verdict.UNDECIDED, 2.6, 2.4, 0.2, 3.7, 0.5, 0.35),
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


def _dips_in_a_tube(dip: Dip, standard: Standard) -> bool:
    errors, depth = dip.in_a_tube()
    return depth >= standard.tube_depth and errors >= MIN_TUBE_ERRORS * dip.errors


def judge(evidence: Evidence, first: Array, second: Array, links: float) -> Verdict:
    """Return the verdict on two linked sets of rows, which share so many ``links``."""
    if links > WELL_MIXED:
        return Verdict.JOINED
    contact = evidence.contact(first, second)
    if min(len(first), len(second)) < MIN_SIDE:
        is_far = contact.saddles.max() >= STANDARDS[0].narrow_saddle
        return Verdict.UNDECIDED if is_far else Verdict.JOINED
    verdict = Verdict.JOINED
    for standard in STANDARDS:
        is_broad = contact.width >= BROAD
        least = standard.broad_saddle if is_broad else standard.narrow_saddle
        if contact.saddles.max() >= least:
            verdict = max(verdict, standard.verdict)
    if contact.dimension < MANY_DIMENSIONS and contact.saddles.max() < MIN_SADDLE:
        return verdict
    standards = [s for s in STANDARDS if s.verdict > verdict and links <= s.most_links]
    # Among more rows there are more places for chance to make a dip.
    allowance = 0.3 * math.log(len(evidence.rows) / 1000)
    is_a_neck = cache(partial(_is_a_neck, evidence, (first, second), contact))
    for dip, thinning in _dips(evidence, first, second, contact) if standards else ():
        for standard in standards:
            if standard.verdict <= verdict or dip.errors < standard.errors + allowance:
                continue
            # Any of three things shows that the dip is not just that of a bend.
            if thinning >= standard.thinning or (
                contact.dimension >= MANY_DIMENSIONS
                and (_dips_in_a_tube(dip, standard) or is_a_neck())
            ):
                verdict = standard.verdict
        if verdict == standards[0].verdict:
            break
    return verdict
