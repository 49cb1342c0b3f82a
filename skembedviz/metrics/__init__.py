"""Measures of what an embedding kept, in memory linear in the rows."""

from ._agreement import N_VOTERS as N_VOTERS
from ._agreement import Agreement as Agreement
from ._agreement import label_agreement as label_agreement
from ._agreement import label_agreement_scores
from ._distortion import distortion_report
from ._distortion import measure_distortion as measure_distortion
from ._drift import DRIFT_NEIGHBORS as DRIFT_NEIGHBORS
from ._drift import MIN_DRIFT_ROWS as MIN_DRIFT_ROWS
from ._drift import NO_DISTANCES as NO_DISTANCES
from ._drift import TOO_FEW as TOO_FEW
from ._drift import Drift as Drift
from ._drift import DriftReport, drift_report
from ._drift import measure_drift as measure_drift
from ._duplicates import duplicate_pairs
from ._evidence import MIN_EVIDENCE as MIN_EVIDENCE
from ._groups import GapReport, gap_report
from ._groups import judge_groups as judge_groups
from ._intervals import mean_interval as mean_interval
from ._novelty import Novelty as Novelty
from ._novelty import novelty_scores
from ._quality import continuity, quality_report, trustworthiness
from ._quality import extend_to_stream as extend_to_stream
from ._quality import measure_quality as measure_quality
from ._quality import score_new_rows as score_new_rows
from ._queries import Queries as Queries
from ._queries import check_embedded as check_embedded
from ._recall import InputNeighbors as InputNeighbors
from ._recall import area_above_chance as area_above_chance
from ._recall import neighbor_recall_curve
from ._recall import neighborhood_sizes as neighborhood_sizes
from ._regions import MAX_REGIONS as MAX_REGIONS
from ._regions import RegionTree as RegionTree
from ._regions import check_n_regions as check_n_regions
from ._regions import region_report
from ._reports import DistortionReport, QualityReport, RegionReport
from ._reports import distortion_quantile as distortion_quantile
from ._row_scores import RowScores as RowScores
from ._row_scores import recall_of_every_row as recall_of_every_row
from ._scorer import make_quality_scorer

# The public names. Those that are left out serve the layers above this one.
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
    "make_quality_scorer",
    "neighbor_recall_curve",
    "novelty_scores",
    "quality_report",
    "region_report",
    "trustworthiness",
]
