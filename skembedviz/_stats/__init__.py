"""The statistics behind ``metrics``, on input that has been validated.

The classes of the reports lie above, where pickles name them. So a function here
returns a report's fields, and its caller writes ``QualityReport(**fields)``.
"""

from .distortion import distortion_quantile, measure_distortion
from .drift import (
    DRIFT_NEEDS_ROWS,
    DRIFT_NEIGHBORS,
    MIN_DRIFT_ROWS,
    TOO_FEW_FOR_DRIFT,
    DriftTest,
)
from .drift_columns import are_missing, telling_rows
from .drift_inputs import (
    columns_of_matrix,
    columns_of_table,
    missing_times,
    pooled_groups,
    read_groups,
    time_columns,
)
from .duplicates import (
    DUPLICATE_NEIGHBORS,
    are_copies_chance,
    find_duplicates,
    near_copies,
)
from .evidence import GAP_NEIGHBORS, MAX_EVIDENCE, MIN_GAP_ROWS
from .gaps import measure_gaps
from .hubs import warn_of_hubs_in
from .intervals import mean_interval
from .label_noise import WrongLabels, find_wrong_labels
from .label_quality import LabelQuality, label_quality
from .outliers import MIN_OUTLIER_ROWS, find_outliers, wild_values
from .quality import (
    InputNeighbors,
    Queries,
    area_above_chance,
    check_embedded,
    check_neighborhood,
    extend_to_stream,
    measure_quality,
    neighborhood_sizes,
    score_new_rows,
)
from .regions import MAX_REGIONS, RegionTree, check_n_regions
from .row_scores import (
    AGREEMENT_NEIGHBORS,
    Agreement,
    Novelty,
    RowScores,
    label_agreement,
    recall_of_every_row,
)
from .splits import N_SPLITS

__all__ = [
    "AGREEMENT_NEIGHBORS",
    "DRIFT_NEEDS_ROWS",
    "DRIFT_NEIGHBORS",
    "DUPLICATE_NEIGHBORS",
    "GAP_NEIGHBORS",
    "MAX_EVIDENCE",
    "MAX_REGIONS",
    "MIN_DRIFT_ROWS",
    "MIN_GAP_ROWS",
    "MIN_OUTLIER_ROWS",
    "N_SPLITS",
    "TOO_FEW_FOR_DRIFT",
    "Agreement",
    "DriftTest",
    "InputNeighbors",
    "LabelQuality",
    "Novelty",
    "Queries",
    "RegionTree",
    "RowScores",
    "WrongLabels",
    "are_copies_chance",
    "are_missing",
    "area_above_chance",
    "check_embedded",
    "check_n_regions",
    "check_neighborhood",
    "columns_of_matrix",
    "columns_of_table",
    "distortion_quantile",
    "extend_to_stream",
    "find_duplicates",
    "find_outliers",
    "find_wrong_labels",
    "label_agreement",
    "label_quality",
    "mean_interval",
    "measure_distortion",
    "measure_gaps",
    "measure_quality",
    "missing_times",
    "near_copies",
    "neighborhood_sizes",
    "pooled_groups",
    "read_groups",
    "recall_of_every_row",
    "score_new_rows",
    "telling_rows",
    "time_columns",
    "warn_of_hubs_in",
    "wild_values",
]
