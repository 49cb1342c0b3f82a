"""The dimension that the Johnson-Lindenstrauss lemma asks for."""

import math
from fractions import Fraction


def jl_min_dim(n_samples: int, eps: float) -> int:
    """Return scikit-learn's bound, in Python's integers, which no eps overflows."""
    exact = Fraction(float(eps))
    return int(Fraction(4 * math.log(n_samples)) / (exact**2 / 2 - exact**3 / 3))
