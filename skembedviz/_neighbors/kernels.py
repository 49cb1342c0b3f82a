"""The compiled loops over blocks of distances and over pairs of rows.

Counts are held in int32, and indices start at 0 or are unsigned, which lets the
compiler use vectors.
"""

import numpy as np

from .._utils import Array, kernel

STRIDE = 64  # entries that are tested at once for whether any is of interest
REORDERED_SUMS = {"reassoc", "contract"}
# The leading bits of a float rise with it, and make 128 buckets to an octave.
BUCKET_SHIFT = 45
N_BUCKETS = 2048
MIDDLE_BUCKET = N_BUCKETS - 2 * 128
SMALLEST = 1e-300  # added to a product, so that zero can mean "not seen yet"


@kernel()
def count_in_bands(
    D: Array, rows: Array, spans: Array, bands: Array, counts: Array
) -> None:
    """Hold each ``D[rows[e]]``, from start to stop of ``spans[e]``, against a band.

    ``bands[e]`` is a low and a high value. ``counts[e]`` becomes how many entries lie
    below the band, and how many in it.
    """
    for e in range(len(rows)):
        row, low, high = D[rows[e], spans[e, 0] : spans[e, 1]], bands[e, 0], bands[e, 1]
        n_below = n_up_to = np.int32(0)
        for j in range(len(row)):
            n_below = np.int32(n_below + (row[j] < low))
            n_up_to = np.int32(n_up_to + (row[j] <= high))
        counts[e, 0], counts[e, 1] = n_below, n_up_to - n_below


@kernel()
def find_in_bands(
    D: Array, rows: Array, spans: Array, bands: Array, found: Array, counts: Array
) -> None:
    """List the columns that ``count_in_bands`` would count as in each band.

    ``found[e]`` gets as many of the first as it holds, and ``counts[e]`` counts all.
    """
    for e in range(len(rows)):
        row, stop, low, high = D[rows[e]], spans[e, 1], bands[e, 0], bands[e, 1]
        n_found = 0
        for first in range(spans[e, 0], stop, STRIDE):
            last = first + STRIDE if first + STRIDE < stop else stop
            n_inside = np.int32(0)
            for j in range(np.uint64(first), np.uint64(last)):
                n_inside = np.int32(n_inside + ((row[j] >= low) & (row[j] <= high)))
            slot, column = n_found, np.uint64(first)
            n_found += int(n_inside)
            # Without a branch on the values, which would be mispredicted.
            while slot < n_found and slot < found.shape[1]:
                found[e, slot] = column
                slot += (row[column] >= low) & (row[column] <= high)
                column += np.uint64(1)
        counts[e] = n_found


@kernel()
def group_minima(D: Array, spans: Array, minima: Array) -> None:
    """Lower ``minima[i, m]`` to the least of every g-th entry in the span of ``D[i]``.

    g is the number of columns of ``minima``, and the entries count from the m-th.
    """
    for i in range(len(D)):
        row, least = D[i, spans[i, 0] : spans[i, 1]], minima[i]
        for first in range(0, len(row), len(least)):
            part = row[first : first + len(least)]
            for j in range(len(part)):
                # min, or fastmath, makes this a masked store: 5 times slower on Zen.
                least[j] = np.fmin(least[j], part[j])


@kernel(fastmath={"contract"})
def fill_windows(centers: Array, points: Array, spans: Array, D: Array) -> None:
    """Fill the span of each ``D[i]`` with the distances from a center to the points.

    Both have the shape (3, n).
    """
    for i in range(len(D)):
        x, y, z = centers[0, i], centers[1, i], centers[2, i]
        for j in range(np.uint64(spans[i, 0]), np.uint64(spans[i, 1])):
            dx, dy, dz = points[0, j] - x, points[1, j] - y, points[2, j] - z
            D[i, j] = dx * dx + dy * dy + dz * dz


