"""The compiled loops: over a tile of distance ratios, and over the links of a graph.

Ratios are compared by their bits, which rise with a float that is not negative. Unlike
floats, those can be compared in any order, which lets the compiler use vectors.
"""

import numpy as np

from .._utils import Array, kernel

UNCOUNTED = -1.0  # in place of the ratio of a pair that has none
LARGEST_BITS = np.int64(2**63 - 1)


@kernel(fastmath={"reassoc"})
def divide_tile(
    before: Array,
    after: Array,
    diagonal: int,
    eps: float,
    extremes: Array,
    row_violations: Array,
    column_violations: Array,
) -> tuple[int, float]:
    """Replace ``after`` by the ratios; return their number and their sum.

    Row ``i`` has ratios right of column ``diagonal + i``, where ``before`` is not zero.
    Its ``extremes`` become the bits of the lowest, the lowest but for zero, and the
    highest of them. Its violations, and those of each column, are added to the counts.
    """
    n_pairs, total = 0, 0.0
    for i in range(len(before)):
        distances, ratios = before[i], after[i]
        n_violations, row_total = 0, 0.0
        lowest, lowest_positive, highest = LARGEST_BITS, LARGEST_BITS, np.int64(-1)
        for j in range(len(ratios)):
            is_counted = (distances[j] > 0) & (j > diagonal + i)
            ratio = ratios[j] / distances[j]
            violates = is_counted & ((ratio > 1 + eps) | (ratio < 1 - eps))
            n_pairs, n_violations = n_pairs + is_counted, n_violations + violates
            column_violations[j] += violates
            row_total += ratio if is_counted else 0.0
            ratios[j] = ratio if is_counted else UNCOUNTED
            bits = np.float64(ratios[j]).view(np.int64)
            lowest = min(lowest, bits if is_counted else LARGEST_BITS)
            lowest_positive = min(lowest_positive, bits if bits > 0 else LARGEST_BITS)
            highest = max(highest, bits)
        extremes[0, i], extremes[1, i] = lowest, lowest_positive
        extremes[2, i] = highest
        row_violations[i] += n_violations
        total += row_total
    return n_pairs, total


@kernel(fastmath={"reassoc"})
def bin_tile(tile: Array, mean: float, shift: int, first: int, counts: Array) -> float:
    """Count the positive ratios by ``(bits >> shift) - first``.

    Returns the sum of the squares of all ratios, about their ``mean``.
    """
    squares = 0.0
    for i in range(len(tile)):
        ratios, row_squares = tile[i], 0.0
        for j in range(len(ratios)):
            gap = ratios[j] - mean if ratios[j] != UNCOUNTED else 0.0
            row_squares += gap * gap
        squares += row_squares
        for j in range(len(ratios)):
            bits = np.float64(ratios[j]).view(np.int64)
            if bits > 0:
                counts[np.uint64((bits >> shift) - first)] += 1
    return squares


@kernel()
def grow_spanning_tree(
    ends: Array, parents: Array, sizes: Array, offsets: Array, merges: Array
) -> None:
    """Run Kruskal's algorithm on the ``ends`` of some links, the shortest first.

    ``parents``, ``sizes`` and ``offsets`` start as each row's own number, 1 and 0. Each
    line of ``merges`` gets a link of the tree, the roots of its larger and its smaller
    side, and their sizes. ``offsets`` becomes the place of each row in an order in
    which every side stands together, and starts with its root.
    """
    n_merges = 0
    for link in range(len(ends)):
        a, b = ends[link]
        while parents[a] != a:
            a = parents[a]
        while parents[b] != b:
            b = parents[b]
        if a == b:
            continue
        if sizes[a] < sizes[b]:
            a, b = b, a
        line = merges[n_merges]
        line[0], line[1], line[2], line[3], line[4] = link, a, b, sizes[a], sizes[b]
        parents[b], offsets[b] = a, sizes[a]
        sizes[a] += sizes[b]
        n_merges += 1
    for merge in range(n_merges - 1, -1, -1):
        offsets[merges[merge, 2]] += offsets[merges[merge, 1]]
