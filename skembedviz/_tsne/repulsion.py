"""The push between all pairs. A map is a complex64 vector: x + iy.

With ``w = 1 / (1 + |y_i - y_j|²)``, both methods return the sum of
``w² (y_i - y_j)`` for each row, and the normalizer: the sum of ``w`` over all
ordered pairs of different rows.
"""

import numpy as np
import scipy.sparse as sp
from scipy import fft

from .._utils import CACHE_LINE, Array, aligned_empty, slices

STRIP = 128  # rows of the exact sum at a time
LINE = CACHE_LINE // 4  # in float32s
MIN_MESH_ROWS, MAX_EXACT_ROWS = 1000, 2000
ROWS_PER_WIDTH = 40  # between those, a map narrower than n / this is faster on a mesh
MAX_STEP = 0.5  # between grid points; the kernels are about 1 wide
MIN_CELLS, MAX_CELLS = 32, 1536  # along a side. A wider map gets a coarser grid.
# Row r holds the coefficients of t**r in the four cubic B-spline weights.
SPLINE = (
    np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], "f4") / 6
)


class ExactRepulsion:
    """Sum over all pairs, as matrix products on strips of the upper triangle."""

    def __init__(self, n: int) -> None:
        self.width = n + -n % LINE
        self.room = aligned_empty((STRIP * self.width,))

    def __call__(self, y: Array) -> tuple[Array, float]:
        n = len(y)
        # The product cancels, the more so the farther out the rows are.
        dtype = np.float32 if np.abs(y).max() < 200 else np.float64
        room, right = self.room.view(dtype), aligned_empty((4, self.width), dtype)
        right[0, :n], right[1, :n], right[2, :n] = y.real, y.imag, 1
        right[3, :n] = right[0, :n] ** 2 + right[1, :n] ** 2
        right[:3, n:], right[3, n:] = 0, 1  # the padding weighs nothing
        left = np.stack([-2 * right[0], -2 * right[1], right[3] + 1, right[2]], axis=1)
        sums = np.zeros_like(right)
        for rows in slices(n, STRIP):
            size, later = rows.stop - rows.start, right[:, rows.start :]
            flat = room[: size * later.shape[1]]
            squared = np.matmul(left[rows], later, out=flat.reshape(size, -1))
            np.square(flat, out=flat)
            np.divide(1, flat, out=flat)  # np.reciprocal takes twice as long
            flat[:: later.shape[1] + 1] = 0  # the diagonal
            sums[:, rows] += later @ squared.T
            sums[:, rows.stop :] += right[:, rows] @ squared[:, size:]
        sums = sums[:3, :n].astype(float)
        force = y * sums[2] - (sums[0] + 1j * sums[1])
        # w = w² (1 + |y_i - y_j|²), so the normalizer follows from the same sums.
        normalizer = sums[2].sum() + 2 * np.vdot(y, force).real
        return force.astype(np.complex64), float(normalizer)


class MeshRepulsion:
    """Spread the rows on a grid, convolve by FFT, and gather the forces back."""

    def __init__(self, n: int) -> None:
        self.key: tuple = ()
        self.starts = np.arange(n + 1, dtype=np.int32) * 16
        self.ones = np.ones(n, dtype=np.float32)

    def _prepare(self, shape: tuple[int, ...], step: float) -> None:
        """Cache the spectra of the kernels, divided by that of both splines."""
        if self.key == (shape, step):
            return
        self.key = (shape, step)
        turns = [fft.fftfreq(size).astype(np.float32) for size in shape]
        dx, dy = turns[0][:, None] * (shape[0] * step), turns[1] * (shape[1] * step)
        half = shape[1] // 2 + 1
        fx, fy = ((2 + np.cos(2 * np.pi * t)) / 3 for t in turns)
        smoothing = (fx[:, None] * fy[:half]) ** 2
        w = 1 / (1 + dx**2 + dy**2)
        self.spectra = np.stack([fft.rfft2(w * w * d) / smoothing for d in (dx, dy)])
        potential = fft.rfft2(w).real / smoothing
        # A row's push on itself, averaged over where in its cell it may lie.
        near = fft.irfft2(potential, shape)[np.ix_(*[np.arange(-3, 4)] * 2)]
        overlap = np.array([1, 120, 1191, 2416, 1191, 120, 1]) / 5040
        self.own = float(overlap @ near @ overlap)
        potential[:, 1 : (shape[1] + 1) // 2] *= 2  # for the half that rfft omits
        self.potential = (potential / (shape[0] * shape[1])).repeat(2, axis=1).ravel()

    def __call__(self, y: Array) -> tuple[Array, float]:
        n, xy = len(y), np.stack([y.real, y.imag])
        xy -= xy.min(axis=1, keepdims=True)
        spans = xy.max(axis=1)
        span = max(float(spans.max()), 1e-3)
        step = min(MAX_STEP, 2 ** np.floor(np.log2(span / MIN_CELLS)))
        step = float(max(step, 2 ** np.ceil(np.log2(span / MAX_CELLS))))
        # Sizes come in steps of 16, so that the spectra seldom need computing.
        cells = [(int(s / step) + 4 + 15) // 16 * 16 for s in spans]
        shape = tuple(fft.next_fast_len(2 * size, real=True) for size in cells)
        self._prepare(shape, step)

        xy *= np.float32(1 / step)
        corner = np.floor(xy)
        powers = np.ones((4, 2, n), dtype=np.float32)
        powers[1] = xy - corner
        powers[2] = powers[1] * powers[1]
        powers[3] = powers[2] * powers[1]
        # Both products fill a row's 16 entries at once: a broadcast of 4 is slow.
        weights = powers[:, 0].T @ SPLINE.repeat(4, axis=1)
        weights *= powers[:, 1].T @ np.tile(SPLINE, 4)
        around = np.add.outer(np.arange(4) * cells[1], np.arange(4)).astype(np.int32)
        first = (corner[0] * cells[1] + corner[1]).astype(np.int32)
        at = first[:, None] + around.ravel()
        spread = sp.csr_array(
            (weights.ravel(), at.ravel(), self.starts), shape=(n, cells[0] * cells[1])
        )

        # Half of each padded axis is zero going in and unused coming out.
        density = (spread.T @ self.ones).reshape(cells)
        spectrum = fft.rfft(density, shape[1])
        spectrum = fft.fft(spectrum, shape[0], axis=0, overwrite_x=True)
        # The normalizer follows from the spectrum, by Parseval's identity.
        energy = np.square(spectrum.view(np.float32)).ravel() @ self.potential
        fields = fft.ifft(self.spectra * spectrum, axis=1, overwrite_x=True)
        fields = fft.irfft(fields[:, : cells[0]], shape[1])[..., : cells[1]]
        force = np.empty(n, dtype=np.complex64)
        force.real, force.imag = (spread @ field.ravel() for field in fields)
        # No pair is farther apart than the corners, which bounds a coarse estimate.
        return force, max(float(energy) - n * self.own, n * (n - 1) / (1 + 2 * span**2))


class Repulsion:
    """Whichever method is faster: the mesh's cost grows with the area of the map."""

    def __init__(self, n: int) -> None:
        self.mesh = MeshRepulsion(n)
        self.exact = ExactRepulsion(n) if n <= MAX_EXACT_ROWS else None

    def __call__(self, y: Array) -> tuple[Array, float]:
        if self.exact and (
            len(y) < MIN_MESH_ROWS
            or np.ptp(y.view(np.float32)) * ROWS_PER_WIDTH > len(y)
        ):
            return self.exact(y)
        return self.mesh(y)
