"""Exact measures of what an embedding kept, in memory linear in the rows."""

from ._distortion import distortion_report
from ._quality import continuity, quality_report, trustworthiness
from ._reports import DistortionReport, QualityReport
from ._scorer import make_quality_scorer

__all__ = [
    "DistortionReport",
    "QualityReport",
    "continuity",
    "distortion_report",
    "make_quality_scorer",
    "quality_report",
    "trustworthiness",
]