@kernel()
def extend_shortlists(
    factors: tuple,
    blocks: Array,
    numbers: tuple,
    least: int,
    scratch: tuple,
    shortlists: tuple,
) -> None:
    """Append to each row's shortlist the members of its lists that are below its limit.

    A block is a span of ``queries``, which are rows of ``left``, and a span of places
    in ``order``, which has rows of ``matrix``. Their products are the distances, and
    the place ``own[row]`` is infinitely far. ``scratch`` has room for all three.

    When a shortlist is nearly full, its limit is lowered to leave ``least`` entries or
    a few more, or to -inf if ties forbid that.
    """
    (left, matrix), (queries, order, own), (A, B, flat) = factors, numbers, scratch
    values, places, counts, limits = shortlists
    most = values.shape[1] - STRIDE
    for b in range(len(blocks)):
        rows, first = queries[blocks[b, 0] : blocks[b, 1]], blocks[b, 2]
        members = order[first : blocks[b, 3]]
        for e in range(len(rows)):
            for c in range(A.shape[1]):
                A[e, c] = left[np.uint64(rows[e]), c]
        for j in range(len(members)):
            for c in range(B.shape[1]):
                B[j, c] = matrix[np.uint64(members[j]), c]
        D = flat[: len(rows) * len(members)].reshape((len(rows), len(members)))
        np.dot(A[: len(rows)], B[: len(members)].T, D)
        for e in range(len(rows)):
            i = rows[e]
            if 0 <= own[i] - first < len(members):
                D[e, own[i] - first] = np.inf
            kept, where, n, limit = values[i], places[i], counts[i], limits[i]
            for start in range(0, D.shape[1], STRIDE):
                part = D[e, start : start + STRIDE]
                n_below = np.int32(0)
                for j in range(len(part)):
                    n_below = np.int32(n_below + (part[j] < limit))
                slot, column = np.uint64(n), np.uint64(0)
                n += n_below
                while slot < np.uint64(n):  # with no branch to be mispredicted
                    kept[slot] = part[column]
                    where[slot] = first + start + np.intp(column)
                    slot += np.uint64(part[column] < limit)
                    column += np.uint64(1)
                if n <= most:
                    continue

                # Bisect for the new limit on the bits, which rise with a float > 0.
                bits, low, high = kept.view(np.int32), np.int32(2**31 - 1), np.int32(0)
                for j in range(n):
                    low, high = min(low, bits[j]), max(high, bits[j])
                low, limit = max(low, np.int32(0)), np.float32(-np.inf)
                while low < high:
                    middle, n_below = (
                        np.int32((np.intp(low) + high + 1) >> 1),
                        np.int32(0),
                    )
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
    scales: Array,
    rounding: float,
    out: Array,
) -> None:
    """Compute squared distances from each ``A[i]`` to ``(B[j] - origin) * scales``."""
    for e in range(len(i)):
        first, second, scale = A[i[e]], B[j[e]], scales[e]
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


@kernel(fastmath=REORDERED_SUMS)
def fill_from_postings(
    factors: tuple, lists: tuple, D: Array, measured: Array, spans: Array
) -> None:
    """List, for each row, the fillers and all that share a rare column with it.

    They go into the span of ``measured[i]``, and their distances into that of ``D[i]``;
    the row ``own[i]`` is infinitely far. No value is negative. ``products`` has a zero
    for each row of the space, and is left so.
    """
    (a_values, a_columns, a_starts), (b_values, b_rows, b_starts), left, right = factors
    rows, own, fillers, products = lists
    for i in range(len(rows)):
        listed, n = measured[i], np.uint64(0)
        for j in fillers:
            listed[n], products[j] = j, SMALLEST
            n += np.uint64(1)
        for p in range(a_starts[rows[i]], a_starts[rows[i] + 1]):
            for q in range(b_starts[a_columns[p]], b_starts[a_columns[p] + 1]):
                j = np.uint64(b_rows[q])
                listed[n] = j  # without a branch, which could not be foreseen
                n += np.uint64(products[j] == 0)
                products[j] += a_values[p] * b_values[q] + SMALLEST
        for slot in range(n):
            j = np.uint64(listed[slot])
            distance, products[j] = -2 * products[j], 0.0
            for c in range(left.shape[1]):
                distance += left[i, c] * right[j, c]
            D[i, slot] = np.inf if listed[slot] == own[i] else distance
        spans[i, 1] = n


@kernel(fastmath=REORDERED_SUMS)
def shortlist_by_products(
    factors: tuple, scratch: tuple, rows: Array, budget: int, shortlists: Array
) -> None:
    """List the rows that seem nearest to each, by ``budget`` of its largest products.

    The postings of each column fall in absolute value. ``products`` has a zero for each
    row of the space, and is left so.
    """
    (a_values, a_columns, a_starts), (b_values, b_rows, b_starts), norms = factors
    products, seen, merits = scratch
    for i in range(len(rows)):
        first, last, high = a_starts[rows[i]], a_starts[rows[i] + 1], 0.0
        for p in range(first, last):
            if b_starts[a_columns[p]] < b_starts[a_columns[p] + 1]:
                high = max(high, abs(a_values[p] * b_values[b_starts[a_columns[p]]]))
        low = high * 2.0**-16
        for _ in range(8):  # bisect for the least product that the budget affords
            least, count = np.sqrt(low) * np.sqrt(high), 0
            for p in range(first, last):
                q, beyond = b_starts[a_columns[p]], b_starts[a_columns[p] + 1]
                while q < beyond:
                    middle = (q + beyond) // 2
                    if abs(a_values[p] * b_values[middle]) >= least:
                        q = middle + 1
                    else:
                        beyond = middle
                count += q - b_starts[a_columns[p]]
            low, high = (least, high) if count > budget else (low, least)

        n = 0
        for p in range(first, last):
            start = b_starts[a_columns[p]]
            for q in range(start, min(b_starts[a_columns[p] + 1], start + budget)):
                product, j = a_values[p] * b_values[q], np.uint64(b_rows[q])
                if abs(product) < low:
                    break
                seen[n] = j  # without a branch, which could not be foreseen
                n += products[j] == 0
                products[j] = products[j] + product or SMALLEST
        low, high = np.inf, -np.inf
        for slot in range(n):
            j = np.uint64(seen[slot])
            merit = merits[slot] = 2 * products[j] - norms[j]
            low, high, products[j] = min(low, merit), max(high, merit), 0.0

        room = shortlists.shape[1]
        for _ in range(16 * (n > room)):  # bisect for the merit that fills the room
            least, count = (low + high) / 2, 0
            for slot in range(n):
                count += merits[slot] >= least
            low, high = (least, high) if count > room else (low, least)
            if room - room // 8 <= count <= room:
                break
        n_listed = 0
        for slot in range(n):
            if merits[slot] >= high:
                shortlists[i, n_listed % room], n_listed = seen[slot], n_listed + 1
        for slot in range(n):
            if n_listed < room and low <= merits[slot] < high:
                shortlists[i, n_listed], n_listed = seen[slot], n_listed + 1


