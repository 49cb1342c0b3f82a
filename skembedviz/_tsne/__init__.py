"""t-SNE on NumPy and SciPy alone, with a ``transform``."""

from .estimator import FastTSNE

__all__ = ["FastTSNE"]
