"""The compiled loops of t-SNE. A map is float32, of shape (n, 2) or (n, 3).

With ``v = 1 / (1 + |y_i - y_j|²)`` and ``w = v``, the attraction of a row (*pull*) is
the sum of ``p v (y_i - y_j)`` over its edges, and its repulsion (*push*) that of
``w v (y_i - y_j)`` over all rows. In three dimensions Student's t has two degrees of
freedom, as in scikit-learn: ``v = 1 / (1 + |y_i - y_j|² / 2)`` and ``w = v**1.5``. Each
row writes only its own result, so that any number of threads gives the same digits.
"""

import math

import numpy as np

from .._utils import Array, kernel

ONE = np.float32(1)
ZERO = np.float32(0)
HALF = np.float32(0.5)
SIXTH = np.float32(1 / 6)
UPPER_HALF = np.uint64(32)
MAX_STEP = np.float32(5)
# The gains of scikit-learn's t-SNE.
GAIN_STEP, GAIN_DECAY, MIN_GAIN = np.float32(0.2), np.float32(0.8), np.float32(0.01)


@kernel(fastmath=True)
def add_mutual(neighbors: Array, p: Array, start: int, stop: int, joint: Array) -> None:
    """For these rows, add to each ``p(j | i)`` the ``p(i | j)``; negate it if none."""
    for i in range(start, stop):
        own = np.int32(i)
        for slot in range(neighbors.shape[1]):
            j = neighbors[i, slot]
            if j < 0:
                joint[i, slot] = 0
                continue
            theirs, weights, back = neighbors[j], p[j], ZERO
            for other in range(len(theirs)):
                back += weights[other] * np.float32(theirs[other] == own)
            joint[i, slot] = p[i, slot] + back if back > 0 else -p[i, slot]


@kernel()
def list_edges(
    neighbors: Array,
    joint: Array,
    cutoff: float,
    start: int,
    stop: int,
    ends: Array,
    columns: Array,
    weights: Array,
) -> None:
    """Append the edges of these rows to the lists of both their ends.

    The list of row ``i`` ends at ``ends[i]``, and that of its edges below ``cutoff`` at
    ``ends[n + i]``. While ``columns`` is empty, the edges are only counted.
    """
    n, is_counting = len(neighbors), len(columns) == 0
    for i in range(start, stop):
        for slot in range(neighbors.shape[1]):
            j, weight = np.intp(neighbors[i, slot]), abs(joint[i, slot])
            first = n if weight < cutoff else 0
            # A mutual edge is listed by each of its ends, and any other here for both.
            for side in range(int(weight > 0) + int(joint[i, slot] < 0)):
                row = first + (j if side else i)
                if not is_counting:
                    columns[ends[row]] = i if side else j
                    weights[ends[row]] = weight
                ends[row] += 1


@kernel(fastmath=True)
def attract(
    planar: Array,
    depths: Array | None,
    starts: Array,
    columns: Array,
    weights: Array,
    start: int,
    stop: int,
    pull: Array,
) -> None:
    """Compute the pull on these rows, from edges in CSR form.

    Fetching the other end of an edge takes most of the time. So ``planar`` has each
    row's first two coordinates as one uint64, and ``depths`` its third, if it has one.
    """
    for i in range(start, stop):
        x0 = np.uint32(planar[i]).view(np.float32)
        x1 = np.uint32(planar[i] >> UPPER_HALF).view(np.float32)
        f0 = f1 = f2 = ZERO
        for e in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            other = planar[columns[e]]
            d0 = x0 - np.uint32(other).view(np.float32)
            d1 = x1 - np.uint32(other >> UPPER_HALF).view(np.float32)
            if depths is None:  # which is settled when the kernel is compiled
                strength = weights[e] / (ONE + d0 * d0 + d1 * d1)
            else:
                d2 = depths[i] - depths[columns[e]]
                strength = weights[e] / (ONE + HALF * (d0 * d0 + d1 * d1 + d2 * d2))
                f2 += strength * d2
            f0, f1 = f0 + strength * d0, f1 + strength * d1
        pull[i, 0], pull[i, 1] = f0, f1
        if depths is not None:
            pull[i, 2] = f2


