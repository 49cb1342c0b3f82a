"""What is true of the rows of a map, however they are shown."""

from .changes import (
    DRIFT_COLUMNS,
    SIGNIFICANT,
    count_copies,
    drift_column,
    drift_from_base,
    region_changes,
)
from .columns import (
    BUILT_IN,
    DENSITY,
    GROUPINGS,
    ROW_SCORES,
    SCORES,
    Column,
    as_names,
    check_data,
    check_lengths,
    find_column,
    index_of,
    is_name,
    is_own_column,
)
from .comparing import N_SHARED, Comparison, Side
from .coordinates import check_embedding
from .features import Features, unusual_values
from .frames import group_frame, groups_by, row_frame
from .groups import finer_counts
from .making import added_study, embedding_study, estimator_study
from .maps import Regions, RowNeighbors, row_scores
from .renaming import finer_names, named_groups
from .scoring import Scoring
from .study import NO_CLASSES, ROWS_PER_TEXT_REGION, Arrows, Reading, Study
from .targets import EPOCH, OTHER_ROWS, Classes, Target, Values, read_target
from .texts import read_texts
from .words import StopWords, read_stop_words

__all__ = [
    "BUILT_IN",
    "DENSITY",
    "DRIFT_COLUMNS",
    "EPOCH",
    "GROUPINGS",
    "NO_CLASSES",
    "N_SHARED",
    "OTHER_ROWS",
    "ROWS_PER_TEXT_REGION",
    "ROW_SCORES",
    "SCORES",
    "SIGNIFICANT",
    "Arrows",
    "Classes",
    "Column",
    "Comparison",
    "Features",
    "Reading",
    "Regions",
    "RowNeighbors",
    "Scoring",
    "Side",
    "StopWords",
    "Study",
    "Target",
    "Values",
    "added_study",
    "as_names",
    "check_data",
    "check_embedding",
    "check_lengths",
    "count_copies",
    "drift_column",
    "drift_from_base",
    "embedding_study",
    "estimator_study",
    "find_column",
    "finer_counts",
    "finer_names",
    "group_frame",
    "groups_by",
    "index_of",
    "is_name",
    "is_own_column",
    "named_groups",
    "read_stop_words",
    "read_target",
    "read_texts",
    "region_changes",
    "row_frame",
    "row_scores",
    "unusual_values",
]
