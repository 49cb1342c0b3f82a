"""The same rows before and after an embedding, with their distances in one unit."""

import numpy as np

from .._utils import Array, Matrix, is_constant, log_spread
from .euclidean import EPSILON, EuclideanSpace
from .quantized import QuantizedSpace

MAX_EXPONENT_GAP = 250  # so that no ratio of squares overflows
FEW_ROWS = 10  # that may all be copies of one


def _input_space(X: Matrix) -> EuclideanSpace:
    """Return the space of ``X``, in which rows are equal to within their dtype.

    Not so where the data as a whole varies hardly more than it was rounded, as
    float32 far from the origin does: there the last digits are all that we have.
    """
    epsilon = float(np.finfo(X.dtype).eps) if X.dtype.kind == "f" else EPSILON
    space = QuantizedSpace(X, np.arange(X.shape[0]), epsilon=epsilon)
    if space.levels is not None:  # which lie far more than a rounding apart
        return space
    rows = space.fine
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
    _ = after.fine  # before several threads each make it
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
