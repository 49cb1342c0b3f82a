"""Measures of what an embedding kept, in memory linear in the rows."""

from ._drift import DriftReport, drift_report
from ._groups import GapReport, gap_report, region_report
from ._quality import (
    continuity,
    distortion_report,
    neighbor_recall_curve,
    quality_report,
    trustworthiness,
)
from ._reports import DistortionReport, QualityReport, RegionReport
from ._rows import (
    duplicate_pairs,
    label_agreement_scores,
    label_quality_scores,
    novelty_scores,
)
from ._scorer import make_quality_scorer

__all__ = [
    "DistortionReport",
    "DriftReport",
    "GapReport",
    "QualityReport",
    "RegionReport",
    "continuity",
    "distortion_report",
    "drift_report",
    "duplicate_pairs",
    "gap_report",
    "label_agreement_scores",
    "label_quality_scores",
    "make_quality_scorer",
    "neighbor_recall_curve",
    "novelty_scores",
    "quality_report",
    "region_report",
    "trustworthiness",
]
