"""The public Displays: they check, compute, store, and hand a scene to a renderer."""

from .comparison import EmbeddingComparisonDisplay
from .distortion import DistortionCurveDisplay, DistortionDisplay
from .drift import DriftDisplay
from .embedding import EmbeddingDisplay
from .recall import NeighborRecallDisplay

__all__ = [
    "DistortionCurveDisplay",
    "DistortionDisplay",
    "DriftDisplay",
    "EmbeddingComparisonDisplay",
    "EmbeddingDisplay",
    "NeighborRecallDisplay",
]