@kernel(fastmath=True)
def summarize_tree(
    y: Array, order: Array, bounds: Array, points: Array, nodes: Array
) -> None:
    """Copy ``y[order]`` to ``points``, of shape (3, n), and describe each node.

    Node ``m`` has the children ``2m`` and ``2m + 1``, and holds the points from
    ``bounds[m, 0]`` to ``bounds[m, 1]``. ``nodes[m]`` has three rows: their mean, their
    lowest and their highest coordinates.
    """
    for c in range(y.shape[1]):
        for m in range(len(nodes) - 1, 0, -1):
            first, last = bounds[m, 0], bounds[m, 1]
            if 2 * m < len(nodes):
                share = np.float32((bounds[2 * m, 1] - first) / (last - first))
                mean = (
                    share * nodes[2 * m, 0, c] + (ONE - share) * nodes[2 * m + 1, 0, c]
                )
                low = min(nodes[2 * m, 1, c], nodes[2 * m + 1, 1, c])
                high = max(nodes[2 * m, 2, c], nodes[2 * m + 1, 2, c])
            else:
                low = high = y[order[first], c]
                total = ZERO
                for at in range(first, last):
                    value = points[c, at] = y[order[at], c]
                    total, low, high = total + value, min(low, value), max(high, value)
                mean = total / np.float32(last - first)
            nodes[m, 0, c], nodes[m, 1, c], nodes[m, 2, c] = mean, low, high


@kernel(fastmath=True)
def repel_by_tree(
    points: Array,
    order: Array,
    bounds: Array,
    nodes: Array,
    angle: float,
    start: int,
    stop: int,
    sources: Array,
    push: Array,
    sums: Array,
) -> None:
    """Compute the push on the rows of the nodes ``start`` to ``stop``, and their w.

    The rows of one node share a list of ``sources``, of shape (4, n + 64): single
    points, and nodes that are seen under less than ``angle``, each with its mass.
    """
    s0, s1, s2, mass = sources[0], sources[1], sources[2], sources[3]
    squared_angle = np.float32(angle * angle)
    for target in range(start, stop):
        m, size = 1, 0
        while m:
            width, distance = ZERO, ONE  # w is smooth within a distance of about 1
            for c in range(3):
                side, mean = nodes[m, 2, c] - nodes[m, 1, c], nodes[m, 0, c]
                gap = max(nodes[target, 1, c] - mean, mean - nodes[target, 2, c], ZERO)
                width, distance = max(width, side), distance + gap * gap
            if width * width < squared_angle * distance:
                s0[size], s1[size], s2[size] = (
                    nodes[m, 0, 0],
                    nodes[m, 0, 1],
                    nodes[m, 0, 2],
                )
                mass[size] = bounds[m, 1] - bounds[m, 0]
                size += 1
            elif 2 * m < len(nodes):
                m *= 2
                continue
            else:
                for at in range(bounds[m, 0], bounds[m, 1]):
                    s0[size], s1[size], s2[size] = (
                        points[0, at],
                        points[1, at],
                        points[2, at],
                    )
                    mass[size] = ONE
                    size += 1
            while m & 1:  # on to the next node that is not below this one
                m >>= 1
            m += m > 0
        while size % 32:  # whole vectors, padded with what weighs nothing
            mass[size] = ZERO
            size += 1
        for at in range(bounds[target, 0], bounds[target, 1]):
            x0, x1, x2 = points[0, at], points[1, at], points[2, at]
            f0 = f1 = f2 = total = ZERO
            if push.shape[1] == 2:  # a loop of its own, which has no square root
                for e in range(size):
                    d0, d1 = x0 - s0[e], x1 - s1[e]
                    v = ONE / (ONE + d0 * d0 + d1 * d1)
                    w = mass[e] * v
                    total, f0, f1 = total + w, f0 + w * v * d0, f1 + w * v * d1
            else:
                for e in range(size):
                    d0, d1, d2 = x0 - s0[e], x1 - s1[e], x2 - s2[e]
                    v = ONE / (ONE + HALF * (d0 * d0 + d1 * d1 + d2 * d2))
                    w = mass[e] * v * np.sqrt(v)
                    total, f0, f1 = total + w, f0 + w * v * d0, f1 + w * v * d1
                    f2 += w * v * d2
            row = order[at]
            push[row, push.shape[1] - 1] = f2
            push[row, 0], push[row, 1], sums[row] = f0, f1, total - ONE


