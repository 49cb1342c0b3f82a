"""The repulsion between all pairs of a map's rows: by a tree, or by FFT on a grid.

In the tree, far groups of rows act as one (Barnes-Hut): van der Maaten, "Accelerating
t-SNE using tree-based algorithms" (2014). Here a few dozen nearby rows share one walk
of the tree, so that their sums run on vectors.

The grid is for flat maps: Linderman and others, "Fast interpolation-based t-SNE"
(2019), with the B-splines of the smooth particle mesh Ewald method. An FFT wraps
around, so a grid must be padded by the reach of its kernel, and Student's t reaches all
the way. It is therefore split in two. The near part ends after ``REACH`` cells, and
needs little padding. The far part is smooth, and a coarse grid will do.
"""

import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from scipy import fft
from scipy.spatial import KDTree

from .._utils import Array, slices
from .kernels import gather, repel_by_tree, spread, summarize_tree, weigh_splines

LEAF_SIZE = 8  # at most
GROUP_LEVELS = 2  # above the leaves, where the nodes are whose rows share a walk
STEPS_PER_ORDER = 10  # a stale order costs time, not accuracy

MAX_SPACING = 0.5  # between grid points; the kernels are about 1 wide
MIN_CELLS, MAX_CELLS = 32, 1536  # along a side. A wider map gets a coarser grid.
REACH = 32
COARSENING = 8


class TreeRepulsion:
    """A balanced binary tree over the rows, each node a run of them in k-d order."""

    def __init__(self, n: int) -> None:
        depth = max(math.ceil(math.log2(n / LEAF_SIZE)), 0)
        self.bounds = np.zeros((2 ** (depth + 1), 2), dtype=np.intp)
        self.bounds[1] = 0, n
        for level in range(depth):
            first, last = self.bounds[2**level : 2 ** (level + 1)].T
            middle = (first + last) // 2
            halves = np.column_stack([first, middle, middle, last]).reshape(-1, 2)
            self.bounds[2 ** (level + 1) : 2 ** (level + 2)] = halves
        self.n_groups = 2 ** max(depth - GROUP_LEVELS, 0)
        self.nodes = np.zeros((len(self.bounds), 3, 3), dtype=np.float32)
        self.points = np.zeros((3, n), dtype=np.float32)
        self.sums = np.zeros(n, dtype=np.float32)
        self.n_calls = 0

    def jobs(self, y: Array, angle: float, push: Array, n_jobs: int) -> list[Callable]:
        """Return the calls that together compute the ``push`` on each row."""
        if self.n_calls % STEPS_PER_ORDER == 0:
            self.order = KDTree(y, leafsize=LEAF_SIZE).indices.astype(np.intp)
        self.n_calls += 1
        summarize_tree(y, self.order, self.bounds, self.points, self.nodes)

        def repel(groups: slice) -> None:
            sources = np.zeros((4, len(y) + 64), dtype=np.float32)
            tree = self.points, self.order, self.bounds, self.nodes
            repel_by_tree(
                *tree, angle, groups.start, groups.stop, sources, push, self.sums
            )

        size = math.ceil(self.n_groups / n_jobs)
        return [
            partial(repel, part)
            for part in slices(2 * self.n_groups, size, self.n_groups)
        ]

    def total(self) -> float:
        """Return the sum of w over all pairs, once the jobs have run."""
        return max(float(self.sums.sum(dtype=np.float64)), 1e-12)


def _near_part(squared: Array, reach: float) -> tuple[Array, Array]:
    """Return w, faded out at ``reach``, and its push per unit of distance.

    The push is minus the derivative by ``squared``. What the fading leaves out is a
    cubic in ``squared``, which joins w smoothly.
    """
    w, slope = 1 / (1 + squared), 1 / (1 + reach**2)
    fade = np.maximum(reach**2 - squared, 0) * slope
    faded = w * fade * fade * fade
    return faded * fade, faded * (w * fade + 4 * slope)


def _far_part(squared: Array, reach: float) -> tuple[Array, Array]:
    """Return what ``_near_part`` leaves of w and of its push."""
    w, (near, push) = 1 / (1 + squared), _near_part(squared, reach)
    return w - near, w * w - push


