"""The Displays. Nothing outside this folder knows matplotlib."""

from .comparison import EmbeddingComparisonDisplay
from .distortion import DistortionDisplay
from .distortion_curve import DistortionCurveDisplay
from .embedding import EmbeddingDisplay

__all__ = [
    "DistortionCurveDisplay",
    "DistortionDisplay",
    "EmbeddingComparisonDisplay",
    "EmbeddingDisplay",
]
