"""Exact measures of what an embedding kept, in memory linear in the rows."""

from ._distortion import distortion_report
from ._distortion import measure_distortion as measure_distortion
from ._quality import continuity, quality_report, trustworthiness
from ._reports import DistortionReport, QualityReport
from ._reports import distortion_quantile as distortion_quantile
from ._scorer import make_quality_scorer

# The public names. The two that are left out serve the layers above this one.
__all__ = [
    "DistortionReport",
    "QualityReport",
    "continuity",
    "distortion_report",
    "make_quality_scorer",
    "quality_report",
    "trustworthiness",
]
