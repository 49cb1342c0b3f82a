"""Embedding plots and random projections that measure how far they hold."""

from . import exceptions, metrics
from ._jl import JLCheckTransformer, JLProjection
from ._plot import (
    DistortionCurveDisplay,
    DistortionDisplay,
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
)
from ._tsne import FastTSNE

__version__ = "0.1.0"
__all__ = [
    "DistortionCurveDisplay",
    "DistortionDisplay",
    "EmbeddingComparisonDisplay",
    "EmbeddingDisplay",
    "FastTSNE",
    "JLCheckTransformer",
    "JLProjection",
    "exceptions",
    "metrics",
]
