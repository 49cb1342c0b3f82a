"""t-SNE with compiled forces, and with a ``transform``."""

from .estimator import FastTSNE

__all__ = ["FastTSNE"]