@kernel(fastmath=True)
def weigh_splines(
    flat: Array, low: Array, step: float, weights: Array, corners: Array
) -> None:
    """Place the 2n coordinates in ``flat`` on a grid of ``step``, from ``low``.

    Each lies among 4 grid points. ``corners`` gets the first of them, and ``weights``,
    of shape (4, 2n), the cubic B-spline's value at each.
    """
    scale, low0, low1 = np.float32(1 / step), low[0], low[1]
    w0, w1, w2, w3 = weights[0], weights[1], weights[2], weights[3]
    for at in range(len(flat)):
        place = (flat[at] - (low1 if at & 1 else low0)) * scale
        corner = corners[at] = np.int32(place)
        t = place - np.float32(corner)
        u = ONE - t
        first, last = u * u * u * SIXTH, t * t * t * SIXTH
        second = np.float32(2 / 3) - t * t + np.float32(3) * last
        third = ONE - first - second - last
        w0[at], w1[at], w2[at], w3[at] = first, second, third, last


@kernel(fastmath=True)
def spread(weights: Array, corners: Array, grid: Array) -> None:
    """Add each row to the 4 × 4 grid points around it.

    Indices are unsigned, here and in ``gather``, which spares a test of their sign.
    """
    for i in range(len(corners)):
        u, v = corners[i, 0], corners[i, 1]
        # Read before any sum is written, or they would be read again after each.
        across = weights[0, i, 1], weights[1, i, 1], weights[2, i, 1], weights[3, i, 1]
        for a in range(4):
            line, down = grid[u + np.uint32(a)], weights[a, i, 0]
            for b in range(4):
                line[v + np.uint32(b)] += down * across[b]


@kernel(fastmath=True)
def gather(
    weights: Array, corners: Array, fields: Array, start: int, stop: int, push: Array
) -> None:
    """Read the push on these rows off the two ``fields``, as ``spread`` placed them."""
    for i in range(np.uint64(start), np.uint64(stop)):
        u, v = corners[i, 0], corners[i, 1]
        f0 = f1 = ZERO
        for a in range(4):
            line, along0, along1 = u + np.uint32(a), ZERO, ZERO
            for b in range(4):
                along0 += weights[b, i, 1] * fields[0, line, v + np.uint32(b)]
                along1 += weights[b, i, 1] * fields[1, line, v + np.uint32(b)]
            f0, f1 = f0 + weights[a, i, 0] * along0, f1 + weights[a, i, 0] * along1
        push[i, 0], push[i, 1] = f0, f1


@kernel(fastmath=True)
def move(
    flat: Array,
    n_axes: int,
    forces: tuple[Array, Array, Array],
    pull_rate: float,
    push_rate: float,
    momentum: float,
    velocity: Array,
    gains: Array,
) -> None:
    """Take one step under the flat forces: two pulls, and the push.

    Each coordinate has a gain, which grows while it keeps its direction.
    """
    strong, weak, push = forces
    pull_by, push_by, n_fast = np.float32(pull_rate), np.float32(push_rate), 0
    for at in range(len(flat)):
        slope = pull_by * (strong[at] + weak[at]) - push_by * push[at]
        is_downhill = velocity[at] * slope < 0
        gain = gains[at] + GAIN_STEP if is_downhill else gains[at] * GAIN_DECAY
        gains[at] = gain = gain if gain > MIN_GAIN else MIN_GAIN
        velocity[at] = speed = np.float32(momentum) * velocity[at] - gain * slope
        n_fast += abs(speed) > HALF * MAX_STEP
    if n_fast:  # else no row can be over the limit
        for i in range(len(flat) // n_axes):
            first, squared = i * n_axes, 0.0
            for c in range(n_axes):
                squared += np.float64(velocity[first + c]) * velocity[first + c]
            if squared > MAX_STEP * MAX_STEP:
                for c in range(n_axes):
                    velocity[first + c] *= MAX_STEP / math.sqrt(squared)
    for at in range(len(flat)):
        flat[at] += velocity[at]
