"""What is true of the rows of a map, however they are shown."""

from .columns import (
    BUILT_IN,
    GROUPINGS,
    ROW_SCORES,
    SCORES,
    Column,
    asks_for_density,
    check_data,
    check_lengths,
    find_column,
    index_of,
    is_name,
)
from .coordinates import check_embedding
from .features import unusual_values
from .frames import group_frame, row_frame
from .groups import finer_counts
from .making import added_study, embedding_study, estimator_study
from .maps import Regions, RowNeighbors, row_scores
from .renaming import finer_names, named_groups
from .scoring import Scoring
from .study import NO_CLASSES, Arrows, Reading, Study
from .targets import EPOCH, Classes, Target, Values, read_target
from .texts import read_texts
from .words import StopWords, read_stop_words

__all__ = [
    "BUILT_IN",
    "EPOCH",
    "GROUPINGS",
    "NO_CLASSES",
    "ROW_SCORES",
    "SCORES",
    "Arrows",
    "Classes",
    "Column",
    "Reading",
    "Regions",
    "RowNeighbors",
    "Scoring",
    "StopWords",
    "Study",
    "Target",
    "Values",
    "added_study",
    "asks_for_density",
    "check_data",
    "check_embedding",
    "check_lengths",
    "embedding_study",
    "estimator_study",
    "find_column",
    "finer_counts",
    "finer_names",
    "group_frame",
    "index_of",
    "is_name",
    "named_groups",
    "read_stop_words",
    "read_target",
    "read_texts",
    "row_frame",
    "row_scores",
    "unusual_values",
]
