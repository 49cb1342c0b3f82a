"""What is true of the rows of a map, however they are shown."""

from .added import AddedStudy
from .annotations import (
    Annotations,
    CellAnnotations,
    UserColumn,
    as_names,
    check_lengths,
    index_of,
    is_name,
)
from .columns import (
    CLASSES,
    CLUSTER,
    LABEL_AGREEMENT,
    LABEL_QUALITY,
    NOVELTY,
    PARENT_REGION,
    RECALL,
    REGION,
    REPORT,
    SUGGESTED_Y,
    ColumnType,
    Computed,
    ComputedColumn,
    Y,
    columns_of,
    find_column,
    free_name,
    known_scores,
    own_name,
    subtopic_columns,
)
from .comparison import N_SHARED, Comparison, with_regions_of
from .drift import DriftStudy
from .drift_statements import SIGNIFICANT
from .features import N_EFFECTS, SMALL_EFFECT, Comparable, Features, unusual_values
from .findings import KINDS, Findings, findings_of
from .fitting import added_study, embedding_study, estimator_study
from .frames import Grouping, group_frame, grouping_by, row_frame
from .groups import (
    finer_counts,
    finer_names,
    named_groups,
    region_classes,
    region_statements,
)
from .maps import RowNeighbors
from .methods import methods_statements
from .scoring import Scoring
from .statements import (
    Statement,
    as_json,
    group_gap_statements,
    score_statements,
    trustworthiness_statement,
)
from .study import Arrows, Settings, Study
from .targets import EPOCH, OTHER_ROWS, Classes, Target, Values, read_target
from .terms import StopWords, Terms, read_stop_words
from .texts import excerpt, read_texts
from .topics import WORD_RULES
from .words import content_words

__all__ = [
    "CLASSES",
    "CLUSTER",
    "EPOCH",
    "KINDS",
    "LABEL_AGREEMENT",
    "LABEL_QUALITY",
    "NOVELTY",
    "N_EFFECTS",
    "N_SHARED",
    "OTHER_ROWS",
    "PARENT_REGION",
    "RECALL",
    "REGION",
    "REPORT",
    "SIGNIFICANT",
    "SMALL_EFFECT",
    "SUGGESTED_Y",
    "WORD_RULES",
    "AddedStudy",
    "Annotations",
    "Arrows",
    "CellAnnotations",
    "Classes",
    "ColumnType",
    "Comparable",
    "Comparison",
    "Computed",
    "ComputedColumn",
    "DriftStudy",
    "Features",
    "Findings",
    "Grouping",
    "RowNeighbors",
    "Scoring",
    "Settings",
    "Statement",
    "StopWords",
    "Study",
    "Target",
    "Terms",
    "UserColumn",
    "Values",
    "Y",
    "added_study",
    "as_json",
    "as_names",
    "check_lengths",
    "columns_of",
    "content_words",
    "embedding_study",
    "estimator_study",
    "excerpt",
    "find_column",
    "findings_of",
    "finer_counts",
    "finer_names",
    "free_name",
    "group_frame",
    "group_gap_statements",
    "grouping_by",
    "index_of",
    "is_name",
    "known_scores",
    "methods_statements",
    "named_groups",
    "own_name",
    "read_stop_words",
    "read_target",
    "read_texts",
    "region_classes",
    "region_statements",
    "row_frame",
    "score_statements",
    "subtopic_columns",
    "trustworthiness_statement",
    "unusual_values",
    "with_regions_of",
]
