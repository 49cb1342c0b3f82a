"""The push between all pairs of a flat map, by FFT on a grid.

Linderman and others, "Fast interpolation-based t-SNE" (2019), with the B-splines of the
smooth particle mesh Ewald method.
"""

import numpy as np
from scipy import fft

from .._utils import Array
from .kernels import gather, spread

MAX_SPACING = 0.5  # between grid points; the kernels are about 1 wide
MIN_CELLS, MAX_CELLS = 32, 1536  # along a side. A wider map gets a coarser grid.


class MeshRepulsion:
    """Spread the rows on a grid, convolve by FFT, and gather the forces back."""

    def __init__(self, n: int) -> None:
        self.key: tuple = ()
        self.weights = np.empty((n, 2, 4), dtype=np.float32)
        self.corners = np.empty((n, 2), dtype=np.uint32)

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
        potential = fft.rfft2(w).real / smoothing / (shape[0] * shape[1])
        potential[:, 1 : (shape[1] + 1) // 2] *= 2  # for the half that rfft omits
        # A row's push on itself, averaged over where in its cell it may lie.
        overlap = np.array([1, 120, 1191, 2416, 1191, 120, 1]) / 5040
        ox, oy = (
            np.cos(2 * np.pi * np.outer(t, range(-3, 4))) @ overlap for t in turns
        )
        self.own = float(ox @ potential @ oy[:half])
        self.potential = potential.repeat(2, axis=1).ravel()

    def __call__(self, y: Array, extent: Array, push: Array) -> float:
        """Compute the ``push`` on each row, and return the sum of w over all pairs."""
        n, spans = len(y), extent[1] - extent[0]
        span = max(float(spans.max()), 1e-3)
        step = min(MAX_SPACING, 2 ** np.floor(np.log2(span / MIN_CELLS)))
        step = float(max(step, 2 ** np.ceil(np.log2(span / MAX_CELLS))))
        # Sizes come in steps of 16, so that the spectra seldom need computing.
        cells = [(int(s / step) + 5 + 15) // 16 * 16 for s in spans]
        shape = tuple(fft.next_fast_len(2 * size, real=True) for size in cells)
        self._prepare(shape, step)
        density = np.zeros(cells, dtype=np.float32)
        spread(y, extent[0], step, self.weights, self.corners, density)

        # Half of each padded axis is zero going in and unused coming out.
        spectrum = fft.rfft(density, shape[1])
        spectrum = fft.fft(spectrum, shape[0], axis=0, overwrite_x=True)
        # The sum of w follows from the spectrum, by Parseval's identity.
        energy = np.square(spectrum.view(np.float32)).ravel() @ self.potential
        fields = fft.ifft(self.spectra * spectrum, axis=1, overwrite_x=True)
        gather(
            self.weights, self.corners, fft.irfft(fields[:, : cells[0]], shape[1]), push
        )
        # No pair is farther apart than the corners, which bounds a coarse estimate.
        return max(float(energy) - n * self.own, n * (n - 1) / (1 + 2 * span**2))