@kernel(fastmath=REORDERED_SUMS)
def listed_products(
    A: tuple, rows: Array, B: tuple, listed: Array, line: Array, out: Array
) -> None:
    """Compute the product of each ``A[rows[i]]`` with the rows ``listed[i]`` of ``B``.

    -1 is no row. ``line`` has a zero for each column, and is left so.
    """
    (a_values, a_columns, a_starts), (b_values, b_columns, b_starts) = A, B
    for i in range(len(rows)):
        for p in range(a_starts[rows[i]], a_starts[rows[i] + 1]):
            line[a_columns[p]] = a_values[p]
        for slot in range(listed.shape[1]):
            j, total = listed[i, slot], 0.0
            if j >= 0:
                for q in range(np.uint64(b_starts[j]), np.uint64(b_starts[j + 1])):
                    total += line[np.uint64(b_columns[q])] * b_values[q]
            out[i, slot] = total
        for p in range(a_starts[rows[i]], a_starts[rows[i] + 1]):
            line[a_columns[p]] = 0.0


@kernel()
def cut_ties(ends: tuple, sizes: Array, is_tied: Array) -> None:
    """Lower the ``cuts`` of ``NeighborhoodEnds`` wherever one ends within a tie.

    The first columns of the tie are in it, as many as there is room for.
    """
    D, low, high, cuts = ends
    for i in range(len(D)):
        for s in range(len(sizes)):
            if not is_tied[i, s]:
                continue
            row, bottom, top, room = D[i], low[i, s], high[i, s], sizes[s]
            for j in range(len(row)):
                room -= row[j] < bottom
            for j in range(len(row)):
                room -= (row[j] >= bottom) & (row[j] <= top)
                if room == 0:
                    cuts[i, s] = j + 1
                    break


@kernel()
def count_in_both(first: tuple, second: tuple, columns: Array, counts: Array) -> None:
    """Count, by row and size, the columns that lie within two ``NeighborhoodEnds``.

    From the largest size down, only those that were in both are looked at again.
    ``columns`` is scratch space for one row.
    """
    (X, x_lows, x_highs, x_cuts), (Y, y_lows, y_highs, y_cuts) = first, second
    for i in range(len(X)):
        x, y, n_left = X[i], Y[i], len(columns)
        for at in range(n_left):
            columns[at] = at
        for s in range(counts.shape[1] - 1, -1, -1):
            x_low, x_high, x_cut = x_lows[i, s], x_highs[i, s], x_cuts[i, s]
            y_low, y_high, y_cut = y_lows[i, s], y_highs[i, s], y_cuts[i, s]
            slot = np.uint64(0)
            for at in range(n_left):  # without a branch, which could not be foreseen
                j = columns[slot] = columns[at]
                in_x = (x[j] < x_low) | ((x[j] <= x_high) & (j < x_cut))
                in_y = (y[j] < y_low) | ((y[j] <= y_high) & (j < y_cut))
                slot += np.uint64(in_x & in_y)
            counts[i, s] = n_left = int(slot)


@kernel()
def narrow_down(
    D: Array, middles: Array, ranks: Array, scratch: tuple, kept: Array, places: Array
) -> int:
    """Keep, of each row, only the entries in the buckets that hold these ``ranks``.

    The ranks rise from 0, and the buckets reach two octaves above a row's ``middles``.
    Once a row of ``kept`` is sorted, it has the entry of each rank at ``places``.
    Returns the most that a row kept. ``scratch`` has room for a row's buckets, and two
    arrays of ``N_BUCKETS``.
    """
    (buckets, counts, is_wanted), most = scratch, 0
    for i in range(len(D)):
        row, out = D[i], kept[i]
        lowest = (np.float64(middles[i]).view(np.int64) >> BUCKET_SHIFT) - MIDDLE_BUCKET
        for j in range(len(row)):
            leading = np.float64(row[j]).view(np.int64) >> BUCKET_SHIFT
            bucket = int(leading - lowest) if leading > 0 and leading > lowest else 0
            buckets[j] = bucket if bucket < N_BUCKETS else N_BUCKETS - 1
        for bucket in range(N_BUCKETS):
            counts[bucket] = is_wanted[bucket] = 0
        for j in range(len(row)):
            counts[buckets[j]] += 1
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
            n_kept += is_wanted[buckets[j]]
        out[n_kept] = np.inf
        most = max(most, n_kept)
    return most
