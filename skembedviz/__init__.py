"""Embedding plots and random projections that measure how far they hold."""

from typing import TYPE_CHECKING, Any

from . import exceptions, metrics
from ._jl import JLCheckTransformer, JLProjection
from ._tsne import FastTSNE

if TYPE_CHECKING:
    from ._displays import (
        DistortionCurveDisplay,
        DistortionDisplay,
        DriftDisplay,
        EmbeddingComparisonDisplay,
        EmbeddingDisplay,
        NeighborRecallDisplay,
    )

__version__ = "0.4.0"
__all__ = [
    "DistortionCurveDisplay",
    "DistortionDisplay",
    "DriftDisplay",
    "EmbeddingComparisonDisplay",
    "EmbeddingDisplay",
    "FastTSNE",
    "JLCheckTransformer",
    "JLProjection",
    "NeighborRecallDisplay",
    "exceptions",
    "metrics",
]


def __getattr__(name: str) -> Any:
    # The Displays load on first use, so that a Pipeline does not pay for matplotlib.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _displays

    return getattr(_displays, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
