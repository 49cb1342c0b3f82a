"""Embedding plots and random projections that measure how far they hold."""

from . import exceptions, metrics
from ._jl import JLCheckTransformer, JLProjection

__version__ = "0.1.0"
__all__ = ["JLCheckTransformer", "JLProjection", "exceptions", "metrics"]
