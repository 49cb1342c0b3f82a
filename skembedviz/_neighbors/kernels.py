"""The compiled loops over blocks of distances and over pairs of rows.

Counts are held in int32 and loops start at 0, which lets the compiler use vectors.
"""

import numpy as np

from .._utils import Array, kernel

STRIDE = 64  # entries that are tested at once for whether any is of interest
CACHE_LINE = 64  # bytes
REORDERED_SUMS = {"reassoc", "contract"}


@kernel()
def count_in_bands(
    D: Array, rows: Array, stops: Array, low: Array, high: Array, counts: Array
) -> None:
    """Hold each ``D[rows[e], :stops[e]]`` against a band.

    ``counts[e]`` becomes how many values lie below ``low[e]``, and how many lie
    from there to ``high[e]``. A band ``e`` shares its pass with the next one, ``f``,
    if both read the same values. Otherwise ``f`` is ``e``.
    """
    e = 0
    while e < len(rows):
        f = e + 1
        if f == len(rows) or rows[f] != rows[e] or stops[f] != stops[e]:
            f = e
        row, stop = D[rows[e]], np.uint64(stops[e])
        low_e, high_e, low_f, high_f = low[e], high[e], low[f], high[f]
        below_e = up_to_e = below_f = up_to_f = np.int32(0)
        # First up to a line of the cache, for vectors that straddle two are slow.
        start = np.uint64(0)
        end = np.uint64(-np.intp(row.ctypes.data) % CACHE_LINE // row.itemsize)
        while start < stop:
            for j in range(start, end if end < stop else stop):
                value = row[j]
                below_e = np.int32(below_e + (value < low_e))
                up_to_e = np.int32(up_to_e + (value <= high_e))
                below_f = np.int32(below_f + (value < low_f))
                up_to_f = np.int32(up_to_f + (value <= high_f))
            start, end = end, stop
        counts[e, 0], counts[e, 1] = below_e, up_to_e - below_e
        counts[f, 0], counts[f, 1] = below_f, up_to_f - below_f
        e = f + 1


@kernel()
def find_in_bands(
    D: Array,
    rows: Array,
    stops: Array,
    low: Array,
    high: Array,
    found: Array,
    counts: Array,
) -> None:
    """List the columns of each ``D[rows[e], :stops[e]]`` that lie from low to high.

    ``found[e]`` gets as many of the first as it holds, and ``counts[e]`` counts all.
    """
    for e in range(len(rows)):
        row, stop, lowest, highest, n_found = D[rows[e]], stops[e], low[e], high[e], 0
        for first in range(0, stop, STRIDE):
            last = first + STRIDE if first + STRIDE < stop else stop
            n_inside = np.int32(0)
            for j in range(np.uint64(first), np.uint64(last)):
                is_inside = (row[j] >= lowest) & (row[j] <= highest)
                n_inside = np.int32(n_inside + is_inside)
            slot, column = n_found, np.uint64(first)
            n_found += int(n_inside)
            # Without a branch on the values, which would be mispredicted.
            while slot < n_found and slot < found.shape[1]:
                found[e, slot] = column
                slot += (row[column] >= lowest) & (row[column] <= highest)
                column += np.uint64(1)
        counts[e] = n_found


@kernel(fastmath={"contract"})
def fill_windows(
    centers: Array,
    points: Array,
    firsts: Array,
    widths: Array,
    own: Array,
    D: Array,
    minima: Array,
) -> None:
    """Start each row of ``D`` with the distances from its center to a run of points.

    Both have the shape (3, n). Column ``own[i]`` is infinite, unless that is -1.
    With g columns, ``minima[i, m]`` is lowered to the least of ``D[i, m::g]``.
    """
    for i in range(len(D)):
        x, y, z = centers[0, i], centers[1, i], centers[2, i]
        row, least = D[i], minima[i]
        first, width = np.uint64(firsts[i]), np.uint64(widths[i])
        for j in range(width):
            at = first + j
            dx, dy, dz = points[0, at] - x, points[1, at] - y, points[2, at] - z
            row[j] = dx * dx + dy * dy + dz * dz
        if own[i] >= 0:
            row[own[i]] = np.inf
        start, size = np.uint64(0), np.uint64(len(least))
        while start < width:
            for j in range(size if start + size < width else width - start):
                least[j] = row[start + j] if row[start + j] < least[j] else least[j]
            start += size


@kernel()
def extend_shortlists(
    D: Array,
    rows: Array,
    first: int,
    least: int,
    values: Array,
    places: Array,
    counts: Array,
    limits: Array,
) -> None:
    """Append the entries of ``D[e]`` below ``limits[rows[e]]`` to that row's shortlist.

    Their places count from ``first``. When a shortlist is nearly full, its limit is
    lowered to leave ``least`` entries or a few more, or to -inf if ties forbid that.
    """
    most = values.shape[1] - STRIDE
    for e in range(len(rows)):
        i = rows[e]
        kept, where, n, limit = values[i], places[i], counts[i], limits[i]
        for start in range(0, D.shape[1], STRIDE):
            part = D[e, start : start + STRIDE]
            n_below = np.int32(0)
            for j in range(len(part)):
                n_below = np.int32(n_below + (part[j] < limit))
            slot, column = np.uint64(n), np.uint64(0)
            n += n_below
            while slot < np.uint64(n):  # without a branch, which would be mispredicted
                kept[slot], where[slot] = part[column], first + start + np.intp(column)
                slot += np.uint64(part[column] < limit)
                column += np.uint64(1)
            if n <= most:
                continue

            # Bisect for the new limit on the bits, which rise with a positive float.
            bits, low, high = kept.view(np.int32), np.int32(2**31 - 1), np.int32(0)
            for j in range(n):
                low, high = min(low, bits[j]), max(high, bits[j])
            low, limit = max(low, np.int32(0)), np.float32(-np.inf)
            while low < high:
                middle, n_below = np.int32((np.intp(low) + high + 1) >> 1), np.int32(0)
                for j in range(n):
                    n_below = np.int32(n_below + (bits[j] < middle))
                if n_below < least:
                    low = middle
                else:
                    high = np.int32(middle - 1)
                    if n_below <= most:
                        limit = middle.view(np.float32)
                    if n_below <= least + least // 8:
                        break

            slot = np.uint64(0)
            for j in range(n):
                value = kept[j]
                kept[slot], where[slot] = value, where[j]
                slot += np.uint64(value < limit)
            n = np.intp(slot)
        counts[i], limits[i] = n, limit


# The two kernels below hold the one rule by which two rows count as the same: every
# coordinate agrees to rounding. Each is held to its own size, so that one large column
# excuses no difference in another.


@kernel(fastmath=REORDERED_SUMS)
def dense_pairs(
    A: Array,
    i: Array,
    B: Array,
    j: Array,
    origin: Array,
    scale: float,
    rounding: float,
    out: Array,
) -> None:
    """Compute squared distances from each ``A[i]`` to ``(B[j] - origin) * scale``."""
    for e in range(len(i)):
        first, second = A[i[e]], B[j[e]]
        total, n_different = 0.0, 0
        for c in range(len(first)):
            a, b = first[c], (second[c] - origin[c]) * scale
            total += (a - b) * (a - b)
            n_different += abs(a - b) > rounding * abs(a + b)
        out[e] = total if n_different else 0.0


@kernel()
def sparse_pairs(
    A: tuple, i: Array, B: tuple, j: Array, rounding: float, out: Array
) -> None:
    """Compute the squared distance from each ``A[i]`` to ``B[j]``, both CSR arrays."""
    (a_values, a_columns, a_starts), (b_values, b_columns, b_starts) = A, B
    for e in range(len(i)):
        p, p_end = a_starts[i[e]], a_starts[i[e] + 1]
        q, q_end = b_starts[j[e]], b_starts[j[e] + 1]
        total, is_different = 0.0, False
        while p < p_end or q < q_end:
            in_a = q == q_end or (p < p_end and a_columns[p] <= b_columns[q])
            in_b = p == p_end or (q < q_end and b_columns[q] <= a_columns[p])
            a, b = a_values[p] if in_a else 0.0, b_values[q] if in_b else 0.0
            total += (a - b) * (a - b)
            is_different |= abs(a - b) > rounding * abs(a + b)
            p, q = p + in_a, q + in_b
        out[e] = total if is_different else 0.0


@kernel()
def add_sparse_products(
    A: tuple, rows: Array, BT: tuple, first: int, factor: float, D: Array
) -> None:
    """Add ``factor * A[rows] @ BT`` to ``D``, whose columns start at ``first``."""
    (a_values, a_columns, a_starts), (b_values, b_columns, b_starts) = A, BT
    stop = first + D.shape[1]
    for i in range(len(rows)):
        out = D[i]
        for p in range(a_starts[rows[i]], a_starts[rows[i] + 1]):
            weight = factor * a_values[p]
            q, end = b_starts[a_columns[p]], b_starts[a_columns[p] + 1]
            beyond = end if first else q
            while q < beyond:  # bisect for the first column that D holds
                middle = (q + beyond) // 2
                if b_columns[middle] < first:
                    q = middle + 1
                else:
                    beyond = middle
            while q < end and b_columns[q] < stop:
                out[b_columns[q] - first] += weight * b_values[q]
                q += 1


@kernel()
def assign_shells(
    D: Array, sizes: Array, low: Array, high: Array, is_tied: Array, shells: Array
) -> None:
    """Count, for each entry, the neighborhoods of these ``sizes`` that leave it out.

    A row's neighborhood ends between its ``low`` and ``high``. If that ``is_tied``,
    the first columns in this band are in it, as many as there is room for.
    """
    for i in range(len(D)):
        row, out = D[i], shells[i]
        for j in range(len(row)):
            out[j] = 0
        for s in range(len(sizes)):
            bottom, top = low[i, s], high[i, s]
            for j in range(len(row)):
                out[j] += row[j] > top
            if is_tied[i, s]:
                room = sizes[s]
                for j in range(len(row)):
                    room -= row[j] < bottom
                for j in range(len(row)):
                    if (row[j] >= bottom) & (row[j] <= top):
                        out[j] += room <= 0
                        room -= 1


@kernel()
def narrow_down(
    D: Array, buckets: Array, ranks: Array, table: Array, kept: Array, places: Array
) -> int:
    """Keep, of each row, only the entries in the buckets that hold these ``ranks``.

    A larger entry is never in a lower bucket, and the ranks rise from 0. Once a row of
    ``kept`` is sorted, it has the entry of each rank at ``places``. Returns the most
    that a row kept. ``table`` is scratch space of shape (2, n_buckets).
    """
    counts, is_wanted, most = table[0], table[1], 0
    for i in range(len(D)):
        row, own, out = D[i], buckets[i], kept[i]
        for bucket in range(len(counts)):
            counts[bucket] = is_wanted[bucket] = 0
        for j in range(len(row)):
            counts[own[j]] += 1
        bucket = n_passed = n_dropped = 0
        for r in range(len(ranks)):
            while n_passed + counts[bucket] <= ranks[r]:
                n_passed += counts[bucket]
                n_dropped += 0 if is_wanted[bucket] else counts[bucket]
                bucket += 1
            is_wanted[bucket], places[i, r] = 1, ranks[r] - n_dropped
        n_kept = 0
        for j in range(len(row)):
            out[n_kept] = row[j]  # without a branch, which could not be foreseen
            n_kept += is_wanted[own[j]]
        out[n_kept] = np.inf
        most = max(most, n_kept)
    return most
