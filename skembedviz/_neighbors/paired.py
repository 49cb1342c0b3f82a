"""The same rows before and after an embedding, with their distances in one unit."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._utils import Array, Matrix, is_constant, log_spread, slices
from .euclidean import CHUNK, EPSILON, HEADROOM, EuclideanSpace

N_LEVELS = 256
EXACT_TERMS = 2**24 // (N_LEVELS // 2) ** 2  # whose sum float32 holds exactly
MIN_QUANTIZED_COLUMNS = 128  # below which the product is too cheap to gain from this
OFF_LEVEL = 2.0**-42  # steps by which a value may miss its level; leaves 12 digits
MIN_STEP = 2**10  # roundings of the largest value, or two levels might count as equal

MAX_EXPONENT_GAP = 250  # so that no ratio of squares overflows
FEW_ROWS = 10  # that may all be copies of one


class Levels(NamedTuple):
    """Rows as whole numbers of a ``step``, from -128 to 127."""

    matrix: Array  # float32
    norms: Array  # squared, in float64
    step: float


class QuantizedSpace(EuclideanSpace):
    """A space whose tiles come from exact float32 products, if it has ``levels``.

    The pixels of images, small counts and flags are whole numbers of one step, even
    once they are divided by 255 or centered in float64. float32 adds up the products of
    such numbers without any rounding, in half the time.
    """

    def _guess_step(self) -> float | None:
        """Return a few rows' least gap from the center, if that can be a step."""
        gaps = np.abs(self.rows(slice(0, None, len(self) // 64 + 1)) - self.center)
        least, most = gaps.min(where=gaps > 0, initial=np.inf), gaps.max()
        floor = MIN_STEP * self.epsilon * 2.0**HEADROOM
        if not floor <= least <= most < N_LEVELS * least:
            return None
        return float(most / np.rint(most / least))  # which has more right digits

    @cached_property
    def levels(self) -> Levels | None:
        """The rows as levels; None unless every value lies on one."""
        width = self.X.shape[1]
        if (
            self.is_sparse
            or width < MIN_QUANTIZED_COLUMNS
            or not (step := self._guess_step())
        ):
            return None
        matrix = np.empty((len(self), width), dtype=np.float32)
        for part in slices(len(self), CHUNK // width):
            steps = (self.rows(part) - self.center) / step
            matrix[part] = whole = np.rint(steps)
            if np.abs(steps - whole).max() > OFF_LEVEL:
                return None
        lowest = matrix.min(axis=0)
        if (matrix.max(axis=0) - lowest).max() >= N_LEVELS:
            return None
        matrix -= lowest + N_LEVELS // 2  # centered, for the smallest products
        return Levels(matrix, np.einsum("ij,ij->i", matrix, matrix, dtype=float), step)

    def tiles(self, rows: Array, spans: list[slice]) -> Iterator[Array]:
        if self.levels is None:
            yield from super().tiles(rows, spans)
            return
        matrix, norms, step = self.levels
        left = -2 * matrix[rows]
        for span in spans:
            D = norms[rows, None] + norms[span]
            for terms in slices(matrix.shape[1], EXACT_TERMS):
                D += left[:, terms] @ matrix[span, terms].T
            D *= self.gain * step**2
            # Rows on the same levels may still differ, by less than OFF_LEVEL.
            i, j = np.divmod(np.flatnonzero(D == 0), D.shape[1])
            D[i, j] = self.pairs(rows, i, j + span.start)
            yield D


def _input_space(X: Matrix) -> EuclideanSpace:
    """Return the space of ``X``, in which rows are equal to within their dtype.

    Not so where the data as a whole varies hardly more than it was rounded, as
    float32 far from the origin does: there the last digits are all that we have.
    """
    epsilon = float(np.finfo(X.dtype).eps) if X.dtype.kind == "f" else EPSILON
    space = QuantizedSpace(X, np.arange(X.shape[0]), epsilon=epsilon)
    if space.levels is not None:  # which lie far more than a rounding apart
        return space
    rows = space.factor64
    if len(space) > FEW_ROWS and rows.matrix[:, -2].max() < 25 * rows.tolerance.min():
        space.epsilon = 0.0
    return space


def paired_spaces(
    X: Matrix, X_embedded: Matrix, rows: Array, rescale: bool
) -> tuple[EuclideanSpace, EuclideanSpace]:
    """Return the spaces of these ``rows``, before and after.

    With ``rescale`` the embedding gets the total variance of the input. That is taken
    over all rows: a sample's own scale would move all its ratios at once.
    """
    is_all = len(rows) == X.shape[0]
    sample, embedded = (X, X_embedded) if is_all else (X[rows], X_embedded[rows])
    before = _input_space(sample)
    after = EuclideanSpace(embedded, np.arange(len(rows)), epsilon=0.0)
    _ = after.factor64  # before several threads each make it
    if is_constant(embedded) or is_constant(sample):
        return before, after
    exponent: float = before.exponent - after.exponent
    if rescale:
        exponent += log_spread(X) - log_spread(X_embedded)
    elif abs(exponent) > MAX_EXPONENT_GAP:
        raise ValueError(
            "X and X_embedded differ in scale by more than 1e75, so their ratios "
            "mean nothing. Pass rescale=True."
        )
    after.gain = 4.0**exponent
    return before, after