def _coarsening(n_cells: int) -> Array:
    """Return the matrix that takes a line of the grid to one of the coarse grid.

    A cubic B-spline is a sum of narrower ones, so this is exact: it gives what
    spreading the rows on the coarse grid would.
    """
    taps = reduce(np.convolve, [np.ones(COARSENING)] * 4) / COARSENING**3
    centers = COARSENING * (np.arange(n_cells // COARSENING + 4) - 1)
    at = np.arange(n_cells) - centers[:, None] + len(taps) // 2
    return np.pad(taps, 1).take(at + 1, mode="clip").astype(np.float32)


def _waves(size: int, offsets: Array) -> tuple[Array, Array]:
    """Return what takes one half of an even line to its spectrum, and of an odd one.

    Both are divided by the spectra of the splines that spread and gather.
    """
    turns = fft.fftfreq(size)[:, None]
    smoothing = ((2 + np.cos(2 * np.pi * turns)) / 3) ** 2
    weights = (np.where(offsets > 0, 2, 1) / smoothing).astype(np.float32)
    angles = (2 * np.pi * (turns * offsets % 1)).astype(np.float32)
    return weights * np.cos(angles), weights * np.sin(angles)


class _Convolution:
    """A part of Student's t, on a grid of ``step`` that is padded to ``sizes``.

    The part is read up to ``reach`` cells from its middle, along each side.
    """

    def __init__(
        self,
        part: Callable[[Array], tuple],
        sizes: list[int],
        step: float,
        reach: int = MAX_CELLS,
    ) -> None:
        self.shape = shape = [fft.next_fast_len(size, real=True) for size in sizes]
        half = shape[1] // 2 + 1
        # The kernels are symmetric, so a quarter of each gives its spectrum.
        down, across = (np.arange(min(reach, (size + 1) // 2)) for size in shape)
        even_x, odd_x = _waves(shape[0], down)
        even_y, odd_y = (waves[:half].T for waves in _waves(shape[1], across))
        dx = (down[:, None] * step).astype(np.float32)
        dy = (across * step).astype(np.float32)
        w, push = part(dx**2 + dy**2)
        self.spectra = np.zeros((2, shape[0], half), dtype=np.complex64)
        self.spectra.imag[0] = odd_x @ (-push * dx) @ even_y
        self.spectra.imag[1] = even_x @ (-push * dy) @ odd_y
        potential = even_x @ (w / (shape[0] * shape[1])) @ even_y
        potential[:, 1 : (shape[1] + 1) // 2] *= 2  # for the half that rfft omits
        self.potential = potential.repeat(2, axis=1).ravel()
        # A row's w with itself, averaged over where in its cell it may lie.
        # The weights are the cubic B-spline convolved with itself, at the integers.
        overlap = np.array([1, 120, 1191, 2416, 1191, 120, 1]) / 5040
        ox, oy = (
            np.cos(2 * np.pi * np.outer(fft.fftfreq(size), range(-3, 4))) @ overlap
            for size in shape
        )
        self.own = float(ox @ potential @ oy[:half])

    def __call__(self, density: Array) -> tuple[Array, float]:
        """Return the two fields of the push, with wider lines, and the sum of w."""
        # The padding is zero going in and unused coming out.
        spectrum = fft.rfft(density, self.shape[1])
        spectrum = fft.fft(spectrum, self.shape[0], axis=0, overwrite_x=True)
        # The sum of w follows from the spectrum, by Parseval's identity.
        energy = np.square(spectrum.view(np.float32)).ravel() @ self.potential
        fields = fft.ifft(self.spectra * spectrum, axis=1, overwrite_x=True)
        return fft.irfft(fields[:, : len(density)], self.shape[1]), float(energy)


class MeshRepulsion:
    """Spread the rows on a grid, convolve by FFT, and gather the forces back."""

    def __init__(self, n: int) -> None:
        self.cells: list[int] = []
        self.step = 0.0
        self.weights = np.empty((4, n, 2), dtype=np.float32)
        self.corners = np.empty((n, 2), dtype=np.uint32)

    def _cover(self, spans: Array) -> None:
        """Choose a grid for a map of this size, and prepare it if it is a new one."""
        span = max(float(spans.max()), 1e-3)
        step = min(MAX_SPACING, 2 ** np.floor(np.log2(span / MIN_CELLS)))
        step = float(max(step, 2 ** np.ceil(np.log2(span / MAX_CELLS))))
        # Sizes come in steps of 16, so that the spectra seldom need computing.
        cells = [(int(s / step) + 5 + 15) // 16 * 16 for s in spans]
        if (cells, step) == (self.cells, self.step):
            return
        self.cells, self.step, reach = cells, step, REACH * step
        self.coarsenings = [_coarsening(size) for size in cells]
        self.near = _Convolution(
            partial(_near_part, reach=reach),
            [size + REACH for size in cells],
            step,
            REACH,
        )
        self.far = _Convolution(
            partial(_far_part, reach=reach),
            [2 * len(matrix) + 16 for matrix in self.coarsenings],
            COARSENING * step,
        )

    def solve(self, y: Array, extent: Array) -> float:
        """Compute the fields of the push, and return the sum of w over all pairs."""
        n, spans = len(y), extent[1] - extent[0]
        self._cover(spans)
        density = np.zeros(self.cells, dtype=np.float32)
        flat_weights, flat_corners = self.weights.reshape(4, -1), self.corners.ravel()
        weigh_splines(y.ravel(), extent[0], self.step, flat_weights, flat_corners)
        spread(self.weights, self.corners, density)

        down, across = self.coarsenings
        fields, near_sum = self.near(density)
        far_fields, far_sum = self.far(down @ density @ across.T)
        fields[..., : self.cells[1]] += down.T @ (
            far_fields[..., : len(across)] @ across
        )
        self.fields = fields

        total = near_sum + far_sum - n * (self.near.own + self.far.own)
        # No pair is farther apart than the corners, which bounds a coarse estimate.
        return max(total, n * (n - 1) / (1 + float(np.sum(spans.astype(float) ** 2))))

    def read(self, rows: slice, push: Array) -> None:
        """Write the ``push`` on these rows, from the last fields."""
        gather(self.weights, self.corners, self.fields, rows.start, rows.stop, push)
